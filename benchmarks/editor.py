"""The language server's wait after a keystroke beside plain flake8, and its memory, as Markdown.

    python benchmarks/editor.py [REPOSITORY ...]

With no repository, it measures a generated one. It exits 1 when the median wait exceeds flake8's,
or the memory grows. No file is changed: all edits are made in unsaved buffers.
"""

import argparse
import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient
from speed import FLAKE8_OPTIONS, SCRIPTS, dag_files, install_plain_flake8
from speed_projects import write_project

KEYSTROKES_A_FILE = 3
EDITS = 1000
ALLOWED_GROWTH = 1.1  # of the last quarter's peak over the first's


class Session:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.client = LanguageClient("benchmark", "1")
        self._version = 0
        self._answered = asyncio.Event()
        self._open: set[Path] = set()

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params: lsp.PublishDiagnosticsParams) -> None:
            if params.version == self._version:
                self._answered.set()

        @self.client.feature(lsp.WINDOW_SHOW_MESSAGE)
        def failed(params: lsp.ShowMessageParams) -> None:
            sys.exit(params.message)

    async def edit(self, file: Path) -> float:
        """Seconds until the findings come. The text is new and valid, so nothing is spared."""
        self._version += 1
        self._answered.clear()
        uri, text = file.as_uri(), f"{file.read_text('utf-8')}\ntyped = {self._version}\n"
        start = time.perf_counter()
        if file in self._open:
            name = lsp.VersionedTextDocumentIdentifier(self._version, uri)
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(name, [change]))
        else:
            self._open.add(file)
            item = lsp.TextDocumentItem(uri, "python", self._version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        await self._answered.wait()
        return time.perf_counter() - start

    def megabytes(self) -> float:
        assert self.client._server is not None
        command = ["ps", "-o", "rss=", "-p", str(self.client._server.pid)]
        return int(subprocess.check_output(command)) * 1024 / 1e6


@asynccontextmanager
async def started(folder: Path) -> AsyncIterator[Session]:
    session = Session(folder)
    client = session.client
    await client.start_io(str(SCRIPTS / "xcomlint"), "server", cwd=folder)
    abilities = lsp.ClientCapabilities()
    await client.initialize_async(lsp.InitializeParams(abilities, root_uri=folder.as_uri()))
    try:
        yield session
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()


def flake8_seconds(flake8: str, file: Path) -> float:
    start = time.perf_counter()
    subprocess.run([flake8, *FLAKE8_OPTIONS, file], stdout=subprocess.DEVNULL, check=False)
    return time.perf_counter() - start


def spread(seconds: Sequence[float]) -> list[str]:
    figures = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    return [f"{each * 1000:.0f} ms" for each in figures]


async def measure(folder: Path, flake8: str) -> bool:
    """The server and flake8 take turns, so that a busy spell on the machine hits them alike."""
    files = dag_files(folder)
    ours, theirs, sizes = [], [], []
    async with started(folder) as session:
        first = await session.edit(files[0])
        for file in files:
            await session.edit(file)
            for _ in range(KEYSTROKES_A_FILE):
                ours.append(await session.edit(file))
                theirs.append(flake8_seconds(flake8, file))
        for number in range(EDITS):
            await session.edit(files[number % len(files)])
            if number % 10 == 0:
                sizes.append(session.megabytes())
    early, late = max(sizes[: len(sizes) // 4]), max(sizes[-len(sizes) // 4 :])
    cells = [folder.name, f"{first:.1f} s", *spread(ours), *spread(theirs)]
    print(f"| {' | '.join(cells)} | {early:.0f} MB | {late:.0f} MB |", flush=True)
    return statistics.median(ours) <= statistics.median(theirs) and late <= early * ALLOWED_GROWTH


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path)
    parser.add_argument("--flake8", help="a flake8 with no plugins; by default one is installed")
    options = parser.parse_args()
    heading = ["Repository", "First findings", "Median", "95th percentile", "flake8, median"]
    heading += ["flake8, 95th percentile", "Memory, first 250 edits", "Memory, last 250"]
    print(f"| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    with tempfile.TemporaryDirectory() as name:
        flake8 = options.flake8 or install_plain_flake8(Path(name, "plain"))
        folders = options.repositories or [write_project(Path(name, "generated"), 100)]
        met = [asyncio.run(measure(folder.resolve(), flake8)) for folder in folders]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
