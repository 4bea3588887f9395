"""The parts of a value that XCom's JSON codec, or even pickle, refuses."""

import math
from collections.abc import Callable

from astroid import nodes

from xcomlint import limits
from xcomlint.interp.api import PathValue
from xcomlint.interp.special import Special
from xcomlint.interp.values.joins import parts, present
from xcomlint.interp.values.kinds import (
    Bound,
    Class,
    Const,
    Data,
    External,
    Function,
    Instance,
    Map,
    OneOf,
    Seq,
    Value,
)
from xcomlint.model.payload import NOT_FINITE
from xcomlint.model.span import Note
from xcomlint.source.tree import Node, span_of

LAZY_SEQUENCES = {
    "generator": "a generator",
    "iterator": "an iterator",
    "range": "a range",
    "lazy": "the lazy sequence of a mapped task's results",
    "view": "a view of a dict",
}
_PLAIN_ENUMS = ("enum.Enum", "enum.Flag")

Refusal = Callable[[Value], str | None]


def refused_by_json(value: Value, site: Node, major: int | None) -> Note | None:
    """While the version is unknown, only what all versions refuse."""
    return _first_refused(value, site, lambda part: _without_json(part, major), set())


def refused_by_pickle(value: Value, site: Node) -> Note | None:
    return _first_refused(value, site, _without_pickle, set())


def _first_refused(value: Value, site: Node, refusal: Refusal, seen: set[Value]) -> Note | None:
    if value in seen or len(seen) > limits.INSPECTED_PARTS:
        return None
    seen.add(value)
    if type(value) is OneOf:  # a test that we could not decide may rule out the bad option
        filled = (each for each in present(value) if not _is_empty(each))
        notes = [_first_refused(each, site, refusal, seen) for each in filled]
        return notes[0] if notes and all(notes) else None
    if label := refusal(value):
        return Note(span_of(getattr(value, "node", None) or site), label)
    inside = (_first_refused(each, site, refusal, seen) for each in parts(value))
    return next(filter(None, inside), None)


def _is_empty(value: Value) -> bool:
    return isinstance(value, (Seq, Map)) and not parts(value)


def _without_json(value: Value, major: int | None) -> str | None:
    if type(value) is Instance and isinstance(value.native, (Data, Special)):
        value = value.native
    if type(value) is Data:
        facts = value.table.facts
        since = facts.serialisable_since
        is_taken_now = since and (major is None or major >= since)
        return None if facts.serialisable or is_taken_now else facts.label
    if type(value) is Const:
        if isinstance(value.value, float) and not math.isfinite(value.value) and major == 3:
            return NOT_FINITE
        return "a bytes value" if isinstance(value.value, bytes) else None
    if type(value) is Seq:
        return LAZY_SEQUENCES.get(value.kind)
    if type(value) is Map:
        has_tuple_key = major == 2 and any(isinstance(key, tuple) for key in value.entries)
        return "a dict with a tuple as a key" if has_tuple_key else None
    if type(value) is PathValue:
        return "a pathlib.Path"
    if isinstance(value, Special):
        return value.unserialisable_as
    return _own_object(value)


def _own_object(value: Value) -> str | None:
    if type(value) is Instance:
        cls = value.cls
        has_codec = any(each.decorated or "serialize" in each.names for each in cls.lineage)
        bases = (each.name if type(each) is External else "" for each in cls.foreign_bases)
        is_plain = not has_codec and all(name in _PLAIN_ENUMS for name in bases)
        return f"an instance of `{cls.node.name}`" if is_plain else None
    if type(value) is Class:
        return f"the class `{value.node.name}`"
    return "a function" if isinstance(value, (Function, Bound)) else None


def _without_pickle(value: Value) -> str | None:
    """Pickle finds functions and classes by their name in a module."""
    if type(value) is Data:
        return None if value.table.facts.picklable else value.table.facts.label
    if type(value) is Seq:
        return LAZY_SEQUENCES[value.kind] if value.kind in ("generator", "view") else None
    if type(value) is Function and type(value.node) is nodes.Lambda:
        return "a lambda"
    if type(value) is Function and _is_local(value.node) and not (value.inner or value.wrapper):
        return "a local function"
    if type(value) is Instance and _is_local(value.cls.node) and not value.cls.foreign_bases:
        return f"an instance of the local class `{value.cls.node.name}`"
    return None


def _is_local(definition: Node) -> bool:
    return isinstance(definition.parent.frame(), nodes.FunctionDef)
