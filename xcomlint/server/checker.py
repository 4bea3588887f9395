"""Keeps the editor's diagnostics current, and runs all analysis on one thread of its own."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from xcomlint.config import ConfigError
from xcomlint.engine.live.project import LiveProject
from xcomlint.engine.workers import InternalFailure, collector_off
from xcomlint.server.documents import Document, Editor, path_of
from xcomlint.server.projects import Projects, Report
from xcomlint.server.publisher import Publisher

P = TypeVar("P")
T = TypeVar("T")

# Many editors watch no files for a server, so it looks for itself.
_LOOK_SECONDS = 1.0


class _Stale(BaseException):
    """Ends a check of text that has been edited since. No handler of failures may catch it."""


class Checker:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._thread = ThreadPoolExecutor(1)
        self._projects = Projects(self._stop_if_stale)
        self._edited = asyncio.Event()
        self._may_stop = False
        self._next_look = 0.0
        self._task: asyncio.Task[None] | None = None
        self._publisher = Publisher(server)

    def note_edit(self) -> None:
        self._edited.set()
        self._task = self._task or asyncio.create_task(self._keep_checking())

    def stop(self) -> None:
        self._edited.set()
        if self._task:
            self._task.cancel()

    async def ask(
        self,
        document: lsp.TextDocumentIdentifier,
        place: P,
        question: Callable[[LiveProject, Editor, str, P], T],
    ) -> T | None:
        """Answer a request about a file, by the text that the editor has now."""
        editor, path = self.editor(), path_of(document.uri)

        def answer() -> T | None:
            self._projects.follow(editor)
            project = self._projects.project_of(path)
            is_open = path in editor.documents
            return question(project, editor, path, place) if project and is_open else None

        return await self._run(answer, path)

    async def _keep_checking(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._edited.wait(), _LOOK_SECONDS)
            self._edited.clear()
            await self._check(self.editor())

    async def _check(self, editor: Editor) -> None:
        loop, edited = asyncio.get_running_loop(), self._publisher.unanswered(editor)

        def check() -> Report:
            self._catch_up(editor)
            for path in edited:
                if (found := self._projects.preview(editor, path)) is not None:
                    self._stop_if_stale()
                    loop.call_soon_threadsafe(self._publisher.publish_file, editor, path, found)
            return self._projects.report(editor)

        report = await self._run(lambda: self._until_stale(check), "the open files")
        if report and not self._edited.is_set():
            self._publisher.publish(editor, report)

    async def _run(self, work: Callable[[], T], subject: str) -> T | None:
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._thread, collector_off()(work))
        except ConfigError:  # the check reports it
            return None
        except Exception as error:
            self._publisher.show_failure(InternalFailure.of(subject, error))
            return None

    def _catch_up(self, editor: Editor) -> None:
        if time.monotonic() >= self._next_look:
            self._projects.look_at_disk()
            self._next_look = time.monotonic() + _LOOK_SECONDS
        self._projects.follow(editor)

    def _until_stale(self, check: Callable[[], Report]) -> Report | None:
        """A request is never dropped: the editor goes on waiting for it while the user types."""
        self._may_stop = True
        try:
            return check()
        except _Stale:
            return None
        finally:
            self._may_stop = False

    def _stop_if_stale(self, *progress: int) -> None:
        if self._may_stop and self._edited.is_set():
            raise _Stale

    def editor(self) -> Editor:
        workspace = self._server.workspace
        documents = {
            path: Document(each.uri, each.version, each.source)
            for each in workspace.text_documents.values()
            if (path := path_of(each.uri))
        }
        uris = [each.uri for each in workspace.folders.values()] or [workspace.root_uri or ""]
        abilities = self._server.client_capabilities.workspace
        edits = abilities.workspace_edit if abilities else None
        creates = lsp.ResourceOperationKind.Create in ((edits and edits.resource_operations) or ())
        folders = tuple(filter(None, map(path_of, uris)))
        return Editor(documents, folders, workspace.position_codec, creates)
