"""The ids that a DAG's tasks ask for and no known task has, and what else has those names."""

from collections.abc import Iterator

from astroid import nodes

from xcomlint.dags.build.decorators import Decorator, function_in
from xcomlint.dags.state import DagState
from xcomlint.dags.world import World
from xcomlint.model.span import Note
from xcomlint.source.queries import find_all
from xcomlint.source.tree import Node, span_of


def absent_ids(dag: DagState) -> list[str]:
    pulls = (each.pull for task in dag.tasks for each in task.pulls.values())
    ids = [name for pull in pulls if pull.dag_id is None for name in pull.task_ids or ()]
    choices = (choice for task in dag.tasks for choice in task.choices)
    ids += [target.name for choice in choices for target in choice.targets]
    return [name for name in dict.fromkeys(ids) if name not in dag.by_id]


def functions_named(world: World, dag: DagState, names: list[str]) -> tuple[Note, ...]:
    """The functions of these names in the DAG's file, or in one that holds code of its tasks."""
    found = (
        {each.name: each for each in _functions(world, dag) if each.name in names} if names else {}
    )
    return tuple(
        Note(span_of(node), name)
        for name, node in sorted(found.items())
        if node in world.task_calls or node not in world.it.called  # else it is a task's helper
    )


def _functions(world: World, dag: DagState) -> Iterator[Node]:
    holders = (dag.node, *(task.function for task in dag.tasks if task.function))
    for module in dict.fromkeys(node.root() for node in holders):
        yield from find_all(module, nodes.FunctionDef)
    for value in world.it.modules[world.it.entry].scope.names.values():
        function = function_in(value.callee if isinstance(value, Decorator) else value)
        if function and type(function.undecorated.node) is nodes.FunctionDef:
            yield function.undecorated.node
