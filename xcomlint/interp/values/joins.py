"""Merging the values that different paths give, and looking into the result."""

from collections.abc import Hashable, Iterable

from xcomlint import limits
from xcomlint.interp.values.kinds import (
    FALSE,
    FOREIGN,
    NONE,
    PLAIN,
    TRUE,
    Const,
    Data,
    External,
    Instance,
    Map,
    OneOf,
    Reason,
    Seq,
    Str,
    Unknown,
    Value,
)
from xcomlint.interp.values.regions import Region
from xcomlint.model.names import HOLE

_HOLDERS = frozenset((Seq, Map, OneOf, Instance))
NO_KEY = object()

# Each stands for a family of options that grew too large, and absorbs its later members.
ANY_TEXT = Str(HOLE)
_ANY_NUMBER = Unknown(Reason.MANY_NUMBERS)
_ANY_OBJECT = Unknown(Reason.MANY_OBJECTS)
_FAMILY_LIMITS: dict[Value, int] = {
    ANY_TEXT: limits.CONSTANT_OPTIONS,
    _ANY_NUMBER: limits.CONSTANT_OPTIONS,
    _ANY_OBJECT: limits.OBJECT_OPTIONS,
}
_STAND_INS = frozenset(_FAMILY_LIMITS)
_ALIKE = frozenset((Str, Const, Data, External))  # two of these may be one option


