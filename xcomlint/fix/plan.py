"""Decides for each finding whether it can be fixed. Every check runs this, so it stays cheap."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.inputs import FixInputs
from xcomlint.fix.preview import changed_line
from xcomlint.fix.proof.deployment import StorageAccess
from xcomlint.fix.proof.evidence import Evidence
from xcomlint.fix.proof.readers import Readers
from xcomlint.fix.repairs import Repair, repair_pull
from xcomlint.fix.storage import Rewrite, StoragePlanner
from xcomlint.fix.unread import stop_push
from xcomlint.model.facts import Flow, MisuseKind
from xcomlint.model.finding import Category, Finding, FixStatus
from xcomlint.model.span import Span


class Plan(NamedTuple):
    findings: list[Finding]
    rewrites: dict[int, Rewrite]  # by position in `findings`


def plan_fixes(findings: Sequence[Finding], flow: Flow, project: FixInputs) -> Plan:
    """Only `findings` start a fix, but a fix changes readers anywhere in `flow`."""
    plan, evidence = Plan(list(findings), {}), Evidence(flow, project)
    repaired: dict[Span, list[str]] = defaultdict(list)
    for index, finding in enumerate(findings):
        if finding.category is Category.BROKEN and (repair := repair_pull(evidence, finding)):
            _offer(plan, index, repair)
            repaired[finding.span] += repair.task_ids
    readers = Readers(evidence, repaired)
    planner = StoragePlanner(evidence, readers)
    for index, finding in enumerate(findings):
        if finding.category is Category.PAYLOAD:
            _plan_heavy(plan, index, evidence, readers, planner)
    _plan_missing_modules(plan, evidence)
    return plan


def declined(finding: Finding, error: DeclinedError) -> Finding:
    status = FixStatus(False, error.reason, error.span or finding.span, step=error.step)
    return finding._replace(fix=status)


def _plan_heavy(
    plan: Plan, index: int, evidence: Evidence, readers: Readers, planner: StoragePlanner
) -> None:
    finding = plan.findings[index]
    uses = evidence.model.push_sites[finding.span]
    try:
        rewrite = plan.rewrites[index] = planner.plan(uses)
    except DeclinedError as error:
        if repair := stop_push(evidence, readers, uses):
            _offer(plan, index, repair)
        else:
            plan.findings[index] = declined(finding, error)
    else:
        places = "1 place" if rewrite.readers == 1 else f"{rewrite.readers} places"
        text = f"save it to storage, push a reference, and load it in {places}"
        change = changed_line(rewrite.edits)
        plan.findings[index] = finding._replace(fix=FixStatus(True, text, change=change))


def _plan_missing_modules(plan: Plan, evidence: Evidence) -> None:
    misuses = evidence.model.flow.misuses
    names = {e.span: e.detail for e in misuses if e.kind is MisuseKind.NO_STORAGE_MODULE}
    for index, finding in enumerate(plan.findings):
        if finding.span in names:
            try:
                module = StorageAccess(evidence).missing_module(
                    names[finding.span], finding.span.path
                )
            except DeclinedError as error:
                plan.findings[index] = declined(finding, error)
            else:
                plan.rewrites[index] = Rewrite((), (module,))
                plan.findings[index] = finding._replace(fix=FixStatus(True, "write it again"))


def _offer(plan: Plan, index: int, repair: Repair) -> None:
    plan.rewrites[index] = Rewrite(repair.edits)
    status = FixStatus(True, repair.text, unsafe=True)
    plan.findings[index] = plan.findings[index]._replace(fix=status)
