"""A line of source with a stretch of it marked."""

import unicodedata
from typing import NamedTuple

from xcomlint.model.dag import Pull, PullVia
from xcomlint.model.span import Span
from xcomlint.report.plain import printable
from xcomlint.settings.names import is_settings_file

_BEFORE = 100  # characters kept of a very long line
_FROM_START = 140


class Excerpt(NamedTuple):
    text: str
    indent: int  # in terminal cells, like `width`
    width: int


def place_in_template(pull: Pull, lines: list[str]) -> Span:
    """A template's pull has the span of the whole string. In a long one, this is its own part."""
    span = pull.span
    is_short = span.line == span.end_line and span.end_column - span.column <= _FROM_START
    if is_short or pull.via not in (PullVia.TEMPLATE, PullVia.FORMATTED):
        return span
    if literals := pull.id_literals + pull.key_literals:
        return literals[0].span
    for number, line in enumerate(lines[span.line - 1 : span.end_line], span.line):
        if (start := line.find("xcom_pull")) >= 0:  # its ids are computed
            return Span(span.path, number, start + 1, number, len(line.rstrip()) + 1)
    return span


def excerpt_of(lines: list[str], span: Span) -> Excerpt | None:
    """The span's first line; of a settings file only the span, as secrets may stand beside it."""
    line = lines[span.line - 1].rstrip() if 0 < span.line <= len(lines) else ""
    start = span.column - 1
    end = max(span.end_column - 1, start) if span.end_line == span.line else len(line)
    before, marked, after = line[:start], line[start:end], line[end:]
    if is_settings_file(span.path):
        before = after = ""
        marked = marked if span.end_line == span.line else ""
    if not (before or marked or after):
        return None
    if len(before) > _BEFORE:
        before = "..." + before[-_BEFORE:]
    if len(marked + after) > _FROM_START:
        marked = marked[:_FROM_START]
        after = after[: _FROM_START - len(marked)] + "..."
    before, marked, after = (
        printable(part.replace("\t", "    ")) for part in (before, marked, after)
    )
    return Excerpt(before + marked + after, _cells(before), max(_cells(marked), 1))


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (each for each in text if not unicodedata.combining(each))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in visible)
