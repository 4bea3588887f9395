"""What the page's script is given: all wording is done here, and the script only arranges it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from xcomlint.graph.page.excerpts import Excerpts, shows
from xcomlint.graph.picture import BoxRole, Picture
from xcomlint.graph.view import DagView
from xcomlint.graph.wording import cost, cycle_warning, legible, round_trips_title
from xcomlint.graph.xcom import Status, Xcom
from xcomlint.model.dag import PullVia, Task
from xcomlint.model.finding import Finding, Severity
from xcomlint.model.span import Note
from xcomlint.report.plain import line_place, relative

Json = dict[str, Any]

_MOST_PLACES = 6
_READS = {
    PullVia.CALL: "pulls it",
    PullVia.ARGUMENT: "gets it as an argument",
    PullVia.EXPAND: "is mapped over it",
    PullVia.TEMPLATE: "pulls it in a template",
    PullVia.FORMATTED: "gets it in a formatted string",
}


class _Anchors:
    """Names for the URL. They come from ids, so a link still works when the page is made anew."""

    def __init__(self) -> None:
        self._given: Counter[str] = Counter()

    def to(self, name: str, prefix: str = "") -> str:
        link = prefix + quote(legible(name))
        self._given[link] += 1
        return link if self._given[link] == 1 else f"{link};{self._given[link]}"


def anchors(pictures: Sequence[Picture]) -> list[str]:
    """DAGs that share a file and an id are numbered in the order of their lines."""
    links = _Anchors()
    dags = [picture.view.dag for picture in pictures]
    in_order = sorted(range(len(dags)), key=lambda index: dags[index].span)
    found = {n: links.to(f"{relative(dags[n].path)}/{dags[n].dag_id}") for n in in_order}
    return [found[index] for index in range(len(dags))]


def dag_data(picture: Picture, excerpts: Excerpts) -> Json:
    view, links = picture.view, _Anchors()
    numbers = {id(xcom): number for number, xcom in enumerate(view.xcoms)}
    of_task = defaultdict(list)
    for number, xcom in enumerate(view.xcoms):
        for task_id in {None if xcom.outside else xcom.producer, xcom.consumer}:
            of_task[task_id].append(number)
    notes = [
        *(_finding(finding, excerpts) for finding in view.findings),
        *(_note("branch", each, excerpts) for each in view.mentions),
        *(_note(Status.UNKNOWN, gap, excerpts) for gap in view.gaps),
    ]
    return {
        "name": legible(view.dag.dag_id),
        "path": legible(relative(view.dag.path)),
        "statuses": [status for status, number in view.tally.items() if number],
        "complete": view.dag.complete,
        "roundTrips": _round_trips(picture),
        "unknowns": [legible(f"{name} = {note.text}") for name, note in view.unknowns.items()],
        "cycle": legible(cycle_warning(view)) if view.cycle else None,
        "xcoms": [
            _xcom(xcom, picture, excerpts)
            | {"link": links.to(f"{xcom.producer}/{xcom.key}/{xcom.consumer or ''}", "xcom=")}
            for xcom in view.xcoms
        ],
        "notes": [note | {"link": links.to(note["place"], "note=")} for note in notes],
        "tasks": {
            picture.tasks[task.task_id].id: {
                **_task(task, view, excerpts),
                "link": links.to(task.task_id, "task="),
                "xcoms": of_task[task.task_id],
            }
            for task in view.dag.tasks
        },
        "standIns": {
            box.id: {"name": box.name, "link": links.to(box.name, "box=")}
            for box in picture.boxes
            if box.role is not BoxRole.TASK
        },
        "arrows": {
            arrow.id: {
                "ends": [arrow.tail.id, arrow.head.id],
                "name": f"{arrow.tail.name} → {arrow.head.name}",
                "link": links.to(f"{arrow.tail.name}/{arrow.head.name}", "edge="),
                "status": arrow.status,
                "xcoms": [numbers[id(xcom)] for xcom in arrow.xcoms],
            }
            for arrow in picture.arrows
        },
    }


def _round_trips(picture: Picture) -> list[Json]:
    latency = picture.view.latency_ms
    return [
        {
            "title": round_trips_title(trips),
            "link": f"worst-path={trips.airflow_major}",
            "total": cost(trips.total, trips, latency),
            "worst": cost(trips.worst, trips, latency),
            "unseen": [legible(f"{note.text} ({line_place(note.span)})") for note in trips.unseen],
            "steps": [
                {"box": picture.tasks[task_id].id, "cost": str(trips.per_task[task_id])}
                for task_id in trips.worst_path
            ],
        }
        for trips in picture.view.round_trips
    ]


def _task(task: Task, view: DagView, excerpts: Excerpts) -> Json:
    facts = [task.operator + view.times(task)]
    facts += [
        f"{round_trips_title(trips)}: {trips.per_task[task.task_id]}" for trips in view.round_trips
    ]
    if task.unseen_pushes:
        facts.append(f"It may push more: {task.unseen_pushes.text}")
    return {
        "name": legible(task.task_id),
        "facts": [legible(fact) for fact in facts],
        "code": excerpts.of(task.span, f"`{task.task_id}` is created"),
        "inCycle": task.task_id in view.cycle,
        "findings": [_advice(each) for each in view.findings_by_task.get(task.task_id, ())],
    }


def _xcom(xcom: Xcom, picture: Picture, excerpts: Excerpts) -> Json:
    pushed = [excerpts.of(push.span, f"`{xcom.producer}` pushes it") for push in xcom.pushes]
    if xcom.payload and xcom.payload.trail:
        origin = xcom.payload.trail[0]
        if not any(shows(excerpt, origin.span) for excerpt in pushed):
            pushed.append(excerpts.of(origin.span, f"Origin: {origin.text}"))
    if not pushed and not xcom.outside:
        task = picture.view.tasks[xcom.producer]
        pushed = [excerpts.of(task.span, f"`{task.task_id}` is created; no such push was seen")]
    pulled = [
        excerpts.of_pull(pull, f"`{xcom.consumer}` {_READS[pull.via]}")
        for pull in {pull.span: pull for pull in xcom.pulls}.values()
    ]
    pulled += [excerpts.of(each.span, f"{each.text} pulls it") for each in xcom.read_elsewhere]
    for pull in xcom.pulls:
        if pull.function and pull.parameter:
            signature = excerpts.signature(pull.function)
            pulled.append(excerpts.of(signature, f"It arrives as `{pull.parameter}`", before=0))
    return {
        "name": legible(f"{xcom.producer} → {xcom.consumer or xcom.nowhere}"),
        "key": legible(xcom.key),
        "status": xcom.status,
        "rank": xcom.status.rank,
        "description": legible("; ".join(filter(None, (xcom.description, xcom.reading)))),
        "uncertainty": xcom.uncertainty and legible(xcom.uncertainty),
        "size": xcom.size and str(xcom.size),
        "bytes": xcom.size.max_bytes if xcom.size else 0,
        "findings": [_advice(finding) for finding in xcom.findings],
        "pushed": pushed[:_MOST_PLACES] or legible(f"`{xcom.producer}`: {xcom.outside}"),
        "pulled": pulled[:_MOST_PLACES] or "No task of this DAG was seen to read it.",
    }


def _advice(finding: Finding) -> Json:
    suggestion = "\n".join(map(legible, finding.suggestion.split("\n")))
    return {
        "code": finding.code,
        "status": _status_of(finding),
        "message": legible(finding.message),
        "place": legible(line_place(finding.span)),
        "suggestion": suggestion,
    }


def _status_of(finding: Finding) -> str:
    return Status.BROKEN if finding.severity is Severity.ERROR else "warning"


def _finding(finding: Finding, excerpts: Excerpts) -> Json:
    note = Note(finding.span, f"{finding.code} {finding.message}")
    return _note(_status_of(finding), note, excerpts)


def _note(status: str, note: Note, excerpts: Excerpts) -> Json:
    return {
        "status": status,
        "text": legible(note.text),
        "place": legible(line_place(note.span)),
        "code": excerpts.of(note.span, ""),
    }
