"""Finds the quoted arguments of XCom calls in text that no parser can give positions for.

That is a template, whose tree has no columns, and a line that is still being typed.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xcomlint import limits
from xcomlint.model.span import Span

_POSITIONAL = {"pull": ("task_ids", "dag_id", "key"), "push": ("key",)}
_CALL = re.compile(r"xcom_(pull|push)\s*\(")
# In a Python string, a template's quotes may be escaped.
_TOKEN = re.compile(
    r"""(?P<quote>\\?["'])(?P<text>[^"'\\\n]*)(?:(?P=quote)|\Z)|(?P<keyword>\w+)\s*=(?!=)|[][(){},]"""
)


class Quoted(NamedTuple):
    parameter: str
    text: str
    start: int  # the offset of `text`


class WrittenCall(NamedTuple):
    pulls: bool
    start: int
    end: int  # after its closing bracket, if it has one
    strings: list[Quoted]

    def texts(self, parameter: str) -> list[str]:
        return [each.text for each in self.strings if each.parameter == parameter]


def written_calls(text: str) -> Iterator[WrittenCall]:
    """Each `xcom_pull` and `xcom_push`. The last string may lack its closing quote."""
    for call in _CALL.finditer(text):
        positional = iter(_POSITIONAL[call[1]])
        parameter, depth, end, strings = next(positional), 0, call.end(), []
        for token in _TOKEN.finditer(text, call.end(), call.end() + limits.WRITTEN_CALL_LENGTH):
            end = token.end()
            if token["quote"]:
                strings.append(Quoted(parameter, token["text"], token.start("text")))
            elif token[0] in "([{":
                depth += 1
            elif token[0] in ")]}":
                if (depth := depth - 1) < 0:
                    break
            elif depth == 0:
                parameter = token["keyword"] or next(positional, "")
        yield WrittenCall(call[1] == "pull", call.start(), end, strings)


def span_within(whole: Span, text: str, start: int, length: int) -> Span:
    """The span of a part of one line of `text`, which begins where `whole` does."""
    line = whole.line + text.count("\n", 0, start)
    column = whole.column + start if line == whole.line else start - text.rfind("\n", 0, start)
    return Span(whole.path, line, column, line, column + length)
