"""Findings that a team has accepted for now. Each entry excuses one finding."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from xcomlint.config import ConfigError
from xcomlint.engine.analysis import Analysis
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.roots import marked_root
from xcomlint.engine.findings.identity import Identity, identify
from xcomlint.model.finding import Finding

VERSION = 1
_VERSION_KEY = "xcomlint-baseline"


class Comparison(NamedTuple):
    new: list[Finding]
    excused: int
    stale: list[Identity]


class Baseline:
    def __init__(self, path: str, analysis: Analysis, *, must_exist: bool = True) -> None:
        self.path = path
        self._disk = analysis.disk
        self._base = marked_root(os.path.dirname(path), self._disk) or analysis.config.root
        self._exists = bool(self._disk.kind_of(path))
        if must_exist and not self._exists:
            raise ConfigError(f"there is no baseline {path}; make one with --write-baseline")
        self.entries = _read(path, self._disk) if self._exists else []

    def compare(self, analysis: Analysis, findings: Sequence[Finding]) -> Comparison:
        unmatched, unused = self._match(findings)
        stale = [entry for entry in unused if self._was_checked(analysis, entry)]
        new = [findings[index] for index in unmatched]
        return Comparison(new, len(findings) - len(new), stale)

    def record(self, analysis: Analysis, findings: Sequence[Finding]) -> None:
        """Entries for files or rules that this run did not check are kept."""
        _, unused = self._match(findings)
        kept = [entry for entry in unused if not self._was_checked(analysis, entry)]
        self.entries = kept + identify(findings, self._base, self._disk)

    def save(self) -> None:
        from xcomlint.fix.write import FileChange, WriteError, write_changes

        before = self._disk.read_whole(self.path) if self._exists else None
        try:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            write_changes([FileChange(self.path, before, self._as_text().encode())])
        except (OSError, WriteError) as error:
            raise ConfigError(f"the baseline was not saved: {error}") from None

    def _as_text(self) -> str:
        """One entry a line, sorted, so that branches merge."""
        rows = [json.dumps(entry._asdict()) for entry in sorted(self.entries)]
        body = ",".join(f"\n    {row}" for row in rows) + ("\n  " if rows else "")
        return f'{{\n  "{_VERSION_KEY}": {VERSION},\n  "findings": [{body}]\n}}\n'

    def _match(self, findings: Sequence[Finding]) -> tuple[list[int], list[Identity]]:
        """The indexes of the findings that no entry excuses, and the entries left over."""
        found = dict(enumerate(identify(findings, self._base, self._disk)))
        # Shared code is reported under the first task that uses it, which may change.
        unused = _pair(found, self.entries, lambda each: each)
        unused = _pair(found, unused, lambda each: each._replace(dag="", task=""))
        moved = [entry for entry in unused if not self._disk.kind_of(self._located(entry))]
        stayed = [entry for entry in unused if self._disk.kind_of(self._located(entry))]
        moved = _pair(found, moved, lambda each: each._replace(path=""))
        # A DAG that is named after its file changes its id with it.
        moved = _pair(found, moved, lambda each: each._replace(path="", dag=_dag_less_file(each)))
        return list(found), sorted(stayed + moved)

    def _was_checked(self, analysis: Analysis, entry: Identity) -> bool:
        path = self._located(entry)
        owned = analysis.project.owns(path) and path not in analysis.project.failures
        return owned and analysis.is_named(path) and analysis.config.enables(entry.code)

    def _located(self, entry: Identity) -> str:
        return os.path.normpath(os.path.join(self._base, entry.path))


def _pair(
    found: dict[int, Identity], entries: Iterable[Identity], key: Callable[[Identity], Hashable]
) -> list[Identity]:
    """Take from `found` one finding for each entry with its key; return the other entries."""
    waiting = defaultdict(list)
    for entry in entries:
        waiting[key(entry)].append(entry)
    for index, identity in list(found.items()):
        if waiting.get(key(identity)):
            waiting[key(identity)].pop()
            del found[index]
    return [entry for same in waiting.values() for entry in same]


def _dag_less_file(identity: Identity) -> str:
    stem = os.path.splitext(os.path.basename(identity.path))[0]
    return identity.dag.replace(stem, "/")


def _read(path: str, disk: RecordingDisk) -> list[Identity]:
    if path == os.devnull:
        return []
    try:
        document = json.loads(disk.read_whole(path) or b"null")
    except OSError as error:
        raise ConfigError(f"cannot read the baseline {path}: {error.strerror or error}") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"the baseline {path} is not valid JSON: {error}") from None
    if document is None:
        return []
    version = document.get(_VERSION_KEY) if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise ConfigError(f"the baseline {path} has version {version}; upgrade xcomlint to read it")
    if version != VERSION or not isinstance(rows := document.get("findings"), list):
        raise ConfigError(f"{path} is not a baseline written by xcomlint")
    for number, row in enumerate(rows, 1):
        for field in Identity._fields:
            if not isinstance(row, dict) or not isinstance(row.get(field), str):
                raise ConfigError(f"the baseline {path}: entry {number} has no text for `{field}`")
    return [Identity._make(row[field] for field in Identity._fields) for row in rows]
