"""Tests that show a variable to be empty or short on one of their outcomes."""

from collections.abc import Callable
from typing import TypeVar

from astroid import nodes

from xcomlint.catalog.words import Words
from xcomlint.interp.machine import Machine
from xcomlint.interp.payload.value_sizes import bounded, source_bulk
from xcomlint.interp.values.joins import known_int
from xcomlint.interp.values.kinds import Data
from xcomlint.source.queries import called_names, dotted_name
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
    for name, bounds in _shown_small(it, branch.test, when):
        value = scope.names.get(name)
        if value and source_bulk(value) and all(_is_short(it, each) for each in bounds):
            wide[name] = value
    if not wide:
        return action()
    narrow = {name: bounded(it, value, branch) for name, value in wide.items()}
    scope.names.update(narrow)
    result = action()
    for name, value in () if _is_only_way_on(it, branch, when) else narrow.items():
        if scope.names.get(name) is value and not _rebinds(branch, name):
            scope.names[name] = wide[name]
    return result


def _is_only_way_on(it: Machine, branch: Node, when: bool) -> bool:
    """Whether the other arm leaves, so that what this one shows also holds after the `if`."""
    other = (branch.orelse if when else branch.body) if isinstance(branch, nodes.If) else ()
    ending = type(other[-1]) if other else None
    # An `except` around it goes on with the variables of this arm.
    return ending in (nodes.Return, nodes.Continue) or (ending is nodes.Raise and not it.guarded)


def _rebinds(branch: Node, name: str) -> bool:
    """As `if len(rows) > 10: rows = rows[:10]` does, which leaves `rows` small on both paths."""
    body = branch.body if isinstance(branch, nodes.If) else ()
    targets = (target for statement in body for target in getattr(statement, "targets", ()))
    return any(getattr(target, "name", None) == name for target in targets)


def _shown_small(it: Machine, test: Node, when: bool) -> list[_Small]:
    if when not in (known := _answers(test)):
        known[when] = _small_when(it.catalog.words, test, when)
    return known[when]


@once_per_node
def _answers(test: Node) -> dict[bool, list[_Small]]:
    return {}


def _small_when(words: Words, test: Node, when: bool) -> list[_Small]:
    if isinstance(test, nodes.UnaryOp) and test.op == "not":
        return _small_when(words, test.operand, not when)
    if isinstance(test, nodes.BoolOp):
        each = [_small_when(words, value, when) for value in test.values]
        if (test.op == "and") == when:
            return [small for some in each for small in some]
        bounds = list(map(dict, each))
        common = (name for name in bounds[0] if all(name in some for some in bounds))
        return [(name, [one for some in bounds for one in some[name]]) for name in common]
    if isinstance(test, nodes.Attribute) and test.attrname in words.empty_flags:
        return [(_variable(test.expr), [])] * when
    if isinstance(test, nodes.Attribute) and test.attrname in words.success_flags:
        return [(_variable(test.expr), [])] * (not when)  # the body of a failed request
    if not isinstance(test, nodes.Compare):
        return [(_variable(_measured(test) or test), [])] * (not when)
    op, right = test.ops[0]
    if isinstance(right, nodes.Const) and right.value is None:
        return [(_variable(test.left), [])] * (when == (op in ("is", "==")))
    if getattr(test.left, "attrname", "") in words.status_codes:
        return [(_variable(test.left.expr), [])] * (_on_success(op, right) == (not when))
    return [(_variable(_measured(test.left)), [right])] * (when == (op in ("==", "<", "<=")))


def _on_success(op: str, right: Node) -> bool | None:
    """How a comparison of a status code comes out for 200, the code of a response with data."""
    codes = [getattr(each, "value", None) for each in getattr(right, "elts", [right])]
    if set(map(type, codes)) != {int}:
        return None
    code = codes[0] or 0
    by_order = {"<": code > 200, "<=": code >= 200, ">": code < 200, ">=": code <= 200}
    return by_order.get(op, (200 in codes) == (op in ("==", "in", "is")))


def _variable(node: Node) -> str:
    """A test of a field, as in `if body["error"] is None`, shows nothing about the whole."""
    return str(node.name) if type(node) is nodes.Name else ""


def _measured(node: Node) -> Node:
    """What a call of `len` is given."""
    is_len = isinstance(node, nodes.Call) and _variable(node.func) == "len" and node.args
    return node.args[0] if is_len else None


def _is_short(it: Machine, bound: Node) -> bool:
    number = known_int(it.evaluate(bound)) if type(bound) in (nodes.Const, nodes.Name) else None
    return number is not None and number <= it.max_items


def holds_a_few_times(it: Machine, test: Node) -> bool:
    """As `len(found) < 10` does, or `position < 10` for the counter of `enumerate`."""
    if not it.in_task or type(test) is not nodes.Compare or test.ops[0][0] not in ("<", "<="):
        return False
    left = it.evaluate(test.left) if type(test.left) is nodes.Name else None
    counts = type(left) is Data and left.table.name == "position"
    name = dotted_name(_measured(test.left)) if type(test.parent) is nodes.If else []
    grows = name and [*name, "append"] in called_names(test.parent)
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
