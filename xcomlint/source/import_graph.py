"""Which of the project's files may import which. It errs on the side of too many."""

import os
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from astroid import nodes

from xcomlint.source.import_statements import ImportRequest, requests_in
from xcomlint.source.import_words import import_words
from xcomlint.source.imports import is_inside
from xcomlint.source.sources import Sources
from xcomlint.source.tree import Node, UnusableSourceError

_PACKAGE = "__init__.py"


class Import(NamedTuple):
    importer: str
    module: str  # a path
    node: Node  # the statement, or the call of a loader
    dotted: str  # the module's name as it is written there
    name: str | None  # what is taken from it: None for the module itself, "*" for everything
    alias: str | None  # the last name under which the importer knows that; None for a loader
    likely: bool  # False if the name leads to another file, unless the import path is unusual


class ImportGraph:
    """A file is parsed only when a question may concern it."""

    def __init__(self, files: Iterable[str], sources: Sources) -> None:
        self.files = sorted(files)
        self.sources = sources
        self._known = frozenset(self.files)
        self._imports: dict[str, list[Import]] = {}

    def imports(self, path: str) -> list[Import]:
        """A name may stand for several files. A file that does not parse has no imports."""
        if path not in self._imports:
            requests = self._requests(path) or ()
            # Most requests are for a library, or for a name inside a module. Resolve only those
            # that end in the name of a file of ours, and packages, which may have been renamed.
            packages = {each.dotted.rpartition(".")[0] for each in requests}
            self._imports[path] = [
                found
                for each in requests
                if each.computed
                or each.dotted in packages
                or each.dotted.rpartition(".")[2] in self._last_names
                for found in self._resolve(path, each)
            ]
        return self._imports[path]

    def importers(self, module: str, besides: Container[str] = ()) -> list[str]:
        """Those that do not parse count too, if they spell the module's name in an import."""
        return [
            path
            for path in self._candidates(module)
            if path not in besides
            and (
                self._requests(path) is None
                or any(each.module == module for each in self.imports(path))
            )
        ]

    def reached_from(self, paths: Iterable[str]) -> list[str]:
        """These files and all that they import, directly or not."""
        return _closure(paths, lambda path, _: (each.module for each in self.imports(path)))

    def reaching(self, paths: Iterable[str]) -> list[str]:
        """These files and all that import one of them, directly or not."""
        return _closure(paths, self.importers)

    @cached_property
    def loading_any(self) -> list[str]:
        """The files that load code of which nothing is known, such as a module named in YAML."""
        return [
            path
            for path in self._by_word.get(None, ())
            if any(each.computed and not each.dotted for each in self._requests(path) or ())
        ]

    def defines_code(self, path: str) -> bool:
        """Whether the module has a function or class that another could take from it."""
        try:
            tree = self.sources.source(path).tree
        except UnusableSourceError:
            return True
        definitions = (nodes.FunctionDef, nodes.ClassDef)
        return any(isinstance(node, definitions) for each in tree.locals.values() for node in each)

    def modules_named(self, dotted: str) -> list[str]:
        """The files that have this name under some import root."""
        return self._by_name.get(dotted, [])

    def modules_starting(self, start: str) -> list[str]:
        """The files that a dotted name may lead to, of which only the start is known."""
        names = (n for n in self._by_name if n.startswith(start) or start.startswith(f"{n}."))
        return sorted({path for name in names for path in self._by_name[name]})

    def _requests(self, path: str) -> list[ImportRequest] | None:
        try:
            return requests_in(self.sources.source(path).tree)
        except UnusableSourceError:
            return None

    def _resolve(self, importer: str, request: ImportRequest) -> Iterator[Import]:
        dotted, likely = request.dotted, None
        if request.computed:
            modules = self.modules_starting(dotted) if dotted else []
        elif dotted.startswith("."):
            modules = self._relative(importer, dotted)
        else:
            modules = self.modules_named(dotted)
            if (found := self.sources.find_near(dotted, importer)) in self._known:
                likely = found
                modules = list(dict.fromkeys([found, *modules]))
        for module in modules:
            is_likely = likely in (None, module)
            yield Import(
                importer, module, request.node, dotted, request.name, request.alias, is_likely
            )

    def _relative(self, importer: str, dotted: str) -> list[str]:
        name = dotted.lstrip(".")
        up = [os.pardir] * (len(dotted) - len(name))
        stem = os.path.normpath(os.path.join(importer, *up, *name.split(".")))
        return [
            path for path in (stem + ".py", os.path.join(stem, _PACKAGE)) if path in self._known
        ]

    def _words(self, path: str) -> set[bytes] | None:
        """Kept with the sources, as an editor makes a new graph after each keystroke."""
        read = self.sources.disk.bytes_of
        return self.sources.remembered((import_words, path), lambda: import_words(read(path)))

    def _candidates(self, module: str) -> list[str]:
        spelling = self._by_word.get(os.fsencode(module_name(module)), ())
        paths = {*spelling, *self._by_word.get(None, ())}
        # `from . import x` does not spell its package, and a deployment may rename the root.
        if os.path.basename(module) == _PACKAGE:
            paths.update(path for path in self.files if is_inside(path, _stem(module)))
        return sorted(paths)

    @cached_property
    def _by_word(self) -> dict[bytes | None, list[str]]:
        """The files by the words of their imports; under None, those whose words do not tell."""
        files: dict[bytes | None, list[str]] = defaultdict(list)
        for path in self.files:
            words = self._words(path)
            for word in (None,) if words is None else words:
                files[word].append(path)
        return dict(files)

    @cached_property
    def _last_names(self) -> set[str]:
        return {"", *map(module_name, self.files)}  # `from . import x` asks for "."

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        modules = defaultdict(list)
        above = len(os.path.dirname(self.sources.root))
        for path in self.files:
            parts = _stem(path)[above:].strip(os.sep).split(os.sep)
            for start in range(len(parts)):
                modules[".".join(parts[start:])].append(path)
        return dict(modules)


def module_name(path: str) -> str:
    """The last part of the name under which the file is imported."""
    return _stem(path).rpartition(os.sep)[2]


def _stem(path: str) -> str:
    return path.removesuffix(os.sep + _PACKAGE).removesuffix(".py")


def _closure(starts: Iterable[str], step: Callable[[str, set[str]], Iterable[str]]) -> list[str]:
    """`step` is told what was found so far, which it need not look at again."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for path in found:
        for other in step(path, seen):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found
