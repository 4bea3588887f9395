"""Describing a value for the model: its shape, its size, and what is wrong with it."""

from xcomlint.dags.export.codecs import LAZY_SEQUENCES, refused_by_json, refused_by_pickle
from xcomlint.interp.api import bulks, is_unbounded
from xcomlint.interp.values.joins import present, walk
from xcomlint.interp.values.kinds import Const, Data, Map, Seq, Str, Value
from xcomlint.model.payload import Content, Payload, Shape
from xcomlint.model.span import Note
from xcomlint.source.tree import Node, span_of


def content_of(value: Value, site: Node, max_items: int, major: int | None) -> Content:
    """`major` is the Airflow version, on which the codec depends."""
    bulk = next((each for each in bulks(value) if is_unbounded(each, max_items)), None)
    shapes = {_shape(each) for each in present(value)}
    return Content(
        shape=shapes.pop() if len(shapes) == 1 else _common_shape(shapes),
        payload=Payload(bulk.kind, bulk.description, bulk.trail) if bulk else None,
        unserialisable=refused_by_json(value, site, major),
        unpicklable=refused_by_pickle(value, site),
        secret=_secret(value),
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
