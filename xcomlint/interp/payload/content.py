"""Describing a value for the model: its shape, its size, and what is wrong with it."""

from xcomlint import limits
from xcomlint.interp.machine import Special
from xcomlint.interp.payload.sql import most_rows
from xcomlint.interp.payload.value_sizes import bulks
from xcomlint.interp.stdlib.paths import PathValue
from xcomlint.interp.values.joins import parts, present, walk
from xcomlint.interp.values.kinds import (
    Bulk,
    Const,
    Data,
    Function,
    Instance,
    Map,
    OneOf,
    Seq,
    Str,
    Value,
)
from xcomlint.model.payload import Content, Payload, Shape
from xcomlint.model.span import Note
from xcomlint.source.tree import Node, span_of

_LAZY_SEQUENCES = {
    "generator": "a generator",
    "iterator": "an iterator",
    "range": "a range",
    "lazy": "the lazy sequence of a mapped task's results",
    "view": "a view of a dict",
}


def content_of(value: Value, site: Node, max_items: int, major: int | None) -> Content:
    """`major` is the version of the framework, on which its codec depends."""
    bulk = next((each for each in bulks(value) if is_unbounded(each, max_items)), None)
    shapes = {_shape(each) for each in present(value)}
    return Content(
        shape=shapes.pop() if len(shapes) == 1 else _common_shape(shapes),
        payload=Payload(bulk.kind, bulk.description, bulk.trail) if bulk else None,
        unserialisable=_unserialisable(value, site, major, set()),
        secret=_secret(value),
    )


def is_unbounded(bulk: Bulk, max_items: int) -> bool:
    """A query that we cannot read is taken to load data, as the call that runs it is meant to."""
    if bulk.weak:
        return False
    bounds = map(most_rows, bulk.queries)
    if bulk.only_if_read:
        return any(bound is not None and bound > max_items for bound in bounds)
    return not bulk.queries or any(bound is None or bound > max_items for bound in bounds)


def _shape(value: Value) -> Shape:
    if type(value) is Data:
        return Shape(value.table.facts.shape)
    if type(value) is Const:
        return Shape.BYTES if isinstance(value.value, bytes) else Shape.SCALAR
    if type(value) is Seq and value.kind in _LAZY_SEQUENCES:
        return Shape.OBJECT
    return {Str: Shape.TEXT, Seq: Shape.LIST, Map: Shape.DICT}.get(type(value), Shape.UNKNOWN)


def _common_shape(shapes: set[Shape]) -> Shape:
    return (
        Shape.JSON if shapes and shapes <= {Shape.LIST, Shape.DICT, Shape.JSON} else Shape.UNKNOWN
    )


def _unserialisable(value: Value, site: Node, major: int | None, seen: set[Value]) -> Note | None:
    if value in seen or len(seen) > limits.INSPECTED_PARTS:
        return None
    seen.add(value)
    if type(value) is OneOf:  # a test that we could not decide may rule out the bad option
        notes = [
            _unserialisable(each, site, major, seen)
            for each in present(value)
            if not _is_empty(each)
        ]
        return notes[0] if notes and all(notes) else None
    if label := _refused_as(value, major):
        return Note(span_of(getattr(value, "node", None) or site), label)
    return next(
        filter(None, (_unserialisable(each, site, major, seen) for each in parts(value))), None
    )


def _is_empty(value: Value) -> bool:
    return isinstance(value, (Seq, Map)) and not parts(value)


def _refused_as(value: Value, major: int | None) -> str | None:
    if type(value) is Instance and value.native:
        value = value.native
    if type(value) is Data:
        facts = value.table.facts
        is_taken_now = facts.serialisable_since and (
            major is None or major >= facts.serialisable_since
        )
        return None if facts.serialisable or is_taken_now else facts.label
    if type(value) is Seq:
        return _LAZY_SEQUENCES.get(value.kind)
    if type(value) is PathValue:
        return "a pathlib.Path"
    if isinstance(value, Special):
        return value.unserialisable_as
    if type(value) is Instance:
        cls = value.cls
        has_codec = any(each.decorated or "serialize" in each.names for each in cls.lineage)
        return None if has_codec or cls.foreign_bases else f"an instance of `{cls.node.name}`"
    return "a function" if type(value) is Function else None


def _secret(value: Value) -> Note | None:
    pending = walk([value])
    seen = set(pending)
    for each in pending:
        if type(each) is Data and each.table.facts.secret:
            return Note(span_of(each.node), each.table.facts.label)
        inside = each.embedded if type(each) is Str else [getattr(each, "packed", None) or each]
        fresh = [part for part in walk(inside) if part not in seen]
        seen.update(fresh)
        pending += fresh
    return None
