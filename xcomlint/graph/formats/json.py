"""DAGs as JSON, for programs."""

import json
from collections.abc import Sequence
from typing import Any

from xcomlint.graph.view import DagView
from xcomlint.graph.xcom import Xcom
from xcomlint.model.dag import Task
from xcomlint.model.finding import Finding
from xcomlint.model.names import display
from xcomlint.model.span import Note
from xcomlint.report.plain import place_fields, relative


def render(views: Sequence[DagView], unread: Sequence[Note] = ()) -> str:
    skipped = [{"reason": note.text, **place_fields(note.span)} for note in unread]
    return json.dumps({"dags": list(map(_dag, views)), "not_analysed": skipped}, indent=2) + "\n"


def _dag(view: DagView) -> dict[str, Any]:
    dag = view.dag
    return {
        "dag_id": display(dag.dag_id),
        "path": relative(dag.path),
        "line": dag.span.line if dag.span.path == dag.path else None,
        "airflow": dag.airflow_major,
        "complete": (view.whole or view).dag.complete,
        "gaps": [{"reason": display(gap.text), **place_fields(gap.span)} for gap in view.gaps],
        "cycle": [display(task_id) for task_id in view.cycle],
        "tasks": [_task(task) for task in dag.tasks],
        "xcoms": [_xcom(xcom) for xcom in view.xcoms],
        "findings": [_finding(finding) for finding in view.findings],
        "mentions": [_note(each) for each in view.mentions],
        "round_trips": [trips.as_json(view.latency_ms) for trips in view.round_trips],
    }


def _task(task: Task) -> dict[str, Any]:
    return {
        "task_id": display(task.task_id),
        "upstream": sorted(map(display, task.upstream)),
        "operator": task.operator,
        "group": task.group and display(task.group),
        "mapped": task.mapped,
        "instances": task.instances,
        "may_push_more": task.unseen_pushes and task.unseen_pushes.text,
        **place_fields(task.span),
    }


def _xcom(xcom: Xcom) -> dict[str, Any]:
    return {
        "producer": display(xcom.producer),
        "consumer": xcom.consumer and display(xcom.consumer),
        "key": display(xcom.key),
        "status": xcom.status,
        "heavy": xcom.heavy,
        "kind": xcom.kind,
        "type": xcom.type,
        "fields": list(map(display, xcom.fields)),
        "fields_read": list(map(display, xcom.fields_read)),
        "through_dict": xcom.through_dict,
        "read_elsewhere": [_note(each) for each in xcom.read_elsewhere],
        "description": xcom.description,
        "outside": xcom.outside,
        "doubt": xcom.uncertainty,
        "pushes": [place_fields(push.span) for push in xcom.pushes],
        "pulls": [{"via": pull.via, **place_fields(pull.span)} for pull in xcom.pulls],
        "findings": [_finding(finding) for finding in xcom.findings],
        "measured": xcom.size and xcom.size._asdict(),
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {"code": finding.code, "message": finding.message, **place_fields(finding.span)}


def _note(note: Note) -> dict[str, Any]:
    return {"message": note.text, **place_fields(note.span)}
