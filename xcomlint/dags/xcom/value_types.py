"""Describing a value for the model: its kinds, fields and items after the round trip."""

from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache

from xcomlint import limits
from xcomlint.interp.api import inherits
from xcomlint.interp.values.joins import options, parts
from xcomlint.interp.values.kinds import (
    PLAIN,
    RECURSIVE,
    Const,
    Data,
    Instance,
    Map,
    OneOf,
    Seq,
    Str,
    Value,
)
from xcomlint.model.value_type import Field, Kind, ValueType
from xcomlint.source.literals import literal_of

_TEXT, _DICT, _UNKNOWN = (Kind.TEXT,), (Kind.DICT,), (Kind.UNKNOWN,)
_CONSTANTS = {
    type(None): (Kind.NONE,),
    bool: (Kind.BOOL,),
    int: (Kind.NUMBER,),
    float: (Kind.NUMBER,),
    bytes: (Kind.BYTES,),
}
_SEQUENCES = {
    "list": (Kind.LIST,),
    "tuple": (Kind.TUPLE,),
    "set": (Kind.SET,),
    "lazy": (Kind.LAZY,),
    "sequence": (Kind.LAZY,),
}
_ANY = ValueType()


class NumberKey(str):
    """The text that JSON makes of a number that is a dict's key."""

    __slots__ = ()


def json_key(key: Hashable) -> Hashable:
    return NumberKey(key) if type(key) in (int, float) else key


def plain_form(value: Value) -> Value | None:
    """What is left of a NamedTuple or of a member of a text Enum."""
    if type(value) is not Instance:
        return None
    if inherits(value.cls, "NamedTuple"):
        return Seq("tuple", list(value.attributes.values()), value.region)
    is_text = inherits(value.cls, "StrEnum") or inherits(value.cls, "builtins.str")
    member = value.attributes.get("value")
    return member if is_text and type(member) is Str else None


def kinds_of(*values: Value) -> tuple[Kind, ...]:
    if len(values) == 1 and type(values[0]) is not OneOf:
        return _kinds(values[0])
    given = [each for value in values for each in options(value)]
    # If the other options are containers, a recursive call is taken to give one too.
    if RECURSIVE in given and any(isinstance(each, (Seq, Map)) for each in given):
        given = [each for each in given if each is not RECURSIVE]
    return _in_order(tuple([kind for each in given for kind in _kinds(each)]))


@lru_cache(maxsize=1024)
def _in_order(kinds: tuple[str, ...]) -> tuple[Kind, ...]:
    return tuple(kind for kind in Kind if kind in kinds)


def _kinds(value: Value) -> tuple[Kind, ...]:
    if type(value) is Str:
        return _TEXT
    if type(value) is Map:
        return _DICT
    if type(value) is Const:
        return _CONSTANTS.get(type(value.value), _UNKNOWN)
    if type(value) is Seq:
        return _SEQUENCES.get(value.kind, _UNKNOWN)
    named = value.table.facts.python if type(value) is Data else ()
    return _in_order(tuple(named)) if named else _UNKNOWN


def type_as_read(value: Value, *, fields: bool) -> ValueType:
    """One level deep: the kinds of its items and, if asked for, the names of its fields."""
    each = options(value)
    names = _entries(each) if fields else {}
    items = _items(each)
    return _described(
        each,
        tuple([Field(name, _ANY, None, False, _is_number(name)) for name in names]),
        ValueType(kinds_of(*items)) if items else None,
    )


def type_as_pushed(*values: Value, depth: int = limits.TYPE_DEPTH) -> ValueType:
    each = tuple(plain_form(one) or one for value in values for one in options(value))
    entries, items = _entries(each), _items(each)
    if depth == 0 or len(entries) > limits.TYPE_FIELDS:
        outline = _described(each, (), None)
        return outline._replace(more_fields=outline.more_fields or bool(entries))
    dicts = [one for one in each if type(one) is Map]

    def field(name: str, holders: list[tuple[Map, Hashable]]) -> Field:
        written = (literal_of(holder.key_nodes.get(key)) for holder, key in holders)
        return Field(
            name,
            type_as_pushed(*(holder.entries[key] for holder, key in holders), depth=depth - 1),
            next(filter(None, written), None),
            len(holders) < len(dicts) or any(key in holder.maybe for holder, key in holders),
            _is_number(name),
        )

    return _described(
        each,
        tuple([field(name, holders) for name, holders in entries.items()]),
        type_as_pushed(*items, depth=depth - 1) if items else None,
    )


def _described(
    each: tuple[Value, ...], fields: tuple[Field, ...], item: ValueType | None
) -> ValueType:
    kinds = kinds_of(*each)
    is_open, handed_out, lengths = Kind.UNKNOWN in kinds or RECURSIVE in each, False, set()
    for one in each:
        own_kinds = _kinds(one)
        if Kind.DICT in own_kinds:
            is_open = is_open or _is_open(one)
            handed_out = handed_out or (type(one) is Map and one.handed_out)
        if Kind.NONE not in own_kinds:
            lengths.add(_length(one))
    length = lengths.pop() if len(lengths) == 1 else None
    return ValueType(kinds, fields, is_open, handed_out, item, length)


def _is_open(mapping: Value) -> bool:
    if type(mapping) is not Map or mapping.rest or mapping.factory:
        return True
    return not all(isinstance(json_key(key), str) for key in mapping.entries)


def _length(value: Value) -> int | None:
    return len(value.items) if type(value) is Seq and value.items and not value.rest else None


def _entries(each: tuple[Value, ...]) -> dict[str, list[tuple[Map, Hashable]]]:
    """For each field name after the round trip: the dicts that have it, with their own key."""
    found = defaultdict(list)
    for mapping in [one for one in each if type(one) is Map]:
        for key in mapping.entries:
            if isinstance(name := json_key(key), str):
                found[name].append((mapping, key))
    return found


def _items(each: tuple[Value, ...]) -> list[Value]:
    if Seq not in map(type, each):
        return []
    lists = [one for one in each if type(one) is Seq]
    items = list(dict.fromkeys(part for one in lists for part in parts(one)))
    of_a_library = any(type(one) is Data and Kind.LIST in _kinds(one) for one in each)
    return [*items, PLAIN] if items and of_a_library else items


def _is_number(name: str) -> bool:
    return type(name) is NumberKey
