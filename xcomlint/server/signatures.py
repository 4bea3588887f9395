"""The name under the cursor in a `def`, of which the model has only the whole span."""

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from xcomlint.model.span import Span
from xcomlint.server.documents import Cursor
from xcomlint.source.text import character_column


class DefinedName(NamedTuple):
    """The name of a function or of one of its parameters, in its `def`."""

    span: Span
    function_end: int
    parameter: str | None

    def is_of(self, function: Span | None) -> bool:
        if function is None or function.path != self.span.path:
            return False
        return function.line <= self.span.line and function.end_line == self.function_end


def defined_name_at(cursor: Cursor, lines: list[str]) -> DefinedName | None:
    line = lines[cursor.line - 1]
    with (
        suppress(SyntaxError, ValueError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        for node in ast.walk(ast.parse("\n".join(lines))):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                for column, name, parameter in _names_on(cursor.line, line, node):
                    span = Span(cursor.path, cursor.line, column, cursor.line, column + len(name))
                    if cursor.is_in(span):
                        return DefinedName(span, node.end_lineno or 0, parameter)
    return None


def _names_on(
    number: int, line: str, function: ast.FunctionDef | ast.AsyncFunctionDef
) -> Iterator[tuple[int, str, str | None]]:
    if function.lineno == number:
        yield line.find(function.name, line.find("def") + 3) + 1, function.name, None
    for each in ast.walk(function.args):
        if isinstance(each, ast.arg) and each.lineno == number:
            yield character_column(line, each.col_offset), each.arg, each.arg
