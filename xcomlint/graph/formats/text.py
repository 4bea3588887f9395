"""DAGs as text, coloured for a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from click import style

from xcomlint.graph.view import DagView
from xcomlint.graph.wording import cost, cycle_warning, legible, round_trips_title, route
from xcomlint.graph.xcom import Status, Xcom
from xcomlint.model.finding import Finding
from xcomlint.model.span import Note
from xcomlint.report.columns import columns
from xcomlint.report.plain import line_place, relative

_DAGS_NAMED = _GAPS_SHOWN = 3
_COLOURS = {
    Status.BROKEN: "red",
    Status.SECRET: "red",
    Status.HEAVY: "yellow",
    Status.UNKNOWN: "magenta",
}


def render(views: Sequence[DagView], unread: Sequence[Note] = ()) -> str:
    blocks = list(
        _answers(views) if any(view.whole for view in views) else map(list, map(_dag, views))
    )
    if unread:
        lines = (legible(f"  {line_place(note.span)}: {note.text}") for note in unread)
        blocks.append([style("Not analysed", bold=True), *lines])
    return "\n".join("".join(line + "\n" for line in block) for block in blocks)


def _answers(views: Sequence[DagView]) -> Iterator[list[str]]:
    """The short form for a task or key. DAGs that share their code share one answer."""
    alike = defaultdict(list)
    for view in views:
        alike[view.dag.path, tuple(_answer(view))].append(legible(view.dag.dag_id))
    for (path, lines), names in alike.items():
        more = f" and {len(names) - _DAGS_NAMED:,} more" if len(names) > _DAGS_NAMED else ""
        heading = style(", ".join(names[:_DAGS_NAMED]) + more, bold=True)
        yield [f"{heading} in {legible(relative(path))}", *lines]


def _answer(view: DagView) -> Iterator[str]:
    yield from ("  " + line for line in _xcoms(view, with_places=True) or ["no XCom was seen"])
    yield from ("  " + _finding(finding) for finding in view.findings)
    yield from ("  " + legible(f"{line_place(each.span)}: {each.text}") for each in view.mentions)
    gaps = [legible(f"unknown: {gap.text} ({line_place(gap.span)})") for gap in view.gaps]
    if len(gaps) > _GAPS_SHOWN + 1:
        gaps[_GAPS_SHOWN:] = [f"and {len(gaps) - _GAPS_SHOWN:,} more, which --dag alone lists"]
    yield from ("  " + style(gap, fg=_COLOURS[Status.UNKNOWN]) for gap in gaps)


def _dag(view: DagView) -> Iterator[str]:
    name = style(legible(view.dag.dag_id), bold=True)
    yield f"{name} in {legible(relative(view.dag.path))}: {view.summary}"
    if view.cycle:
        yield "  " + style(legible(cycle_warning(view)), fg="red", bold=True)
    yield from _section("Tasks", _tasks(view))
    yield from _section("XComs", _xcoms(view))
    yield from _section("Other findings", [_finding(finding) for finding in view.findings])
    title = "Unknown" if view.dag.complete else "Unknown (tasks or dependencies may be missing)"
    gaps = _table([[line_place(gap.span), gap.text] for gap in view.gaps])
    yield from _section(title, [style(gap, fg=_COLOURS[Status.UNKNOWN]) for gap in gaps])
    for trips in view.round_trips:
        rows = [
            ["in all", cost(trips.total, trips, view.latency_ms), ""],
            ["worst path", cost(trips.worst, trips, view.latency_ms), route(trips.worst_path)],
        ]
        yield from _section(round_trips_title(trips), _table(rows))
    unseen = [note for note in view.round_trips[0].unseen if note not in view.gaps]
    yield from _section("Not counted", _table([[line_place(n.span), n.text] for n in unseen]))
    rows = [[name, note.text, line_place(note.span)] for name, note in view.unknowns.items()]
    yield from _section("Known only at run time", _table(rows))


def _tasks(view: DagView) -> list[str]:
    return _table(
        [
            [
                task.task_id + view.times(task),
                task.operator,
                "after " + ", ".join(task.upstream) if task.upstream else "",
            ]
            for task in view.dag.tasks
        ]
    )


def _xcoms(view: DagView, *, with_places: bool = False) -> list[str]:
    xcoms = sorted(view.xcoms, key=lambda xcom: xcom.status.rank)
    rows = _table([[xcom.title, xcom.key, _payload(xcom)] for xcom in xcoms])
    marks = ["" if xcom.status is Status.PLAIN else f"{xcom.status.upper()}  " for xcom in xcoms]
    width = max(map(len, marks), default=0)
    lines = []
    told: set[str] = set()
    for xcom, mark, row in zip(xcoms, marks, rows, strict=True):
        mark = mark.ljust(width)
        colour = _COLOURS.get(xcom.status)
        lines.append((style(mark, fg=colour, bold=True) if colour else mark) + row)
        details = [_places(xcom)] if with_places else []
        details += [
            legible(f"read by {n.text} ({line_place(n.span)})") for n in xcom.read_elsewhere
        ]
        details += [each for each in map(_finding, xcom.findings) if each not in told]
        told.update(map(_finding, xcom.findings))
        lines += [" " * (width + 2) + each for each in details if each]
    return lines


def _payload(xcom: Xcom) -> str:
    measured = f"measured {xcom.size}" if xcom.size else ""
    return "; ".join(filter(None, (xcom.description, xcom.reading, measured)))


def _places(xcom: Xcom) -> str:
    ends = {
        "pushed": [each.span for each in xcom.pushes],
        "read": [each.span for each in xcom.pulls],
    }
    places = {verb: dict.fromkeys(map(line_place, spans)) for verb, spans in ends.items() if spans}
    return legible("; ".join(f"{verb} at {', '.join(each)}" for verb, each in places.items()))


def _finding(finding: Finding) -> str:
    return legible(f"{line_place(finding.span)}: {finding.code} {finding.message}")


def _section(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield "  " + style(title, bold=True)
        yield from ("    " + line for line in lines)


def _table(rows: list[list[str]]) -> list[str]:
    return columns([legible(cell) for cell in row] for row in rows)
