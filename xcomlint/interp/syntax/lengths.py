"""The two sides of a test such as `len(rows) > 10`."""

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.values.joins import known_int
from xcomlint.source.queries import find_all
from xcomlint.source.tree import Node


def measured(node: Node) -> Node:
    """The `rows` of `len(rows)`, also through a variable, if each is only ever set once."""
    if type(node) is nodes.Name:
        binding = _only_binding(node)
        is_length = binding and type(binding.parent) is nodes.Assign
        rows = _argument_of_len(binding.parent.value) if is_length else None
        return rows if type(rows) is nodes.Name and _only_binding(rows) else None
    return _argument_of_len(node)


def _only_binding(name: Node) -> Node:
    bindings = name.scope().locals.get(name.name, ())
    return bindings[0] if len(bindings) == 1 else None


def _argument_of_len(node: Node) -> Node:
    is_len = type(node) is nodes.Call and getattr(node.func, "name", "") == "len" and node.args
    return node.args[0] if is_len else None


def steps_of(counter: Node, loop: Node) -> list[Node]:
    """The statements such as `counter += 1` in the loop."""
    steps = find_all(loop, nodes.AugAssign) if type(counter) is nodes.Name else ()
    return [each for each in steps if getattr(each.target, "name", "") == counter.name]


def is_short(it: Machine, bound: Node) -> bool:
    number = known_int(it.evaluate(bound)) if type(bound) in (nodes.Const, nodes.Name) else None
    return number is not None and number <= it.max_items
