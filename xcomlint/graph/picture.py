"""A DAG as boxes and arrows. Ids are ours, so users' text appears only in labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from xcomlint.graph.sizes import format_bytes
from xcomlint.graph.view import DagView
from xcomlint.graph.wording import cycle_warning, legible, round_trips_line
from xcomlint.graph.xcom import Status, Xcom
from xcomlint.model.dag import Task
from xcomlint.model.finding import Finding, Severity
from xcomlint.model.grouping import grouped
from xcomlint.report.plain import line_place, relative

_LONGEST_LABEL = 250  # Airflow's own limit for a task id
_KEYS_SHOWN = 3
_LONGEST_FIELDS = 40
_NOTES_SHOWN = 8

INK = {
    Status.BROKEN: "#c01c28",
    Status.SECRET: "#a82a74",
    Status.HEAVY: "#a34d00",
    Status.UNKNOWN: "#7340cf",
    Status.PLAIN: "#0969da",
}
WASH = {
    Status.BROKEN: "#ffebe9",
    Status.SECRET: "#ffeff7",
    Status.HEAVY: "#fff1e0",
    Status.UNKNOWN: "#f7f0ff",
    Status.PLAIN: "#ffffff",
}
TEXT, MUTED, LINE = "#1f2328", "#59636e", "#9aa5b1"


class Line(NamedTuple):
    text: str
    status: Status = Status.PLAIN
    strong: bool = False


class BoxRole(StrEnum):
    TASK = "task"
    OUTSIDE = "outside"  # what a pull names, when that is no task of the DAG
    DATABASE = "database"  # where a push ends that no task reads


class Box(NamedTuple):
    id: str
    role: BoxRole
    name: str
    label: list[Line]
    status: Status
    group: str | None = None


@dataclass
class Arrow:
    id: str
    tail: Box
    head: Box
    dependency: bool = False
    xcoms: list[Xcom] = field(default_factory=list)  # worst first

    @property
    def status(self) -> Status | None:
        return self.xcoms[0].status if self.xcoms else None

    @property
    def label(self) -> list[Line]:
        lines = [line for xcom in self.xcoms[:_KEYS_SHOWN] for line in _xcom_label(xcom)]
        if len(self.xcoms) > _KEYS_SHOWN:
            lines.append(Line(f"and {len(self.xcoms) - _KEYS_SHOWN:,} more"))
        return lines


@dataclass
class Group:
    id: str
    name: str
    boxes: list[Box] = field(default_factory=list)
    groups: dict[str, "Group"] = field(default_factory=dict)


class Picture:
    def __init__(self, view: DagView, prefix: str) -> None:
        """The prefix keeps the ids of several DAGs in one document apart."""
        self.view = view
        self.id = prefix
        self.boxes: list[Box] = []
        self._arrows: dict[tuple[str, str], Arrow] = {}
        self._stand_ins: dict[tuple[str | None, ...], Box] = {}
        self.tasks = {task.task_id: self._task_box(task) for task in view.dag.tasks}
        for task in view.dag.tasks:
            for parent in task.upstream:
                self._arrow(self.tasks[parent], self.tasks[task.task_id]).dependency = True
        for xcom in sorted(view.xcoms, key=lambda xcom: xcom.status.rank):
            # A light value that nothing reads would only crowd the picture.
            if (
                xcom.consumer
                or xcom.read_elsewhere
                or view.whole
                or xcom.status is not Status.PLAIN
            ):
                self._arrow(self._tail(xcom), self._head(xcom)).xcoms.append(xcom)
        self.arrows = list(self._arrows.values())

    @property
    def heading(self) -> list[Line]:
        view = self.view
        lines = [
            _line(view.dag.dag_id, strong=True),
            _line(f"{relative(view.dag.path)}: {view.summary}"),
            *(_line(round_trips_line(view, trips)) for trips in view.round_trips),
        ]
        notes = [_line(cycle_warning(view), Status.BROKEN)] if view.cycle else []
        notes += [
            _line(f"{line_place(found.span)}: {found.code} {found.message}", _status_of(found))
            for found in view.findings
        ]
        notes += [_line(f"{line_place(each.span)}: {each.text}") for each in view.mentions]
        notes += [_line(f"{line_place(gap.span)}: {gap.text}", Status.UNKNOWN) for gap in view.gaps]
        notes += [_line(f"{name} = {note.text}") for name, note in view.unknowns.items()]
        if len(notes) > _NOTES_SHOWN + 1:
            hidden = len(notes) - _NOTES_SHOWN
            notes[_NOTES_SHOWN:] = [Line(f"and {hidden:,} more, which --format text lists")]
        return lines + notes

    def grouped(self) -> Group:
        """The boxes inside their task groups."""
        root = Group(self.id, "")
        made = 0
        for box in self.boxes:
            group = root
            for name in box.group.split(".") if box.group else ():
                if name not in group.groups:
                    made += 1
                    group.groups[name] = Group(f"{self.id}g{made}", _line(name).text)
                group = group.groups[name]
            group.boxes.append(box)
        return root

    def columns(self) -> list[list[Box]]:
        """The boxes by their distance from a start of the DAG."""
        depth = dict.fromkeys((box.id for box in self.boxes), 0)
        for arrow in self.arrows:  # dependencies come first, and in the order of the tasks
            if arrow.dependency or arrow.head.role is BoxRole.DATABASE:
                depth[arrow.head.id] = max(depth[arrow.head.id], depth[arrow.tail.id] + 1)
        columns = grouped((depth[box.id], box) for box in self.boxes)
        return [columns[index] for index in sorted(columns)]

    def _task_box(self, task: Task) -> Box:
        short = task.task_id.removeprefix(f"{task.group}.") if task.group else task.task_id
        detail = task.operator + self.view.times(task)
        label = [_line(short, strong=True), _line(detail)]
        return self._box(BoxRole.TASK, task.task_id, label, self.view.task_status(task), task.group)

    def _tail(self, xcom: Xcom) -> Box:
        if not xcom.outside:
            return self.tasks[xcom.producer]
        group = self.tasks[xcom.consumer].group if xcom.consumer is not None else None
        key = xcom.producer, xcom.outside, group
        if key not in self._stand_ins:
            label = [_line(xcom.producer, strong=True), _line(xcom.outside)]
            self._stand_ins[key] = self._box(
                BoxRole.OUTSIDE, xcom.producer, label, xcom.status, group
            )
        return self._stand_ins[key]

    def _head(self, xcom: Xcom) -> Box:
        if xcom.consumer is not None:
            return self.tasks[xcom.consumer]
        key = (xcom.producer, xcom.nowhere)
        if key not in self._stand_ins:
            group = self.tasks[xcom.producer].group
            label = [Line(xcom.nowhere)]
            self._stand_ins[key] = self._box(
                BoxRole.DATABASE, xcom.nowhere, label, xcom.status, group
            )
        return self._stand_ins[key]

    def _box(
        self, role: BoxRole, name: str, label: list[Line], status: Status, group: str | None = None
    ) -> Box:
        box = Box(f"{self.id}n{len(self.boxes)}", role, _line(name).text, label, status, group)
        self.boxes.append(box)
        return box

    def _arrow(self, tail: Box, head: Box) -> Arrow:
        new = Arrow(f"{self.id}e{len(self._arrows)}", tail, head)
        return self._arrows.setdefault((tail.id, head.id), new)


def pictures_of(views: Sequence[DagView]) -> list[Picture]:
    return [Picture(view, f"d{index}") for index, view in enumerate(views)]


def _status_of(finding: Finding) -> Status:
    return Status.BROKEN if finding.severity is Severity.ERROR else Status.PLAIN


def _xcom_label(xcom: Xcom) -> Iterator[Line]:
    status = xcom.status
    facts = [*xcom.faults, xcom.label, xcom.size and format_bytes(xcom.size.max_bytes)]
    what = ", ".join(fact for fact in facts if fact)
    yield _line(xcom.key)
    if status is not Status.PLAIN:
        yield Line(f"{status}: {what}" if what else status, status, strong=True)
    elif what:
        yield Line(what, strong=True)
    if fields := xcom.field_list:
        yield _line(fields if len(fields) <= _LONGEST_FIELDS else fields[:_LONGEST_FIELDS] + "…}")


def _line(text: str, status: Status = Status.PLAIN, strong: bool = False) -> Line:
    text = legible(text)
    if len(text) > _LONGEST_LABEL:
        text = text[: _LONGEST_LABEL - 1] + "…"
    return Line(text, status, strong)
