"""The constants that a test rules out for a variable, as `if mode != "skip"` does."""

from collections.abc import Hashable

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.stdlib.sequences import members
from xcomlint.interp.values.joins import NO_KEY, join_all, key_of
from xcomlint.interp.values.kinds import Const, OneOf, Str, Value
from xcomlint.source.tree import Node


def remaining(it: Machine, test: Node, when: bool) -> dict[str, Value]:
    """What local variables may still be once the test has come out so."""
    left: dict[str, Value] = {}
    for part, holds in _settled(test, when):
        subject = part.left if type(part) is nodes.Compare else part
        if type(subject) is not nodes.Name:
            continue
        value = left.get(subject.name) or it.frame.scope.names.get(subject.name)
        # The watcher knows a pulled value by its identity, and keeps track of such tests itself.
        if type(value) is not OneOf or (it.watcher and it.watcher.watches(value)):
            continue
        kept = [each for each in value.options if _outcome(it, part, each) in (holds, None)]
        if 0 < len(kept) < len(value.options):
            left[subject.name] = join_all(kept)
    return left


def _settled(test: Node, when: bool) -> list[tuple[Node, bool]]:
    """The parts of a test whose outcome follows from that of the whole."""
    if type(test) is nodes.UnaryOp and test.op == "not":
        return _settled(test.operand, not when)
    if type(test) is nodes.BoolOp and (test.op == "and") == when:
        return [part for each in test.values for part in _settled(each, when)]
    return [(test, when)]


def _outcome(it: Machine, test: Node, option: Value) -> bool | None:
    key = _constant(option)
    if key is NO_KEY:
        return None
    if type(test) is nodes.Name:
        return bool(key)
    op, other = test.ops[0]
    if len(test.ops) > 1 or op not in ("==", "!=", "in", "not in"):
        return None
    if op.endswith("in") and type(other) is nodes.Name:
        listed = members(it, it.evaluate(other))
        return None if listed is None or key is None else (key in listed) == (op == "in")
    named = getattr(other, "elts", None) if op.endswith("in") else [other]
    if named is None or not all(type(each) in (nodes.Const, nodes.Name) for each in named):
        return None
    keys = [_constant(it.evaluate(each)) for each in named]
    return None if NO_KEY in keys else (key in keys) == (op in ("==", "in"))


def _constant(value: Value) -> Hashable:
    return key_of(value) if type(value) in (Str, Const) else NO_KEY
