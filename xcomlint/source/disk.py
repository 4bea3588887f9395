"""Every look at the file system that can change a result, in a form that a cache can replay."""

import os
from collections.abc import Mapping
from enum import StrEnum
from hashlib import blake2b

from xcomlint import limits

VOLATILE = frozenset({"__pycache__", ".xcomlint_cache"})
"""Tools create these between runs, and nothing in them is ever checked."""


class Question(StrEnum):
    """What can be asked about a path. With the path after it, it is the key of its answer."""

    CONTENT = "content:"
    KIND = "kind:"  # file or folder, by the listing of its folder
    NAMES = "names:"
    # The rest are answered by engine/cache/recording.py.
    CHILDREN = "children:"
    EXISTS = "exists:"
    WHOLE_CONTENT = "whole-content:"
    MENTIONS_AIRFLOW = "mentions-airflow:"
    TRACKED = "tracked:"


class TooLargeError(OSError):
    def __init__(self) -> None:
        super().__init__(f"the file is larger than {limits.FILE_BYTES:,} bytes")


class Disk:
    """A memoised view of files, with unsaved buffers laid over them. Paths are absolute."""

    def __init__(self, overlays: Mapping[str, bytes] | None = None) -> None:
        self._contents = dict(overlays or {})
        self._overlaid = tuple(self._contents)
        self._listings: dict[str, dict[str, bool]] = {}
        self._fingerprints: dict[str, str] = {}
        self.asked: set[str] = set()
        """The keys of the questions asked since this was last cleared."""

    def read(self, path: str) -> bytes:
        self.asked.add(Question.CONTENT + path)
        if (data := self._contents.get(path)) is None:
            # Opening a named pipe would block for ever.
            if os.path.exists(path) and not os.path.isfile(path):
                raise OSError("not a regular file")
            with open(path, "rb") as file:
                if os.fstat(file.fileno()).st_size > limits.FILE_BYTES:
                    raise TooLargeError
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
        self.asked.add(Question.KIND + path)
        return self._kind(path) == "file"

    def is_folder(self, path: str) -> bool:
        self.asked.add(Question.KIND + path)
        return self._kind(path) == "folder"

    def names_in(self, folder: str) -> list[str]:
        self.asked.add(Question.NAMES + folder)
        return sorted(self._listing(folder))

    def fingerprint(self, key: str) -> str:
        """Today's answer to a question from `asked`, as a short string."""
        if (answer := self._fingerprints.get(key)) is None:
            answer = self._fingerprints[key] = self._answer(*question_in(key))
        return answer

    def forget(self, path: str) -> None:
        """Look at the file or folder again when it is next asked about."""
        self._contents.pop(path, None)
        self._listings.pop(path, None)

    def _answer(self, question: Question, path: str) -> str:
        if question is Question.KIND:
            return self._kind(path)
        if question is Question.NAMES:
            return digest(os.fsencode("/".join(sorted(self._listing(path)))))
        try:
            return digest(self.read(path))
        except OSError as error:
            return type(error).__name__

    def _kind(self, path: str) -> str:
        folder, name = os.path.split(path)
        is_folder = self._listing(folder).get(name)
        return "" if is_folder is None else "folder" if is_folder else "file"

    def _listing(self, folder: str) -> dict[str, bool]:
        """Each name in the folder, and whether it is itself a folder."""
        if (listing := self._listings.get(folder)) is None:
            try:
                listing = {
                    entry.name: _is_folder(entry)
                    for entry in os.scandir(folder)
                    if entry.name not in VOLATILE
                }
            except (OSError, ValueError):
                listing = {}
            for path in self._overlaid:
                if os.path.dirname(path) == folder:
                    listing[os.path.basename(path)] = False
            self._listings[folder] = listing
        return listing


def question_in(key: str) -> tuple[Question, str]:
    name, colon, path = key.partition(":")
    return Question(name + colon), path


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a symlink loop
        return False


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=12).hexdigest()
