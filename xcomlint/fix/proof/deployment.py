"""Whether `xcom_storage` can be imported, and works, where the rewritten code runs."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from xcomlint.fix.edits import MODULE, DeclinedError
from xcomlint.fix.folder import DagsFolders
from xcomlint.fix.module import Origin, StorageModule, read_module
from xcomlint.fix.proof.evidence import Evidence
from xcomlint.model.dag import Dag
from xcomlint.model.span import Span
from xcomlint.source.imports import is_inside

OLDEST_AIRFLOW = (2, 8)


class StorageImport(NamedTuple):
    statement: str
    at_top: bool  # else inside each function that needs it


class Deployment:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._folders = DagsFolders(evidence.model.flow, evidence.files)
        self._modules: dict[str, StorageModule] = {}

    def module_for(self, dag: Dag) -> StorageModule:
        self._check_airflow(dag)
        folder = self._folders.of(dag)
        if folder not in self._modules:
            self._modules[folder] = self._find_module(folder)
        module = self._modules[folder]
        if module.origin is Origin.FOREIGN:
            reason = f"the name `{MODULE}` is taken by another module"
            raise DeclinedError(reason, Span(module.path, 1, 1, 1, 1), "rename that module")
        if not module.can_be_current:
            reason = (
                f"your edited `{MODULE}` is of an older revision; delete it, "
                "let `--fix` write the new one, and make your edits again"
            )
            raise DeclinedError(reason, Span(module.path, 1, 1, 1, 1))
        return module

    def import_for(self, path: str, modules: Sequence[StorageModule]) -> StorageImport:
        """Plugins, libraries and scripts are also loaded without the DAGs folder on the path."""
        folders = {os.path.dirname(module.path) for module in modules}
        is_beside = self._evidence.is_dag_file(path) or os.path.dirname(path) in folders
        is_below = any(is_inside(path, folder) for folder in folders)
        is_script = self._evidence.files.spells(path, "__main__")
        return StorageImport(f"import {MODULE}", is_beside or (is_below and not is_script))

    def _find_module(self, folder: str) -> StorageModule:
        module = read_module(folder, self._evidence.project.disk)
        # Airflow also puts `plugins` and `config` on the import path.
        home = os.path.dirname(folder)
        roots = (os.path.join(home, "plugins"), os.path.join(home, "config"))
        for root in (*roots, *self._evidence.project.import_roots):
            other = read_module(root, self._evidence.project.disk)
            if other.origin is Origin.FOREIGN:
                return other
        return module

    def _check_airflow(self, dag: Dag) -> None:
        version = self._evidence.project.airflow_version_of(dag.path) or (dag.airflow_major or 2,)
        if version < OLDEST_AIRFLOW[: len(version)]:
            shown = ".".join(map(str, version))
            raise DeclinedError(f"object storage needs Airflow 2.8 or later, not {shown}", dag.span)
