"""Each entry file's facts from earlier runs, kept for as long as all their inputs are the same."""

import json
from collections import defaultdict
from collections.abc import Container, Mapping
from itertools import count
from typing import NamedTuple

from xcomlint.config import Config
from xcomlint.engine.cache.decode import decoder_for
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.cache.store import Store
from xcomlint.model.facts import FileFacts
from xcomlint.model.masking import masked
from xcomlint.source.disk import Question, digest

Version = tuple[int, ...] | None


class _Row(NamedTuple):
    settings: str
    inputs: Mapping[str, str]
    body: str  # the other facts as JSON, which is decoded only when it is of use


class FactCache:
    """One file a project: a line with the inputs of all entries, then the body of each."""

    def __init__(self, config: Config, disk: RecordingDisk) -> None:
        self._disk = disk
        self._store = Store(config.root)
        self._name = "facts-" + digest(ascii(config.root).encode())
        catalogs = [disk.fingerprint(Question.CONTENT + path) for path in config.catalog]
        self._settings = (config.import_roots, config.max_items, config.catalog, catalogs)
        saved = self._store.read(self._name)
        self._rows = _rows_in(saved) if saved else {}
        self._changed = False
        self._harmless: set[str] = set()

    def get(self, path: str, version: Version) -> FileFacts | None:
        row = self._rows.get(path)
        if not row or row.settings != self._settings_key(version):
            return None
        if not self._disk.still_gives(row.inputs.items()):
            return None
        facts: FileFacts = decoder_for(FileFacts)(json.loads(row.body))
        return facts._replace(inputs=row.inputs)

    def put(self, facts: FileFacts, version: Version) -> None:
        body = json.dumps(facts._replace(inputs={}), check_circular=False, separators=(",", ":"))
        # Most texts are repeated many times, in this entry and in others.
        texts = {*body.split('"'), *facts.inputs} - self._harmless
        if any(masked(text) != text for text in texts):  # a password in a key, field or value
            return
        self._harmless |= texts
        self._rows[facts.path] = _Row(self._settings_key(version), facts.inputs, body)
        self._changed = True

    def save(self, existing: Container[str]) -> None:
        if self._changed:
            rows = {path: row for path, row in self._rows.items() if path in existing}
            self._store.write(self._name, _written(rows))
            self._changed = False

    def _settings_key(self, version: Version) -> str:
        return digest(ascii((self._settings, version)).encode())


def _written(rows: dict[str, _Row]) -> bytes:
    """Entries share most of their inputs, so each is written once and referred to by number."""
    numbers: dict[tuple[str, str], int] = defaultdict(count().__next__)
    heads = [
        (path, row.settings, [numbers[each] for each in row.inputs.items()])
        for path, row in rows.items()
    ]
    inputs = list(numbers)
    return "\n".join([json.dumps([inputs, heads]), *(row.body for row in rows.values())]).encode()


def _rows_in(saved: bytes) -> dict[str, _Row]:
    first, *bodies = saved.decode().split("\n")
    inputs, heads = json.loads(first)
    return {
        path: _Row(settings, dict([inputs[number] for number in numbers]), body)
        for (path, settings, numbers), body in zip(heads, bodies, strict=True)
    }
