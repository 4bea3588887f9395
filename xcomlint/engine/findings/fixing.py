"""Hands an analysis and its findings to the fix."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from xcomlint.engine.analysis import Analysis
from xcomlint.engine.discovery.discover import discover
from xcomlint.engine.findings import context
from xcomlint.fix.inputs import FixInputs
from xcomlint.fix.plan import plan_fixes
from xcomlint.model.facts import Flow
from xcomlint.model.finding import Category, Finding
from xcomlint.source.import_graph import ImportGraph

if TYPE_CHECKING:
    from xcomlint.fix.changes import Changes


def with_fix_status(analysis: Analysis, findings: Sequence[Finding]) -> list[Finding]:
    if not findings:
        return []
    heavy = any(finding.category is Category.PAYLOAD for finding in findings)
    flow = _flow_behind_fixes(analysis) if heavy and not analysis.is_whole else analysis.flow
    return plan_fixes(findings, flow, _project(analysis)).findings


def changes_for(analysis: Analysis, findings: Sequence[Finding], *, unsafe: bool) -> "Changes":
    from xcomlint.fix.changes import build_changes

    project = _project(analysis)
    plan = plan_fixes(findings, analysis.whole_flow() if findings else analysis.flow, project)
    return build_changes(plan, project, storage_root=analysis.config.storage_root, unsafe=unsafe)


def _flow_behind_fixes(analysis: Analysis) -> Flow:
    """Enough of the project for the statuses that `--fix`, which reads all of it, will give."""
    in_dags_folder = all("dags" in dag.path.lower().split(os.sep) for dag in analysis.dags)
    if analysis.config.dags_folder or in_dags_folder:
        while analysis.include(context.sharing_traffic(analysis)):
            pass
    else:  # the folder is inferred from where all the DAGs lie
        analysis.include(analysis.index.entries)
    analysis.project.save_cache()
    return analysis.flow


def _project(analysis: Analysis) -> FixInputs:
    config, imports = analysis.config, analysis.index.imports
    if nested := list(_nested_files(analysis)):
        imports = ImportGraph([*imports.files, *nested], imports.sources)
    return FixInputs(
        root=config.root,
        disk=analysis.disk,
        imports=imports,
        dags_folder=config.dags_folder,
        airflow_version_of=analysis.airflow_version,
        import_roots=config.import_roots,
    )


def _nested_files(analysis: Analysis) -> Iterator[str]:
    """A submodule is checked as a project of its own, but may use the code that is rewritten."""
    roots = list(analysis.project.tree.nested_roots)
    for root in roots:
        tree = discover(root, analysis.disk)
        roots += tree.nested_roots
        yield from tree.python
