"""Whether `xcom_storage` can be imported, and works, where the rewritten code runs."""

import ast
import os

from xcomlint.fix.code.syntax import Def, Node, Source
from xcomlint.fix.edits import MODULE, Action, DeclinedError, Edit, Target
from xcomlint.fix.folder import DagsFolders
from xcomlint.fix.module import Origin, StorageModule, read_module
from xcomlint.fix.proof.evidence import Evidence
from xcomlint.model.dag import Dag
from xcomlint.model.deployment import BACKEND, PICKLING, is_true
from xcomlint.model.span import Span
from xcomlint.source.imports import is_inside

OLDEST_AIRFLOW = (2, 8)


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
            raise DeclinedError(reason, Span(module.path, 1, 1, 1, 1))
        if not module.can_be_current:
            reason = (
                f"your edited `{MODULE}` is of an older revision; delete it, "
                "let `--fix` write the new one, and make your edits again"
            )
            raise DeclinedError(reason, Span(module.path, 1, 1, 1, 1))
        return module

    def import_for(self, source: Source, node: Node, folders: set[str]) -> Edit:
        """The import that an edit of this node needs."""
        scopes = [node, *source.scopes(node)]
        is_local = not self._is_only_run_by_airflow(source, folders)
        is_local &= not source.imports_at_top(MODULE)
        for binding in source.bindings[MODULE]:
            parent = source.parents[binding]
            if not isinstance(parent, ast.Import) or getattr(binding, "name", "") != MODULE:
                raise source.decline(binding, f"the name `{MODULE}` is taken")
            is_local |= source.function_of(binding) in scopes  # it hides one at the top
        if not is_local:
            return Edit(Target(source.path, "file", 0), Action.IMPORT)
        function = next((scope for scope in scopes if isinstance(scope, Def)), None)
        if function is None:
            raise source.decline(node, f"`{MODULE}` may not be importable where this file is")
        return Edit(source.target(function), Action.IMPORT)

    def _is_only_run_by_airflow(self, source: Source, folders: set[str]) -> bool:
        """Plugins, libraries and scripts are also loaded without the DAGs folder on the path."""
        if self._evidence.is_dag_file(source.path) or os.path.dirname(source.path) in folders:
            return True
        is_script = "__main__" in source.text
        return not is_script and any(is_inside(source.path, folder) for folder in folders)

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
        settings = self._evidence.model.deployment.settings
        for setting in () if dag.airflow_major == 3 else settings(PICKLING):
            if setting.value is None or is_true(setting.value):
                reason = "XCom pickling is on, so readers may rely on types that JSON changes"
                raise DeclinedError(reason, setting.span)
        for setting in settings(BACKEND):
            if setting.value is None or (setting.value and not setting.value.endswith(".BaseXCom")):
                reason = "an XCom backend is set, which may give readers other types than JSON"
                raise DeclinedError(reason, setting.span)
