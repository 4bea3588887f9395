"""Which files may use which, told from their bytes alone.

The answers err on the side of too many: the analysis then shows what a file really uses.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from xcomlint.engine.cache.recording import RecordingDisk

_IMPORT = re.compile(
    rb"import(?:_module|__|(?<![\w.]import))\b[ \t]*"
    rb"(?:\((?:[^()#]+|#.*)*|(?:[^\\\r\n;#]+|\\\r?\n)*)"
)
_SOURCE = re.compile(r"\bfrom[ \t]*([\w.]+)[ \t\\\r\n]*$")
_DOTTED = re.compile(r"[\w.]{1,250}|\*")
_OTHER_DAG = re.compile(
    rb"xcom_pull\s*\((?:(?:[^()]|\([^()]*\)){0,400}?(?:dag_id|\*\*)|[^=()]{0,200},[^=(),]{1,200}[,)])"
    rb"|XCom\w*\.get_"
)
# A data file may be found by listing a folder, but its reader must still name the format.
_FORMAT_WORDS = {".yml": b"yaml", ".yaml": b"yaml", ".json": b"json"}


class Index:
    def __init__(self, files: Iterable[str], disk: RecordingDisk) -> None:
        self._disk = disk
        self.files = sorted(files)
        self.direct = {path for path in self.files if disk.mentions_airflow(path)}

    @cached_property
    def entries(self) -> set[str]:
        """The files that mention Airflow or XCom, and those that import such a file."""
        others = [path for path in self.files if path not in self.direct]
        return _with_importers(self.direct, self._importers_among(others))

    @cached_property
    def pulling_across_dags(self) -> set[str]:
        """The files with a pull that may name a DAG, by keyword or by position."""
        return {path for path in self.direct if _OTHER_DAG.search(self._disk.bytes_of(path))}

    def users(self, paths: Iterable[str]) -> set[str]:
        """The files themselves, and the Python files that may reach one of them."""
        found = set(paths)
        needles = {
            needle for path in found if not path.endswith(".py") for needle in _needles(path)
        }
        return _with_importers(found | self.containing(needles), self._importers)

    def containing(self, needles: Iterable[bytes]) -> set[str]:
        read = self._disk.bytes_of
        return {path for needle in needles for path in self.files if needle in read(path)}

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        return self._importers_among(self.files)

    def _importers_among(self, files: Iterable[str]) -> dict[str, list[str]]:
        importers = defaultdict(list)
        for path in files:
            for name in set(_imported_names(self._disk.bytes_of(path))):
                importers[_absolute(name, path) if name[0] == "." else name].append(path)
        return importers


def _with_importers(paths: Iterable[str], importers: dict[str, list[str]]) -> set[str]:
    found = set(paths)
    pending = [path for path in found if path.endswith(".py")]
    while pending and importers:
        for name in _module_names(pending.pop()):
            fresh = [path for path in importers.get(name, ()) if path not in found]
            found.update(fresh)
            pending += fresh
    return found


def _module_names(path: str) -> Iterator[str]:
    """Every dotted name that the file has under some import root."""
    parts = path.removesuffix(".py").removesuffix(os.sep + "__init__").split(os.sep)
    for start in range(len(parts)):
        yield ".".join(parts[start:])
        yield ".".join([*parts[start:-1], "*"])


def _absolute(name: str, importer: str) -> str:
    rest = name.lstrip(".")
    package = importer.split(os.sep)[: len(rest) - len(name)]
    return ".".join([*package, rest] if rest else package)


def _imported_names(data: bytes) -> Iterator[str]:
    for match in _IMPORT.finditer(data):
        window = max(match.start() - 300, 0)
        start = max(data.rfind(b"\n", window, match.start()), window)
        if b"\\" in data[max(start - 2, 0) : start]:
            start = window
        yield from _names_in(data[start : match.start()], match[0])


@lru_cache(maxsize=4096)
def _names_in(before: bytes, statement: bytes) -> tuple[str, ...]:
    """Each module that one import statement or `import_module` call may run."""
    words = list(dict.fromkeys(_DOTTED.findall(statement.decode(errors="replace"))[1:]))
    if source := _SOURCE.search(before.decode(errors="replace")):
        package = source[1] if source[1].endswith(".") else source[1] + "."
        words = [package + word for word in words]
    names = []
    for word in words:
        # `import_module(f"jobs.{name}")` leaves "jobs.", which stands for any module in there.
        dotted = word + "*" if word.endswith(".") else word
        names += [dotted[: dot.start()] or "." for dot in re.finditer(r"\.|$", dotted)]
    return tuple(names)


def _needles(path: str) -> Iterator[bytes]:
    """What the code that reads a template or data file must hold, even with a computed name."""
    stem, suffix = os.path.splitext(os.path.basename(path))
    yield os.fsencode(suffix or stem)
    if word := _FORMAT_WORDS.get(suffix):
        yield word
    elif suffix:
        yield b"yaml"  # the name may stand in a YAML file that the code reads
