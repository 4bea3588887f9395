"""Task code that no DAG of its own file uses: it is followed with unknown arguments."""

from collections.abc import Callable, Iterator
from functools import partial

from astroid import nodes

from xcomlint.dags.build.decorators import Decorator, TaskDecorator, function_in
from xcomlint.dags.dag_functions import is_left_to_a_loader, may_return_dag
from xcomlint.dags.world import World
from xcomlint.interp.api import bind_method
from xcomlint.interp.machine import Machine
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import (
    FALSE,
    PLAIN,
    UNKNOWN,
    Bound,
    Class,
    Function,
    Instance,
    Module,
    Str,
    Value,
)
from xcomlint.source.queries import called_names, calls, find_all
from xcomlint.source.tree import Node, file_of, once_per_node

Maker = Callable[[], Value]


@once_per_node
def holds_task_code(definition: Node) -> bool:
    defined = {each.name for each in find_all(definition, nodes.FunctionDef)}
    is_operator = not defined.isdisjoint(("execute", "poke"))
    makes_tasks = _makes_tasks(definition) or may_return_dag(definition)
    return is_operator or makes_tasks or calls(definition, "xcom_push")


def _makes_tasks(definition: Node) -> bool:
    """Whether it names a `python_callable`, or uses `task` or `task.<kind>`."""
    names = [each.arg for each in find_all(definition, nodes.Keyword)]
    names += [each.value for each in find_all(definition, nodes.Const)]
    return "python_callable" in names or any(
        "task" in name[-2:] for name in called_names(definition)
    )


def unused_definitions(world: World, module: Module) -> dict[Node, Maker]:
    """Each unused definition of the entry file, with a way to make tasks of it."""
    it, found = world.it, {}
    for node, value in _members(module):
        if node not in it.called and holds_task_code(node) and (maker := _maker(it, node, value)):
            found[node] = maker
    return found | unscheduled(world, module.path)


def unscheduled(world: World, path: str) -> dict[Node, Maker]:
    """The task functions in a file that were defined, and never made a task."""
    return {
        node: partial(_call_blindly, world.it, value, node)
        for node, value in world.seen.task_functions.items()
        if node not in world.scheduled and file_of(node).path == path
    }


def _members(module: Module) -> Iterator[tuple[Node, Value]]:
    for value in module.scope.names.values():
        for each in (value, *(value.names.values() if type(value) is Class else ())):
            function = function_in(each.callee if isinstance(each, Decorator) else each)
            holder = function.undecorated if function else each
            node = holder.node if isinstance(holder, (Function, Class)) else None
            is_own = node and type(node) is not nodes.Lambda and file_of(node).path == module.path
            if is_own:
                yield node, each


def _maker(it: Machine, node: Node, value: Value) -> Maker | None:
    if type(value) is Class:
        is_operator = value.foreign_bases and not value.names.keys().isdisjoint(("execute", "poke"))
        named = Bound(value, [], {"task_id": Str(node.name)})
        return partial(_call_blindly, it, named, node) if is_operator else None
    if isinstance(value, TaskDecorator):
        return None
    if is_left_to_a_loader(node):
        return partial(_call_blindly, it, value, node, UNKNOWN)  # it may be given task builders
    if _makes_tasks(node):
        return partial(_call_blindly, it, _callable(it, value), node)
    if not calls(node, "xcom_push"):
        return None
    # Only its `xcom_push` calls count, since nothing shows that its result is stored.
    keywords = {
        "python_callable": _callable(it, value),
        "do_xcom_push": FALSE,
        "task_id": Str(node.name),
    }
    return partial(it.call, it.external("airflow.PythonOperator"), Args(node, (), keywords))


def _callable(it: Machine, value: Value) -> Value:
    """A method is given an instance about which nothing is known."""
    if type(value) is not Function or value.owner is None or value.style.endswith("property"):
        return value
    return bind_method(it, value, Instance(value.owner, it.region, value.node), value.node)


def _call_blindly(it: Machine, callee: Value, node: Node, given: Value = PLAIN) -> Value:
    args = Args(node)
    args.more_keywords = given
    return it.call(callee, args)
