"""What the `return` of a branch task chooses."""

from astroid import nodes

from xcomlint.dags.build.decorators import TaskDecorator
from xcomlint.dags.build.groups import GroupValue
from xcomlint.dags.build.tasks import TaskValue
from xcomlint.dags.build.xcom_args import Result
from xcomlint.dags.run.context import new_context
from xcomlint.dags.run.task_functions import call_as_task, describe_function
from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.dags.xcom.returns import Returns
from xcomlint.dags.xcom.value_types import plain_form
from xcomlint.interp.api import own_attribute
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import is_none, options, parts
from xcomlint.interp.values.kinds import NONE, PLAIN, Const, Instance, Map, Seq, Str, Value
from xcomlint.model.choices import Choice, Target
from xcomlint.model.dag import Runs
from xcomlint.model.names import HOLE
from xcomlint.source.literals import literal_of
from xcomlint.source.tree import Node, span_of

_NO_IDS: dict[type, str] = {
    TaskValue: "an operator",
    Result: "a task's result",
    TaskDecorator: "a task function",
    GroupValue: "a task group",
}
_FOLLOWED = ("follow_task_ids_if_true", "follow_task_ids_if_false")


def record_returns(world: World, task: TaskState, returns: Returns) -> Returns:
    """Note what a Python task chooses, if it is a branch. Gives the returns that it stores."""
    if task.facts.runs == Runs.BRANCH:
        record_choices(task, _with_the_end(world, task, returns))
    refused = {choice.span for choice in task.choices if any(e.no_id for e in choice.targets)}
    return [(node, PLAIN if span_of(node) in refused else value) for node, value in returns]


def follow_library_branch(world: World, task: TaskState) -> None:
    """A library's branch calls the `choose_branch` of a subclass, or is given its two ways."""
    instance = task.instance
    if instance and (method := own_attribute(world.it, instance, "choose_branch", task.node)):
        describe_function(task, method)
        returns = call_as_task(world, method, Args(task.node, [new_context(world)]))
        record_choices(task, _with_the_end(world, task, returns))
        return
    given = (name for name in _FOLLOWED if name in task.rendered)
    ways = [(task.argument_nodes.get(name, task.node), task.rendered[name]) for name in given]
    record_choices(task, ways)


def _with_the_end(world: World, task: TaskState, returns: Returns) -> Returns:
    """A function that runs to its end returns None."""
    if task.function is None:
        return [(task.node, PLAIN)]
    result, _ = world.it.last_returns.get(task.function) or (PLAIN, [])
    returned = {option for _, value in returns for option in options(value)}
    return [*returns, *[(task.function, NONE)] * (NONE in set(options(result)) - returned)]


def record_choices(task: TaskState, returns: Returns) -> None:
    for node, returned in returns:
        for value in options(returned):
            span, targets = _choice(node, value)
            marked = (each._replace(filtered=each.name in task.filtered_texts) for each in targets)
            task.choices[Choice(span, tuple(marked))] = None


def _choice(node: Node, value: Value) -> Choice:
    if is_none(value):
        return Choice(span_of(node))
    returned = node.value if type(node) is nodes.Return else node
    if type(returned) is nodes.Compare or getattr(returned, "op", None) == "not":
        return Choice(span_of(node), (Target(HOLE, no_id="the result of a test"),))
    if type(value) is Seq:
        items, sure = list(parts(value)), len(value.items)
    elif type(value) is Map:
        items, sure = [Str(HOLE)], 0
    else:
        items, sure = [value], 1
    targets = (
        _target(each, position < sure and each is item)
        for position, item in enumerate(items)
        for each in options(item)
    )
    return Choice(span_of(node), tuple(dict.fromkeys(targets)))


def _target(value: Value, certain: bool) -> Target:
    value = plain_form(value) or value
    if type(value) is Str:
        return Target(value.text, certain, literal=literal_of(value.origin))
    if type(value) is Const:
        return Target(HOLE, certain, no_id=f"`{value.value!r}`")
    made = value.native if type(value) is Instance else value
    return Target(HOLE, certain, no_id=_NO_IDS.get(type(made)))
