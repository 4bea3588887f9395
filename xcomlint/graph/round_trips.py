"""How many times one run of a DAG waits for the metadata database because of XCom."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from xcomlint.graph.count import Count
from xcomlint.graph.unknowns import Unknowns
from xcomlint.model.dag import Dag, Pull, PullVia, PushVia, Task
from xcomlint.model.links import Links
from xcomlint.model.names import display
from xcomlint.model.span import Note, Span


class RoundTrips(NamedTuple):
    """Counts for a run in which every task and every call runs, and none is retried."""

    airflow_major: int  # 2 or 3
    total: Count
    worst: Count  # along `worst_path`, where the instances of a mapped task run side by side
    worst_path: tuple[str, ...]
    per_task: dict[str, Count]  # for all instances of the task together
    unknowns: dict[str, Note]  # what each name in these counts stands for
    unseen: tuple[Note, ...]  # why there may be more tasks, pushes or pulls than were counted

    @property
    def lower_bound(self) -> bool:
        return bool(self.unseen)

    @property
    def unit(self) -> str:
        return "API calls" if self.airflow_major == 3 else "SQL statements"

    def as_json(self, latency_ms: float | None = None) -> dict[str, Any]:
        return {
            "airflow": self.airflow_major,
            "unit": self.unit,
            "lower_bound": self.lower_bound,
            "lower_bound_reasons": [display(note.text) for note in self.unseen],
            "total": self.total.as_json(latency_ms),
            "worst_path": {
                **self.worst.as_json(latency_ms),
                "tasks": [display(task_id) for task_id in self.worst_path],
            },
            "unknowns": {name: note.text for name, note in self.unknowns.items()},
        }


def possible_round_trips(dag: Dag) -> list[RoundTrips]:
    """The counts for the DAG's Airflow version, or for both 2 and 3 when that is unknown."""
    majors = (2, 3) if dag.airflow_major is None else (dag.airflow_major,)
    return [count_round_trips(dag, major) for major in majors]


def count_round_trips(dag: Dag, airflow_major: int) -> RoundTrips:
    costs = _Costs(dag, through_api=airflow_major >= 3)
    each = {task.task_id: costs.one_instance(task) for task in dag.tasks}
    per_task = {
        task.task_id: each[task.task_id] * costs.unknowns.instances(task) for task in dag.tasks
    }
    total = Count.sum(per_task.values())
    used = {name for names, _ in total.terms for name in names}
    path = _worst_path(dag, each)
    return RoundTrips(
        airflow_major=3 if costs.through_api else 2,
        total=total,
        worst=Count.sum(each[task_id] for task_id in path),
        worst_path=path,
        per_task=per_task,
        unknowns={name: note for note, name in costs.unknowns.names.items() if name in used},
        unseen=tuple(dict.fromkeys([*dag.gaps, *_unseen_traffic(dag)])),
    )


def _unseen_traffic(dag: Dag) -> Iterator[Note]:
    """Each reason once, however many tasks share it."""
    tasks: dict[Note, dict[str, None]] = defaultdict(dict)
    for task in dag.tasks:
        for note in filter(None, (task.unseen_pushes, task.unseen_pulls)):
            tasks[note][task.task_id] = None
    for note, (first, *others) in tasks.items():
        who = f"`{display(first)}`" + (f" and {len(others):,} more" if others else "")
        yield Note(note.span, f"{who}: {note.text}")


class _Costs:
    """Airflow 2 talks SQL to the database. Airflow 3 calls its API server, which does."""

    def __init__(self, dag: Dag, through_api: bool) -> None:
        self.through_api = through_api
        self.unknowns = Unknowns(dag)
        self._links = Links(dag)

    def one_instance(self, task: Task) -> Count:
        if task.instances == 0:
            return Count()
        per_push = self._either(sql=3, api=Count.of(1))  # select, delete, insert
        pulls = (
            self._pull(task, pull) * self.unknowns.repeats(task, pull)
            for pull in task.pulls
            if not pull.unrendered and not pull.in_callback
        )
        return Count.sum(self._pushes(task)) * per_push + Count.sum(pulls)

    def _pushes(self, task: Task) -> Iterator[Count]:
        returns: dict[Span, Count] = defaultdict(Count)
        for push in task.pushes:
            count = self.unknowns.repeats(task, push)
            if push.via in (PushVia.RETURN, PushVia.OUTPUT_KEY):
                returns[push.span] += count
            else:
                yield count
        # Only one `return` can run.
        yield max(returns.values(), key=lambda count: count.weight, default=Count())

    def _pull(self, task: Task, pull: Pull) -> Count:
        if pull.many:
            return self._either(sql=2, api=self.unknowns.listed_tasks(task, pull))
        producer = self._mapped_producer(pull)
        if producer is None:
            return Count.of(1)
        # The rest read a mapped task's results, which arrive as a lazy sequence.
        if pull.via is PullVia.EXPAND:
            return self._either(sql=4, api=Count.of(2))
        if pull.via is not PullVia.ARGUMENT:
            return self._either(sql=2, api=Count.of(1))
        if group := producer.mapped_group:
            inside = f"{task.mapped_group or ''}.".startswith(f"{group}.")
            # Inside the group, an instance gets the one value of its own partner.
            return self._either(sql=1 if inside else 3, api=Count.of(1))
        # One call for each item, and one that finds the end.
        return self._either(sql=3, api=self.unknowns.instances(producer) + Count.of(1))

    def _either(self, sql: int, api: Count) -> Count:
        return api if self.through_api else Count.of(sql)

    def _mapped_producer(self, pull: Pull) -> Task | None:
        if pull.dag_id is not None or pull.map_indexes or not pull.task_ids:
            return None
        producer = self._links.by_id.get(pull.task_ids[0])
        return producer if producer and producer.mapped else None


def _worst_path(dag: Dag, each: dict[str, Count]) -> tuple[str, ...]:
    weights: dict[str, int] = {}
    previous: dict[str, str | None] = {}
    for task in dag.tasks:
        # An upstream task that has no weight yet closes a cycle.
        earlier = (parent for parent in task.upstream if parent in weights)
        parent = previous[task.task_id] = max(earlier, key=weights.__getitem__, default=None)
        weights[task.task_id] = each[task.task_id].weight + (weights[parent] if parent else 0)
    path = []
    task_id = max(weights, key=weights.__getitem__, default=None)
    while task_id is not None and weights[task_id]:
        path.append(task_id)
        task_id = previous[task_id]
    return tuple(reversed(path))
