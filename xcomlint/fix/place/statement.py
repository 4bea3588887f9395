"""Which import of the storage module a file needs, so that it loads wherever it did before."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from astroid import nodes

from xcomlint.fix.code.syntax import strings_in
from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.inputs import FixInputs
from xcomlint.fix.place.home import Home, Homes
from xcomlint.fix.place.routes import routes_of, tree_spelling
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.span import Span
from xcomlint.source.imports import is_inside
from xcomlint.source.queries import called_name, find_all


class StorageImport(NamedTuple):
    statement: str  # binds the name `xcom_storage`; it may have several lines
    at_top: bool  # or else in each function that needs it


class Statements:
    def __init__(self, project: FixInputs, homes: Homes) -> None:
        self._project = project
        self._homes = homes

    def of(self, path: str, homes: Collection[Home]) -> StorageImport:
        """`homes` are those of the DAGs that run the file's code."""
        names = list(dict.fromkeys(name for home in homes for name in home.names))
        is_test = self._homes.is_among_tests(path) and not _is_in(path, homes)
        outside = self._loaded_outside(path, homes) + [path] * is_test
        there = self._names_in_reach_of(outside, homes)
        if is_test and there:
            names = names if set(names) <= set(there) else there[:1]
        elif there and not set(names) & set(there):
            names += there[:1]
        elif not there and not _is_in(path, homes):
            self._check_no_test_calls(path, outside, homes)
        is_early = not any(home.is_added_late for home in homes)
        return StorageImport(
            _statement(names), is_early and (is_test or self._is_safe_at_top(path, homes))
        )

    def _loaded_outside(self, path: str, homes: Collection[Home]) -> list[str]:
        """The tests and scripts that load the file, with an import path of their own."""
        users = self._project.imports.reaching([path])[1:]
        return [u for u in users if self._homes.is_among_tests(u) or not _is_in(u, homes)]

    def _names_in_reach_of(self, paths: Sequence[str], homes: Collection[Home]) -> list[str]:
        reached = self._project.imports.reached_from(paths)
        routes = sorted(set(routes_of(reached, self._project)))
        names = (route.name_of(home.folder) for route in routes for home in homes)
        found = [name for name in names if name is not None]
        if any(home.folder in self._project.import_roots for home in homes) and paths:
            found.append("")
        return list(dict.fromkeys(found))

    def _check_no_test_calls(self, path: str, outside: list[str], homes: Collection[Home]) -> None:
        direct = {path, *self._project.imports.importers(path)}
        for test in filter(self._homes.is_among_tests, sorted(direct.intersection(outside))):
            folder = os.path.relpath(min(homes).folder, self._project.root)
            reason = f"a test loads this code, and may be unable to import from `{folder}`"
            step = "put that folder on the tests' import path, and list it in `import-roots`"
            raise DeclinedError(reason, Span(test, 1, 1, 1, 1), step)

    def _is_safe_at_top(self, path: str, homes: Collection[Home]) -> bool:
        """Plugins, libraries and scripts are also loaded without the DAGs folder on the path."""
        if self._homes.is_dag_file(path) or any(os.path.dirname(path) == h.folder for h in homes):
            return not self._tests_load_by_path or all(map(self._homes.is_imported_from, homes))
        tree = tree_spelling(path, self._project, b"__main__")
        is_script = tree is not None and any(each.value == "__main__" for each in strings_in(tree))
        return _is_in(path, homes) and not is_script

    @cached_property
    def _tests_load_by_path(self) -> bool:
        """A `DagBag` for a folder of its own does not put that folder on the import path."""
        tests = filter(self._homes.is_among_tests, self._project.imports.files)
        trees = (tree_spelling(path, self._project, b"DagBag", b"_from_file_") for path in tests)
        calls = (call for tree in filter(None, trees) for call in find_all(tree, nodes.Call))
        return any(map(_loads_by_path, calls))


def _loads_by_path(call: nodes.Call) -> bool:
    has_path = bool(call.args) or any(each.arg == "dag_folder" for each in call.keywords)
    return has_path and called_name(call) in ("DagBag", "spec_from_file_location")


def _is_in(path: str, homes: Collection[Home]) -> bool:
    return any(is_inside(path, home.folder) for home in homes)


def _statement(packages: Sequence[str]) -> str:
    first, *others = packages
    line = f"from {first} import {STORAGE_MODULE}" if first else f"import {STORAGE_MODULE}"
    if not others:
        return line
    fallback = _statement(others).replace("\n", "\n    ")
    return f"try:\n    {line}\nexcept ImportError:\n    {fallback}"
