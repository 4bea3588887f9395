"""Where the text of a string literal stands, so that an editor can lead to it or replace it."""

from collections.abc import Iterable

from astroid import nodes

from xcomlint.model.span import Literal
from xcomlint.source.tree import Node, once_per_node, span_of, text_of_node


def literal_of(node: Node) -> Literal | None:
    """None unless the node is a string in plain quotes on one line, without escapes."""
    return _literal(node) if type(node) is nodes.Const and type(node.value) is str else None


@once_per_node
def _literal(node: Node) -> Literal | None:
    span = span_of(node)
    if span.line != span.end_line or text_of_node(node)[1:-1] != node.value:
        return None
    inside = span._replace(column=span.column + 1, end_column=span.end_column - 1)
    return Literal(inside, node.value)


def literals_in(node: Node, texts: Iterable[str | None]) -> tuple[Literal, ...]:
    """The literals with one of the texts: the node itself, or items of the list that it is."""
    items = node.elts if isinstance(node, (nodes.List, nodes.Tuple, nodes.Set)) else [node]
    wanted = set(texts)
    return tuple(each for each in map(literal_of, items) if each and each.text in wanted)
