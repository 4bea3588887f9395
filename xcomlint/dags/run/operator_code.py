"""The methods of a project's operator while it runs, and those that it has from Airflow."""

from xcomlint.dags.build.xcom_args import feeders_of
from xcomlint.dags.run import choices
from xcomlint.dags.run.context import new_context
from xcomlint.dags.run.other_instances import operator_xcom_call
from xcomlint.dags.run.provider_results import library_result
from xcomlint.dags.run.task_functions import call_as_task, describe_function, run_callable
from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.dags.xcom.returns import store_returns
from xcomlint.interp.api import call_unseen, find_in_class, own_attribute
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import join_all, known_text
from xcomlint.interp.values.kinds import NONE, PLAIN, Value
from xcomlint.model.api_names import PULLS, PUSHES
from xcomlint.model.dag import Runs


def run_own_methods(world: World, task: TaskState) -> None:
    """Follow `execute` or `poke`, then each method that a `defer` names."""
    instance = task.instance
    assert instance is not None
    task.methods.append("execute" if find_in_class(instance.cls, "execute") else "poke")
    for name in task.methods:
        method = own_attribute(world.it, instance, name, task.node)
        if method is None:
            # One that it inherits from Airflow's own operators pulls nothing.
            may_pull = task.foreign or not name
            task.unseen(task.node, "the method that it resumes in is not here", pulls=may_pull)
            continue
        if task.function is None:
            describe_function(task, method)
        args = Args(task.node, [new_context(world)])
        args.more_keywords = None if name in ("execute", "poke") else PLAIN
        returns = call_as_task(world, method, args)
        store_returns(world, task, returns, Runs.SENSOR if name == "poke" else Runs.CUSTOM)
        task.keeps_rows = True


def call_inherited(world: World, task: TaskState, name: str, args: Args) -> Value:
    it = world.it
    if name in PUSHES + PULLS:
        return operator_xcom_call(world, name, args)
    if name == "defer":
        it.recorder.give_up()
        method = known_text(args.keywords.get("method_name")) or ""
        task.methods += [method] * (method not in task.methods)
        return NONE
    if name in ("execute", "execute_callable") and world.task:
        return _execute(world, task, args)
    if name == "render_template" and world.task and feeders_of(args.first):
        world.task.unseen(args.node, "a task's result is resolved by hand", pushes=False)
    if name in ("do_branch", "skip_all_except") and task is world.task:
        chosen = args.get(1, "branches_to_execute", "branch_task_ids") or PLAIN
        choices.record_choices(task, [(args.node, chosen)])
        return chosen if name == "do_branch" else NONE
    if name.startswith(("render_", "skip", "get_", "log")):
        return it.call_method(PLAIN, name, args)
    return call_unseen(it, name, args, trusted=False)


def _execute(world: World, task: TaskState, args: Args) -> Value:
    """The library's own `execute`: through `super()`, or on an operator made inside a task."""
    task.rendered = (task.rendered or task.keywords) | (
        task.instance.attributes if task.instance else {}
    )
    if task.instance and find_in_class(task.instance.cls, "poke"):
        world.it.call_method(task.instance, "poke", args)
        return PLAIN
    if task.calls_function:
        returns = run_callable(world, task)
        choices.record_returns(world, task, returns)
        returned = join_all(value for _, value in returns)
        return returned if task.facts.runs in (Runs.FUNCTION, Runs.ISOLATED) else PLAIN
    choices.follow_library_branch(world, task)
    result = library_result(world, task)
    return PLAIN if result is NONE and task.facts.keys is None else result
