"""The lines of source that the page shows."""

import re
from collections import defaultdict
from typing import Any

from xcomlint.graph.wording import legible
from xcomlint.model.dag import Pull
from xcomlint.model.span import Span
from xcomlint.report.excerpt import place_in_template
from xcomlint.report.plain import relative
from xcomlint.settings.names import is_settings_file
from xcomlint.source.disk import Disk
from xcomlint.source.text import shown_lines

_LINES_BEFORE, _MOST_LINES, _LONGEST_LINE = 2, 10, 240
_DEF = re.compile(r"\s*(async\s+)?def\s")


class Excerpts:
    """Stores each line once, however many excerpts hold it."""

    def __init__(self) -> None:
        self.shown: dict[str, dict[int, str]] = defaultdict(dict)
        self._disk = Disk()
        self._files: dict[str, list[str]] = {}

    def of(self, span: Span, caption: str, before: int = _LINES_BEFORE) -> dict[str, Any]:
        path = legible(relative(span.path))
        lines = self._lines(span.path)
        first, last = span.line, min(span.end_line, span.line + _MOST_LINES - 1, len(lines))
        # A blank line ends the context.
        while max(span.line - before, 1) < first <= last and lines[first - 2].strip():
            first -= 1
        for number in range(first, last + 1):
            line = lines[number - 1].expandtabs(4)
            clipped = line[:_LONGEST_LINE] + "…" * (len(line) > _LONGEST_LINE)
            self.shown[path][number] = legible(clipped)
        return {"caption": legible(caption), "path": path, "lines": [first, span.line, last]}

    def of_pull(self, pull: Pull, caption: str) -> dict[str, Any]:
        return self.of(place_in_template(pull, self._lines(pull.span.path)), caption)

    def signature(self, function: Span) -> Span:
        """The line of a function's `def`, below its decorators."""
        lines = self._lines(function.path)[function.line - 1 : function.end_line]
        found = (number for number, line in enumerate(lines, function.line) if _DEF.match(line))
        number = next(found, function.line)
        return function._replace(line=number, end_line=number)

    def _lines(self, path: str) -> list[str]:
        if is_settings_file(path):  # it may hold secrets
            return []
        if path not in self._files:
            try:
                self._files[path] = shown_lines(self._disk.read(path), path)
            except OSError:  # gone since it was analysed
                self._files[path] = []
        return self._files[path]


def shows(excerpt: dict[str, Any], span: Span) -> bool:
    first, _, last = excerpt["lines"]
    return bool(first <= span.line <= last and excerpt["path"] == legible(relative(span.path)))
