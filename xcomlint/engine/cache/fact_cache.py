"""Each entry file's facts from earlier runs, kept for as long as all their inputs are the same."""

import json
from collections.abc import Container

from xcomlint.config import Config
from xcomlint.engine.cache.decode import decoder_for
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.cache.store import Store
from xcomlint.model.facts import FileFacts
from xcomlint.model.masking import masked
from xcomlint.source.disk import Question, digest

Version = tuple[int, ...] | None


class FactCache:
    """One file a project, one line an entry, so that only the lines in use are decoded."""

    def __init__(self, config: Config, disk: RecordingDisk) -> None:
        self._disk = disk
        self._store = Store(config.root)
        self._name = "facts-" + digest(ascii(config.root).encode())
        catalogs = [disk.fingerprint(Question.CONTENT + path) for path in config.catalog]
        self._settings = (config.import_roots, config.max_items, config.catalog, catalogs)
        lines = (self._store.read(self._name) or b"").decode().splitlines()
        self._rows = {path: row for path, _, row in (line.partition("\t") for line in lines)}
        self._changed = False

    def get(self, path: str, version: Version) -> FileFacts | None:
        settings, _, body = self._rows.get(json.dumps(path), "").partition("\t")
        if settings != self._settings_key(version):
            return None
        facts: FileFacts = decoder_for(FileFacts)(json.loads(body))
        return facts if self._disk.still_gives(facts.inputs) else None

    def put(self, facts: FileFacts, version: Version) -> None:
        body = json.dumps(facts, check_circular=False, separators=(",", ":"))
        texts = '"'.join(set(body.split('"')))  # most are repeated many times
        if masked(texts) != texts:  # a password in a key, a field or a value
            return
        self._rows[json.dumps(facts.path)] = f"{self._settings_key(version)}\t{body}"
        self._changed = True

    def save(self, existing: Container[str]) -> None:
        if self._changed:
            rows = self._rows.items()
            lines = (f"{path}\t{row}" for path, row in rows if json.loads(path) in existing)
            self._store.write(self._name, "\n".join(lines).encode())
            self._changed = False

    def _settings_key(self, version: Version) -> str:
        return digest(ascii((self._settings, version)).encode())
