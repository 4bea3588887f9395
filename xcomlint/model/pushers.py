"""A DAG's links, with the answers that many pulls ask for kept, so that work stays linear."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from xcomlint.model.dag import Dag, PullVia, PushVia, Task
from xcomlint.model.links import Links
from xcomlint.model.names import HOLE, is_known
from xcomlint.model.repairs import is_seen_to_push
from xcomlint.model.span import Span

AIRFLOW_KEYS = ("skipmixin_key", "_link_")


def never_pushes(task: Task, key: str | None) -> bool:
    by_airflow = (key or "").startswith(AIRFLOW_KEYS)
    return not (by_airflow or is_seen_to_push(task, key) or _has_unseen_keys(task))


def _has_unseen_keys(task: Task) -> bool:
    if task.unseen_pushes or task.wrapped:
        return True
    if task.multiple_outputs is False:
        return False
    # With `multiple_outputs`, a result whose keys were not seen may hold any key.
    ways = {push.via for push in task.pushes}
    return bool(ways & {PushVia.RETURN, PushVia.OPERATOR}) and PushVia.OUTPUT_KEY not in ways


class Graph(Links):
    def __init__(self, dag: Dag) -> None:
        super().__init__(dag)
        self._named: dict[str, list[Task]] = {}
        self._pushers: dict[str | None, list[Task]] = {}

    def tasks_named(self, name: str) -> list[Task]:
        if name not in self._named:
            self._named[name] = super().tasks_named(name)
        return self._named[name]

    def possible_pushers(self, key: str | None) -> list[Task]:
        if key not in self._pushers:
            tasks: Iterable[Task] = self.dag.tasks
            if key is not None and is_known(key) and not key.startswith(AIRFLOW_KEYS):
                tasks = self._by_key.get(key, []) + self._by_key.get(HOLE, [])
            self._pushers[key] = [task for task in tasks if not never_pushes(task, key)]
        return self._pushers[key]

    @cached_property
    def _by_key(self) -> dict[str, list[Task]]:
        """Tasks by the keys that they push; under HOLE, those whose keys are not all known."""
        tasks: dict[str, list[Task]] = {}
        for task in self.dag.tasks:
            keys = {push.key for push in task.pushes}
            for key in keys if all(map(is_known, keys)) and not _has_unseen_keys(task) else [HOLE]:
                tasks.setdefault(key, []).append(task)
        return tasks

    def seen_pushers(self, key: str | None) -> list[Task]:
        return [task for task in self.possible_pushers(key) if is_seen_to_push(task, key)]

    @cached_property
    def has_unseen_readers(self) -> bool:
        dag = self.dag
        is_partial = bool(dag.unused_code) or dag.more_tasks or not dag.complete
        return is_partial or any(task.unseen_pulls for task in dag.tasks)

    @cached_property
    def ids_at(self) -> dict[tuple[str, Span, str | None], set[str]]:
        """By task, site and key: all the ids that a call names, in a list or in a loop."""
        ids: dict[tuple[str, Span, str | None], set[str]] = defaultdict(set)
        for task in self.dag.tasks:
            for pull in task.pulls:
                if pull.via is PullVia.CALL:
                    ids[task.task_id, pull.span, pull.key].update(pull.task_ids or ())
        return dict(ids)
