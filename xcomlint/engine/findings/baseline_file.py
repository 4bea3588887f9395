"""The baseline as JSON: one sorted entry a line, so that branches merge."""

import json
import os
from collections.abc import Iterable
from typing import NamedTuple

from xcomlint.config import ConfigError
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.findings.identity import Identity

VERSION = 2
_VERSION_KEY = "xcomlint-baseline"
_WHOLE_SITE_KEY = "every-task"


class Entry(NamedTuple):
    identity: Identity
    # Excuses its place for every DAG and task, as all entries of version 1 do.
    whole_site: bool = False


def as_text(entries: Iterable[Entry]) -> str:
    rows = [
        json.dumps(identity._asdict() | ({_WHOLE_SITE_KEY: True} if whole_site else {}))
        for identity, whole_site in sorted(entries)
    ]
    body = ",".join(f"\n    {row}" for row in rows) + ("\n  " if rows else "")
    return f'{{\n  "{_VERSION_KEY}": {VERSION},\n  "findings": [{body}]\n}}\n'


def read_entries(path: str, disk: RecordingDisk) -> list[Entry]:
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
    if version not in (1, VERSION) or not isinstance(rows := document.get("findings"), list):
        raise ConfigError(f"{path} is not a baseline written by xcomlint")
    for number, row in enumerate(rows, 1):
        for field in Identity._fields:
            if not isinstance(row, dict) or not isinstance(row.get(field), str):
                raise ConfigError(f"the baseline {path}: entry {number} has no text for `{field}`")
    return [
        Entry(
            Identity._make(row[field] for field in Identity._fields),
            whole_site=version == 1 or row.get(_WHOLE_SITE_KEY) is True,
        )
        for row in rows
    ]
