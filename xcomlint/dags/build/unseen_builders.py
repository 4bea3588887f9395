"""Calls that build DAGs in a way that we cannot follow, so that none is passed over in silence."""

from astroid import nodes

from xcomlint.catalog.words import words_in
from xcomlint.dags.world import World
from xcomlint.interp.values.arguments import Args
from xcomlint.model.span import Note
from xcomlint.source.queries import dotted_name
from xcomlint.source.tree import Node, span_of


def note_unread(world: World, builder: str, node: Node, why: str) -> None:
    world.it.recorder.give_up()
    world.unread.setdefault(node, Note(span_of(node), f"`{builder}`, {why}"))


def note_if_builder(world: World, name: str, args: Args) -> None:
    """`name` is a function or method whose source is not here, called while a file is parsed."""
    call = args.node
    if type(call) is not nodes.Call or world.open_dags:
        return
    is_named_so = "_".join(words_in(name.rpartition(".")[2])) in world.it.catalog.words.dag_builders
    if is_named_so or _publishes(call):
        note_unread(world, name, call, "which builds DAGs and is not in the project")


def _publishes(call: Node) -> bool:
    """Airflow finds a DAG among a file's globals: the call gets them, or its result goes there."""
    targets = call.parent.targets if type(call.parent) is nodes.Assign else ()
    holders = [target.value for target in targets if type(target) is nodes.Subscript]
    given = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg)]
    return any(
        type(each) is nodes.Call and dotted_name(each.func) == ["globals"]
        for each in (*holders, *given)
    )
