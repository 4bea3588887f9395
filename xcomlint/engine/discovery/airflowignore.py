"""The files that Airflow is told not to load."""

import os
from collections.abc import Callable, Collection
from functools import cached_property

from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.pin_texts import Version
from xcomlint.source.patterns import Patterns, is_ignored, read_airflowignore

_NAME = ".airflowignore"


class AirflowIgnores:
    def __init__(
        self,
        root: str,
        disk: RecordingDisk,
        settings_files: Collection[str],
        version_of: Callable[[str], Version | None],
    ) -> None:
        self._root = root
        self._disk = disk
        self._settings_files = settings_files
        self._version_of = version_of
        self._files: dict[str, tuple[str, ...]] = {}
        self._patterns: dict[tuple[str, str | None], Patterns] = {}

    def ignores(self, path: str) -> bool:
        """Where deployments differ in their syntax, a file that any of them loads is checked."""
        files = self._files_for(os.path.dirname(path))
        return bool(files) and all(
            is_ignored((self._read(file, syntax) for file in files), path)
            for syntax in self._chosen_syntaxes or [None]
        )

    def _files_for(self, folder: str) -> tuple[str, ...]:
        """Nearest first."""
        if folder not in self._files:
            parent = os.path.dirname(folder)
            above = () if folder in (self._root, parent) else self._files_for(parent)
            own = [os.path.join(folder, _NAME)] if _NAME in self._disk.children(folder) else []
            self._files[folder] = (*own, *above)
        return self._files[folder]

    def _read(self, file: str, syntax: str | None) -> Patterns:
        key = file, syntax
        if key not in self._patterns:
            if syntax is None and (version := self._version_of(file)):
                syntax = "regexp" if version[0] < 3 else "glob"  # Airflow's own default
            data = self._disk.bytes_of(file)
            self._patterns[key] = read_airflowignore(os.path.dirname(file), data, syntax)
        return self._patterns[key]

    @cached_property
    def _chosen_syntaxes(self) -> set[str]:
        from xcomlint.settings.ignore_syntax import ignore_syntaxes

        return ignore_syntaxes(self._settings_files, self._disk)
