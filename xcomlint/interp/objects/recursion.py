"""In a task, the first call of a function that calls itself stands for the deeper ones too."""

from astroid import nodes

from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import RECURSIVE, Map, Value
from xcomlint.source.queries import argument, called_name, find_all
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node, once_per_node


def result_of(args: Args) -> Value:
    """A deeper call is not followed, and may add to the dicts that it gets."""
    for value in walk(args.values()):
        if type(value) is Map:
            value.handed_out = True
    return RECURSIVE


@once_per_node
def changing_parameters(function: Node) -> set[str]:
    """Those to which it gives something else when it calls itself, as in `attempt + 1`."""
    signature, changing = signature_of(function), set()
    for call in find_all(function, nodes.Call):
        if called_name(call) != function.name:
            continue
        first = type(call.func) is nodes.Attribute  # a method is not given its `self`
        positions = {name: at for at, name in enumerate(signature.by_position[first:])}
        for name in signature.names:
            given = argument(call, name, positions.get(name))
            if type(given) in (nodes.BinOp, nodes.Const):
                changing.add(name)
    return changing
