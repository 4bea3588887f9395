"""Whether a call of code that is not in the project may make tasks. It needs a reason to.

A call that gets a DAG, a group or a task, or whose result is wired, leaves its gap where that
happens. The other reasons are here.
"""

from collections.abc import Iterable

from astroid import nodes

from xcomlint.catalog.tables import Catalog
from xcomlint.catalog.words import words_in
from xcomlint.dags.state import DagState, UnseenCall
from xcomlint.dags.world import World
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import Bound, Function, Str
from xcomlint.source.queries import find_all, reads_of
from xcomlint.source.tree import Node, keyword_nodes

_STANDS_ALONE = (nodes.Expr, nodes.Assign, nodes.AnnAssign, nodes.Return, nodes.ListComp)
_SHORTEST_CLUE = 4  # characters; shorter text is part of an id by chance


def note_unseen_call(world: World, name: str, args: Args) -> None:
    """The call stands in the block of a DAG."""
    clues = None
    if not _may_make_tasks(world.it.catalog, name, args):
        texts = (each.text for each in walk(args.values()) if type(each) is Str and each.known)
        clues = tuple(each.lower() for each in (name.rpartition(".")[2], *texts))
    world.it.recorder.tell(_note, world, name, args.node, clues)


def _note(world: World, name: str, node: Node, clues: tuple[str, ...] | None) -> None:
    if clues is None:
        may_make_tasks(world.open_dags[-1], name, node)
    else:
        world.open_dags[-1].unseen_calls[UnseenCall(node, name, clues)] = None


def note_named_makers(dag: DagState, absent_ids: Iterable[str]) -> None:
    """A pull from `export_orders` is a reason to think that `library.export(...)` made a task."""
    ids = [each.lower() for each in absent_ids]
    for call in dag.unseen_calls if ids else ():
        clues = [clue for clue in call.clues if len(clue) >= _SHORTEST_CLUE]
        if any(each in call.clues or any(clue in each for clue in clues) for each in ids):
            may_make_tasks(dag, call.name, call.node)


def may_make_tasks(dag: DagState, name: str, node: Node) -> None:
    dag.gap(node, f"`{name}` may make tasks, and its source is not here", tasks=True)


def may_hold_tasks(manager: Node) -> bool:
    """Whether the `with` block may make tasks, and does not merely use the manager's value."""
    block = next(
        each for each in (manager, *manager.node_ancestors()) if isinstance(each, nodes.With)
    )
    given = (read for _, name in block.items for read in reads_of(block, getattr(name, "name", "")))
    uses = {holder for read in given for holder in read.node_ancestors()}
    calls = (call for statement in block.body for call in find_all(statement, nodes.Call))
    return any(call not in uses or "task_id" in keyword_nodes(call) for call in calls)


def _may_make_tasks(catalog: Catalog, name: str, args: Args) -> bool:
    if {"task_id", "group_id"} & args.keywords.keys() or _is_used_as_task(args.node):
        return True
    # A result that is merely an argument, such as a callback, is no task.
    if not isinstance(getattr(args.node, "parent", None), _STANDS_ALONE):
        return False
    is_method = type(getattr(args.node, "func", None)) is nodes.Attribute
    has_no_origin = "." not in name and not is_method  # so it may be the project's own code
    gets_function = any(isinstance(each, (Function, Bound)) for each in args.values())
    return has_no_origin or gets_function or _is_about_tasks(catalog, name)


def _is_about_tasks(catalog: Catalog, name: str) -> bool:
    words, (package, dot, _) = catalog.words, name.partition(".")
    if name.rpartition(".")[2] in words.not_operators:
        return False
    is_extension = package in words.airflow_extensions or name.startswith(catalog.operator_packages)
    return (bool(dot) and is_extension) or any(word in words.task_words for word in words_in(name))


def _is_used_as_task(call: Node) -> bool:
    """Whether the code reads what only a task has, from the result or from its variable."""
    if call is None:
        return False
    names = (getattr(target, "name", "") for target in getattr(call.parent, "targets", ()))
    uses = [call, *(read for name in names if name for read in reads_of(call.frame(), name))]
    return any(getattr(use.parent, "attrname", "") in ("output", "task_id") for use in uses)
