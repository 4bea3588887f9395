"""Where a traced value goes through Python's own lists, dicts and builtins."""

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.code.held import CONTAINERS, ITEM, Held, In, Layer, Onward
from xcomlint.fix.code.syntax import (
    constant,
)
from xcomlint.source.tree import Node


def collected(held: Held) -> Onward:
    """The value is written into a display or a comprehension, or its container is joined."""
    node, parent = held.node, held.node.parent
    match parent:
        case nodes.Starred():
            return [held.opened(parent.parent, ITEM)]
        case nodes.List() | nodes.Tuple() | nodes.Set():
            is_counted = type(parent) is nodes.Tuple and nodes.Starred not in map(type, parent.elts)
            position = parent.elts.index(node) if is_counted else None
            return [held.at(parent, Layer(In.SEQUENCE, position))]
        case nodes.Dict():
            key = next((key for key, value in parent.items if value is node), None)
            if type(key) is nodes.DictUnpack:
                return [held.at(parent)]
            return None if key is None else [held.at(parent, Layer(In.MAPPING, constant(key)))]
        case nodes.ListComp() | nodes.SetComp() | nodes.GeneratorExp():
            return [held.at(parent, ITEM)]
        case nodes.DictComp() if node is parent.value:
            return [held.at(parent, Layer(In.MAPPING))]
        case nodes.BinOp(op="+" | "*") if held.outer is In.SEQUENCE:
            return [held.opened(parent, ITEM)]
        case nodes.BinOp(op="|") if held.outer is In.MAPPING:
            return [held.at(parent)]
    return None


def from_method(held: Held, name: str, call: Node) -> Onward:
    """What a method of the container gives; None for a method that lists and dicts lack."""
    if name in ("get", "pop", "setdefault"):
        return held.taken(call, constant(call.args[0]) if call.args else None)
    if name in ("items", "values"):
        return [held.opened(call, ITEM, *[Layer(In.SEQUENCE, 1)] * (name == "items"))]
    if name in ("copy", "popitem"):
        return [held.at(call)] if name == "copy" else [held.opened(call, Layer(In.SEQUENCE, 1))]
    return [] if name == "keys" or name in built_in_words().inserting_methods else None


def inserted(held: Held, method: str, call: Node, is_unpacked: bool) -> Held:
    """The container, once the method has put its argument into it."""
    keyword = getattr(held.node.parent, "arg", None)
    if keyword or method == "setdefault":
        return held.at(call, Layer(In.MAPPING, keyword or constant(call.args[0])))
    if method == "update" or is_unpacked:
        return held.at(call)
    return held.opened(call, ITEM) if method == "extend" else held.at(call, ITEM)


def through_builtin(held: Held, name: str, call: Node, is_unpacked: bool) -> Onward:
    keyword = getattr(held.node.parent, "arg", None)
    if name in built_in_words().inspecting_functions:
        return []
    if name in ("dict", "SimpleNamespace") and (keyword or held.outer is In.MAPPING):
        return [held.at(call, *[Layer(In.MAPPING, keyword)] * bool(keyword))]
    if call.args and call.args[0] is held.node:
        if name in ("copy", "deepcopy", "vars") or (name == "partial" and not held.layers):
            return [held.at(call)]
        if name in ("partial", "task_group") and held.outer is In.FUNCTION:
            return [held.at(call)]
        if name == "getattr" and held.outer is In.MAPPING and call.args[1:]:
            return held.taken(call, constant(call.args[1]))
    if held.outer not in CONTAINERS or is_unpacked or keyword:
        return None
    if name in built_in_words().reordering_functions:
        return [held.opened(call, ITEM)] if held.outer is In.SEQUENCE else []
    if name in ("enumerate", "zip"):
        position = 1 if name == "enumerate" else call.args.index(held.node)
        paired = held.opened(call, ITEM, Layer(In.SEQUENCE, position))
        return [paired] if held.outer is In.SEQUENCE else []
    return None
