"""A disk that remembers all that a whole run relied on, and knows how to walk a project."""

import os
from collections.abc import Iterable, Mapping

from xcomlint import limits
from xcomlint.source.disk import Disk, Question, TooLargeError, digest, question_in
from xcomlint.source.tracked import tracked_files


class RecordingDisk(Disk):
    def __init__(self, overlays: Mapping[str, bytes] | None = None) -> None:
        super().__init__(overlays)
        self._wholes: dict[str, bytes] = {}
        self._tracked: dict[str, list[str]] = {}
        self._mentions: dict[str, bool] = {}
        self._kept: set[str] = set()
        self._answers: set[tuple[str, str]] = set()

    def children(self, folder: str) -> dict[str, bool]:
        """Each name in the folder, in order, and whether it is a folder that is no link."""
        self._kept.add(Question.NAMES + folder)
        return {name: kind == "folder" for name, kind in self._listing(folder).items()}

    def kind_of(self, path: str) -> str:
        """`file`, `folder` or nothing, found without listing the parent folder."""
        return self._recorded(Question.EXISTS + path)

    def mentions_airflow(self, path: str) -> bool:
        """Whether the file says `airflow`, `xcom` or `dagfactory`. An unreadable one may."""
        try:
            data = self.read(path)
            if path not in self._mentions:
                self._mentions[path] = _mentions_airflow(data)
            return self._mentions[path]
        except TooLargeError:
            return bool(self._recorded(Question.MENTIONS_AIRFLOW + path))
        except PermissionError:
            return True
        except OSError:  # a dangling link, a link loop, a pipe
            return False

    def read_whole(self, path: str) -> bytes:
        """For our own files, which grow with the project and so have no size limit."""
        self._kept.add(Question.WHOLE_CONTENT + path)
        if path not in self._wholes:
            if not os.path.isfile(path):
                raise OSError("not a regular file")
            with open(path, "rb") as file:
                self._wholes[path] = file.read()
        return self._wholes[path]

    def tracked(self, folder: str) -> list[str]:
        """The files below the folder that git tracks."""
        self._kept.add(Question.TRACKED + folder)
        if folder not in self._tracked:
            names = os.fsdecode(tracked_files(folder)).split("\0")[:-1]
            self._tracked[folder] = [os.path.join(folder, *name.split("/")) for name in names]
        return self._tracked[folder]

    def keep_asked(self) -> None:
        """Call before anything that clears `asked`."""
        self._kept |= self.asked

    def rely_on(self, answers: Mapping[str, str]) -> None:
        self._answers.update(answers.items())

    def answers(self) -> list[tuple[str, str]]:
        """All that the run relied on. A folder's listing stands for the kinds of all in it."""
        self.keep_asked()
        keys, outdated = set(), []
        for key, answer in self._answers:
            if answer == self.fingerprint(key):
                self._kept.add(key)
            else:  # another process looked at another time
                outdated.append((key, answer))
        for key in self._kept:
            question, path = question_in(key)
            keys.add(Question.NAMES + os.path.dirname(path) if question is Question.KIND else key)
        return outdated + [(key, self.fingerprint(key)) for key in keys]

    def still_gives(self, answers: Iterable[Iterable[str]]) -> bool:
        return all(self.fingerprint(key) == answer for key, answer in answers)

    def forget(self, path: str) -> None:
        super().forget(path)
        self._wholes.pop(path, None)
        self._tracked.pop(path, None)
        self._mentions.pop(path, None)

    def _recorded(self, key: str) -> str:
        self._kept.add(key)
        return self.fingerprint(key)

    def _answer(self, question: Question, path: str) -> str:
        if question is Question.TRACKED:
            return digest(ascii(self.tracked(path)).encode())
        if question is Question.EXISTS:
            if os.path.isdir(path):
                return "folder"
            return "file" if os.path.lexists(path) or path in self._overlaid else ""
        if question is Question.MENTIONS_AIRFLOW:
            return "yes" if _large_file_mentions_airflow(path) else ""
        if question is Question.WHOLE_CONTENT:
            try:
                return digest(self.read_whole(path))
            except OSError as error:
                return type(error).__name__
        return super()._answer(question, path)


def _mentions_airflow(data: bytes) -> bool:
    # Without its NULs, a DAG saved as UTF-16 is seen, and reported as unparsable.
    text = data.lower().replace(b"\0", b"")
    return b"airflow" in text or b"xcom" in text or b"dagfactory" in text


def _large_file_mentions_airflow(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            tail = b""
            while block := file.read(limits.FILE_BYTES):
                if _mentions_airflow(tail + block):
                    return True
                tail = block[-16:]
    except OSError:
        return True
    return False
