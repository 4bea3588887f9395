"""Sends diagnostics and errors to the editor, each once."""

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from xcomlint.engine.workers import InternalFailure
from xcomlint.server.documents import Document, Editor
from xcomlint.server.projects import Report, failure_text


class Publisher:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._sent: dict[str, tuple[Document | None, list[lsp.Diagnostic]]] = {}
        self._errors: list[str] = []
        self._causes: set[str] = set()

    def unanswered(self, editor: Editor) -> list[str]:
        """The open files whose present text has got no diagnostics yet."""
        answered = {document for document, _ in self._sent.values()}
        return [path for path, each in editor.documents.items() if each not in answered]

    def publish(self, editor: Editor, report: Report) -> None:
        for path in sorted({*self._sent, *report.diagnostics, *editor.documents}):
            self.publish_file(editor, path, report.diagnostics.get(path, []))
        for error in report.errors:
            if error not in self._errors:
                self._show(error)
        self._errors = report.errors

    def publish_file(self, editor: Editor, path: str, found: list[lsp.Diagnostic]) -> None:
        """An edit moves the editor's marks, so each version of an open file gets its own."""
        document = editor.documents.get(path)
        if (document, found) != self._sent.pop(path, (None, [])):
            version = document.version if document else None
            params = lsp.PublishDiagnosticsParams(editor.uri(path), found, version)
            self._server.text_document_publish_diagnostics(params)
        if document or found:
            self._sent[path] = document, found

    def show_failure(self, failure: InternalFailure) -> None:
        if failure.cause not in self._causes:
            self._causes.add(failure.cause)
            self._show(failure_text(failure))

    def _show(self, error: str) -> None:
        self._server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, error))
