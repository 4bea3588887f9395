"""Arithmetic, comparison and truth."""

import operator
from collections.abc import Callable
from typing import Any

from xcomlint import limits
from xcomlint.interp.machine import Machine
from xcomlint.interp.objects import classes
from xcomlint.interp.payload import library
from xcomlint.interp.payload.value_sizes import SCALARS_PER_ITEM, built_bulk
from xcomlint.interp.special import Special, special_in
from xcomlint.interp.stdlib import sequences, strings
from xcomlint.interp.stdlib.containers import copy_of, element_of, is_exact, key_in, update
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import (
    NO_KEY,
    agreed,
    any_holds,
    constant,
    is_none,
    key_of,
    known_int,
    options,
    verdict,
)
from xcomlint.interp.values.kinds import (
    PLAIN,
    UNKNOWN,
    Const,
    Data,
    External,
    Instance,
    Items,
    Map,
    OneOf,
    Seq,
    Str,
    Unknown,
    Value,
)
from xcomlint.model.names import HOLE, may_match
from xcomlint.source.tree import Node

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_ORDER: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_SHIFTS = (">>", "<<")


def truth(it: Machine, value: Value, node: Node) -> bool | None:
    if type(value) is Const:
        return bool(value.value)
    if type(value) is Str:
        return value.truth
    if isinstance(value, (Seq, Map)):
        sure = value.items if isinstance(value, Seq) else len(value.entries) > len(value.maybe)
        if sure:
            return True if it.settled(value) else None
        return False if is_exact(it, value) else None
    if type(value) is OneOf:
        if Unknown in map(type, value.options):
            return None
        with it.trying_options():
            truths = {truth(it, option, node) for option in value.options}
        return agreed(truths)
    if isinstance(value, Special):
        return value.truth(it, node)
    if type(value) is Instance:
        has_length = classes.find(value.cls, "__len__") or classes.find(value.cls, "__bool__")
        plain = isinstance(value.native, Special) or not value.cls.foreign_bases
        return True if plain and not has_length else None
    return None if isinstance(value, (Unknown, Data, External)) else True


def binary(it: Machine, op: str, left: Value, right: Value, node: Node) -> Value:
    if Instance in (type(left), type(right)) and (own := _overloaded(it, op, left, right, node)):
        return own
    if op in _SHIFTS:
        return _shift(it, op, left, right, node)
    if op == "+" and type(left) is Str and type(right) is Str:
        return strings.concatenate(it, [left, right], node)
    if type(left) is OneOf:
        return it.each(left, node, lambda option: binary(it, op, option, right, node))
    if type(left) is Str and op == "%":
        return strings.percent_format(it, left, right, node)
    if type(right) is OneOf:
        return it.each(right, node, lambda option: binary(it, op, left, option, node))
    if special := special_in(left) or special_in(right):
        return special.binary(it, op, left, right, node)
    if type(left) is Const and type(right) is Const:
        return _arithmetic(it, op, left.value, right.value)
    if (
        op == "+"
        and Str in (type(left), type(right))
        and not _is_table(left)
        and not _is_table(right)
    ):
        return strings.concatenate(it, [it.text_of(left, node), it.text_of(right, node)], node)
    if op == "*" and (isinstance(left, (Str, Seq)) or isinstance(right, (Str, Seq))):
        repeated, count = (left, right) if isinstance(left, (Str, Seq)) else (right, left)
        return _repeat(it, repeated, known_int(count), node)
    if type(left) is Seq:
        if op in "+|":
            return sequences.combined(it, left, right, node)
        return sequences.thinned(it, left, op, right, node)
    if type(right) is Seq and op == "+":
        return sequences.combined(it, it.collect(it.iterate(left, node)), right, node)
    if type(left) is Map and op == "|":
        update(it, merged := copy_of(it, left), right, node)
        return merged
    return _data_arithmetic(it, left, right, node)


def _is_table(value: Value) -> bool:
    return type(value) is Data and bool(value.table.facts.kind)


def method_for(op: str) -> str:
    """The operator's name in special methods: `add`, for `__add__` and `__iadd__`."""
    return _ARITHMETIC[op].__name__.rstrip("_") if op in _ARITHMETIC else "matmul"


def _overloaded(it: Machine, op: str, left: Value, right: Value, node: Node) -> Value | None:
    """What the operator gives, if one of the project's classes defines it."""
    method = method_for(op)
    for owner, other, name in ((left, right, f"__{method}__"), (right, left, f"__r{method}__")):
        if type(owner) is Instance and classes.find(owner.cls, name):
            return it.call_method(owner, name, Args(node, [other]))
    return None


def _shift(it: Machine, op: str, left: Value, right: Value, node: Node) -> Value:
    if type(left) is Const and type(right) is Const:
        return _arithmetic(it, op, left.value, right.value)
    return it.host.shift(op, left, right, node)


def _arithmetic(it: Machine, op: str, left: Any, right: Any) -> Value:
    if not isinstance(left, (int, float)) or not isinstance(right, (int, float)):
        return PLAIN
    if (
        op in ("**", "<<")
        and isinstance(left, int)
        and right * max(left.bit_length(), 1) > limits.INTEGER_BITS
    ):
        return PLAIN
    try:
        result = _ARITHMETIC[op](left, right)
    except (ArithmeticError, TypeError, ValueError, KeyError):
        it.possible_errors += 1
        return PLAIN
    too_large = isinstance(result, int) and result.bit_length() > limits.INTEGER_BITS
    return PLAIN if too_large else constant(result)


