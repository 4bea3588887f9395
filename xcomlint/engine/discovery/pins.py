"""The Airflow version that runs a folder's DAGs, by the pins in it and around it."""

import json
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from xcomlint.catalog.load import built_in_words
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.pin_texts import (
    Version,
    Weight,
    deployed_versions,
    installed_versions,
)
from xcomlint.settings.names import is_for_tests

_DEPTH_OF_DEPLOYMENTS = 2  # as in infra/terraform/mwaa/main.tf


class Pin(NamedTuple):
    weight: Weight
    version: Version
    path: str


class Pins:
    def __init__(self, root: str, disk: RecordingDisk) -> None:
        self._root = root
        self._disk = disk
        self._words = built_in_words()
        self._best: dict[str, list[Pin]] = {}

    def pin_for(self, folder: str) -> Pin | None:
        """The lowest of the pins that count, or None when they name different major versions."""
        pins = self._pins_for(folder)
        if len({pin.version[0] for pin in pins}) != 1:
            return None
        return min(pins, key=lambda pin: (len(pin.version) == 1, pin.version))

    def _pins_for(self, folder: str) -> list[Pin]:
        if folder not in self._best:
            pins = _firmest(self._pins_in(folder))
            if not pins or pins[0].weight is not Weight.EXACT:
                parent = os.path.dirname(folder)
                above = [] if folder in (self._root, parent) else self._pins_for(parent)
                pins = _preferred(_firmest(pins + self._pins_beside(folder)), above)
            self._best[folder] = pins
        return self._best[folder]

    def _pins_beside(self, folder: str) -> list[Pin]:
        children = self._disk.children(folder)
        names = self._words.deployment_folders.patterns
        folders = [os.path.join(folder, name) for name in names if children.get(name)]
        pins = [pin for each in folders for pin in self._pins_in(each)]
        is_pinned = any(pin.weight is Weight.EXACT for pin in pins)
        for _ in range(0 if is_pinned else _DEPTH_OF_DEPLOYMENTS):
            folders = [path for each in folders for path in self._paths_in(each, folders=True)]
            pins += [pin for each in folders for pin in self._pins_in(each, installs=False)]
        return pins

    def _pins_in(self, folder: str, *, installs: bool = True) -> list[Pin]:
        in_requirements = os.path.basename(folder) == "requirements"
        pins = []
        for path in self._paths_in(folder, folders=False):
            name = os.path.basename(path)
            versions: list[tuple[Weight, Version]] = []
            if installs and (
                name.lower() in self._words.install_files
                or (in_requirements and name.endswith(".txt"))
            ):
                versions += installed_versions(self._text(path))
            elif name in self._words.deployment_files:
                versions += deployed_versions(self._text(path))
            for_tests = versions and is_for_tests(path[len(self._root) :], or_development=True)
            pins += [Pin(Weight.FOR_TESTS if for_tests else w, each, path) for w, each in versions]
        return pins

    def _paths_in(self, folder: str, *, folders: bool) -> Iterator[str]:
        children = self._disk.children(folder).items()
        return (os.path.join(folder, name) for name, is_folder in children if is_folder == folders)

    def _text(self, path: str) -> str:
        """Without comments, and empty if it cannot hold a pin. A BOM counts, as it does for pip."""
        data = self._disk.bytes_of(path)
        text = data.decode(json.detect_encoding(data), "replace")
        telling = any(word in text.lower() for word in ("airflow", "runtime:", "mwaa"))
        return re.sub(r"(?m)#.*", "", text) if telling else ""


def _firmest(pins: list[Pin]) -> list[Pin]:
    weight = min((pin.weight for pin in pins), default=None)
    return [pin for pin in pins if pin.weight is weight]


def _preferred(near: list[Pin], above: list[Pin]) -> list[Pin]:
    """A more exact pin wins over a nearer one, unless their major versions differ."""
    if not near or not above:
        return near or above
    if above[0].weight >= near[0].weight:
        return near
    same_major = near[0].version[0] == above[0].version[0]
    return above if same_major or near[0].weight is Weight.FOR_TESTS else near
