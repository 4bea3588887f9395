"""The Airflow version that a project's requirements, lock files and images name."""

import os
import re
from collections.abc import Iterator

from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.source.text import decode_lines

Version = tuple[int, ...]

_PIN_FILE = re.compile(
    r"(?i).*(requirements|constraints).*\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|pipfile(\.lock)?"
    r"|(poetry|uv|pdm)\.lock|pylock.*\.toml|environment\.ya?ml|.*(docker|container)file(\..*)?"
    r"|.*compose.*\.ya?ml"
)
# Folders that hold a project's deployment files beside its code.
_PIN_FOLDERS = (
    *("requirements", "docker", ".docker", "dockerfiles", ".devcontainer"),
    *("deploy", "deployment", "infra", "airflow"),
)

_NUMBER = r"([123](?:\.\d{1,3}){0,2})(?!\d)"
_PACKAGE = r"apache[-_.]airflow(?:[-_]core)?"
_EXACT = (
    rf'name = "{_PACKAGE}"\s+version = "{_NUMBER}',
    rf'"{_PACKAGE}":\s*\{{[^{{}}]*?"version":\s*"=={_NUMBER}',
    rf"(?:apache|bitnami|bitnamilegacy)/airflow:(?:slim-|\$\{{\w+:?-)?{_NUMBER}",
    rf"puckel/docker-airflow:{_NUMBER}",
    rf"astronomer/ap-airflow:{_NUMBER}",
    r"(?:astrocrpublic\.azurecr\.io/|astronomer/astro-)runtime:(3\.\d+)-\d",
    rf"\bAIRFLOW_VERSION(?:[ \t]*[=:]|[ \t])[ \t]*[\"']?{_NUMBER}",
    rf"/airflow/constraints-{_NUMBER}",
)
# Astro Runtime 4 to 13 all hold Airflow 2; the tags for Airflow 3 look like `3.0-4`.
_ASTRO_FOR_2 = r"astronomer/astro-runtime:(?:[4-9]|1[0-3])\.\d"
_REQUIREMENT = (
    rf"(?<![\w-]){_PACKAGE}(?:\s*\[[^\]\[]*\])?"
    r"""(?:["']?[ \t]*=[ \t]*(?:\{[^{}]*?version\s*=\s*)?["']|[ \t]*\(?)"""
    r"((?:[ \t,]*+[<>=!~^]*+[ \t]*+\d[\w.*]*+){1,20})"
)


class Pins:
    def __init__(self, root: str, disk: RecordingDisk) -> None:
        self._root = root
        self._disk = disk
        self._versions: dict[str, Version | None] = {}

    def version_for(self, folder: str) -> Version | None:
        """The lowest of the nearest pins, or None when they name different major versions."""
        if folder not in self._versions:
            parent = os.path.dirname(folder)
            if pins := self._pins_in(folder) or self._pins_beside(folder):
                agree = len({pin[0] for pin in pins}) == 1
                version = min(pins, key=lambda pin: (len(pin) == 1, pin)) if agree else None
            else:
                version = None if folder in (self._root, parent) else self.version_for(parent)
            self._versions[folder] = version
        return self._versions[folder]

    def _pins_beside(self, folder: str) -> list[Version]:
        children = self._disk.children(folder)
        folders = [os.path.join(folder, name) for name in _PIN_FOLDERS if children.get(name)]
        return [pin for each in folders for pin in self._pins_in(each)]

    def _pins_in(self, folder: str) -> list[Version]:
        any_text = os.path.basename(folder) == "requirements"
        return [
            pin
            for name, is_folder in self._disk.children(folder).items()
            if not is_folder and (_PIN_FILE.fullmatch(name) or (any_text and name.endswith(".txt")))
            for pin in pins_in(self._disk.bytes_of(os.path.join(folder, name)))
        ]


def pins_in(data: bytes) -> Iterator[Version]:
    if b"airflow" not in (lowered := data.lower()) and b"runtime:" not in lowered:
        return
    text = re.sub(r"(?m)#.*", "", "\n".join(decode_lines(data, "")))
    for pattern in _EXACT:
        yield from map(_numbers, re.findall(pattern, text))
    if re.search(_ASTRO_FOR_2, text):
        yield (2,)
    # A lock file also lists what other packages ask for, which says less than the lock.
    if "[[package]]" not in text:
        for specifier in re.findall(_REQUIREMENT, text, re.IGNORECASE):
            if pin := _pinned_by(specifier):
                yield pin


def _pinned_by(specifier: str) -> Version | None:
    """The lowest version allowed, if all that are allowed share its major version."""
    lowest: Version | None = None
    major = None
    for operator, number in re.findall(rf"([<>=!~^]*)[ \t]*{_NUMBER}[\w.*]*", specifier):
        version = _numbers(number)
        if operator in ("", "=", "==", "===", "~=", "~", "^"):
            return version
        if operator in (">", ">="):
            lowest = version
        elif operator in ("<", "<="):
            major = version[0] - (operator == "<" and not any(version[1:]))
    if lowest is None:
        return (2,) if major == 2 else None
    return lowest if lowest[0] in (3, major) else None


def _numbers(text: str) -> Version:
    return tuple(map(int, text.split(".")))
