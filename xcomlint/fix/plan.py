"""Decides for each finding whether it can be fixed. Every check runs this, so it stays cheap."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from xcomlint.fix.advice import BACKEND_NOTE
from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.inputs import FixInputs
from xcomlint.fix.proof.evidence import Evidence
from xcomlint.fix.proof.readers import Readers
from xcomlint.fix.repairs import Repair, repair_pull, stop_push
from xcomlint.fix.storage import Rewrite, StoragePlanner
from xcomlint.model.facts import Flow
from xcomlint.model.finding import Finding, FixStatus
from xcomlint.model.span import Span

_HEAVY = "XCM1"
_BROKEN_PULLS = ("XCM201", "XCM202", "XCM204")


class Plan(NamedTuple):
    findings: list[Finding]
    rewrites: dict[int, Rewrite]  # by position in `findings`


def plan_fixes(findings: Sequence[Finding], flow: Flow, project: FixInputs) -> Plan:
    """Only `findings` start a fix, but a fix changes readers anywhere in `flow`."""
    plan = Plan(list(findings), {})
    if not any(each.code.startswith((_HEAVY, *_BROKEN_PULLS)) for each in findings):
        return plan
    evidence = Evidence(flow, project)
    repaired: dict[Span, list[str]] = defaultdict(list)
    for index, finding in enumerate(findings):
        uses = evidence.pull_sites.get(finding.span) if finding.code in _BROKEN_PULLS else None
        if uses and (repair := repair_pull(evidence, finding.code, uses)):
            _offer(plan, index, repair)
            repaired[finding.span] += (edit.value for edit in repair.edits)
    readers = Readers(evidence, repaired)
    planner = StoragePlanner(evidence, readers)
    for index, finding in enumerate(findings):
        if finding.code.startswith(_HEAVY):
            _plan_heavy(plan, index, evidence, readers, planner)
    return plan


def declined(finding: Finding, error: DeclinedError) -> Finding:
    status = FixStatus(False, error.reason, error.span or finding.span)
    advice = (BACKEND_NOTE,) if finding.code.startswith(_HEAVY) else ()
    return finding._replace(fix=status, notes=(*finding.notes, *advice))


def _plan_heavy(
    plan: Plan, index: int, evidence: Evidence, readers: Readers, planner: StoragePlanner
) -> None:
    finding = plan.findings[index]
    uses = evidence.push_sites[finding.span]
    try:
        rewrite = plan.rewrites[index] = planner.plan(uses)
    except DeclinedError as error:
        if repair := stop_push(evidence, readers, uses):
            _offer(plan, index, repair)
        else:
            plan.findings[index] = declined(finding, error)
    else:
        places = "1 place" if rewrite.readers == 1 else f"{rewrite.readers} places"
        text = f"save it to storage, push the path, and load it in {places}"
        plan.findings[index] = finding._replace(fix=FixStatus(True, text))


def _offer(plan: Plan, index: int, repair: Repair) -> None:
    plan.rewrites[index] = Rewrite(repair.edits)
    status = FixStatus(True, repair.text, unsafe=True)
    plan.findings[index] = plan.findings[index]._replace(fix=status)
