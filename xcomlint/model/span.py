"""Places in source files."""

from typing import NamedTuple


class Span(NamedTuple):
    """Lines and columns count from 1, columns in characters; the end column is exclusive."""

    path: str  # absolute
    line: int
    column: int
    end_line: int
    end_column: int


class Note(NamedTuple):
    """A place and a few words about it: a step of a trail, a gap, a reason."""

    span: Span
    text: str


class Literal(NamedTuple):
    """A string as it is written in a file. Its span is what stands between the quotes."""

    span: Span
    text: str
