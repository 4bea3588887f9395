"""Following each task as a run would: its arguments, its code and its callbacks."""

from collections.abc import Callable

from xcomlint import limits
from xcomlint.dags.build.xcom_args import Result
from xcomlint.dags.faults.mapping import note_mapped_result
from xcomlint.dags.run import callbacks, choices, fields, operator_code
from xcomlint.dags.run.arguments import Place, render
from xcomlint.dags.run.provider_results import library_result, push_library_result
from xcomlint.dags.run.run_conf import note_conf
from xcomlint.dags.run.task_functions import run_callable
from xcomlint.dags.state import ALL_KEYWORDS, DagState, TaskState
from xcomlint.dags.world import World
from xcomlint.dags.xcom.returns import Returns, store_returns
from xcomlint.dags.xcom.traffic import record_push
from xcomlint.interp.api import find_in_class
from xcomlint.interp.machine import OutOfStepsError
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import join_all, known_text
from xcomlint.interp.values.kinds import PLAIN, Value
from xcomlint.model.dag import PushVia, Runs
from xcomlint.model.names import RETURN_KEY


class Runner:
    def __init__(self, world: World) -> None:
        self.world = world
        self._steps_left = limits.FILE_TASK_STEPS
        self._running: dict[TaskState, set[TaskState] | None] = {}  # with all downstream, if asked
        self._has_started = False

    def follow(self, task: TaskState) -> None:
        """Follow a task once. A pull asks for its producer, if that has not had its turn.

        One that comes after a task still being followed must wait, to see all that this pushes.
        """
        if task.started or len(self._running) >= limits.PULL_DEPTH or self._must_wait(task):
            return
        task.started = True
        self._running[task] = None
        if not self._has_started:
            self._has_started, self.world.functions_parsed = True, set(self.world.it.called)
        with self.world.it.counting_apart() as called:
            self._as(task, lambda: _run(self.world, task))
        task.definitions_run = list(called)
        del self._running[task]

    def _must_wait(self, task: TaskState) -> bool:
        for running, later in self._running.items():
            if later is None:
                later = self._running[running] = _tasks_after(running)
            if task in later:
                return True
        return False

    def call_operator_method(self, task: TaskState, name: str, args: Args) -> Value:
        return operator_code.call_inherited(self.world, task, name, args)

    def follow_dag_callbacks(self, dag: DagState, last: TaskState) -> None:
        self._as(last, lambda: callbacks.run_for_dag(self.world, dag, last))

    def _as(self, task: TaskState, action: Callable[[], None]) -> None:
        world, it = self.world, self.world.it
        saved = world.task, world.task_region, world.in_callback, world.in_failure_callback
        budget = min(limits.TASK_STEPS, self._steps_left)
        with it.new_task(budget):
            world.task, world.task_region, world.in_callback = task, it.region, False
            world.in_failure_callback = False
            try:
                action()
            except (OutOfStepsError, RecursionError):
                task.unseen(task.node, "its code is too long to follow to the end")
            self._steps_left -= budget - it.steps_left
        world.task, world.task_region, world.in_callback, world.in_failure_callback = saved


def _tasks_after(task: TaskState) -> set[TaskState]:
    found, pending = set(task.downstream), list(task.downstream)
    for each in pending:
        pending += each.downstream.keys() - found
        found.update(each.downstream)
    return found


def _run(world: World, task: TaskState) -> None:
    _note_mapping(world, task)
    fields.render_fields(world, task)
    note_conf(world, task)
    task.keeps_rows = _pokes_in_place(task)
    callbacks.run_before(world, task)
    if task.runs is Runs.CUSTOM:
        operator_code.run_own_methods(world, task)
    elif task.calls_function:
        _store(world, task, run_callable(world, task))
    else:
        choices.follow_library_branch(world, task)
        push_library_result(world, task, library_result(world, task), task.node)
    callbacks.run_after(world, task)
    task.finished = True


def _note_mapping(world: World, task: TaskState) -> None:
    for expansion in task.expansions():
        for name, source in expansion.sources.items():
            if isinstance(source, Result) and source.key == RETURN_KEY and not source.steps:
                method = "expand_kwargs" if name == ALL_KEYWORDS else "expand"
                note_mapped_result(world, source.task, method, expansion.node, True)


def _pokes_in_place(task: TaskState) -> bool:
    """Whether a sensor keeps its XCom rows between pokes, as all but a rescheduled one do."""
    own_poke = task.instance and find_in_class(task.instance.cls, "poke")
    pokes = own_poke or task.facts.runs == Runs.SENSOR
    return bool(pokes) and known_text(task.setting("mode")) != "reschedule"


def _store(world: World, task: TaskState, returns: Returns) -> None:
    if task.runs is Runs.COMMAND:
        commands = (render(world, task, value, Place(node, "command")) for node, value in returns)
        task.rendered["sql"] = join_all(commands)
        site = returns[0][0] if returns else task.node
        push_library_result(world, task, library_result(world, task), site)
        return
    store_returns(world, task, choices.record_returns(world, task, returns), task.runs)
    for key in task.facts.keys or ():
        record_push(world, PushVia.OPERATOR, task.node, key, PLAIN)
