"""Callbacks and other functions that Airflow calls with a task's context."""

from collections.abc import Iterable

from xcomlint import limits
from xcomlint.dags.build.decorators import function_in
from xcomlint.dags.run.context import new_context
from xcomlint.dags.run.fields import CALLABLE_FIELDS
from xcomlint.dags.run.notifiers import Notifier
from xcomlint.dags.state import CallbackUse, DagState, TaskState
from xcomlint.dags.world import World
from xcomlint.interp.api import find_in_class, own_attribute, parameters
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import (
    PLAIN,
    UNKNOWN,
    External,
    Function,
    Instance,
    Map,
    OneOf,
    Seq,
    Value,
)
from xcomlint.model.api_names import TI_NAMES
from xcomlint.model.dag import Runs

_BEFORE = ("on_execute_callback", "pre_execute")
_ON_FAILURE = "on_failure_callback"
_ON_OTHER_ENDS = ("on_success_callback", "on_retry_callback", "on_skipped_callback")
_AFTER = ("post_execute", _ON_FAILURE, *_ON_OTHER_ENDS)


def run_before(world: World, task: TaskState) -> None:
    _run_all(world, task, _hooks(world, task, _BEFORE))


def run_after(world: World, task: TaskState) -> None:
    result = task.facts.result
    own_callable = CALLABLE_FIELDS if task.calls_function else ()
    called_elsewhere = (*own_callable, *_BEFORE, *_AFTER, result.through if result else "")
    others = (value for name, value in task.keywords.items() if name not in called_elsewhere)
    # A library operator's other functions, such as `response_check`, may take the context too.
    functions = filter(function_in, others) if task.runs is not Runs.CUSTOM else ()
    _run_all(world, task, [*_hooks(world, task, ["post_execute"]), *functions])
    _run_when_over(world, task, _hooks(world, task, _ON_OTHER_ENDS))
    world.in_failure_callback = True
    _run_when_over(world, task, _hooks(world, task, [_ON_FAILURE]))
    world.in_failure_callback = False


def run_for_dag(world: World, dag: DagState, last: TaskState) -> None:
    _run_when_over(world, last, [dag.keywords[name] for name in _AFTER if name in dag.keywords])


def _hooks(world: World, task: TaskState, names: Iterable[str]) -> list[Value]:
    hooks = [task.setting(name) for name in names]
    if task.instance:
        hooks += [
            own_attribute(world.it, task.instance, name, task.node)
            for name in names
            if name.endswith("execute")
        ]
    return [hook for hook in hooks if hook]


def _run_when_over(world: World, task: TaskState, given: list[Value]) -> None:
    """Run a callback for a task's end. A library's may pull, but is taken to push nothing."""
    unseen = task.unseen_pushes
    for callback in walk(given):
        if not isinstance(callback, (Seq, Map, OneOf)):
            _run_within_limit(world, task, callback)
    task.unseen_pushes = unseen


def _run_within_limit(world: World, task: TaskState, callback: Value) -> None:
    """All tasks of a DAG often have the same callback, and the first ones show what it does."""
    use = task.dag.callback_uses.setdefault(callback, CallbackUse()) if task.dag else CallbackUse()
    if use.steps > limits.CALLBACK_STEPS and use.runs > 1 and not use.varies:
        task.callbacks |= use.functions
        task.pulls = use.pulls | task.pulls
        if use.leaves_gap:
            task.unseen(task.node, "one of its callbacks cannot be followed whole", pushes=False)
        return
    steps, pushes, gap = world.it.steps_left, len(task.pushes), task.unseen_pulls
    times = {key: record.pull.times for key, record in task.pulls.items()}
    _run_all(world, task, [callback])
    pulls = {key: each for key, each in task.pulls.items() if each.pull.times != times.get(key)}
    use.varies |= use.runs > 0 and pulls.keys() != use.pulls.keys()
    use.varies |= len(task.pushes) > pushes
    use.leaves_gap |= task.unseen_pulls != gap
    # If the task's own code made the same pull, keep that record: it has more detail.
    use.pulls = pulls if not use.runs or times.keys().isdisjoint(pulls) else use.pulls
    use.runs += 1
    use.steps += steps - world.it.steps_left
    use.functions |= task.callbacks


def _run_all(world: World, task: TaskState, given: list[Value]) -> None:
    world.in_callback = True
    for callback in walk(given):
        if type(callback) is Instance:
            methods = (name for name in ("notify", "__call__") if find_in_class(callback.cls, name))
            if method := next(methods, None):
                callback = world.it.attribute(callback, method, task.node)
        if isinstance(callback, Notifier):
            callback.call(world.it, Args(task.node))
        function = function_in(callback)
        if function is None:
            if callback is UNKNOWN or (
                type(callback) is External and not world.it.catalog.is_trusted(callback.name)
            ):
                task.unseen(task.node, "the source of one of its callbacks is not here")
            continue
        task.callbacks[function.undecorated.node] = None
        world.it.call(callback, _arguments(world, task, function.undecorated))
    world.in_callback = False


def _arguments(world: World, task: TaskState, function: Function) -> Args:
    context, names = new_context(world), parameters(function)
    by_name = [name for name in TI_NAMES if name in names]
    args = Args(task.node, [context] if not by_name or "context" in names else ())
    for name in by_name or (TI_NAMES if function.node.args.kwarg else ()):
        args.keywords[name] = context.entries[name]
    args.more_positional = PLAIN
    return args
