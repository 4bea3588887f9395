"""The name under the cursor in a `def`, of which the model has only the whole span."""

from typing import NamedTuple

from xcomlint.model.span import Span
from xcomlint.server.documents import Cursor
from xcomlint.source.definitions import Definition


class DefinedName(NamedTuple):
    """The name of a function or of one of its parameters, in its `def`."""

    span: Span
    function_end: int
    parameter: str | None

    def is_of(self, function: Span | None) -> bool:
        if function is None or function.path != self.span.path:
            return False
        return function.line <= self.span.line and function.end_line == self.function_end


def defined_name_at(cursor: Cursor, line: str, definitions: list[Definition]) -> DefinedName | None:
    for name, lines, parameters in definitions:
        if parameters is None:
            continue
        for parameter, whole in parameters:
            if cursor.is_in(span := _name_at(cursor.path, whole.line, whole.column, parameter)):
                return DefinedName(span, lines[-1], parameter)
        column = line.find(name, line.find("def") + 3) + 1
        if cursor.is_in(span := _name_at(cursor.path, lines.start, column, name)):
            return DefinedName(span, lines[-1], None)
    return None


def _name_at(path: str, line: int, column: int, name: str) -> Span:
    return Span(path, line, column, line, column + len(name))
