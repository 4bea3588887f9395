"""Makes a file that is being typed whole enough to analyse. The editor never sees the result."""

import ast
import re
import warnings
from collections.abc import Iterator

from xcomlint.server.documents import Cursor

_CLOSERS = {"(": ")", "[": "]", "{": "}", "{{": "}}", "{%": "%}"}
_CLOSING_MARKS = "\"'\\)]} "
_MARK = re.compile(r"""\{\{|\{%|\}\}|%\}|\\?["']|[][(){}]""")
# What an argument, a block or a bracket from a line above may still need.
_LINE_ENDS = ("", ",", ": pass", ":", ")", "))", "])")
_MOST_LINES_MENDED = 5


def mended(lines: list[str], cursor: Cursor) -> list[str]:
    """Closes what is open at the cursor. All that stands before it stays in its place."""
    line = lines[cursor.line - 1]
    head, tail = line[: cursor.column - 1], line[cursor.column - 1 :]
    if not cursor.path.endswith(".py"):
        closed = next(_endings(head, tail), line)
        is_last = not tail.strip(_CLOSING_MARKS)  # then a YAML string must close too
        return with_line(
            lines, cursor.line, head + "".join(_open_at_end(head)) if is_last else closed
        )
    return _with_parsing_line(lines, cursor.line, head, tail) or parsable(lines)


def parsable(lines: list[str]) -> list[str]:
    """Closes or empties the lines at which Python finds a syntax error."""
    for _ in range(_MOST_LINES_MENDED):
        if not (number := error_line(lines)):
            break
        line = lines[number - 1]
        lines = _with_parsing_line(lines, number, line, "") or with_line(lines, number, "")
    return lines


def _with_parsing_line(lines: list[str], number: int, head: str, tail: str) -> list[str] | None:
    indent = head[: len(head) - len(head.lstrip())]
    texts = (with_line(lines, number, each) for each in [*_endings(head, tail), indent + "pass"])
    return next((text for text in texts if not error_line(text)), None)


def _endings(head: str, tail: str) -> Iterator[str]:
    """Ways to finish a line, those that keep the most of it first."""
    closers = _open_at_end(head)
    # A template's tag must close, though Python would take the string without that.
    least = max((at + 1 for at, each in enumerate(closers) if each in ("}}", "%}")), default=1)
    tail = tail.lstrip(_CLOSING_MARKS) if least > 1 else tail
    for rest in dict.fromkeys([tail, *_LINE_ENDS]):
        for count in range(least, len(closers) + 1):
            yield head + "".join(closers[:count]) + rest


def _open_at_end(text: str) -> list[str]:
    """The quotes and brackets that would close the text, innermost first."""
    closers: list[str] = []
    for mark in _MARK.findall(text):
        in_string = bool(closers) and closers[-1][-1] in "\"'"
        if closers and mark == closers[-1]:
            closers.pop()
        elif mark == "}}" and closers[-2:] == ["}", "}"]:
            del closers[-2:]
        elif mark[0] == "{" or (not in_string and mark[-1] in "([\"'"):
            closers.append(_CLOSERS.get(mark, mark))
    return closers[::-1]


def with_line(lines: list[str], number: int, line: str) -> list[str]:
    return [*lines[: number - 1], line, *lines[number:]]


def error_line(lines: list[str]) -> int | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except SyntaxError as error:
        return min(error.lineno or 1, len(lines))
    except (ValueError, RecursionError, MemoryError):  # no line is to blame
        return None
    return None