def options(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is OneOf else (value,)


def is_none(value: Value | None) -> bool:
    """Whether it is None, for whatever reason."""
    return type(value) is Const and value.value is None


def present(value: Value) -> list[Value]:
    """The options other than None."""
    if type(value) is not OneOf:
        return [] if type(value) is Const and value.value is None else [value]
    return [each for each in value.options if type(each) is not Const or each.value is not None]


def why_unknown(value: Value) -> Reason | None:
    if type(value) is Unknown:
        return value.reason
    return Reason.UNSEEN if type(value) is Data and value.table.name == FOREIGN else None


def is_unknown(value: Value) -> bool:
    return why_unknown(value) is not None


def join(first: Value | None, second: Value) -> Value:
    if first is second or first is None:
        return second
    if type(first) is OneOf:
        if second in first.options:
            return OneOf(first.options)
    elif type(second) not in (type(first), OneOf) and _STAND_INS.isdisjoint((first, second)):
        return OneOf((first, second))  # which takes no look at the text of a string
    return join_all((first, second))


def join_all(values: Iterable[Value], empty: Value = NONE) -> Value:
    """A value that may be any of these. Their order and grouping do not change its options."""
    given = list(values)
    if len(given) > 1:
        given = list(dict.fromkeys(given))
    if len(given) < 2:
        return given[0] if given else empty
    distinct: dict[Hashable, Value] = {}
    for value in given:
        for option in value.options if type(value) is OneOf else (value,):
            distinct.setdefault(identity(option) if type(option) in _ALIKE else option, option)
    merged = list(distinct.values())
    if len(merged) > limits.CONSTANT_OPTIONS or not _STAND_INS.isdisjoint(merged):
        merged = _condensed(merged)
    return OneOf(tuple(merged)) if len(merged) > 1 else merged[0]


def identity(option: Value) -> Hashable:
    """What is equal between two options that need not be told apart."""
    if type(option) is Str and option is not ANY_TEXT:
        return option.text, option.embedded
    if type(option) is Const:
        return type(option.value).__name__, option.value, option.why
    if type(option) is Data and option.table.facts.role != "handle":
        bulk = option.bulk
        evidence = bulk and (bulk.kind, bulk.weak, bulk.grouped, bulk.queries, bulk.only_if_read)
        return option.table, option.small, option.packed, evidence
    return option.name if type(option) is External else option


def _condensed(merged: list[Value]) -> list[Value]:
    """Replace each family that has too many members with the value that stands for it."""
    families = list(map(_family, merged))
    for family, limit in _FAMILY_LIMITS.items():
        if families.count(family) <= limit and family not in merged:
            continue
        pairs = list(zip(merged, families, strict=True))
        members = {each for each, its in pairs if its is family and not _stays(each)}
        if len(members) > limit or family in members:
            merged = [each for each in merged if each not in members] + [family]
            families = [its for each, its in pairs if each not in members] + [family]
    return merged


def _family(option: Value) -> Value | None:
    """None, the unknowns and library data are in no family."""
    if type(option) is Str:
        return ANY_TEXT
    if type(option) is Const:
        return None if option.value is None else _ANY_NUMBER
    if type(option) is Unknown or type(option) is Data:
        return option if option in _STAND_INS else None
    return _ANY_OBJECT


def _stays(option: Value) -> bool:
    """Whatever holds bulk or a secret is never replaced."""
    for each in option.embedded if type(option) is Str else (option, *parts(option)):
        if type(each) is Data and each.table.facts.secret:
            return True
        if (type(each) is Seq or type(each) is Map or type(each) is Data) and each.bulk:
            return True
    return False


def constant(value: object) -> Value:
    if isinstance(value, str):
        return Str(value)
    if value is None or isinstance(value, bool):
        return NONE if value is None else TRUE if value else FALSE
    return Const(value)


def verdict(truth: bool | None) -> Value:
    return PLAIN if truth is None else TRUE if truth else FALSE


def any_holds(truths: set[bool | None]) -> bool | None:
    if True in truths:
        return True
    return None if None in truths else False


def all_hold(truths: set[bool | None]) -> bool | None:
    if False in truths:
        return False
    return None if None in truths else True


def agreed(truths: set[bool | None]) -> bool | None:
    """The answer that every option gives."""
    return next(iter(truths)) if len(truths) == 1 else None


def known_text(value: Value | None) -> str | None:
    return value.text if type(value) is Str and value.known else None


def text_in(value: Value | None) -> str | None:
    """The text, holes and all, of a string or of a path object."""
    texts = (each.text for each in options(value or NONE) if isinstance(each, (Str, Data)))
    return next(filter(None, texts), None)


def known_int(value: Value | None) -> int | None:
    return value.value if type(value) is Const and isinstance(value.value, int) else None


def key_of(value: Value, depth: int = 0) -> Hashable:
    """The value as a dict key, or NO_KEY if it is not known well enough."""
    if type(value) is Str:
        return value.text if value.known else NO_KEY
    if type(value) is Const:
        return value.value  # type: ignore[no-any-return]
    if type(value) is Seq and value.kind == "tuple" and value.rest is None:
        if depth > 1 or len(value.items) > limits.KEY_PARTS:
            return NO_KEY
        keys = tuple(key_of(each, depth + 1) for each in value.items)
        return NO_KEY if NO_KEY in keys else keys
    return NO_KEY if isinstance(value, (Unknown, OneOf, Data, Seq, Map, External)) else value


def from_key(key: Hashable, region: Region) -> Value:
    if isinstance(key, tuple):
        return Seq("tuple", [from_key(part, region) for part in key], region)
    return key if isinstance(key, Value) else constant(key)


def parts(value: Value) -> Iterable[Value]:
    """The values directly inside a container."""
    if type(value) is Seq:
        return value.items if value.rest is None else [*value.items, value.rest]
    if type(value) is Map:
        entries = value.entries.values()
        return entries if value.rest is None else [*entries, value.rest]
    return value.options if type(value) is OneOf else ()


def walk(values: Iterable[Value], *, attributes: bool = False) -> list[Value]:
    """These values and all that their containers hold, each once."""
    found = dict.fromkeys(values)
    queue = list(found)
    for value in queue:
        if type(value) not in _HOLDERS:
            continue
        inside = (
            value.attributes.values() if attributes and type(value) is Instance else parts(value)
        )
        for part in inside:
            if part not in found:
                found[part] = None
                queue.append(part)
    return queue
