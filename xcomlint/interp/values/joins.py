"""Merging the values that different paths give, and looking into the result."""

from collections.abc import Hashable, Iterable

from xcomlint.interp.values.kinds import (
    FALSE,
    FOREIGN,
    FORGOTTEN,
    NONE,
    PLAIN,
    TRUE,
    Const,
    Data,
    External,
    Instance,
    Map,
    OneOf,
    Region,
    Seq,
    Str,
    Unknown,
    Value,
)
from xcomlint.model.names import HOLE

_MOST_OPTIONS = 8
_MOST_JOINED = 100
_HOLDERS = frozenset((Seq, Map, OneOf, Instance))
NO_KEY = object()


def options(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is OneOf else (value,)


def present(value: Value) -> list[Value]:
    """The options other than None."""
    if type(value) is not OneOf:
        return [] if value is NONE else [value]
    return [option for option in value.options if option is not NONE]


def is_unknown(value: Value) -> bool:
    return isinstance(value, Unknown) or (type(value) is Data and value.table.name == FOREIGN)


def join(first: Value | None, second: Value) -> Value:
    if first is second or first is None:
        return second
    merged = list(options(first))
    for option in options(second):
        for seen in merged:
            if seen is option or (type(seen) is type(option) and _alike(option, seen)):
                break
        else:
            merged.append(option)
    if len(merged) > _MOST_OPTIONS:
        merged = _condensed(merged)
    return merged[0] if len(merged) == 1 else OneOf(tuple(merged))


def join_all(values: Iterable[Value], empty: Value = NONE) -> Value:
    joined = None
    for count, value in enumerate(values):
        if count == _MOST_JOINED:
            return join(joined, FORGOTTEN)
        joined = join(joined, value)
    return joined or empty


def _alike(first: Value, second: Value) -> bool:
    if type(first) is Str and type(second) is Str:
        return first.text == second.text and first.embedded == second.embedded
    if type(first) is Const and type(second) is Const:
        return type(first.value) is type(second.value) and bool(first.value == second.value)
    if type(first) is Data and type(second) is Data:
        same_size = (first.bulk is None, first.small) == (second.bulk is None, second.small)
        settled = not (first.bulk and second.bulk) or first.bulk.queries == second.bulk.queries
        same_type = first.table is second.table and first.table.facts.role != "handle"
        return same_type and same_size and settled and first.packed is second.packed
    return type(first) is External and type(second) is External and first.name == second.name


def _condensed(merged: list[Value]) -> list[Value]:
    """Keep the options that can make a finding."""
    kept = [each for each in merged if type(each) not in (Const, Str) and each is not FORGOTTEN]
    if len(kept) == len(merged) or len(kept) >= _MOST_OPTIONS:
        kept.sort(key=lambda each: not (isinstance(each, Unknown) or getattr(each, "bulk", None)))
        return [*kept[: _MOST_OPTIONS - 1], FORGOTTEN]
    only_text = all(type(each) is Str for each in merged if each not in kept)
    return [*kept, Str(HOLE) if only_text else FORGOTTEN]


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


def agreed(truths: set[bool | None]) -> bool | None:
    """The answer that every option gives."""
    return next(iter(truths)) if len(truths) == 1 else None


def known_text(value: Value | None) -> str | None:
    return value.text if type(value) is Str and value.known else None


def known_int(value: Value | None) -> int | None:
    return value.value if type(value) is Const and isinstance(value.value, int) else None


def key_of(value: Value, depth: int = 0) -> Hashable:
    """The value as a dict key, or NO_KEY if it is not known well enough."""
    if type(value) is Str:
        return value.text if value.known else NO_KEY
    if type(value) is Const:
        return value.value  # type: ignore[no-any-return]
    if type(value) is Seq and value.kind == "tuple" and value.rest is None:
        if depth > 1 or len(value.items) > _MOST_JOINED:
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
