"""Views cut down to what touches one task or one key."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from xcomlint.graph.view import DagView
from xcomlint.graph.xcom import Xcom
from xcomlint.model.dag import Task
from xcomlint.model.names import HOLE, display, may_match
from xcomlint.model.span import Note


class Focus(NamedTuple):
    task_id: str | None = None  # with or without its group prefix
    key: str | None = None  # of a row, or a field of a dict in one


def narrowed(views: Sequence[DagView], question: Focus) -> list[DagView]:
    """Only the DAGs that have something to say."""
    return list(filter(None, (_narrowed(view, question) for view in views)))


def names_in(views: Sequence[DagView]) -> tuple[list[str], list[str]]:
    """The task ids and the keys that a question can be about."""
    task_ids = {task_id for view in views for task_id in view.tasks}
    xcoms = [xcom for view in views for xcom in view.xcoms]
    keys = {name for xcom in xcoms for name in (xcom.key, *xcom.fields, *xcom.fields_read)}
    return sorted(map(display, task_ids)), sorted(map(display, keys))


def _narrowed(view: DagView, question: Focus) -> DagView | None:
    xcoms = [xcom for xcom in view.xcoms if _touches(xcom, question)]
    about_task = question.task_id if question.key is None else None
    named = {each for each in view.tasks if about_task and _is_task(each, about_task)}
    choosers = dict(_choosers(view, named))
    kept = {*named, *choosers, *(xcom.consumer for xcom in xcoms)}
    kept.update(xcom.producer for xcom in xcoms if not xcom.outside)
    if not xcoms and not named:
        return None
    tasks = tuple(_cut(task, kept) for task in view.dag.tasks if task.task_id in kept)
    # Whatever could hide another reader stays in sight.
    gaps = view.dag.gaps if view.dag.more_tasks else ()
    return replace(
        view,
        dag=view.dag._replace(tasks=tasks, gaps=gaps),
        xcoms=xcoms,
        findings=[each for each in view.findings if any(use.task_id in named for use in each.uses)],
        whole=view,
        mentions=list(choosers.values()),
    )


def _touches(xcom: Xcom, question: Focus) -> bool:
    task_id, key = question
    ends = filter(None, (xcom.producer, xcom.consumer))
    if task_id is not None and not any(_is_task(each, task_id) for each in ends):
        return False
    if key is None or _is_name(xcom.key, key):
        return True
    # The edge of a `multiple_outputs` key stands for those who take that key from the whole dict.
    if key in xcom.fields_with_edges:
        return False
    return key in xcom.fields_read or (key in xcom.fields and not xcom.fields_read)


def _is_task(name: str, wanted: str) -> bool:
    return _is_name(name, wanted) or name.endswith(f".{wanted}")


def _is_name(name: str, wanted: str) -> bool:
    """A wholly unknown name matches nothing, or it would match every question."""
    return display(name) == wanted or (bool(name.strip(HOLE)) and may_match(name, wanted))


def _choosers(view: DagView, task_ids: set[str]) -> Iterator[tuple[str, Note]]:
    """The branches that return one of the ids, and so break when it is renamed."""
    for task in view.dag.tasks:
        for choice in task.choices:
            for chosen in sorted(task_ids.intersection(each.name for each in choice.targets)):
                text = f"branch `{task.task_id}` returns the id `{chosen}`"
                yield task.task_id, Note(choice.span, display(text))


def _cut(task: Task, kept: set[str | None]) -> Task:
    return task._replace(upstream=tuple(each for each in task.upstream if each in kept))
