"""The editor's open files, and the passage between its positions and our spans."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from lsprotocol import types as lsp
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from xcomlint.model.span import Span
from xcomlint.source.disk import Disk
from xcomlint.source.text import decode_lines


class Document(NamedTuple):
    uri: str
    version: int | None
    text: str


class Editor(NamedTuple):
    """The editor at one moment. The analysis works on this while the user types on."""

    documents: Mapping[str, Document]  # by path
    folders: tuple[str, ...]
    codec: PositionCodec
    creates_files: bool  # an edit may make a new file

    def uri(self, path: str) -> str:
        """An open file keeps the editor's own spelling."""
        return self.documents[path].uri if path in self.documents else str(from_fs_path(path))


class Cursor(NamedTuple):
    """Counts as a Span does."""

    path: str
    line: int
    column: int

    def is_in(self, span: Span) -> bool:
        """A cursor right after the last character still counts."""
        start, end = (span.line, span.column), (span.end_line, span.end_column)
        return span.path == self.path and start <= (self.line, self.column) <= end


class Positions:
    """Converts by the text that the analysis saw. pygls would also end lines at a form feed."""

    def __init__(self, editor: Editor, disk: Disk) -> None:
        self.editor = editor
        self._disk = disk
        self._lines: dict[str, list[str]] = {}

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = decode_lines(self._disk.bytes_of(path), path)
        return self._lines[path]

    def cursor(self, path: str, position: lsp.Position) -> Cursor:
        place = self.editor.codec.position_from_client_units(self.lines(path), position)
        return Cursor(path, place.line + 1, place.character + 1)

    def range(self, span: Span) -> lsp.Range:
        start = lsp.Position(span.line - 1, span.column - 1)
        end = lsp.Position(span.end_line - 1, span.end_column - 1)
        return self.editor.codec.range_to_client_units(self.lines(span.path), lsp.Range(start, end))

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(self.editor.uri(span.path), self.range(span))


def path_of(uri: str) -> str:
    """Empty for a buffer that has no file name."""
    path = to_fs_path(uri)
    return os.path.normpath(path) if path else ""
