"""Annotations, which mean the same in quotes as without."""

from astroid import nodes

from xcomlint.source.tree import Node, SourceFile, UnusableSourceError, once_per_node


def unquoted(annotation: Node) -> Node:
    """The expression that a string spells, standing where the string does. Else the node itself."""
    is_text = type(annotation) is nodes.Const and type(annotation.value) is str
    return _parsed(annotation) if is_text else annotation


@once_per_node
def _parsed(string: Node) -> Node:
    try:
        (statement,) = SourceFile("", f"({string.value}\n)".encode()).tree.body
    except (UnusableSourceError, ValueError):
        return string
    if type(statement) is not nodes.Expr:
        return string
    for node in statement.nodes_of_class(nodes.NodeNG):
        node.lineno, node.col_offset = string.lineno, string.col_offset
        node.end_lineno, node.end_col_offset = string.end_lineno, string.end_col_offset
    statement.value.parent = string.parent
    return statement.value
