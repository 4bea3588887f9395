"""Tests that show a variable to be empty or short on one of their outcomes."""

from collections.abc import Callable
from typing import TypeVar

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.payload.value_sizes import bounded, source_bulk
from xcomlint.interp.syntax.annotations import annotation_name
from xcomlint.interp.values.joins import known_int
from xcomlint.interp.values.kinds import Data
from xcomlint.source.queries import called_names
from xcomlint.source.tree import Node, once_per_node

T = TypeVar("T")
_Small = tuple[str, list[Node]]  # a variable, and the bounds on its length that must be short


def narrowed(it: Machine, branch: Node, when: bool, action: Callable[[], T]) -> T:
    """Run one arm of an `if`, with the variables that its test shows to be small made so."""
    if not it.in_task:
        return action()
    scope = it.frame.scope
    it.region.few = when and holds_a_few_times(it, branch.test)
    wide = {}
    for name, bounds in _shown_small(branch.test)[when]:
        value = scope.names.get(name)
        if value and source_bulk(value) and all(_is_short(it, each) for each in bounds):
            wide[name] = value
    if not wide:
        return action()
    narrow = {name: bounded(it, value, branch) for name, value in wide.items()}
    scope.names.update(narrow)
    result = action()
    for name, value in narrow.items():
        if scope.names.get(name) is value and not _rebinds(branch, name):
            scope.names[name] = wide[name]
    return result


def _rebinds(branch: Node, name: str) -> bool:
    """As `if len(rows) > 10: rows = rows[:10]` does, which leaves `rows` small on both paths."""
    body = branch.body if isinstance(branch, nodes.If) else ()
    targets = (target for statement in body for target in getattr(statement, "targets", ()))
    return any(getattr(target, "name", None) == name for target in targets)


@once_per_node
def _shown_small(test: Node) -> dict[bool, list[_Small]]:
    return {when: _small_when(test, when) for when in (True, False)}


def _small_when(test: Node, when: bool) -> list[_Small]:
    if isinstance(test, nodes.UnaryOp) and test.op == "not":
        return _small_when(test.operand, not when)
    if isinstance(test, nodes.BoolOp):
        each = [_small_when(value, when) for value in test.values]
        if (test.op == "and") == when:
            return [small for some in each for small in some]
        bounds = list(map(dict, each))
        common = (name for name in bounds[0] if all(name in some for some in bounds))
        return [(name, [one for some in bounds for one in some[name]]) for name in common]
    if isinstance(test, nodes.Attribute) and test.attrname == "empty":
        return [(annotation_name(test.expr), [])] * when
    if isinstance(test, nodes.Attribute) and test.attrname == "ok":
        return [(annotation_name(test.expr), [])] * (not when)  # the body of a failed request
    if not isinstance(test, nodes.Compare):
        return [(_measured(test) or annotation_name(test), [])] * (not when)
    op, right = test.ops[0]
    if isinstance(right, nodes.Const) and right.value is None:
        return [(annotation_name(test.left), [])] * (when == (op in ("is", "==")))
    if getattr(test.left, "attrname", None) == "status_code" and isinstance(right, nodes.Const):
        is_success = right.value == 200
        failed = (op == "!=") == when if is_success else when and op in ("==", ">=")
        return [(annotation_name(test.left.expr), [])] * failed
    return [(_measured(test.left), [right])] * (when == (op in ("==", "<", "<=")))


def _measured(node: Node) -> str:
    is_len = isinstance(node, nodes.Call) and annotation_name(node.func) == "len" and node.args
    return annotation_name(node.args[0]) if is_len else ""


def _is_short(it: Machine, bound: Node) -> bool:
    number = known_int(it.evaluate(bound)) if type(bound) in (nodes.Const, nodes.Name) else None
    return number is not None and number <= it.max_items


def holds_a_few_times(it: Machine, test: Node) -> bool:
    """As `len(found) < 10` does, or `position < 10` for the counter of `enumerate`."""
    if not it.in_task or type(test) is not nodes.Compare or test.ops[0][0] not in ("<", "<="):
        return False
    left = it.evaluate(test.left) if type(test.left) is nodes.Name else None
    counts = type(left) is Data and left.table.name == "position"
    name = _measured(test.left) if type(test.parent) is nodes.If else ""
    grows = name and [*name.split("."), "append"] in called_names(test.parent)
    return bool(counts or grows) and _is_short(it, test.ops[0][1])


def stops_early(it: Machine, loop: Node) -> bool:
    """Whether a loop breaks off after a few items, as with `if len(found) >= 10: break`."""
    return any(_is_short(it, bound) for bound in _break_bounds(loop))


@once_per_node
def _break_bounds(loop: Node) -> list[Node]:
    pending, bounds = list(getattr(loop, "body", ())), []
    for statement in pending:
        if type(statement) is nodes.If:
            pending += statement.body
            test = statement.test
            if type(test) is nodes.Compare and type(statement.body[-1]) is nodes.Break:
                op, bound = test.ops[0]
                counts = _measured(test.left) or type(test.left) is nodes.Name
                is_zero = type(bound) is nodes.Const and not bound.value
                bounds += [bound] * bool(op in (">", ">=", "==") and counts and not is_zero)
    return bounds
