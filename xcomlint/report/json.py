"""A list of objects, for scripts."""

import json

from xcomlint.model.finding import Finding, FixStatus
from xcomlint.model.names import display
from xcomlint.model.span import Note, Span
from xcomlint.report.page import Page
from xcomlint.report.plain import relative


def render(page: Page) -> str:
    return json.dumps([_finding(each) for each in page.findings], indent=2) + "\n"


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        **_place(finding.span),
        "dag_id": finding.dag_id and display(finding.dag_id),
        "task_id": finding.task_id and display(finding.task_id),
        "key": finding.key and display(finding.key),
        "suggestion": finding.suggestion,
        "notes": finding.notes,
        "related": [
            *(_related(note, "trail") for note in finding.trail),
            *(_related(note, "related") for note in finding.related),
        ],
        "fixable": bool(finding.fix and finding.fix.available),
        "fix": finding.fix and _fix(finding.fix),
    }


def _related(note: Note, kind: str) -> dict[str, object]:
    return {"kind": kind, "message": note.text, **_place(note.span)}


def _fix(fix: FixStatus) -> dict[str, object]:
    place = _place(fix.span) if fix.span else {}
    words = {"message": fix.text, "change": fix.change or None, "step": fix.step or None}
    return {"available": fix.available, "unsafe": fix.unsafe, **words, **place}


def _place(span: Span) -> dict[str, object]:
    return span._asdict() | {"path": relative(span.path)}
