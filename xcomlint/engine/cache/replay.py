"""Repeats the output of an earlier command when nothing that it looked at has changed.

This runs before click or any analysis is imported, so it must import next to nothing.
"""

import json
import os
import sys

from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.cache.store import FOLDER_NAME, Store
from xcomlint.source.disk import digest

Outcome = tuple[str, str, int]
"""Standard output, standard error and the exit status."""

_ENVIRONMENT = ("NO_COLOR", "FORCE_COLOR", "TERM")


class Replay:
    def __init__(self, arguments: list[str]) -> None:
        self._folder = os.getcwd()
        terminal = sys.stdout.isatty(), [os.environ.get(name) for name in _ENVIRONMENT]
        values = (argument.rpartition("=")[2] for argument in arguments)
        targets = [os.path.realpath(value) for value in values if os.path.isabs(value)]
        self._command = digest(ascii((self._folder, arguments, targets, terminal)).encode())
        # Hooks pass other files every time: sixteen slots keep the folder from growing.
        self._name = f"run-{self._command[0]}"

    def recall(self) -> Outcome | None:
        body = Store(self._nearest_cached_root()).read(self._name)
        if body is None:
            return None
        command, answers, (output, errors, status) = json.loads(body)
        if command != self._command or not RecordingDisk().still_gives(answers):
            return None
        return output, errors, status

    def remember(self, root: str, disk: RecordingDisk, outcome: Outcome) -> None:
        Store(root).write(self._name, json.dumps([self._command, disk.answers(), outcome]).encode())

    def _nearest_cached_root(self) -> str:
        folder = self._folder
        while not os.path.isdir(os.path.join(folder, FOLDER_NAME)):
            if (parent := os.path.dirname(folder)) == folder:
                return self._folder
            folder = parent
        return folder
