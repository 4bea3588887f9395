"""Finds a DAG's DAGs folder: the one place that Airflow puts on every task's import path."""

import os
from functools import cached_property
from pathlib import PurePath

from xcomlint.fix.code.files import Files
from xcomlint.fix.edits import DeclinedError
from xcomlint.model.dag import Dag
from xcomlint.model.facts import Flow
from xcomlint.source.import_graph import Import
from xcomlint.source.import_statements import requests_in
from xcomlint.source.imports import is_inside, module_in

# Folders that lie next to a DAGs folder as often as in it, and so show nothing.
_BESIDE_DAGS = ("include", "plugins", "src", "config", "tests", "test", "docs", "examples")


class DagsFolders:
    def __init__(self, flow: Flow, files: Files) -> None:
        self._flow = flow
        self._files = files
        self._project = files.project

    def of(self, dag: Dag) -> str:
        if given := self._project.dags_folder:
            if is_inside(dag.path, given):
                return given
            raise DeclinedError("its DAG lies outside the given DAGs folder", dag.span)
        if named := self._named_folder(dag.path):
            return named
        if is_inside(dag.path, self._project.root) and self._root_is_the_folder:
            return self._project.root
        raise DeclinedError("the DAGs folder is unknown; give it with --dags-folder", dag.span)

    def _named_folder(self, path: str) -> str | None:
        """The outermost folder in the project that is named `dags`."""
        for folder in reversed(PurePath(path).parents):
            if folder.name.lower() == "dags" and is_inside(str(folder), self._project.root):
                return str(folder)
        return None

    @cached_property
    def _root_is_the_folder(self) -> bool:
        root, disk = self._project.root, self._project.disk
        paths = {dag.path for dag in self._flow.dags if dag.unused_code is None}
        if PurePath(root).parent.name == "dags" or any(map(self._named_folder, paths)):
            return False
        imports = [each for path in sorted(paths) for each in self._files.imports(path)]
        if any(
            _import_root(each) == os.path.dirname(root) for each in imports
        ):  # a package in the folder
            return False
        if any(map(self._imports_root_as_package, paths)):
            return False
        homes = [os.path.dirname(path) for path in paths if not _is_beside_dags(path, root)]
        return (
            os.path.commonpath(homes or [os.sep]) == root
            or disk.is_file(os.path.join(root, ".airflowignore"))
            or any(
                _import_root(each) == root and not _is_beside_dags(each.module, root)
                for each in imports
            )
        )

    def _imports_root_as_package(self, path: str) -> bool:
        """The repository may be deployed under another name than its folder has here."""
        graph, root = self._project.imports, self._project.root
        names = (each.dotted for each in requests_in(self._files.tree(path)))
        unknown = (
            n for n in names if not n.startswith((".", "airflow")) and not graph.modules_named(n)
        )
        return any(
            module_in(root, name.split(".")[1:], self._project.disk)
            for name in unknown
            if "." in name
        )


def _is_beside_dags(path: str, root: str) -> bool:
    return os.path.relpath(path, root).split(os.sep)[0] in _BESIDE_DAGS


def _import_root(found: Import) -> str:
    """The folder from which an absolute name leads to its file."""
    stem = found.module.removesuffix(".py").removesuffix(os.sep + "__init__")
    return (
        "" if found.dotted.startswith(".") else stem.rsplit(os.sep, found.dotted.count(".") + 1)[0]
    )
