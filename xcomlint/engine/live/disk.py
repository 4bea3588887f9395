"""A disk whose answers can change, and that says which of them did."""

import os
import time
from collections import defaultdict
from collections.abc import Mapping

from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.roots import ancestors
from xcomlint.source.disk import Question, question_in

Stamp = tuple[object, ...]

# File times are coarse: a second write within one tick would leave the same stamp.
_TICK_NS = 2_000_000_000


class LiveDisk(RecordingDisk):
    def __init__(self) -> None:
        super().__init__()
        self.buffers: Mapping[str, bytes] = {}
        self._keys: set[str] = set()
        self._keys_about: dict[str, list[str]] = defaultdict(list)
        self._stamps: dict[str, Stamp | None] = {}

    def lay_over(self, buffers: Mapping[str, bytes]) -> set[str]:
        """Replace the unsaved buffers. Returns the keys whose answers changed."""
        old, self.buffers = self.buffers, dict(buffers)
        edited = {path for path in {*old, *buffers} if old.get(path) != buffers.get(path)}
        # A buffer need not have a file, so opening or closing one can change its folder.
        return self._ask_again(edited.union(map(os.path.dirname, old.keys() ^ buffers.keys())))

    def look_again(self) -> set[str]:
        """Notice what other programs changed. Returns the keys whose answers changed."""
        self._sort_keys()
        old, self._stamps = self._stamps, {path: self._stamp(path) for path in self._keys_about}
        return self._ask_again(
            {path for path, stamp in self._stamps.items() if not stamp or stamp != old.get(path)}
        )

    def rely_on(self, answers: Mapping[str, str]) -> None:
        """Nothing replays an editor's run, and old answers would pile up."""

    def _ask_again(self, paths: set[str]) -> set[str]:
        self._sort_keys()
        keys = (key for path in paths for key in self._keys_about.get(path, ()))
        before = {key: self.fingerprint(key) for key in keys}
        for key in before:
            del self._fingerprints[key]
        for path in paths:
            self.forget(path)
        self._contents |= self.buffers
        self._overlaid = tuple(self.buffers)
        return {key for key, answer in before.items() if self.fingerprint(key) != answer}

    def _stamp(self, path: str) -> Stamp | None:
        """What git tracks below a folder changes with the repository's index."""
        folders = ancestors(path) if path in self._tracked else ()
        stamps = [_stamp(path), *(_stamp(os.path.join(up, ".git", "index")) for up in folders)]
        return None if None in stamps else tuple(stamps)

    def _sort_keys(self) -> None:
        """File each new key under the path whose change would change its answer."""
        self.keep_asked()
        fresh = self._kept.union(self._fingerprints) - self._keys
        self._keys |= fresh
        for key in fresh:
            question, path = question_in(key)
            about = os.path.dirname(path) if question is Question.KIND else path
            self._keys_about[about].append(key)


def _stamp(path: str) -> Stamp | None:
    """What changes with the file or folder; None while it is too new to tell."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return (0,)
    if abs(time.time_ns() - status.st_mtime_ns) < _TICK_NS:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
