"""In a task, the first call of a function that calls itself stands for the deeper ones too."""

from astroid import nodes

from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.changes import hand_out_dicts
from xcomlint.interp.values.kinds import RECURSIVE, Value
from xcomlint.source.queries import argument, calls, find_all
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node, once_per_node


def result_of(function: Node, args: Args) -> Value:
    """A deeper call is not followed, and may add to the dicts that it gets."""
    if _stores_items(function):
        hand_out_dicts(args.values())
    return RECURSIVE


@once_per_node
def _stores_items(function: Node) -> bool:
    targets = (target for each in find_all(function, nodes.Assign) for target in each.targets)
    return nodes.Subscript in map(type, targets) or calls(function, "update", "setdefault")


@once_per_node
def changing_parameters(function: Node) -> set[str]:
    """Those that it computes anew when it calls itself, as in `attempt + 1`."""
    names = signature_of(function).by_position
    is_method = type(function.parent) is nodes.ClassDef
    receiver, given = (names[:1], names[1:]) if is_method else ([], names)
    return {
        name
        for call in find_all(function, nodes.Call)
        if _spelling(call.func) == [*receiver, function.name]
        for name in signature_of(function).names
        if type(argument(call, name, given.index(name) if name in given else None)) is nodes.BinOp
    }


def _spelling(callee: Node) -> list[str]:
    if type(callee) is nodes.Attribute:
        return [getattr(callee.expr, "name", ""), callee.attrname]
    return [getattr(callee, "name", "")]
