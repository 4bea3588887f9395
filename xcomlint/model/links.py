"""Which pull reads which push, and which task runs before which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from xcomlint.model.dag import Dag, Pull, PullVia, Push, PushVia, Task
from xcomlint.model.grouping import grouped
from xcomlint.model.names import HOLE, is_known, may_match
from xcomlint.model.span import Span

_AIRFLOW_KEYS = ("skipmixin_key", "_link_")  # Airflow pushes these by itself


def pushes_under(task: Task, key: str | None) -> list[Push]:
    """The task's pushes that a pull of this key may get. None stands for any key."""
    return [push for push in task.pushes if key is None or may_match(key, push.key)]


def may_push(task: Task, key: str | None) -> bool:
    """Whether the task can store a row under the key, in code that was seen or not."""
    by_airflow = (key or "").startswith(_AIRFLOW_KEYS)
    return by_airflow or has_unseen_keys(task) or bool(pushes_under(task, key))


def has_unseen_keys(task: Task) -> bool:
    if task.unseen_pushes:
        return True
    if task.multiple_outputs is False:
        return False
    # With `multiple_outputs`, a result whose keys were not seen may hold any key.
    ways = {push.via for push in task.pushes}
    return bool(ways & {PushVia.RETURN, PushVia.OPERATOR}) and PushVia.OUTPUT_KEY not in ways


class Link(NamedTuple):
    producer: Task
    push: Push
    consumer: Task
    pull: Pull

    @property
    def certain(self) -> bool:
        """Whether the pull names this very task and key, and does not merely fit them."""
        pull = self.pull
        named = self.producer.task_id in (pull.task_ids or ()) and pull.key == self.push.key
        return named and is_known(self.producer.task_id) and is_known(self.push.key)


class Links:
    """The XCom traffic inside one DAG. Answers are kept, so that work stays linear in the pulls."""

    def __init__(self, dag: Dag) -> None:
        self.dag = dag
        self.by_id = {task.task_id: task for task in dag.tasks}
        self._patterned = [task for task in dag.tasks if not is_known(task.task_id)]
        self._named: dict[str, list[Task]] = {}
        self._pushers: dict[str | None, list[Task]] = {}

    def tasks_named(self, name: str) -> list[Task]:
        """The tasks whose id can be `name`."""
        if is_known(name) and name in self.by_id:
            return [self.by_id[name]]
        if name not in self._named:
            tasks = self._patterned if is_known(name) else self.dag.tasks
            self._named[name] = [task for task in tasks if may_match(name, task.task_id)]
        return self._named[name]

    def may_be_unseen(self, name: str) -> bool:
        """Whether a task that is not among the DAG's known ones can have this id."""
        return self.dag.more_tasks and any(may_match(name, each) for each in self.dag.unseen_ids)

    def sources(self, consumer: Task, pull: Pull) -> Iterator[Link]:
        """Every push that a pull of this DAG may read in it."""
        if pull.dag_id is None:
            yield from self._fitting(consumer, pull)

    def sources_from_outside(self, consumer: Task, pull: Pull) -> Iterator[Link]:
        """Every push of this DAG that a pull which names a DAG may read."""
        if pull.dag_id is not None and may_match(pull.dag_id, self.dag.dag_id):
            yield from self._fitting(consumer, pull)

    def readers(self, producer: Task, push: Push) -> list[Link]:
        """Every pull that may read the push."""
        return self._readers.get((producer.task_id, push), [])

    def possible_pushers(self, key: str | None) -> list[Task]:
        """The tasks that may push the key, in code that was seen or not."""
        if key not in self._pushers:
            tasks: Iterable[Task] = self.dag.tasks
            if key is not None and is_known(key) and not key.startswith(_AIRFLOW_KEYS):
                tasks = self._by_key.get(key, []) + self._by_key.get(HOLE, [])
            self._pushers[key] = [task for task in tasks if may_push(task, key)]
        return self._pushers[key]

    def seen_pushers(self, key: str | None) -> list[Task]:
        return [task for task in self.possible_pushers(key) if pushes_under(task, key)]

    def upstream_of(self, task: Task) -> list[Task]:
        """All from which known edges lead to the task, in the DAG's order."""
        found, rest = [], self._ancestors[task.task_id]
        while rest:
            lowest = rest & -rest
            found.append(self.dag.tasks[lowest.bit_length() - 1])
            rest ^= lowest
        return found

    def is_upstream(self, producer: Task, consumer: Task) -> bool:
        """Whether known edges lead from producer to consumer, however many."""
        return bool(self._ancestors[consumer.task_id] & self._bits[producer.task_id])

    def children(self, parent: Task) -> list[Task]:
        """The tasks that are directly downstream."""
        return self._children.get(parent.task_id, [])

    @cached_property
    def all(self) -> list[Link]:
        pulls = ((task, pull) for task in self.dag.tasks for pull in task.pulls)
        return [link for task, pull in pulls for link in self.sources(task, pull)]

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

    def _fitting(self, consumer: Task, pull: Pull) -> Iterator[Link]:
        for producer in () if pull.unrendered else self._producers(consumer, pull):
            for push in pushes_under(producer, pull.key):
                yield Link(producer, push, consumer, pull)

    def _producers(self, consumer: Task, pull: Pull) -> list[Task]:
        if pull.task_ids is not None:
            return [task for name in pull.task_ids for task in self.tasks_named(name)]
        if self.dag.airflow_major == 3 and pull.dag_id is None:
            return [consumer]
        return list(self.dag.tasks)

    @cached_property
    def _by_key(self) -> dict[str, list[Task]]:
        """Tasks by the keys that they push; under HOLE, those whose keys are not all known."""
        tasks: dict[str, list[Task]] = {}
        for task in self.dag.tasks:
            keys = {push.key for push in task.pushes}
            for key in keys if all(map(is_known, keys)) and not has_unseen_keys(task) else [HOLE]:
                tasks.setdefault(key, []).append(task)
        return tasks

    @cached_property
    def _readers(self) -> dict[tuple[str, Push], list[Link]]:
        return grouped(((link.producer.task_id, link.push), link) for link in self.all)

    @cached_property
    def _children(self) -> dict[str, list[Task]]:
        return grouped((parent, task) for task in self.dag.tasks for parent in task.upstream)

    @cached_property
    def _bits(self) -> dict[str, int]:
        return {task_id: 1 << index for index, task_id in enumerate(self.by_id)}

    @cached_property
    def _ancestors(self) -> dict[str, int]:
        ancestors = dict.fromkeys(self.by_id, 0)
        changed = True
        # Tasks come upstream first, so one pass settles this unless the edges form a cycle.
        while changed:
            changed = False
            for task in self.dag.tasks:
                before = reached = ancestors[task.task_id]
                for parent in task.upstream:
                    reached |= ancestors[parent] | self._bits[parent]
                ancestors[task.task_id] = reached
                changed |= reached != before
        return ancestors
