"""The requests and notifications that the server takes, and who answers each."""

import gc
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from xcomlint import __version__
from xcomlint.server import actions, completion, hover, navigation
from xcomlint.server.checker import Checker
from xcomlint.server.documents import path_of
from xcomlint.server.view import View, view_at

T = TypeVar("T")

# The interpreter recurses deeply, and some systems give a thread only half a megabyte.
_STACK_BYTES = 64 * 2**20
_TELL_NOTICES = "xcomlint.tellNotices"


def serve() -> None:
    """Until the editor ends the session."""
    threading.stack_size(_STACK_BYTES)
    gc.enable()  # a command can leave its garbage behind; a server cannot
    # pygls applies partial changes to the wrong line in a file that holds a form feed.
    server = LanguageServer("xcomlint", __version__, lsp.TextDocumentSyncKind.Full)
    checker = Checker(server)
    _follow_edits(server, checker)
    _answer_at_cursor(server, checker)
    _offer_fixes(server, checker)
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes it
            server.start_io(stdout=output)
    finally:
        checker.stop()


def _follow_edits(server: LanguageServer, checker: Checker) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def edited(ls: LanguageServer, params: object) -> None:
        checker.note_edit()

    @server.feature(lsp.SHUTDOWN)
    def shut_down(params: None) -> None:
        checker.stop()


def _answer_at_cursor(server: LanguageServer, checker: Checker) -> None:
    def at_cursor(answer: Callable[[View], T]) -> Callable[[Any], Awaitable[T | None]]:
        async def handle(params: lsp.HoverParams) -> T | None:
            return await checker.ask(
                params.text_document, params.position, lambda *at: answer(view_at(*at))
            )

        return handle

    server.feature(lsp.TEXT_DOCUMENT_HOVER)(at_cursor(hover.hover))
    server.feature(lsp.TEXT_DOCUMENT_DEFINITION)(at_cursor(navigation.definitions))

    @server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
    async def references(params: lsp.ReferenceParams) -> list[lsp.Location] | None:
        declared = params.context.include_declaration
        return await at_cursor(lambda view: navigation.references(view, declared))(params)

    @server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(["'", '"', "."]))
    async def complete(params: lsp.CompletionParams) -> list[lsp.CompletionItem] | None:
        document, position = params.text_document, params.position
        if not completion.can_complete(checker.editor(), path_of(document.uri), position):
            return []
        return await checker.ask(document, position, completion.complete)


def _offer_fixes(server: LanguageServer, checker: Checker) -> None:
    options = lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])
    # VS Code drops a command's arguments once the fix's edit is made, so these are kept here.
    notices: list[str] = []

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, options)
    async def quick_fixes(params: lsp.CodeActionParams) -> list[lsp.CodeAction] | None:
        found = await checker.ask(params.text_document, params.range, actions.quick_fixes)
        for action in found or ():
            if action.edit and action.command:
                notices[:] = map(str, action.command.arguments or ())
                action.command = lsp.Command(action.command.title, _TELL_NOTICES)
        return found

    @server.command(actions.TELL)
    def tell(text: str) -> None:
        server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Info, text))

    @server.command(_TELL_NOTICES)
    def tell_notices() -> None:
        tell("".join(notices))