def _repeat(it: Machine, value: Value, count: int | None, node: Node) -> Value:
    if type(value) is Str:
        if count is not None and max(count, 0) * max(len(value.text), 1) <= limits.TEXT_LENGTH:
            it.step(node, max(count, 0) * len(value.text) // 10_000)
            return Str(value.text * max(count, 0), value.origin, value.embedded)
        return Str(HOLE)
    assert type(value) is Seq
    size = None if count is None else max(count, 0) * max(len(value.items), 1)
    most = it.max_items if it.in_task else limits.COLLECTION_ITEMS
    if count is not None and size is not None and size <= most and value.rest is None:
        it.step(node, size // 10)
        return it.new_list(value.items * max(count, 0), value.kind)
    bulk = built_bulk(size, node) if size and size > it.max_items else value.bulk
    huge = size is not None and size > it.max_items * SCALARS_PER_ITEM
    rest = it.small(node, "number") if huge else element_of(value)
    return it.collect(
        Items([], rest, True, bulk, max(count or 0, 0) * len(value.items)), value.kind
    )


def _data_arithmetic(it: Machine, left: Value, right: Value, node: Node) -> Value:
    """Arithmetic on frames, arrays and texts keeps their type and size."""
    data = [each for each in (left, right) if type(each) is Data]
    data.sort(key=lambda each: (each.bulk is None, each.table.facts.role != "data"))
    if data and (rule := data[0].table.member("__add__")):
        return library.apply_rule(it, rule, data[0], Args(node))
    if UNKNOWN in (left, right):
        return UNKNOWN
    return (
        it.small(node) if all(isinstance(each, (Data, Const)) for each in (left, right)) else PLAIN
    )


def unary(it: Machine, op: str, value: Value, node: Node) -> Value:
    if op == "not":
        is_true = truth(it, value, node)
        return verdict(None if is_true is None else not is_true)
    if type(value) is Const and op == "-":
        return _arithmetic(it, "-", 0, value.value)
    return value if type(value) is Data else PLAIN


def compare(it: Machine, op: str, left: Value, right: Value, node: Node) -> Value:
    operands = () if op in ("is", "is not") else (right,) if op.endswith("in") else (left, right)
    for operand in operands:
        if isinstance(operand, Special):
            operand.binary(it, op, left, right, node)  # it may be a misuse
    agreed_on = None
    for one in options(left):
        for other in options(right):
            holds = _compare(it, op, one, other)
            if holds is None or agreed_on not in (None, holds):
                return PLAIN
            agreed_on = holds
    return verdict(agreed_on != (op in ("is not", "!=", "not in")))


def _compare(it: Machine, op: str, left: Value, right: Value) -> bool | None:
    """Whether the comparison holds, leaving out its negation."""
    if op in ("in", "not in"):
        return _contains(it, right, left)
    if op not in _ORDER:
        return _equal(it, left, right)
    keys: tuple[Any, Any] = key_of(left), key_of(right)
    if type(left) is Seq and type(right) is Seq and {left.kind, right.kind} <= {"set", "view"}:
        keys = sequences.members(it, left), sequences.members(it, right)
    try:
        return None if NO_KEY in keys else bool(_ORDER[op](*keys))
    except TypeError:
        return None


def _equal(it: Machine, left: Value, right: Value) -> bool | None:
    if type(left) is Str and type(right) is Str and left is not right:
        if left.known and right.known:
            return left.text == right.text
        return None if may_match(left.text, right.text) else False
    if isinstance(left, (Unknown, Data)) or isinstance(right, (Unknown, Data)):
        return None
    if type(left) is External and type(right) is External:
        return left.name == right.name or None
    if External in (type(left), type(right)):
        return None
    if is_none(left) or is_none(right):
        return is_none(left) and is_none(right)
    if left is right:
        return type(left) is not Str or left.known or None
    if _equals_only_itself(left) and _equals_only_itself(right):
        return False
    keys = key_of(left), key_of(right)
    # An object may define its own equality, as a member of a string enum does.
    if NO_KEY in keys or any(isinstance(key, (Instance, Special)) for key in keys):
        return False if _are_members(left, right) else None
    return keys[0] == keys[1]


def _equals_only_itself(value: Value) -> bool:
    special = special_in(value)
    return special is not None and special.by_identity


def _are_members(left: Value, right: Value) -> bool:
    if type(left) is not Instance or type(right) is not Instance:
        return False
    return left.cls is right.cls and classes.inherits(left.cls, "Enum")


def _contains(it: Machine, container: Value, member: Value) -> bool | None:
    if type(container) is Str and type(member) is Str and member.known:
        return True if member.text in container.text else False if container.known else None
    if type(container) is Map:
        key = key_in(container, member)
        if key in container.entries and key not in container.maybe:
            return True
        return False if key is not NO_KEY and is_exact(it, container) else None
    if type(container) is Seq:
        if container.items and isinstance(member, (Unknown, Data)):
            return None
        it.step(None, len(container.items) // 50)
        found = any_holds({_equal(it, member, each) for each in container.items})
        return found if found or is_exact(it, container) else None
    return None
