"""Following the function of a Python task."""

from astroid import nodes

from xcomlint.dags.build.decorators import function_in
from xcomlint.dags.faults.task_calls import check_task_call
from xcomlint.dags.faults.task_functions import check_callable, check_task_functions
from xcomlint.dags.run.arguments import Place, note_unrendered
from xcomlint.dags.run.binding import add_context, task_arguments
from xcomlint.dags.run.wrappers import wrapped_by
from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.dags.xcom.returns import Returns
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import options, present
from xcomlint.interp.values.kinds import NEVER, NONE, PLAIN, Function, Str, Value
from xcomlint.model.dag import Runs
from xcomlint.model.span import Note
from xcomlint.source.queries import called_names, find_all
from xcomlint.source.tree import Node, once_per_node, span_of


def call_as_task(world: World, callee: Value, args: Args) -> Returns:
    """Call task code; gives each `return` that was reached, with its value."""
    it, function = world.it, function_in(callee)
    if function is None:
        it.call(callee, args)
        return []
    inner = function.undecorated
    wrapped = wrapped_by(function)
    for each in (function, *wrapped):
        it.last_returns[each.node] = None
    before = it.called.get(inner.node, 0)
    result = it.call(callee, args)
    calls = it.called.get(inner.node, 0) - before
    world.task_calls[inner.node] = world.task_calls.get(inner.node, 0) + calls
    returns = _own_returns(world, function, wrapped, result)
    gives_nothing = not any(present(value) for _, value in returns)
    always_raises = result in (PLAIN, NEVER) and not returns
    if world.task and gives_nothing and (always_raises or _returns_a_value(inner.node)):
        world.task.unseen(inner.node, "no `return` with a value was reached", pulls=False)
    return returns


def _own_returns(world: World, outer: Function, wrapped: list[Function], result: Value) -> Returns:
    """If a wrapper only passes the result on, findings go on the wrapped function's `return`."""
    last = world.it.last_returns
    outer_returns = (last[outer.node] or (None, []))[1]
    for inner in reversed(wrapped):
        given, returns = last[inner.node] or (None, [])
        if given is None or not (present(given) or inner is outer.undecorated):
            continue
        if set(present(given)) <= set(options(result)):
            spans = tuple(span_of(node) for node, _ in outer_returns)
            if world.task:
                world.task.wrapper_returns.update((node, spans) for node, _ in returns)
            return returns
    return outer_returns


def describe_function(task: TaskState, callee: Value) -> None:
    if function := function_in(callee):
        inner = function.undecorated
        task.function, task.function_name = inner.node, inner.name
        if wrapper := function.wrapper or inner.wrapper:
            task.wrapped = Note(span_of(wrapper), "another decorator wraps the function")
        if any(each.foreign for each in (function, *wrapped_by(function))):
            task.unseen(wrapper, "the source of its decorator is not here", pulls=False)


def run_callable(world: World, task: TaskState) -> Returns:
    returns: Returns = []
    check_callable(world, task)
    callees = present(task.keywords.get("python_callable", PLAIN))
    for callee in callees:
        function = function_in(callee)
        describe_function(task, callee)
        args = task_arguments(world, task, callee, function)
        if len(callees) == 1 and not task.guessed:
            check_task_functions(world, task, callee, args)
            check_task_call(world, task, callee, args)
        if function is None:
            task.unseen(task.node, "the source of its callable is not here")
            continue
        if task.runs is not Runs.ISOLATED:
            add_context(world, callee, args, task.rendered.get("templates_dict", NONE))
        returns += call_as_task(world, callee, args)
        if task.runs is not Runs.COMMAND:
            _note_templates_in_body(world, function.undecorated.node)
    if len(callees) > 1:
        task.wrapped = Note(
            span_of(task.node), "which function it runs is not known from the source"
        )
    return returns


@once_per_node
def _returns_a_value(function: Node) -> bool:
    returned = (each.value for each in find_all(function, nodes.Return) if each.frame() is function)
    return any(each and getattr(each, "value", True) is not None for each in returned)


def _note_templates_in_body(world: World, function: Node) -> None:
    templates = _templates_in_body(function)
    for text in templates if templates and not _may_render(world, function) else ():
        node = text.parent if type(text.parent) is nodes.JoinedStr else text
        why = "it stands in the task's Python code, where Jinja does not run"
        note_unrendered(world, Str(text.value, node), Place(node, ""), why)


@once_per_node
def _templates_in_body(function: Node) -> list[Node]:
    outside = find_all(function.args, nodes.Const)
    if decorators := getattr(function, "decorators", None):
        outside += find_all(decorators, nodes.Const)
    return [
        each
        for each in find_all(function, nodes.Const)
        if isinstance(each.value, str)
        and "{{" in each.value
        and type(each.parent) is not nodes.Expr
        and each not in outside
    ]


def _may_render(world: World, function: Node) -> bool:
    body = [function.body] if type(function) is nodes.Lambda else function.body
    called = (part.lower() for each in body for name in called_names(each) for part in name)
    return any(part in world.it.catalog.words.rendering_functions for part in called)
