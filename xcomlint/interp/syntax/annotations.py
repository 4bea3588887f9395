"""Annotations as evidence, where the value itself is unknown."""

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.objects.modules import global_named
from xcomlint.interp.payload.value_sizes import new_bulk
from xcomlint.interp.values.joins import is_unknown, join_all, options, parts, present
from xcomlint.interp.values.kinds import (
    Const,
    Data,
    External,
    Instance,
    Items,
    Map,
    Scope,
    Seq,
    Str,
    Value,
)
from xcomlint.model.payload import PayloadKind
from xcomlint.source.annotations import unquoted
from xcomlint.source.tree import Node, file_of, once_per_node

_SCALARS = ("str", "int", "float", "bool")
_SPEAK_FOR_THEMSELVES = frozenset((Str, Const, Map, Instance))
_COLLECTIONS = {"list", "sequence", "iterable", "iterator", "collection"}


def informed(it: Machine, value: Value, annotation: Node, scope: Scope) -> Value:
    """The value, or what its annotation says of it if nothing else is known."""
    if annotation is None or not it.in_task or type(value) in _SPEAK_FOR_THEMSELVES:
        return value
    if _is_scalar(annotation):
        if not any(map(_is_json_field, options(value))):
            return value
        return join_all(
            it.small(annotation, "cell") if _is_json_field(each) else each
            for each in options(value)
        )
    found = present(value)
    inside = [part for each in found for part in (parts(each) if type(each) is Seq else [each])]
    if not inside or not all(map(is_unknown, inside)):
        return value
    return _declared(it, annotation, scope) or value


@once_per_node
def _is_scalar(annotation: Node) -> bool:
    return annotation_name(annotation) in _SCALARS


def _is_json_field(value: Value) -> bool:
    """A part of a response or file that may be a collection or one value."""
    facts = value.table.facts if type(value) is Data and not is_unknown(value) else None
    return facts is not None and facts.role == "part" and facts.shape == "unknown"


def annotation_name(node: Node) -> str:
    """The dotted name at the head of an annotation, also when that is written as a string."""
    node = unquoted(node)
    if type(node) is nodes.Name:
        return str(node.name)
    if isinstance(node, nodes.Subscript):
        return annotation_name(node.value)
    if isinstance(node, nodes.Attribute):
        return f"{annotation_name(node.expr)}.{node.attrname}"
    return ""


def named_by(it: Machine, annotation: Node, scope: Scope) -> Value | None:
    first, *rest = annotation_name(annotation).split(".")
    while scope.parent is not None and first not in scope.names:
        scope = scope.parent
    value = it.recorder.read(scope, first)
    if value is None and first:
        value = global_named(it, it.modules[file_of(annotation).path], first)
    for name in rest:
        value = it.attribute(value, name, annotation) if value else None
    return value


def _declared(it: Machine, node: Node, scope: Scope) -> Value | None:
    node = unquoted(node)
    if isinstance(node, nodes.BinOp):
        return _declared(it, node.left, scope) or _declared(it, node.right, scope)
    named = named_by(it, node, scope)
    table = it.catalog.named(named.name) if type(named) is External else None
    if table and table.is_type:
        facts = table.facts
        bulk = None
        if facts.kind and facts.role == "data":
            bulk = new_bulk(PayloadKind(facts.kind), facts.label, node, "declared here")
        return Data(table, node, bulk)
    return _container(it, node, scope) if isinstance(node, nodes.Subscript) else None


def _container(it: Machine, node: Node, scope: Scope) -> Value | None:
    outer = annotation_name(node).rpartition(".")[2].lower()
    inner = node.slice.elts if isinstance(node.slice, nodes.Tuple) else [node.slice]
    declared = [_declared(it, each, scope) for each in inner]
    found = next(filter(None, declared), None)
    if found is None or outer in ("optional", "union", "annotated"):
        return found
    if outer == "tuple":
        return it.new_list((each or it.small(node) for each in declared), "tuple")
    if outer in ("dict", "mapping"):
        mapping = Map({}, it.region)
        mapping.rest = found
        return mapping
    return it.collect(Items([], found, open=True)) if outer in _COLLECTIONS else None
