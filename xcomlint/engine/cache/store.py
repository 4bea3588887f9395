"""The files of the cache folder. One that is missing, damaged or out of date reads as None.

So does one that was copied here, as by a checkout: it could make any check pass.
"""

import os
import sys

import xcomlint
from xcomlint.source.disk import digest

FOLDER_NAME = ".xcomlint_cache"
FOLDER_VARIABLE = "XCOMLINT_CACHE_DIR"
_STAMP = "xcomlint-stamp"


class Store:
    def __init__(self, root: str) -> None:
        self.folder = os.environ.get(FOLDER_VARIABLE) or os.path.join(root, FOLDER_NAME)
        self._signature = _installation().encode(errors="replace")

    def read(self, name: str) -> bytes | None:
        path = os.path.join(self.folder, name)
        if not os.path.isfile(path):
            return None
        try:
            with open(path, "rb") as file:
                seal, body = file.readline(), file.read()
            return body if seal == self._seal(body) else None
        except OSError:
            return None

    def write(self, name: str, body: bytes) -> None:
        """Replace the file in one step, so that other runs see the old one or the new."""
        from contextlib import suppress

        scratch = os.path.join(self.folder, f"{name}.{os.urandom(6).hex()}.tmp")
        try:
            with suppress(OSError):
                self._create_folder()
                with open(scratch, "xb") as file:
                    file.write(self._seal(body) + body)
                os.replace(scratch, os.path.join(self.folder, name))
        finally:
            with suppress(OSError):
                os.unlink(scratch)

    def _create_folder(self) -> None:
        os.makedirs(self.folder, exist_ok=True)
        # The variable may name a folder with other files, which git must go on seeing.
        if not os.listdir(self.folder):
            with open(os.path.join(self.folder, ".gitignore"), "wb") as file:
                file.write(b"*\n")
        if not os.path.lexists(stamp := os.path.join(self.folder, _STAMP)):
            open(stamp, "xb").close()

    def _seal(self, body: bytes) -> bytes:
        # The system sets these two when a file is made, so a committed cache cannot forge them.
        stamp = os.lstat(os.path.join(self.folder, _STAMP))
        origin = f"{stamp.st_ino} {stamp.st_ctime_ns} ".encode()
        return digest(origin + self._signature + body).encode() + b"\n"


def _installation() -> str:
    """Text that changes with Python, with our own files, and with any package installed."""
    parts: list[object] = [sys.version, sys.prefix, xcomlint.__version__]
    parts += [
        os.stat(folder).st_mtime_ns
        for folder in sys.path
        if folder.endswith("-packages") and os.path.isdir(folder)
    ]
    folders = list(xcomlint.__path__)
    for folder in folders:
        for entry in os.scandir(folder):
            if entry.name.endswith((".py", ".toml", ".json")):
                parts.append(entry.stat().st_mtime_ns)
            elif entry.name != "__pycache__" and entry.is_dir():
                folders.append(entry.path)
    return repr(parts)
