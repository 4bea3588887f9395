"""Finds the folder for a DAG's storage module: one that its tasks are sure to import from."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.inputs import FixInputs
from xcomlint.fix.place.routes import Route, edits_import_path, importing, routes_of
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.dag import Dag
from xcomlint.source.imports import is_inside


class Home(NamedTuple):
    folder: str
    # Its names as a package, of which at least one works in Airflow. "" is for no package.
    names: tuple[str, ...] = ("",)
    is_added_late: bool = False  # a DAG file puts it on the import path


class Homes:
    def __init__(self, project: FixInputs, dags: Sequence[Dag]) -> None:
        self._project = project
        self._dag_files = sorted({dag.path for dag in dags if dag.unused_code is None})
        self._dags = dags
        self._words = built_in_words()
        self._by_file: dict[str, Home | None] = {}
        self._by_folder: dict[str, Home] = {}

    def of(self, dag: Dag) -> Home:
        is_deployed = dag.unused_code is None and not self.is_among_tests(dag.path)
        if home := (None if is_deployed else self._shared(dag.path)) or self._of_file(dag.path):
            return home
        if self._project.dags_folder:
            step = "run `--fix` again with the folder that holds it as `--dags-folder`"
            raise DeclinedError("its DAG lies outside the given DAGs folder", dag.span, step)
        raise DeclinedError("the DAGs folder is unknown", dag.span, "give it with `--dags-folder`")

    def is_dag_file(self, path: str) -> bool:
        return path in self._dag_files

    def is_among_tests(self, path: str) -> bool:
        """Whether the file may be a test, and so may have an import path of its own."""
        *folders, name = PurePath(os.path.relpath(path, self._project.root)).parts
        is_named_so = name.startswith("test_") and self._named_folder(path) is None
        return (
            name == "conftest.py"
            or is_named_so
            or any(f in self._words.test_folders for f in folders)
        )

    def is_imported_from(self, home: Home) -> bool:
        """Whether code in the folder imports from it, which must then work wherever it runs."""
        return home.names != ("",) or any(self._bare_imports(home.folder))

    def _shared(self, path: str) -> Home | None:
        """A test's DAG, or unused code, takes the module of the DAGs whose files it shares."""
        reached_from = self._project.imports.reached_from
        used = set(reached_from([path]))
        others = (each for each in self._dag_files if not self.is_among_tests(each))
        sharing = (each for each in others if used.intersection(reached_from([each])))
        return next(filter(None, map(self._of_file, sharing)), None)

    def _of_file(self, path: str) -> Home | None:
        if path not in self._by_file:
            self._by_file[path] = self._find(path)
        return self._by_file[path]

    def _find(self, path: str) -> Home | None:
        given = self._project.dags_folder
        if folder := given or self._named_folder(path):
            if is_inside(path, folder) and folder not in self._by_folder:
                self._by_folder[folder] = self._for_dags_folder(folder, bool(given))
            return self._by_folder[folder] if is_inside(path, folder) else None
        if not is_inside(path, self._project.root):
            return None
        around = (route for route in self._dag_routes if is_inside(path, route.top))
        if route := next(around, None):
            return self._in_package(route)
        if self._root_is_the_folder:
            return Home(self._project.root)
        return self._by_own_imports(path)

    def _for_dags_folder(self, folder: str, is_given: bool) -> Home:
        plugins = os.path.join(os.path.dirname(folder), "plugins")
        is_file = self._project.disk.is_file
        is_free = not is_given and not is_file(os.path.join(folder, f"{STORAGE_MODULE}.py"))
        if is_free and (
            is_file(os.path.join(plugins, f"{STORAGE_MODULE}.py"))
            or self._is_needed_in_plugins(plugins, folder)
        ):
            return Home(plugins)
        return Home(folder, self._names_of(folder, is_given))

    def _is_needed_in_plugins(self, plugins: str, folder: str) -> bool:
        """Airflow imports from both folders, but a plugin's tests may import from only its own."""
        pushes = (push for dag in self._dags for task in dag.tasks for push in task.pushes)
        stored = (push for push in pushes if push.content.payload or push.content.saved)
        if folder in self._project.import_roots or not any(
            is_inside(push.span.path, plugins) for push in stored
        ):
            return False
        tests = filter(self.is_among_tests, self._project.imports.files)
        routes = set(routes_of(tests, self._project))
        has_plugins = any(route.name_of(plugins) == "" for route in routes)
        return has_plugins and not any(route.shows(folder) for route in routes)

    def _named_folder(self, path: str) -> str | None:
        """The outermost folder in the project that is named `dags`."""
        for folder in reversed(PurePath(path).parents):
            if folder.name.lower() == "dags" and is_inside(str(folder), self._project.root):
                return str(folder)
        return None

    def _names_of(self, folder: str, is_given: bool) -> tuple[str, ...]:
        """A folder named `dags` is often a package under the real DAGs folder."""
        project = self._project
        above = [str(p) for p in PurePath(folder).parents if is_inside(str(p), project.root)]
        names = [os.path.basename(each) for each in (folder, *above)]
        if route := next((r for r in self._imports(folder, names) if r.shows(folder)), None):
            return (route.name_of(folder) or "",)
        beside = [
            n for each in above for n in self._modules_in(each) if n not in self._words.beside_dags
        ]
        name = next(filter(None, (r.name_of(folder) for r in self._imports(folder, beside))), "")
        return (
            ("", name) if name and not is_given and not any(self._bare_imports(folder)) else ("",)
        )

    def _bare_imports(self, folder: str) -> Iterator[bool]:
        routes = self._imports(folder, self._modules_in(folder))
        return (route.name_of(folder) == "" for route in routes)

    def _imports(self, folder: str, words: Sequence[str]) -> Iterator[Route]:
        """The imports in the folder that start with a word, and work on Airflow's own path."""
        project = self._project
        files = (path for path in project.imports.files if is_inside(path, folder))
        wanted = set(words) - {"airflow"}
        for path in importing(wanted, files, project):
            if self.is_among_tests(path):
                continue
            routes = [
                each for each in routes_of([path], project, sure=True) if each.first in wanted
            ]
            if not routes or edits_import_path(path, project):
                continue
            users = (each for each in project.imports.reaching([path]) if is_inside(each, folder))
            if self.is_dag_file(path) or not any(edits_import_path(u, project) for u in users):
                yield from routes

    def _modules_in(self, folder: str) -> list[str]:
        names = (name.removesuffix(".py") for name in self._project.disk.names_in(folder))
        return list(filter(str.isidentifier, names))

    @cached_property
    def _dag_routes(self) -> list[Route]:
        """The imports of the DAG files, the outermost package first."""
        files = (path for path in self._dag_files if not self.is_among_tests(path))
        files = (path for path in files if not edits_import_path(path, self._project))
        return sorted(set(routes_of(files, self._project, sure=True)), key=lambda r: (r.top, r))

    def _in_package(self, route: Route) -> Home:
        root = self._project.root
        if route.folder == root and not route.package and self._has_dags_around(route.top):
            return Home(root)
        return Home(route.top, (route.package or route.first,))

    def _has_dags_around(self, package: str) -> bool:
        """Whether the root is the DAGs folder of more than this package."""
        others = (path for path in self._dag_files if not is_inside(path, package))
        return self._root_is_the_folder and not all(map(self._is_beside_dags, others))

    @cached_property
    def _root_is_the_folder(self) -> bool:
        root, paths = self._project.root, self._dag_files
        if PurePath(root).parent.name == "dags" or any(map(self._named_folder, paths)):
            return False
        folders = [os.path.dirname(path) for path in paths if not self._is_beside_dags(path)]
        return (
            os.path.commonpath(folders or [os.sep]) == root
            or self._project.disk.is_file(os.path.join(root, ".airflowignore"))
            or any(
                r.name_of(root) == "" and r.first not in self._words.beside_dags
                for r in self._dag_routes
            )
        )

    def _by_own_imports(self, path: str) -> Home | None:
        """Beside a module that the file imports, or in a package that it imports."""
        is_late = edits_import_path(path, self._project)
        routes = sorted(routes_of([path], self._project, sure=True))
        for route in routes:
            if (
                not route.package
                and is_inside(path, route.folder)
                and route.folder != self._project.root
            ):
                return Home(route.folder, is_added_late=is_late)
        for route in routes:
            if self._project.disk.is_folder(route.top):
                return Home(route.top, (route.package or route.first,), is_late)
        return None

    def _is_beside_dags(self, path: str) -> bool:
        return os.path.relpath(path, self._project.root).split(os.sep)[0] in self._words.beside_dags
