"""The host's state for one entry file: its DAGs so far, and the code that is running."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Protocol

from xcomlint.dags.state import DagState, GroupState, TaskState
from xcomlint.interp.machine import Machine
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import PLAIN, Str, Value
from xcomlint.model.dag import VariableUse
from xcomlint.model.facts import Misuse, MisuseKind
from xcomlint.model.names import HOLE
from xcomlint.model.span import Note, Span
from xcomlint.source.tree import Node, span_of


class TaskRunner(Protocol):
    """Lets the running task have another task, or an operator's method, followed."""

    def follow(self, task: TaskState) -> None: ...

    def call_operator_method(self, task: TaskState, name: str, args: Args) -> Value: ...


class Sightings:
    """Facts that a module gives without building a DAG. A replay adds them again."""

    def __init__(self) -> None:
        self.majors: set[int] = set()  # the versions of Airflow that its imports belong to
        self.task_functions: dict[Node, Value] = {}  # each `def` under a task decorator
        self.variables: list[VariableUse] = []  # used while the file is parsed


class World:
    """One World serves all entry files, because the values of shared modules refer to it."""

    def __init__(self, it: Machine, version: tuple[int, ...] | None) -> None:
        self.it = it
        self.version = version

    def start(self, runner: TaskRunner) -> None:
        """Forget the entry file before this one."""
        self.runner = runner
        self.seen = Sightings()
        self.dags: list[DagState] = []
        self.open_dags: list[DagState] = []  # the `with` blocks that we are in
        self.open_groups: list[GroupState] = []
        self.open_scopes: list[tuple[list[TaskState], list[TaskState]]] = []  # setup or teardown
        self.tasks_without_dag: list[TaskState] = []  # tasks that have no DAG yet
        self.unseen_dag: Node = None  # where a DAG came from code that we cannot see
        self.stand_in: DagState | None = None  # holds the tasks of that DAG
        self.scheduled: set[Node] = set()  # the decorated functions that became a task
        self.changed_operators: set[str] = set()  # library classes given other template fields
        self.functions_parsed: set[Node] = set()  # those that were called before any task ran
        self.misuses: dict[Misuse, None] = {}
        self.unread: dict[Node, Note] = {}  # calls that build DAGs which we cannot see
        self.task = None
        self.task_region = self.it.region
        self.in_callback = False
        self.in_failure_callback = False
        self.task_calls: dict[Node, int] = {}  # how often each function was called as a task

    @property
    def task(self) -> TaskState | None:
        """Whose code is being followed. A call that asks this is not shared with other tasks."""
        self.it.recorder.give_up()
        return self._task

    @task.setter
    def task(self, task: TaskState | None) -> None:
        self._task = task
        self.running_ids: dict[str, Value] = {}  # the running task's `task_id` and `dag_id`
        self.running_objects: dict[Hashable, Value] = {}  # its context's `task` and `dag`
        if task:
            dag_id = task.dag.dag_id if task.dag else HOLE
            self.running_ids = {"task_id": Str(task.task_id), "dag_id": Str(dag_id)}
            dag = task.dag.value if task.dag else PLAIN
            self.running_objects = {"task": task.value, "dag": dag}

    def state(self) -> tuple[object, ...]:
        """Shows what was added, besides sightings, by code that did not `give_up` sharing."""
        fields = vars(self).values()
        return tuple([len(each) if type(each) in (list, dict, set) else each for each in fields])

    @property
    def major(self) -> int | None:
        if self.version:
            return self.version[0]
        self.it.recorder.give_up()
        return next(iter(self.seen.majors)) if len(self.seen.majors) == 1 else None

    @property
    def dag(self) -> DagState | None:
        if not self.open_dags:
            return None
        self.it.recorder.give_up()
        return self.open_dags[-1]

    def is_running(self, task: TaskState) -> bool:
        return task is self._task

    def group_in(self, dag: DagState | None) -> GroupState | None:
        return next((each for each in reversed(self.open_groups) if each.dag is dag), None)

    def new_dag(self, dag_id: str, node: Node, keywords: dict[str, Value]) -> DagState:
        dag = DagState(dag_id, node, self.it.region, keywords)
        self.note_change(dag)
        self.dags.append(dag)
        return dag

    def note_change(self, dag: DagState) -> None:
        """The file whose top level is running has a part in the DAG."""
        it = self.it
        for frame in (it.frame, *reversed(it.callers)):
            if not frame.function:
                dag.builders[frame.module.path] = None
                break
        dag.own = dag.own or self.in_entry_file()

    def in_entry_file(self) -> bool:
        """Whether the running code was started by the entry file, not by an import."""
        it = self.it
        return {e.module.path for e in (*it.callers, it.frame) if not e.function} <= {it.entry}

    def open_condition(self, dag: DagState) -> Node:
        """The condition or loop that makes the running code uncertain for this DAG."""
        regions = self.it.region.beyond(dag.region)
        return regions[-1].node or dag.node if regions else None

    def misuse(
        self, kind: MisuseKind, span: Span, detail: str, task: TaskState | None, **more: Any
    ) -> None:
        """`more` holds further fields of the Misuse."""
        self.it.recorder.give_up()
        dag = task.dag if task else self.dag
        misuse = Misuse(kind, span, detail, task_id=task.task_id if task else None, **more)
        if dag:
            misuse = misuse._replace(dag_id=dag.dag_id, dag=span_of(dag.node))
        self.misuses[misuse] = None
