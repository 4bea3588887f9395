"""Completes the string at the cursor with a task id, a key, a DAG's id or a field."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lsprotocol import types as lsp

from xcomlint.engine.live.project import LiveProject
from xcomlint.model.dag import Pull, PullVia
from xcomlint.model.index import PullUse, TaskUse
from xcomlint.model.links import Links
from xcomlint.model.names import display, is_known
from xcomlint.model.span import Span
from xcomlint.server.documents import Cursor, Editor, Positions
from xcomlint.server.half_typed import error_line, mended, with_line
from xcomlint.server.slots import Slot, slot_at
from xcomlint.server.traffic import Traffic
from xcomlint.source.disk import Disk
from xcomlint.source.text import encode_text


class Offer(NamedTuple):
    rank: int  # the lowest come first
    name: str
    detail: str


def can_complete(editor: Editor, path: str, position: lsp.Position) -> bool:
    """Needs no analysis. An editor holds back its other offers until it has ours."""
    if path not in editor.documents:
        return False
    positions = Positions(editor, Disk({path: encode_text(editor.documents[path].text, path)}))
    return slot_at(positions.cursor(path, position), positions.lines(path)) is not None


def complete(
    project: LiveProject, editor: Editor, path: str, position: lsp.Position
) -> list[lsp.CompletionItem]:
    positions = Positions(editor, project.disk)
    cursor, lines = positions.cursor(path, position), positions.lines(path)
    if (slot := slot_at(cursor, lines)) is None:
        return []
    offers: list[Offer] = []
    for text in _readings(lines, cursor):
        with project.with_lines(path, text) as analysis:
            traffic = Traffic(analysis.flow)
        if offers := list(_offers(traffic, slot, _pulls_at(traffic, cursor), cursor)):
            break
    else:
        offers = list(_offers(traffic, slot, _pulls_around(traffic, cursor), cursor))
    return _items(offers, positions.range(slot.span))


def _readings(lines: list[str], cursor: Cursor) -> Iterator[list[str]]:
    """Versions of the file to analyse: as typed if that parses, then with the line completed."""
    line, at = lines[cursor.line - 1], cursor.column - 1
    if not line[:at][-1:].isalnum():
        lines = with_line(lines, cursor.line, line[:at] + "x" + line[at:])
        cursor = cursor._replace(column=cursor.column + 1)
    is_python = cursor.path.endswith(".py")
    is_broken = is_python and error_line(lines)
    if not is_broken:
        yield lines
    if is_broken or not is_python or "{{" in line or "{%" in line:
        yield mended(lines, cursor)


def _pulls_at(traffic: Traffic, cursor: Cursor) -> list[PullUse]:
    """A template may hold several pulls; the one that spells the string is meant."""
    spelling = [
        use
        for use in traffic.pulls
        if any(cursor.is_in(each.span) for each in use.pull.id_literals + use.pull.key_literals)
    ]
    return spelling or [use for use in traffic.pulls if cursor.is_in(use.pull.span)]


def _pulls_around(traffic: Traffic, cursor: Cursor) -> list[PullUse]:
    """For a pull that was not followed: one that names no task, in each task that may run it."""
    here = Span(cursor.path, cursor.line, cursor.column, cursor.line, cursor.column)
    tasks = [
        use
        for use in traffic.tasks
        if any(span and cursor.is_in(span) for span in (use.task.span, use.task.function))
    ]
    return [PullUse(*use, Pull(here, PullVia.CALL, None)) for use in tasks]


def _offers(traffic: Traffic, slot: Slot, pulls: list[PullUse], cursor: Cursor) -> Iterator[Offer]:
    if not slot.parameter:
        yield from _fields(traffic, cursor)
    for use in pulls:
        if slot.parameter == "task_ids":
            yield from _task_ids(traffic, use)
        elif slot.parameter == "dag_id":
            yield from _dag_ids(traffic.graphs)
        elif slot.parameter == "key" or any(cursor.is_in(k.span) for k in use.pull.key_literals):
            yield from _keys(traffic, use)


def _tasks_in_reach(traffic: Traffic, use: PullUse) -> list[TaskUse]:
    """The tasks of the DAG that the pull looks in; its own, if that holds nothing else."""
    graphs = traffic.graphs_named(use.links, use.pull.dag_id)
    if use.links.dag.unused_code and use.pull.dag_id is None:
        # No DAG runs this code yet, so it may be meant for any DAG of its file.
        graphs += [each for each in traffic.graphs if each.dag.path == use.links.dag.path]
    real = (links for links in graphs if not links.dag.unused_code)
    return [TaskUse(links, task) for links in real for task in links.dag.tasks]


def _task_ids(traffic: Traffic, use: PullUse) -> Iterator[Offer]:
    for links, task in _tasks_in_reach(traffic, use):
        if task is use.task:
            yield Offer(3, task.task_id, "this task")
        elif links is use.links and links.is_upstream(task, use.task):
            direct = task.task_id in use.task.upstream
            yield Offer(0 if direct else 1, task.task_id, f"upstream {task.operator}")
        else:
            where = "not upstream" if links is use.links else f"in {links.dag.dag_id}"
            yield Offer(2, task.task_id, f"{task.operator}, {where}")


def _keys(traffic: Traffic, use: PullUse) -> Iterator[Offer]:
    named = [each for name in use.pull.task_ids or () for each in traffic.tasks_named(use, name)]
    for links, task in named or _tasks_in_reach(traffic, use):
        upstream = links is use.links and links.is_upstream(task, use.task)
        for push in task.pushes:
            yield Offer(0 if upstream else 1, push.key, f"pushed by {task.task_id}")


def _fields(traffic: Traffic, cursor: Cursor) -> Iterator[Offer]:
    for use in traffic.pulls:
        for read in use.pull.reads:
            if read.literal and cursor.is_in(read.literal.span):
                fields = traffic.fields_at(use, read)
                yield from (Offer(0, each.name, str(each.type)) for each in fields)


def _dag_ids(graphs: Iterable[Links]) -> Iterator[Offer]:
    return (Offer(0, each.dag.dag_id, "DAG") for each in graphs if not each.dag.unused_code)


def _items(offers: Iterable[Offer], replaced: lsp.Range) -> list[lsp.CompletionItem]:
    best: dict[str, Offer] = {}
    for offer in sorted(offers, key=lambda offer: offer.rank):
        if is_known(offer.name):
            best.setdefault(offer.name, offer)
    return [
        lsp.CompletionItem(
            name,
            kind=lsp.CompletionItemKind.Value,
            detail=display(detail),
            sort_text=f"{number:05}",
            text_edit=lsp.TextEdit(replaced, name),
        )
        for number, (_, name, detail) in enumerate(best.values())
    ]
