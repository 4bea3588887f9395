"""Tests that show a variable to be empty or short on one of their outcomes."""

from collections.abc import Callable
from typing import TypeVar

from astroid import nodes

from xcomlint.catalog.words import Words
from xcomlint.interp.machine import Machine
from xcomlint.interp.payload.value_sizes import bounded, source_bulk
from xcomlint.interp.syntax.few_turns import holds_a_few_times
from xcomlint.interp.syntax.lengths import is_short, measured
from xcomlint.interp.syntax.status_tests import on_success, status_in
from xcomlint.interp.values.kinds import Value
from xcomlint.source.tree import Node, once_per_node

T = TypeVar("T")
_Small = tuple[str, list[Node]]  # a variable, and the bounds on its length that must be short


def narrowed(it: Machine, branch: Node, when: bool, action: Callable[[], T]) -> T:
    """Run one arm of an `if`, with the variables that its test shows to be small made so."""
    if not it.in_task:
        return action()
    scope = it.frame.scope
    it.region.few = holds_a_few_times(it, branch.test, when)
    wide = _with_bulk(it, branch.test, when)
    if not wide:
        return action()
    narrow = {name: bounded(it, value, branch) for name, value in wide.items()}
    scope.names.update(narrow)
    result = action()
    for name, value in () if _is_only_way_on(it, branch, when) else narrow.items():
        if scope.names.get(name) is value and not _rebinds(branch, name):
            scope.names[name] = wide[name]
    return result


def narrow_for_good(it: Machine, test: Node) -> None:
    """After an `assert`."""
    wide = _with_bulk(it, test, True) if not it.guarded else {}
    it.frame.scope.names |= {name: bounded(it, value, test) for name, value in wide.items()}


def _with_bulk(it: Machine, test: Node, when: bool) -> dict[str, Value]:
    """The variables that hold bulk, and that this outcome shows to be small."""
    wide = {}
    for name, bounds in _shown_small(it, test, when):
        value = it.frame.scope.names.get(name)
        if value and source_bulk(value) and all(is_short(it, each) for each in bounds):
            wide[name] = value
    return wide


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
    """Kept on the node, and filled by whoever has the catalogue."""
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
        return [(_variable(words, test.expr), [])] * when
    if isinstance(test, nodes.Attribute) and test.attrname in words.success_flags:
        return [(_variable(words, test.expr), [])] * (not when)  # the body of a failed request
    if not isinstance(test, nodes.Compare):
        return [(_variable(words, measured(test) or test), [])] * (not when)
    op, right = test.ops[0]
    if isinstance(right, nodes.Const) and right.value is None:
        return [(_variable(words, test.left), [])] * (when == (op in ("is", "==")))
    if status := status_in(words, test):
        return [(_variable(words, status.expr), [])] * (on_success(test, status) == (not when))
    return [(_variable(words, measured(test.left)), [right])] * (when == (op in ("==", "<", "<=")))


def _variable(words: Words, node: Node) -> str:
    """A test of `body["results"]` speaks for `body`. One of `body["error"]` does not."""
    if type(node) is nodes.Subscript and str(getattr(node.slice, "value", "")) in words.data_fields:
        return _variable(words, node.value)
    return str(node.name) if type(node) is nodes.Name else ""
