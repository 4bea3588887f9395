"""`# noqa` comments, read as flake8 reads them."""

import re
import tokenize
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.model.finding import Finding
from xcomlint.model.span import Span
from xcomlint.source.text import decode_lines

_CODES = r"noqa(?::\s?((?:[A-Z]+[0-9]+[,\s]*)+))?"
IN_PYTHON = re.compile("# " + _CODES, re.IGNORECASE)
# SQL, HTML and Jinja open their comments in other ways.
OUTSIDE_PYTHON = re.compile(r"(?:#-?|--|/\*|//) " + _CODES, re.IGNORECASE)
_WHOLE_FILE = re.compile(r"\s*# flake8[:=]\s*noqa", re.IGNORECASE)


def without_suppressed(findings: Iterable[Finding], disk: RecordingDisk) -> list[Finding]:
    silences = _silencer(disk)
    unsilenced = (each for each in findings if not silences(each.span, each.code))
    return without_suppressed_in_wrappers(unsilenced, disk)


def without_suppressed_in_wrappers(
    findings: Iterable[Finding], disk: RecordingDisk
) -> list[Finding]:
    """A comment on the `return` of a decorator's wrapper counts for the tasks under it."""
    silences = _silencer(disk)
    kept = []
    for finding in findings:
        uses = tuple(
            use
            for use in finding.uses
            if not any(silences(span, finding.code) for span in use.wrapper_returns)
        )
        if uses or not finding.uses:
            kept.append(finding._replace(uses=uses))
    return kept


def _silencer(disk: RecordingDisk) -> Callable[[Span, str], bool]:
    comments = cache(lambda path: _suppressions(disk.bytes_of(path), path))
    return lambda span, code: code.startswith(comments(span.path).get(span.line, ()))


def _suppressions(data: bytes, path: str) -> dict[int, tuple[str, ...]]:
    """The code prefixes that are silenced on each line."""
    if b"noqa" not in data.lower():
        return {}
    lines = decode_lines(data, path)
    if not path.endswith(".py"):
        return _outside_python(lines)
    if any(map(_WHOLE_FILE.match, lines)):
        return dict.fromkeys(range(1, len(lines) + 1), ("",))
    found = {}
    for first, last in joined_lines(lines):
        if match := IN_PYTHON.search("\n".join(lines[first - 1 : last])):
            found.update(dict.fromkeys(range(first, last + 1), _prefixes(match)))
    return found


def _outside_python(lines: list[str]) -> dict[int, tuple[str, ...]]:
    """Dockerfiles and airflow.cfg allow no comment after a value, so the line above counts too."""
    found = {}
    for number, line in enumerate(lines, 1):
        if match := OUTSIDE_PYTHON.search(line):
            found[number] = _prefixes(match)
            if not line[: match.start()].strip(" \t{<!"):
                found[number + 1] = _prefixes(match)
    return found


def _prefixes(match: re.Match[str]) -> tuple[str, ...]:
    return tuple(match[1].replace(",", " ").split()) if match[1] else ("",)


def joined_lines(lines: list[str]) -> list[tuple[int, int]]:
    """The lines of a multi-line string or a backslash continuation count as one."""
    ranges, first = [], 1
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens((line + "\n" for line in lines).__next__):
            if token.type in (tokenize.NL, tokenize.NEWLINE):
                ranges.append((first, token.end[0]))
                first = token.end[0] + 1
        return ranges
    return [(number, number) for number in range(1, len(lines) + 1)]
