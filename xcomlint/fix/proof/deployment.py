"""Whether `xcom_storage` can be imported, and works, where the rewritten code runs."""

import os
from collections.abc import Sequence

from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.module import ModuleState, StorageModule, read_module
from xcomlint.fix.place.home import Home, Homes
from xcomlint.fix.place.statement import Statements, StorageImport
from xcomlint.fix.proof.evidence import Evidence
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.dag import Dag
from xcomlint.model.span import Span

OLDEST_AIRFLOW = (2, 8)


class StorageAccess:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._homes = Homes(evidence.project, evidence.model.flow.dags)
        self._statements = Statements(evidence.project, self._homes)
        self._modules: dict[str, StorageModule] = {}  # by folder
        self._homes_of: dict[str, Home] = {}  # by the module's path
        self._imports: dict[tuple[str, tuple[Home, ...]], StorageImport] = {}

    def module_for(self, dag: Dag) -> StorageModule:
        self._check_airflow(dag)
        home = self._homes.of(dag)
        if home.folder not in self._modules:
            self._modules[home.folder] = self._find_module(home.folder)
        module = self._modules[home.folder]
        self._homes_of.setdefault(module.path, home)
        if module.state is ModuleState.FOREIGN:
            reason = f"the name `{STORAGE_MODULE}` is taken by another module"
            raise DeclinedError(reason, Span(module.path, 1, 1, 1, 1), "rename that module")
        if not module.can_be_current:
            reason = f"your edited `{STORAGE_MODULE}` is of an older revision"
            step = "delete it, let `--fix` write the new one, and make your edits again"
            raise DeclinedError(reason, Span(module.path, 1, 1, 1, 1), step)
        return module

    def import_for(self, path: str, modules: Sequence[StorageModule]) -> StorageImport:
        """`modules` are from `module_for`. Declines if no import is sure to work in the file."""
        homes = tuple(self._homes_of[module.path] for module in modules)
        if (path, homes) not in self._imports:
            self._imports[path, homes] = self._statements.of(path, homes)
        return self._imports[path, homes]

    def missing_module(self, name: str, importer: str) -> StorageModule:
        """The module that an import of this name, which may be relative, looks for."""
        project, package = self._evidence.project, name.removesuffix(STORAGE_MODULE)
        if package.startswith("."):
            up = [os.pardir] * (len(package) - len(package.lstrip(".")))
            folder = os.path.normpath(os.path.join(importer, *up, *package.split(".")))
        elif package and (found := project.imports.sources.find_near(package[:-1], importer)):
            folder = found.removesuffix(os.sep + "__init__.py")
        else:
            users = project.imports.reaching([importer])
            dags = [dag for dag in self._evidence.model.flow.dags if dag.path in users]
            if not dags:
                raise DeclinedError(
                    "no DAG was seen to import this file", None, "restore it by hand"
                )
            folder = self._homes.of(dags[0]).folder
        return read_module(folder, project.disk)

    def _find_module(self, folder: str) -> StorageModule:
        module = read_module(folder, self._evidence.project.disk)
        # Airflow also puts `plugins` and `config` on the import path.
        home = os.path.dirname(folder)
        roots = (os.path.join(home, "plugins"), os.path.join(home, "config"))
        for root in (*roots, *self._evidence.project.import_roots):
            other = read_module(root, self._evidence.project.disk)
            if other.state is ModuleState.FOREIGN:
                return other
        return module

    def _check_airflow(self, dag: Dag) -> None:
        version = self._evidence.project.airflow_version_of(dag.path) or (dag.airflow_major or 2,)
        if version < OLDEST_AIRFLOW[: len(version)]:
            shown = ".".join(map(str, version))
            reason = f"object storage needs Airflow 2.8 or later, not {shown}"
            step = "upgrade Airflow, or give `--airflow-version` if you run a newer one"
            raise DeclinedError(reason, dag.span, step)
