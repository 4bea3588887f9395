"""Every look at the file system that can change a result, in a form that a cache can replay."""

import os
import stat
from collections.abc import Mapping, Set
from enum import StrEnum
from hashlib import sha256

from xcomlint import limits

VOLATILE = frozenset({"__pycache__", ".xcomlint_cache"})
"""Tools create these between runs, and nothing in them is ever checked."""


class Question(StrEnum):
    """What can be asked about a path. With the path after it, it is the key of its answer."""

    CONTENT = "content:"
    KIND = "kind:"  # file or folder, by the listing of its folder
    NAMES = "names:"  # all in a folder, with their kinds
    # The rest are answered by engine/cache/recording.py.
    EXISTS = "exists:"
    WHOLE_CONTENT = "whole-content:"
    MENTIONS_AIRFLOW = "mentions-airflow:"
    TRACKED = "tracked:"


_QUESTIONS = {question.value: question for question in Question}
_FILE, _FOLDER, _LINKED_FOLDER = "file", "folder", "linked folder"


class TooLargeError(OSError):
    def __init__(self) -> None:
        super().__init__(f"the file is larger than {limits.FILE_BYTES:,} bytes")


class Disk:
    """A memoised view of files, with unsaved buffers laid over them. Paths are absolute."""

    def __init__(self, overlays: Mapping[str, bytes] | None = None) -> None:
        self._contents = dict(overlays or {})
        self._overlaid = tuple(self._contents)
        self._listings: dict[str, dict[str, str]] = {}
        self._fingerprints: dict[str, str] = {}
        self.asked: set[str] = set()
        """The keys of the questions asked since this was last cleared."""

    def read(self, path: str) -> bytes:
        self.asked.add(Question.CONTENT + path)
        if (data := self._contents.get(path)) is None:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):  # opening a named pipe would block for ever
                raise OSError("not a regular file")
            if status.st_size > limits.FILE_BYTES:
                raise TooLargeError
            with open(path, "rb", buffering=0) as file:
                data = self._contents[path] = file.read()
        elif len(data) > limits.FILE_BYTES:  # a buffer
            raise TooLargeError
        return data

    def bytes_of(self, path: str) -> bytes:
        """The file's contents, or none if it cannot be read."""
        try:
            return self.read(path)
        except OSError:
            return b""

    def is_file(self, path: str) -> bool:
        return self._kind(path) == _FILE

    def is_folder(self, path: str) -> bool:
        return self._kind(path) in (_FOLDER, _LINKED_FOLDER)

    def names_in(self, folder: str) -> list[str]:
        self.asked.add(Question.NAMES + folder)
        return list(self._listing(folder))

    def files_in(self, folder: str) -> dict[str, bool]:
        """Each name in the folder, and whether it is a file. Linked folders are left out."""
        self.asked.add(Question.NAMES + folder)
        listing = self._listing(folder).items()
        return {name: kind == _FILE for name, kind in listing if kind != _LINKED_FOLDER}

    def fingerprint(self, key: str) -> str:
        """Today's answer to a question from `asked`, as a short string."""
        if (answer := self._fingerprints.get(key)) is None:
            answer = self._fingerprints[key] = self._answer(*question_in(key))
        return answer

    def fingerprints(self, keys: Set[str]) -> dict[str, str]:
        known = self._fingerprints
        return {key: known[key] if key in known else self.fingerprint(key) for key in keys}

    def files_read(self) -> tuple[str, ...]:
        """Those in `asked`."""
        start = Question.CONTENT
        return tuple(sorted(key.removeprefix(start) for key in self.asked if key.startswith(start)))

    def forget(self, path: str) -> None:
        """Look at the file or folder again when it is next asked about."""
        self._contents.pop(path, None)
        self._listings.pop(path, None)

    def _answer(self, question: Question, path: str) -> str:
        if question is Question.KIND:
            folder, name = os.path.split(path)
            return self._listing(folder).get(name, "")
        if question is Question.NAMES:
            return digest(ascii(self._listing(path)).encode())
        try:
            return digest(self.read(path))
        except OSError as error:
            return type(error).__name__

    def _kind(self, path: str) -> str:
        self.asked.add(key := Question.KIND + path)
        if (kind := self._fingerprints.get(key)) is None:
            kind = self._fingerprints[key] = self._answer(Question.KIND, path)
        return kind

    def _listing(self, folder: str) -> dict[str, str]:
        """Each name in the folder, in order, with its kind."""
        if (listing := self._listings.get(folder)) is None:
            try:
                entries = os.scandir(folder)
                kinds = {each.name: _kind_of(each) for each in entries if each.name not in VOLATILE}
            except (OSError, ValueError):
                kinds = {}
            for path in self._overlaid:
                if os.path.dirname(path) == folder:
                    kinds[os.path.basename(path)] = _FILE
            listing = self._listings[folder] = dict(sorted(kinds.items()))
        return listing


def question_in(key: str) -> tuple[Question, str]:
    name, colon, path = key.partition(":")
    return _QUESTIONS[name + colon], path


def _kind_of(entry: os.DirEntry[str]) -> str:
    try:
        if not entry.is_dir():
            return _FILE
    except OSError:  # a symlink loop
        return _FILE
    return _LINKED_FOLDER if entry.is_symlink() else _FOLDER


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:24]  # most processors have instructions for it
