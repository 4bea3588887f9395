"""Exceptions that code keeps in a variable, and raises after a test: `if error: raise error`."""

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.objects.classes import inherits
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import PLAIN, Data, Instance, Items, Map, Seq, Value
from xcomlint.source.queries import called_name, find_all
from xcomlint.source.tree import Node

_ENDINGS = ("Exception", "Error")
_WITH_ITEMS = {(">", 0): True, ("!=", 0): True, (">=", 1): True, ("==", 0): False, ("<", 1): False}


def is_exception(value: Value) -> bool:
    if type(value) is Instance:
        return any(inherits(value.cls, ending) for ending in _ENDINGS)
    return type(value) is Data and value.table.name == "exception"


def outcome_for_exception(test: Node) -> bool | None:
    """An exception is true, is not None, and is taken to be of the class that is asked for."""
    match test:
        case nodes.Name():
            return True
        case nodes.Compare(left=nodes.Name(), ops=[(op, nodes.Const(value=None))]):
            return op in ("is not", "!=")
        case nodes.Call(args=[nodes.Name(), types]) if called_name(test) == "isinstance":
            names = map(called_name, find_all(types, nodes.Name, nodes.Attribute))
            return any(name.endswith(_ENDINGS) for name in names) or None
    return None


def without_errors(it: Machine, gathered: Seq | Map, test: Node, holds: bool) -> Value | None:
    """A list or dict of exceptions, once the test has shown it to be empty."""
    if _outcome_with_items(test) != (not holds) or not any(map(is_exception, walk([gathered]))):
        return None
    # It is left open, as another variable may hold the original and add to that.
    if type(gathered) is Seq:
        return it.collect(Items([], PLAIN), gathered.kind)
    mapping = Map({}, it.region)
    mapping.rest = PLAIN
    return mapping


def _outcome_with_items(test: Node) -> bool | None:
    match test:
        case nodes.Name() | nodes.Call(func=nodes.Name(name="len"), args=[nodes.Name()]):
            return True
        case nodes.Compare(left=nodes.Call() as size, ops=[(op, nodes.Const(value=bound))]):
            return _outcome_with_items(size) and _WITH_ITEMS.get((op, bound))
    return None
