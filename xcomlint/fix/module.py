"""The `xcom_storage.py` of a DAGs folder: writing it, and telling who last changed it."""

import os
import re
from enum import Enum, auto
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.source.disk import Disk
from xcomlint.source.tree import SourceFile, UnusableSourceError

REVISION = 2
"""Raise it with every change to the module's source, so that older copies are updated."""

# Every release must recognise these two lines and compute the checksum in the same way.
_STAMP = re.compile(rb"# xcomlint: revision (\d+), checksum ([0-9a-f]{16})\n")
_ROOT = re.compile(rb'^ROOT = "([^"\n]*)"$', re.MULTILINE)

# Neither the module nor its callers can change first, so for a moment it serves both kinds of call.
# It is stamped as revision 1 then: after a kill, the next `--fix` goes on from there.
_OLD_CALLS = b"""

# An update by `xcomlint check --fix` was interrupted. Run it again.
load_each = load_values = load
_new_save = save


def save(value, *, mappable=False):
    return _new_save(value)
"""


class ModuleState(Enum):
    ABSENT = auto()
    GENERATED = auto()
    EDITED = auto()
    FOREIGN = auto()


class StorageModule(NamedTuple):
    path: str
    state: ModuleState
    data: bytes | None = None
    revision: int = 0

    @property
    def root(self) -> str | None:
        found = _ROOT.search(_with_lf(self.data or b""))
        return found[1].decode(errors="replace") if found else None

    @property
    def is_outdated(self) -> bool:
        return 0 < self.revision < REVISION

    @property
    def can_be_current(self) -> bool:
        """Whether it is of our revision, or may be replaced by it."""
        return self.revision >= REVISION or self.state in (
            ModuleState.ABSENT,
            ModuleState.GENERATED,
        )

    def provides(self, function: str) -> bool:
        if self.state is not ModuleState.EDITED:
            return self.state is not ModuleState.FOREIGN
        try:
            return function in SourceFile(self.path, self.data or b"").tree.locals
        except UnusableSourceError:
            return False

    def updated(self, root: str, *, with_old_calls: bool = False) -> bytes:
        """The file with this root, in the newer of its own revision and ours."""
        current = self.data is not None and self.revision >= REVISION
        if self.data is not None and current and self.root == root:
            return self.data
        if self.data and current:
            text = _with_lf(self.data)
        elif with_old_calls:
            text = _stamped(_source() + _OLD_CALLS, 1)
        else:
            text = _stamped(_source(), REVISION)
        text = _ROOT.sub(lambda _: b'ROOT = "%b"' % root.encode(), text, count=1)
        return text.replace(b"\n", b"\r\n") if b"\r\n" in (self.data or b"") else text


def read_module(folder: str, disk: Disk) -> StorageModule:
    path = os.path.join(folder, f"{STORAGE_MODULE}.py")
    package = os.path.join(folder, STORAGE_MODULE, "__init__.py")
    if disk.is_file(package):
        return StorageModule(package, ModuleState.FOREIGN)
    if not disk.is_file(path):
        return StorageModule(path, ModuleState.ABSENT)
    try:
        data = disk.read(path)
    except OSError:
        return StorageModule(path, ModuleState.FOREIGN)
    text = _with_lf(data)
    stamp = _STAMP.search(text)
    if stamp is None:
        return StorageModule(path, ModuleState.FOREIGN, data)
    unedited = stamp[2] == _checksum(text.replace(stamp[0], b"", 1))
    return StorageModule(
        path, ModuleState.GENERATED if unedited else ModuleState.EDITED, data, int(stamp[1])
    )


def _source() -> bytes:
    """A formatter is kept away, as its changes would count as the user's edits."""
    source = Path(__file__).with_name("runtime").joinpath(f"{STORAGE_MODULE}.py").read_bytes()
    return b"# fmt: off\n" + _with_lf(source)


def _stamped(source: bytes, revision: int) -> bytes:
    return b"# xcomlint: revision %d, checksum %b\n%b" % (revision, _checksum(source), source)


def _checksum(source: bytes) -> bytes:
    return sha256(_ROOT.sub(b"", source, count=1)).hexdigest()[:16].encode()


def _with_lf(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
