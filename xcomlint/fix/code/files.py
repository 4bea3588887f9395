"""The project's files, for a search that must not miss anything."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.inputs import FixInputs
from xcomlint.model.span import Span
from xcomlint.source.import_graph import Import
from xcomlint.source.tree import Node, UnusableSourceError


class Files:
    def __init__(self, project: FixInputs) -> None:
        self.project = project
        self._graph = project.imports
        self._imported: dict[str, list[Import]] = {}
        self._reaching: dict[str, list[str]] = {}

    def tree(self, path: str) -> Node:
        """Declines for a file that cannot be searched, as it may hold anything."""
        if not path.endswith(".py"):
            reason = "part of it is written in a file that is not Python"
            step = "read the value in a Python function, where `xcom_storage.load` can go"
            raise DeclinedError(reason, Span(path, 1, 1, 1, 1), step)
        try:
            return self._graph.sources.source(path).tree
        except UnusableSourceError as error:
            reason = f"a file that may use the value cannot be parsed: {error.problem.cause}"
            step = "mend that file, or run xcomlint on a Python that knows its syntax"
            raise DeclinedError(reason, error.problem.span, step) from error

    def spells(self, path: str, *names: str) -> bool:
        """Whether the file can hold one of the names. It only saves parsing the others."""
        data = self.project.disk.bytes_of(path)
        return any(not name.isascii() or name.encode() in data for name in names)

    def trees_spelling(self, paths: Iterable[str], *names: str) -> list[Node]:
        return [self.tree(path) for path in paths if self.spells(path, *names)]

    def text(self, path: str) -> str:
        """The content of a template or a configuration file."""
        return self._graph.sources.text(path) or ""

    def check_readable(self, paths: Iterable[str]) -> None:
        """Such a file looks empty, which no search may take for a proof."""
        for path in paths:
            try:
                self.project.disk.read(path)
            except FileNotFoundError:  # a dangling link, which Airflow cannot load either
                continue
            except OSError as error:
                reason = f"a file that may use the value cannot be read: {error.strerror or error}"
                step = "make it readable, or move it out of the project while you run `--fix`"
                raise DeclinedError(reason, Span(path, 1, 1, 1, 1), step) from error

    def imports(self, path: str) -> list[Import]:
        if path not in self._imported:
            self._imported[path] = [each for each in self._graph.imports(path) if each.likely]
        return self._imported[path]

    def reached_from(self, paths: Iterable[str]) -> list[str]:
        """These files and all that they import. Of modules that share a name, the one in use."""
        found = list(dict.fromkeys(paths))
        seen = set(found)
        for path in found:
            fresh = {each.module for each in self.imports(path)} - seen
            seen |= fresh
            found += sorted(fresh)
        return found

    def reaching(self, path: str) -> list[str]:
        """This file and all that may import it, directly or not."""
        if path not in self._reaching:
            self._reaching[path] = self._graph.reaching([path])
        return self._reaching[path]

    def ending_in(self, suffix: str) -> list[str]:
        """The project's files, of any type, whose name ends like this."""
        extension = suffix.rpartition(".")[2]
        return [path for path in self._by_extension[extension] if path.endswith(suffix)]

    @cached_property
    def _by_extension(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        disk, pending = self.project.disk, [self.project.root]
        while pending:
            folder = pending.pop()
            names = disk.files_in(folder)
            for name, is_file in () if "pyvenv.cfg" in names else names.items():
                if name.startswith(".") or name in built_in_words().generated_folders:
                    continue
                paths = found[name.rpartition(".")[2]] if is_file else pending
                paths.append(os.path.join(folder, name))
        return found
