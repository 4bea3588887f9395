"""Describing a value for the model: its shape, its size, and what is wrong with it."""

from xcomlint.dags.export.codecs import LAZY_SEQUENCES, refused_by_json, refused_by_pickle
from xcomlint.dags.xcom.storage import Saved
from xcomlint.dags.xcom.value_types import type_as_pushed
from xcomlint.interp.api import bulks, is_unbounded
from xcomlint.interp.values.joins import present, walk
from xcomlint.interp.values.kinds import Const, Data, Map, Seq, Str, Unknown, Value
from xcomlint.model.payload import Content, Payload, Shape
from xcomlint.model.span import Note
from xcomlint.model.value_type import Kind, ValueType
from xcomlint.source.tree import Node, span_of

# Most pushes are of one of these.
_UNKNOWN = Content(arrives=ValueType(more_fields=True))
_TEXT = Content(Shape.TEXT, arrives=ValueType((Kind.TEXT,)))


def content_of(value: Value, site: Node, max_items: int, major: int | None) -> Content:
    """`major` is the Airflow version, on which the codec depends."""
    if type(value) is Unknown:
        return _UNKNOWN
    if type(value) is Str and not value.embedded:
        return _TEXT
    inside = walk([value])
    bulk = next((each for each in bulks(value) if is_unbounded(each, max_items)), None)
    shapes = {_shape(each) for each in present(value)}
    return Content(
        shape=shapes.pop() if len(shapes) == 1 else _common_shape(shapes),
        payload=Payload(bulk.kind, bulk.description, bulk.trail) if bulk else None,
        unserialisable=refused_by_json(value, site, major),
        unpicklable=refused_by_pickle(value, site),
        secret=_secret(inside),
        saved=any(isinstance(each, Saved) for each in inside),
        arrives=type_as_pushed(value),
    )


def _shape(value: Value) -> Shape:
    if type(value) is Data:
        return Shape(value.table.facts.shape)
    if type(value) is Const:
        return Shape.BYTES if isinstance(value.value, bytes) else Shape.SCALAR
    if type(value) is Seq and value.kind in LAZY_SEQUENCES:
        return Shape.OBJECT
    return {Str: Shape.TEXT, Seq: Shape.LIST, Map: Shape.DICT}.get(type(value), Shape.UNKNOWN)


def _common_shape(shapes: set[Shape]) -> Shape:
    return (
        Shape.JSON if shapes and shapes <= {Shape.LIST, Shape.DICT, Shape.JSON} else Shape.UNKNOWN
    )


def _secret(parts: list[Value]) -> Note | None:
    pending, seen = list(parts), set(parts)
    for each in pending:
        if type(each) is Data and each.table.facts.secret:
            return Note(span_of(each.node), each.table.facts.label)
        packed = getattr(each, "packed", None)
        if inside := each.embedded if type(each) is Str else packed and [packed]:
            fresh = [part for part in walk(inside) if part not in seen]
            seen.update(fresh)
            pending += fresh
    return None
