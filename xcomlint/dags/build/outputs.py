"""Whether Airflow infers `multiple_outputs` from a function's return annotation."""

import builtins

from astroid import nodes

from xcomlint.interp.api import annotation_name, named_by
from xcomlint.interp.machine import Machine
from xcomlint.interp.values.kinds import Class, External, Function, Value
from xcomlint.source.annotations import unquoted
from xcomlint.source.queries import called_name
from xcomlint.source.tree import Node, once_per_node


def infers_multiple_outputs(it: Machine, function: Function) -> bool | None:
    """It does for a class that is a Mapping, if it can resolve every name in the annotation."""
    annotation = getattr(function.node, "returns", None)
    if annotation is None or not (function.module.stars or _resolves(annotation)):
        return False
    annotation = unquoted(annotation)
    if _head(annotation) == "Annotated":
        annotation = next(iter(getattr(annotation.slice, "elts", ())), None)
    if not (name := annotation_name(annotation)):
        return False
    named = named_by(it, annotation, function.scope) or External(f"builtins.{name}")
    if type(named) is not Class:
        return _is_mapping(it, named)
    bases = {_is_mapping(it, base) for base in named.foreign_bases}
    return True if True in bases else None if None in bases else False


def _is_mapping(it: Machine, cls: Value) -> bool | None:
    if type(cls) is not External:
        return None
    if cls.name.rpartition(".")[2] in it.catalog.words.mapping_types:
        return True
    return False if it.catalog.is_trusted(cls.name) else None


@once_per_node
def _resolves(annotation: Node) -> bool:
    """An annotation that is kept as text is later looked up among the module's names alone."""
    module = annotation.root()
    futures = (each for each in module.body if getattr(each, "modname", "") == "__future__")
    postponed = any(name == "annotations" for each in futures for name, _ in each.names)
    names = _names_as_text(annotation, postponed)
    return all(
        hasattr(builtins, name) or not all(map(_only_for_type_checks, module.locals.get(name, ())))
        for name in names
    )


def _names_as_text(node: Node, in_text: bool) -> list[str]:
    if type(node) is nodes.Name:
        return [node.name] * in_text
    if unquoted(node) is not node:
        return _names_as_text(unquoted(node), True)
    children = list(node.get_children())
    if _head(node) == "Literal":  # what else these two hold is no type
        children = [node.value]
    elif _head(node) == "Annotated":
        children = [node.value, *getattr(node.slice, "elts", [])[:1]]
    return [name for child in children for name in _names_as_text(child, in_text)]


def _head(annotation: Node) -> str:
    return called_name(annotation.value) if type(annotation) is nodes.Subscript else ""


def _only_for_type_checks(binder: Node) -> bool:
    statement = binder.statement()
    block = statement.parent
    is_guard = type(block) is nodes.If and called_name(block.test) == "TYPE_CHECKING"
    return is_guard and statement in block.body
