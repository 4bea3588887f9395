"""Findings for people, in the manner of a compiler."""

from collections.abc import Iterator
from itertools import groupby

import click

from xcomlint.model.finding import Finding, FixStatus, Severity
from xcomlint.model.span import Note
from xcomlint.report.excerpt import excerpt_of
from xcomlint.report.page import Page
from xcomlint.report.plain import line_place, place, printable
from xcomlint.source.text import shown_lines

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}
_FRAME = "blue"
_MOST_RELATED = 6


def render(page: Page) -> str:
    writer = _Writer(page)
    return "".join("\n".join(writer.lines(finding)) + "\n\n" for finding in page.findings)


class _Writer:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._sources: dict[str, list[str]] = {}

    def lines(self, finding: Finding) -> Iterator[str]:
        colour = _COLOURS[finding.severity]
        heading = self._paint(f"{finding.severity}[{finding.code}]", colour)
        yield heading + self._paint(f": {printable(finding.message)}")
        site = Note(finding.span, finding.label)
        steps = list(dict.fromkeys([*finding.trail, site, *finding.related[:_MOST_RELATED]]))
        margin = " " * len(str(max(step.span.line for step in steps)))
        yield f"{margin}{self._paint('-->', _FRAME)} {place(finding.span)}"
        bar = self._paint(f"{margin} |", _FRAME)
        for turn, (path, in_file) in enumerate(groupby(steps, lambda step: step.span.path)):
            notes = list(in_file)
            if turn or path != finding.span.path:
                yield f"{margin}{self._paint(':::', _FRAME)} {place(notes[0].span)}"
            yield bar
            yield from self._excerpts(notes, site, colour, margin)
        yield bar
        for kind, text in _remarks(finding):
            first, *rest = map(printable, text.split("\n"))
            yield f"{margin} {self._paint('=', _FRAME)} {self._paint(kind)}: {first}"
            yield from (f"{margin}   {' ' * len(kind)}  {line}".rstrip() for line in rest)

    def _excerpts(self, notes: list[Note], site: Note, colour: str, margin: str) -> Iterator[str]:
        bar = self._paint(f"{margin} |", _FRAME)
        shown: tuple[int, str] | None = None
        for note in notes:
            number = self._paint(f"{note.span.line:>{len(margin)}} |", _FRAME)
            label = printable(note.text)
            if excerpt := excerpt_of(self._source(note.span.path), note.span):
                if shown and not 0 <= note.span.line - shown[0] <= 1:
                    yield self._paint("...", _FRAME)
                if shown != (note.span.line, excerpt.text):
                    yield f"{number} {excerpt.text}"
                shown = (note.span.line, excerpt.text)
                mark, tint = ("^", colour) if note == site else ("-", _FRAME)
                underline = self._paint(f"{mark * excerpt.width} {label}".rstrip(), tint)
                yield f"{bar} {' ' * excerpt.indent}{underline}"
            elif label:
                yield f"{number} ({label})"

    def _source(self, path: str) -> list[str]:
        if path not in self._sources:
            self._sources[path] = shown_lines(self._page.read(path), path)
        return self._sources[path]

    def _paint(self, text: str, colour: str | None = None) -> str:
        return click.style(text, fg=colour, bold=True) if self._page.colour else text


def _remarks(finding: Finding) -> Iterator[tuple[str, str]]:
    if (unshown := len(finding.related) - _MOST_RELATED) > 0:
        yield "note", f"{unshown} more related; --format json lists them all"
    yield from (("note", printable(note)) for note in finding.notes)
    if finding.suggestion:
        yield "help", finding.suggestion
    if finding.fix:
        yield "fix", printable(_fix_status(finding.fix))


def _fix_status(fix: FixStatus) -> str:
    if fix.available:
        return f"available with --fix{' --unsafe-fixes' if fix.unsafe else ''}: {fix.text}"
    line = f" ({line_place(fix.span)})" if fix.span else ""
    return f"declined: {fix.text}{line}"
