"""A scripted editor on a real `xcomlint server`. In a test's text, `¦` is the cursor."""

import asyncio
from pathlib import Path
from textwrap import dedent

from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from tests.support.files import write

CURSOR = "¦"
PATIENCE = 60  # seconds; reached only when a test fails


class Editor:
    def __init__(self, client, root):
        self.client = client
        self.root = root
        self.texts = {}
        self.version = 0
        self.cursor = None
        self.messages_before = len(client.messages)

    def uri(self, name):
        return (self.root / name).as_uri()

    def name(self, uri):
        return Path(to_fs_path(uri)).relative_to(self.root).as_posix()

    def text(self, name):
        path = self.root / name
        return self.texts[name] if name in self.texts else path.read_bytes().decode("utf-8-sig")

    def write(self, files):
        write(self.root, files)

    async def type(self, name, text=None):
        """Open the file or replace its text, without saving, and wait for its findings."""
        text = self.text(name) if text is None else dedent(text)
        uri, self.version = self.uri(name), self.version + 1
        if CURSOR in text:
            *above, head = text.partition(CURSOR)[0].split("\n")
            position = lsp.Position(len(above), _units(head))
            self.cursor = lsp.TextDocumentIdentifier(uri), position
            text = text.replace(CURSOR, "")
        if name in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(self.version, uri)
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(
                lsp.DidChangeTextDocumentParams(document, [change])
            )
        else:
            item = lsp.TextDocumentItem(uri, "python", self.version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        await self.until(lambda: self.client.versions.get(uri) == self.version)
        # The other files' diagnostics are sent before the answer to any later request.
        nowhere = lsp.TextDocumentIdentifier("untitled:nothing")
        await self.client.text_document_hover_async(lsp.HoverParams(nowhere, lsp.Position(0, 0)))

    async def point(self, name, marked):
        """Put the cursor into the one place that reads like `marked`."""
        text, plain = self.text(name), marked.replace(CURSOR, "")
        assert text.count(plain) == 1
        await self.type(name, text.replace(plain, marked))

    def close(self, name):
        del self.texts[name]
        document = lsp.TextDocumentIdentifier(self.uri(name))
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(document))

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                assert not any("Error in server" in each for each in self.messages)
                await asyncio.sleep(0.002)

    @property
    def diagnostics(self):
        ours = (uri for uri in self.client.diagnostics if uri.startswith(self.root.as_uri() + "/"))
        return [(uri, each) for uri in sorted(ours) for each in self.client.diagnostics[uri]]

    @property
    def codes(self):
        return [(self.name(uri), each.code) for uri, each in self.diagnostics]

    @property
    def messages(self):
        return [each.message for each in self.client.messages[self.messages_before :]]

    async def hover(self):
        found = await self.client.text_document_hover_async(lsp.HoverParams(*self.cursor))
        return found and found.contents.value

    async def definitions(self):
        found = await self.client.text_document_definition_async(lsp.DefinitionParams(*self.cursor))
        return [self.excerpt(each.uri, each.range) for each in found]

    async def references(self, declarations=False):
        params = lsp.ReferenceParams(lsp.ReferenceContext(declarations), *self.cursor)
        found = await self.client.text_document_references_async(params)
        return [self.excerpt(each.uri, each.range) for each in found]

    async def completions(self):
        found = await self.client.text_document_completion_async(lsp.CompletionParams(*self.cursor))
        return {each.label: each for each in sorted(found, key=lambda each: each.sort_text)}

    async def actions(self):
        document, position = self.cursor
        params = lsp.CodeActionParams(
            document, lsp.Range(position, position), lsp.CodeActionContext([])
        )
        return await self.client.text_document_code_action_async(params)

    async def run(self, command):
        params = lsp.ExecuteCommandParams(command.command, command.arguments)
        await self.client.workspace_execute_command_async(params)

    async def apply(self, edit):
        """As an editor does: to buffers, which are not saved."""
        changes = dict(edit.changes or {})
        for step in edit.document_changes or ():
            if isinstance(step, lsp.CreateFile):
                self.write({self.name(step.uri): ""})
            else:
                changes[step.text_document.uri] = step.edits
        for uri, edits in changes.items():
            text = self.text(self.name(uri))
            for each in reversed(edits):
                start, end = _offset(text, each.range.start), _offset(text, each.range.end)
                text = text[:start] + each.new_text + text[end:]
            await self.type(self.name(uri), text)

    def excerpt(self, uri, place):
        """The file's name, and the first line of the text in a range."""
        text = self.text(self.name(uri))
        inside = text[_offset(text, place.start) : _offset(text, place.end)]
        return self.name(uri), inside.partition("\n")[0]


def _units(text):
    return len(text.encode("utf-16-le")) // 2


def _offset(text, position):
    lines = text.split("\n")
    head = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
    return sum(len(line) + 1 for line in lines[: position.line]) + len(head)
