"""The two sides of a test such as `len(rows) > 10`."""

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.values.joins import known_int
from xcomlint.source.tree import Node


def measured(node: Node) -> Node:
    """The `rows` of `len(rows)`, also through a variable that is only ever set to that."""
    if type(node) is nodes.Name and len(bindings := node.scope().locals.get(node.name, ())) == 1:
        node = bindings[0].parent.value if type(bindings[0].parent) is nodes.Assign else node
    is_len = type(node) is nodes.Call and getattr(node.func, "name", "") == "len" and node.args
    return node.args[0] if is_len else None


def is_short(it: Machine, bound: Node) -> bool:
    number = known_int(it.evaluate(bound)) if type(bound) in (nodes.Const, nodes.Name) else None
    return number is not None and number <= it.max_items
