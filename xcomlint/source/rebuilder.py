"""Turns Python's own tree into astroid's."""

import ast
from typing import Any

from astroid import MANAGER, nodes
from astroid.nodes.utils import Position
from astroid.rebuilder import TreeRebuilder


class Rebuilder(TreeRebuilder):  # type: ignore[misc]
    """Makes the commonest kinds of node without their slow constructors.

    A test checks that the nodes are the same as astroid's own.
    """

    def __init__(self) -> None:
        super().__init__(MANAGER)
        self.imports: list[Any] = []

    def visit_import(self, node: ast.Import, parent: Any) -> Any:
        self.imports.append(statement := super().visit_import(node, parent))
        return statement

    def visit_importfrom(self, node: ast.ImportFrom, parent: Any) -> Any:
        """Also binds the names, which astroid leaves to its importer."""
        self.imports.append(statement := super().visit_importfrom(node, parent))
        for name, alias in statement.names:
            parent.set_local(alias or name, statement)
        return statement

    def _get_position_info(self, node: ast.stmt, parent: Any) -> Position:
        """Where the `def` or `class` keyword starts. astroid would split the text to find it."""
        return Position(node.lineno, node.col_offset, node.lineno, node.col_offset)

    def visit_name(self, node: ast.Name, parent: Any) -> Any:
        if (context := type(node.ctx)) is ast.Del:
            return super().visit_name(node, parent)
        name = _placed(nodes.Name if context is ast.Load else nodes.AssignName, node, parent)
        name.name = node.id
        if context is ast.Store:
            self._save_assignment(name)
        return name

    def visit_constant(self, node: ast.Constant, parent: Any) -> Any:
        constant = _placed(nodes.Const, node, parent)
        constant.value = node.value
        constant.kind = node.kind
        return constant

    def visit_attribute(self, node: ast.Attribute, parent: Any) -> Any:
        if type(node.ctx) is not ast.Load:
            return super().visit_attribute(node, parent)
        attribute = _placed(nodes.Attribute, node, parent)
        attribute.attrname = node.attr
        attribute.expr = self.visit(node.value, attribute)
        return attribute

    def visit_call(self, node: ast.Call, parent: Any) -> Any:
        call = _placed(nodes.Call, node, parent)
        call.func = self.visit(node.func, call)
        call.args = [self.visit(each, call) for each in node.args]
        call.keywords = [self.visit_keyword(each, call) for each in node.keywords]
        return call

    def visit_keyword(self, node: ast.keyword, parent: Any) -> Any:
        keyword = _placed(nodes.Keyword, node, parent)
        keyword.arg = node.arg
        keyword.value = self.visit(node.value, keyword)
        return keyword


def _placed(kind: type[Any], node: ast.expr | ast.keyword, parent: Any) -> Any:
    made = object.__new__(kind)
    made.lineno = node.lineno
    made.col_offset = node.col_offset
    made.parent = parent
    made.end_lineno = node.end_lineno
    made.end_col_offset = node.end_col_offset
    made.position = None
    return made
