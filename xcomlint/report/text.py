"""Findings for people, in the manner of a compiler."""

from collections.abc import Iterator
from itertools import groupby

import click

from xcomlint.model.dag import Pull
from xcomlint.model.finding import Category, Finding, Severity
from xcomlint.model.span import Note, Span
from xcomlint.report.excerpt import excerpt_of, place_in_template
from xcomlint.report.page import Page
from xcomlint.report.plain import line_place, place, printable
from xcomlint.report.relays import with_relays
from xcomlint.rules.wording import quoted
from xcomlint.source.text import shown_lines

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}
_FRAME = "blue"
_MOST_RELATED = 2
_MOST_RELAYS = 5


def render(page: Page) -> str:
    """Errors come last, where a terminal leaves them in sight."""
    writer = _Writer(page)
    groups = sorted(with_relays(page.findings), key=lambda each: each[0].severity is Severity.ERROR)
    return "".join("\n".join(writer.lines(*group)) + "\n\n" for group in groups)


class _Writer:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._sources: dict[str, list[str]] = {}

    def lines(self, finding: Finding, relays: list[Finding]) -> Iterator[str]:
        colour = _COLOURS[finding.severity]
        heading = self._paint(f"{finding.severity}[{finding.code}]", colour)
        yield heading + self._paint(f": {printable(finding.message)}")
        site = Note(self._marked_part(finding), finding.label)
        # The message of a payload finding names all its readers.
        related = finding.related[: 1 if finding.category is Category.PAYLOAD else _MOST_RELATED]
        steps = list(dict.fromkeys([*finding.trail[:1], site, *related]))
        steps.sort(key=lambda step: step.span.path != finding.span.path)
        margin = " " * len(str(max(step.span.line for step in steps)))
        yield f"{margin}{self._paint('-->', _FRAME)} {place(finding.span)}"
        for turn, (path, in_file) in enumerate(groupby(steps, lambda step: step.span.path)):
            notes = sorted(in_file, key=lambda note: note.span.line)
            if turn or path != finding.span.path:
                yield f"{margin}{self._paint(':::', _FRAME)} {place(notes[0].span)}"
            yield from self._excerpts(notes, site, colour, margin)
        for kind, text in _remarks(finding, relays):
            first, *rest = map(printable, text.split("\n"))
            yield f"{margin} {self._paint('=', _FRAME)} {self._paint(kind)}: {first}"
            yield from (f"{margin}   {' ' * len(kind)}  {line}".rstrip() for line in rest)

    def _marked_part(self, finding: Finding) -> Span:
        pull = finding.uses[0].site if finding.uses else None
        if not isinstance(pull, Pull) or pull.span != finding.span:
            return finding.span
        return place_in_template(pull, self._source(pull.span.path))

    def _excerpts(self, notes: list[Note], site: Note, colour: str, margin: str) -> Iterator[str]:
        bar = self._paint(f"{margin} |", _FRAME)
        shown: tuple[int, str] | None = None
        for note in notes:
            number = self._paint(f"{note.span.line:>{len(margin)}} |", _FRAME)
            label = printable(note.text)
            if excerpt := excerpt_of(self._source(note.span.path), note.span):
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


def _remarks(finding: Finding, relays: list[Finding]) -> Iterator[tuple[str, str]]:
    yield from (("note", printable(note)) for note in finding.notes)
    yield from (("then", printable(_relay(each, finding))) for each in relays[:_MOST_RELAYS])
    if (unshown := len(relays) - _MOST_RELAYS) > 0:
        yield "then", f"{unshown:,} more tasks pass it on; --format concise lists them"
    fix = finding.fix
    if fix and fix.available:
        option = "--fix --unsafe-fixes" if fix.unsafe else "--fix"
        effect = f"writes `{fix.change}`" if fix.change else fix.text
        yield "fix", printable(f"available with {option}: {effect}")
    elif fix:
        line = f" ({line_place(fix.span)})" if fix.span else ""
        yield "fix", printable(f"declined: {fix.text}{line}")
    # What the fix shows, or what to do about its refusal, says more than the general advice.
    if advice := (fix and fix.step) or ("" if fix and fix.change else finding.suggestion):
        yield "help", advice


def _relay(relay: Finding, origin: Finding) -> str:
    text = f"task {quoted(relay.task_id or '')} passes it on: {relay.code} at {place(relay.span)}"
    fix = relay.fix
    if fix and not fix.available and (not origin.fix or fix.text != origin.fix.text):
        text += f"; fix declined: {fix.text}"
    return text
