"""The project's files: their text, their trees, and which imports which."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from xcomlint.fix.code.syntax import Source
from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.inputs import FixInputs
from xcomlint.model.span import Span
from xcomlint.source.text import decode_lines

# Imports are found in the text, since parsing every file would cost more than the check itself.
_NAMES = r"import\b(?:[ \t\\\n]*\(((?:#.*|[^)#]++)*+)\)|((?:\\\n|[^\n#;\\]++)*+))"
_PARENT = r"from[ \t\\\n]*([\w.]+)[ \t\\\n]*"
_FROM = re.compile(_PARENT + "import")
_FROM_IMPORT = re.compile(_PARENT + _NAMES)
_IMPORT_TEXT = re.compile(r"import\w*+(?:[ \t\\\n]*\((?:#.*|[^)#]++)*+|(?:\\\n|[^\n\\]++)*+)")
_WORD = re.compile(r"[\w-]+")
_IMPORT = re.compile(_NAMES)
_IMPORT_CALL = re.compile(r"""import_(?:module|string|_)\(\s*["']([\w.-]+)""")
_ALIAS = re.compile(r"#.*|([\w.*]+)(?:[\s\\]+as[\s\\]+(\w+))?")
_SKIPPED_FOLDERS = ("__pycache__", "node_modules", "logs")


class Import(NamedTuple):
    importer: str
    module: str  # a path
    base: str  # the import root that leads to it; empty for a relative import
    name: str | None  # what is taken from it: None for the module itself, "*" for everything
    alias: str | None  # the last name under which the importer knows that; None if computed


class Files:
    """Imports are resolved generously: a name may stand for several files."""

    def __init__(self, project: FixInputs) -> None:
        self.project = project
        self._texts: dict[str, str] = {}
        self._sources: dict[str, Source] = {}
        self._imports: dict[str, list[Import]] = {}

    def check_readable(self, paths: Iterable[str]) -> None:
        """`text` gives nothing for such a file, which no search may take for a proof."""
        for path in paths:
            try:
                self.project.disk.read(path)
            except FileNotFoundError:  # a dangling link, which Airflow cannot load either
                continue
            except OSError as error:
                reason = f"a file that may use the value cannot be read: {error.strerror or error}"
                raise DeclinedError(reason, Span(path, 1, 1, 1, 1)) from error

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = "\n".join(decode_lines(self.project.disk.bytes_of(path), path))
        return self._texts[path]

    def source(self, path: str) -> Source:
        if path not in self._sources:
            try:
                self._sources[path] = Source(path, self.text(path))
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                line = getattr(error, "lineno", None) or 1
                reason = "a file that may use the value cannot be parsed"
                raise DeclinedError(reason, Span(path, line, 1, line, 1)) from error
        return self._sources[path]

    def imports(self, path: str) -> list[Import]:
        if path not in self._imports:
            self._imports[path] = list(self._find_imports(path))
        return self._imports[path]

    def reached_from(self, paths: Iterable[str]) -> list[str]:
        """These files and all that they import, directly or not."""
        return _closure(paths, lambda path: (each.module for each in self.imports(path)))

    def reaching(self, path: str) -> list[str]:
        """This file and all that import it, directly or not."""
        return _closure([path], self._importers)

    def has_import_of(self, word: str) -> bool:
        return word in self._importing

    def modules_named(self, name: str) -> list[str]:
        return self._modules.get(name, [])

    def modules_starting(self, start: str) -> list[str]:
        """The files that a dotted name may lead to, of which only the start is known."""
        names = (n for n in self._modules if n.startswith(start) or start.startswith(f"{n}."))
        return sorted({path for name in names for path in self._modules[name]})

    def ending_in(self, suffix: str) -> list[str]:
        """The project's files, of any type, whose name ends like this."""
        extension = suffix.rpartition(".")[2]
        return [path for path in self._by_extension[extension] if path.endswith(suffix)]

    def _find_imports(self, path: str) -> Iterator[Import]:
        for dotted, name, alias in _imported_names(self.text(path)):
            for module, base in self._resolve(path, dotted):
                yield Import(path, module, base, name, alias)

    def _resolve(self, importer: str, dotted: str) -> list[tuple[str, str]]:
        """The files that a module name may stand for, each with its import root."""
        name = dotted.lstrip(".")
        if name != dotted:
            up = [os.pardir] * (len(dotted) - len(name))
            stem = os.path.normpath(os.path.join(importer, *up, *name.split(".")))
            paths = [f"{stem}.py", os.path.join(stem, "__init__.py")]
            return [(path, "") for path in paths if path in self._all]
        first, _, rest = name.partition(".")
        found = [(path, _base(path, name)) for path in self.modules_named(name)]
        if not found and first != "airflow":  # the repository may be deployed as package `first`
            root = self.project.root
            paths = [path for path in self.modules_named(rest) if _base(path, rest) == root]
            return [(path, os.path.dirname(root)) for path in paths]
        if len(found) < 2:
            return found
        # The nearest ones, and those whose import root is a folder above the importer.
        shared = {path: os.path.commonpath([path, importer]) for path, _ in found}
        nearest = max(shared.values(), key=len)
        return [(path, base) for path, base in found if shared[path] in (nearest, base)]

    @cached_property
    def _all(self) -> frozenset[str]:
        return frozenset(self.project.python_files)

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """Each file under every dotted name that some import root would give it."""
        modules = defaultdict(list)
        above = len(os.path.dirname(self.project.root))
        for path in sorted(self._all):
            parts = _module_path(path)[above:].strip(os.sep).split(os.sep)
            for start in range(len(parts)):
                modules[".".join(parts[start:])].append(path)
        return dict(modules)

    def _importers(self, module: str) -> Iterator[str]:
        name = module_name(module)
        is_package = module.endswith("__init__.py")  # `from . import x` does not spell its name
        paths = [*self._importing.get(name, ()), *(self._importing["."] if is_package else ())]
        if os.path.dirname(module) == self.project.root and is_package:
            paths = sorted(self._all)
        return (p for p in paths if any(each.module == module for each in self.imports(p)))

    @cached_property
    def _importing(self) -> dict[str, list[str]]:
        """By word, the files that have it in an import: a cheap first cut."""
        found = defaultdict(list)
        for path in sorted(self._all):
            text = self.text(path)
            parents = _FROM.findall(text)
            for word in set(_WORD.findall(" ".join((*parents, *_IMPORT_TEXT.findall(text))))):
                found[word].append(path)
            if any(parent.startswith(".") for parent in parents):
                found["."].append(path)
        return found

    @cached_property
    def _by_extension(self) -> dict[str, list[str]]:
        disk, found, pending = self.project.disk, defaultdict(list), [self.project.root]
        while pending:
            folder = pending.pop()
            names = disk.names_in(folder)
            for name in () if "pyvenv.cfg" in names else names:
                path = os.path.join(folder, name)
                if name.startswith(".") or name in _SKIPPED_FOLDERS:
                    continue
                if disk.is_file(path):
                    found[name.rpartition(".")[2]].append(path)
                elif not os.path.islink(path):
                    pending.append(path)
        return found


def module_name(path: str) -> str:
    return os.path.basename(_module_path(path))


def _module_path(path: str) -> str:
    return path.removesuffix(".py").removesuffix(os.sep + "__init__")


def _base(path: str, dotted: str) -> str:
    """The import root from which this dotted name leads to the file."""
    return _module_path(path)[: -len(dotted) - 1]


def _imported_names(text: str) -> Iterator[tuple[str, str | None, str | None]]:
    """A dotted name for each module that may be loaded, with the `name` and `alias` of Import."""
    from_ends = set()
    for found in _FROM_IMPORT.finditer(text):
        from_ends.add(found.end())
        parent = found[1]
        yield from _packages(parent)
        for name, alias in _aliases(found[2] or found[3] or ""):
            yield parent, name, alias
            yield parent + name if parent.endswith(".") else f"{parent}.{name}", None, alias
    for found in _IMPORT.finditer(text):
        for name, alias in () if found.end() in from_ends else _aliases(found[2] or ""):
            yield from _packages(name)
            yield name, None, alias
    for name in _IMPORT_CALL.findall(text):
        yield name, None, None
        yield name.rpartition(".")[0], None, None


def _packages(dotted: str) -> Iterator[tuple[str, None, str]]:
    while dotted := dotted.rpartition(".")[0]:
        yield dotted, None, dotted.rpartition(".")[2]


def _aliases(names: str) -> Iterator[tuple[str, str]]:
    for name, alias in _ALIAS.findall(names):
        if name:
            yield name, alias or name.rpartition(".")[2]


def _closure(starts: Iterable[str], step: Callable[[str], Iterable[str]]) -> list[str]:
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for path in found:
        for other in step(path):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found
