"""Whether the cursor stands where a name can be completed, told from the text alone."""

import re
from typing import NamedTuple

from xcomlint.model.span import Span
from xcomlint.server.documents import Cursor
from xcomlint.source.written_calls import written_pulls

_SUBSCRIPT = re.compile(r"""(?:[\w)\]]\[|\.get\(|\.pop\()\s*\\?["']([^"'\\]*)$""")
_JINJA_ATTRIBUTE = re.compile(r"\{[{%][^{}]*[\w)\]]\.(\w*)$")
_REST_OF_STRING = re.compile(r"""[\w.-]*(?=\\?["'])""")
_REST_OF_WORD = re.compile(r"\w*")


class Slot(NamedTuple):
    parameter: str  # of `xcom_pull`; empty for a field, or the key of a task's result
    span: Span  # the name so far, on both sides of the cursor


def slot_at(cursor: Cursor, lines: list[str]) -> Slot | None:
    path, number, column = cursor
    head, tail = lines[number - 1][: column - 1], lines[number - 1][column - 1 :]

    def slot(parameter: str, typed: str, rest: re.Match[str] | None) -> Slot:
        end = column + (rest.end() if rest else 0)
        return Slot(parameter, Span(path, number, column - len(typed), number, end))

    before = "\n".join([*lines[: number - 1], head])
    for call in written_pulls(before):
        for parameter, text, start in call.strings:
            if start + len(text) == len(before):
                return slot(parameter, text, _REST_OF_STRING.match(tail))
    if found := _SUBSCRIPT.search(head):
        return slot("", found[1], _REST_OF_STRING.match(tail))
    if found := _JINJA_ATTRIBUTE.search(head):
        return slot("", found[1], _REST_OF_WORD.match(tail))
    return None
