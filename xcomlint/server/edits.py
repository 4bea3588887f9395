"""Changes to files, as one edit that the editor applies and can undo."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from lsprotocol import types as lsp

from xcomlint.fix.write import FileChange
from xcomlint.model.span import Span
from xcomlint.server.documents import Positions
from xcomlint.source.text import decode_lines


def replacing(span: Span, text: str, positions: Positions) -> lsp.WorkspaceEdit:
    edit = lsp.TextEdit(positions.range(span), text)
    return lsp.WorkspaceEdit(changes={positions.editor.uri(span.path): [edit]})


def rewriting(files: Iterable[FileChange], positions: Positions) -> lsp.WorkspaceEdit:
    """With versions, so that the editor refuses it if one of the files was edited meanwhile."""
    steps: list[lsp.TextDocumentEdit | lsp.CreateFile] = []
    for file in sorted(files, key=lambda file: file.before is not None):
        uri, document = positions.editor.uri(file.path), positions.editor.documents.get(file.path)
        if file.before is None:
            steps.append(lsp.CreateFile(uri))
        name = lsp.OptionalVersionedTextDocumentIdentifier(uri, document and document.version)
        steps.append(lsp.TextDocumentEdit(name, list(_line_edits(file, positions))))
    return lsp.WorkspaceEdit(document_changes=steps)


def _line_edits(file: FileChange, positions: Positions) -> Iterator[lsp.TextEdit]:
    """Only the lines that differ, so that the cursor and the marks stay where they are."""
    ending = "\r\n" if b"\r\n" in file.after else "\n"
    old, new = (_ended_lines(data or b"", file.path, ending) for data in (file.before, file.after))

    def start_of(index: int) -> tuple[int, int]:
        """The last line has no ending, so no line starts after it."""
        return (index + 1, 1) if index < len(old) else (len(old), len(old[-1]) + 1)

    for kind, first, last, new_first, new_last in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            span = Span(file.path, *start_of(first), *start_of(last))
            yield lsp.TextEdit(positions.range(span), "".join(new[new_first:new_last]))


def _ended_lines(data: bytes, path: str, ending: str) -> list[str]:
    *ended, last = decode_lines(data, path)
    return [*(line + ending for line in ended), last]
