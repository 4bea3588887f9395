"""The closed world of one analysis: the project's files, each parsed once."""

import os
from collections.abc import Callable, Hashable, Sequence, Set
from typing import Any, TypeVar

from xcomlint.model.facts import ProblemKind
from xcomlint.source.dag_path import DagPath
from xcomlint.source.disk import Disk, Question, TooLargeError
from xcomlint.source.imports import (
    find_module,
    import_roots,
    is_always_installed,
    is_inside,
    module_in,
)
from xcomlint.source.renamed_packages import renamed_packages
from xcomlint.source.tree import Node, SourceFile, UnusableSourceError

T = TypeVar("T")


class Sources:
    def __init__(self, root: str, disk: Disk, extra_roots: Sequence[str] = ()) -> None:
        self.root = root
        self.disk = disk
        self._real_root = os.path.realpath(root)
        self._extra_roots = extra_roots
        self._files: dict[str, SourceFile] = {}
        self._answers: dict[Hashable, tuple[Any, set[str]]] = {}

    def roots_of(self, path: str) -> tuple[str, ...]:
        usual = self._usual_roots(path)
        return tuple(dict.fromkeys((*self._extra_roots, *usual))) if self._extra_roots else usual

    def find(self, name: str, roots: tuple[str, ...]) -> str | None:
        return self.remembered(
            (name, roots), lambda: find_module(name, roots, self.root, self.disk)
        )

    def find_near(self, name: str, importer: str) -> str | None:
        return self.find(name, self.roots_of(importer)) or self._find_renamed(name, importer)

    def _usual_roots(self, path: str) -> tuple[str, ...]:
        folder = path.rpartition(os.sep)[0]
        return self.remembered(folder, lambda: tuple(import_roots(path, self.root, self.disk)))

    def _find_renamed(self, name: str, importer: str) -> str | None:
        if is_always_installed(package := name.partition(".")[0]):
            return None

        renamed = self.remembered(
            (importer, package),
            lambda: renamed_packages(
                importer, package, self._usual_roots(importer), self.disk, self.tree
            ),
        )
        for start, folder in renamed.items():
            if f"{name}.".startswith(f"{start}."):
                return module_in(folder, name.split(".")[start.count(".") + 1 :], self.disk)
        return None

    def tree(self, path: str) -> Node | None:
        """None for a file that cannot be read or parsed."""
        try:
            return self.source(path).tree
        except UnusableSourceError:
            return None

    def remembered(self, key: Hashable, question: Callable[[], T]) -> T:
        """An answer that is used again still counts as having asked the disk."""
        disk = self.disk
        if (known := self._answers.get(key)) is None:
            outer, disk.asked = disk.asked, set()
            try:
                known = self._answers[key] = question(), disk.asked
            finally:
                outer |= disk.asked
                disk.asked = outer
        disk.asked |= known[1]
        return known[0]

    def read(self, path: str) -> bytes:
        """Raises UnusableSourceError, which says why a file cannot be read."""
        try:
            return self.disk.read(path)
        except TooLargeError as error:
            raise UnusableSourceError(ProblemKind.OVER_LIMIT, path, str(error)) from None
        except OSError as error:
            cause = f"it cannot be read: {error.strerror or error}"
            raise UnusableSourceError(ProblemKind.UNPARSABLE, path, cause) from None

    def source(self, path: str) -> SourceFile:
        data = self.read(path)
        if (file := self._files.get(path)) is None:
            file = self._files[path] = SourceFile(path, data)
        return file

    def parsed(self, path: str) -> SourceFile | None:
        """The file, if `source` has given it."""
        return self._files.get(path)

    def forget(self, keys: Set[str]) -> None:
        """Drop all that rests on the disk's answers to these keys, which have changed."""
        for key in keys:
            self._files.pop(key.removeprefix(Question.CONTENT), None)
        answers = self._answers.items()
        self._answers = {key: known for key, known in answers if known[1].isdisjoint(keys)}

    def drop_trees(self) -> None:
        """Free their memory. A file is parsed again when it is next needed."""
        self._files.clear()

    def locate(self, path: str, folders: Sequence[str]) -> str | None:
        """The project file or folder that a path in a DAG means, if there is one."""
        for candidate in DagPath(path).on_disk(self.root, folders):
            if not is_inside(candidate, self.root):
                continue
            if self.disk.is_file(candidate) or self.disk.is_folder(candidate):
                inside = is_inside(os.path.realpath(candidate), self._real_root)
                return candidate if inside else None
        return None

    def text(self, path: str) -> str | None:
        """The content of a template or data file."""
        try:
            return self.disk.read(path).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        except OSError:
            return None
