"""Where a file's functions and classes stand, as plain data."""

from typing import NamedTuple

from astroid import nodes

from xcomlint.model.span import Span
from xcomlint.source.queries import find_all
from xcomlint.source.sources import Sources
from xcomlint.source.tree import Node, span_of


class Definition(NamedTuple):
    name: str
    lines: range  # from the `def` or `class` on, without the decorators
    parameters: list[tuple[str, Span]] | None  # None for a class


def definitions_in(path: str, sources: Sources) -> list[Definition]:
    """Outer ones come first. A file that is not Python, or does not parse, has none."""
    tree = sources.tree(path) if path.endswith(".py") else None
    kinds = nodes.FunctionDef, nodes.AsyncFunctionDef, nodes.ClassDef
    found = map(_described, find_all(tree, *kinds) if tree else ())
    return sorted(found, key=lambda each: each.lines.start)


def _described(node: Node) -> Definition:
    lines = range(node.position.lineno, node.end_lineno + 1)
    if type(node) is nodes.ClassDef:
        return Definition(node.name, lines, None)
    names = find_all(node.args, nodes.AssignName)
    return Definition(node.name, lines, [(each.name, span_of(each)) for each in names])
