"""Finds the pulls in text that no parser can give positions for.

That is a template, whose tree has no columns, a piece of one, and a line that is still being typed.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xcomlint import limits
from xcomlint.model.span import Span

_PARAMETERS = ("task_ids", "dag_id", "key")
_PULL = re.compile(r"xcom_pull(\s*\()?")
_BRACKET = re.compile(r"[()]")
# In a Python string, a template's quotes may be escaped.
_TOKEN = re.compile(
    r"""(?P<quote>\\?["'])(?P<text>[^"'\\\n]*)(?:(?P=quote)|\Z)|(?P<keyword>\w+)\s*=(?!=)|[][(){},]"""
)


class Quoted(NamedTuple):
    parameter: str
    text: str
    start: int  # the offset of `text`


class WrittenCall(NamedTuple):
    """`text[start:end]` is the call with its receiver, as in `ti.xcom_pull("a")`."""

    start: int
    end: int
    arguments: str | None  # None if it is not called, or the call does not end in this text
    strings: list[Quoted]

    def texts(self, parameter: str) -> list[str]:
        return [each.text for each in self.strings if each.parameter == parameter]


def written_pulls(text: str) -> Iterator[WrittenCall]:
    """Each mention of `xcom_pull`. The last string may lack its closing quote."""
    for found in _PULL.finditer(text):
        start = found.start()
        while start and (text[start - 1].isalnum() or text[start - 1] in "_."):
            start -= 1
        limit = found.end() + limits.WRITTEN_CALL_LENGTH if found[1] else found.end()
        closing = _closing_bracket(text, found.end(), limit)
        strings = list(_strings(text, found.end(), closing or limit))
        if closing is None:
            yield WrittenCall(start, found.start() + len("xcom_pull"), None, strings)
        else:
            yield WrittenCall(start, closing + 1, text[found.end() : closing], strings)


def _closing_bracket(text: str, start: int, limit: int) -> int | None:
    """Quotes are passed over, as the source of a string in several pieces has stray ones."""
    depth = 1
    for bracket in _BRACKET.finditer(text, start, limit):
        if not (depth := depth + (1 if bracket[0] == "(" else -1)):
            return bracket.start()
    return None


def _strings(text: str, start: int, end: int) -> Iterator[Quoted]:
    positional = iter(_PARAMETERS)
    parameter, depth = next(positional), 0
    for token in _TOKEN.finditer(text, start, end):
        if token["quote"]:
            yield Quoted(parameter, token["text"], token.start("text"))
        elif token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            if (depth := depth - 1) < 0:
                return
        elif depth == 0:
            parameter = token["keyword"] or next(positional, "")


def span_within(whole: Span, text: str, start: int, length: int) -> Span:
    """The span of a part of one line of `text`, which begins where `whole` does."""
    line = whole.line + text.count("\n", 0, start)
    column = whole.column + start if line == whole.line else start - text.rfind("\n", 0, start)
    return Span(whole.path, line, column, line, column + length)
