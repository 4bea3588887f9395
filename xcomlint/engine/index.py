"""Which files the analysis starts from, and which of them a named file can matter to.

The answers err on the side of too many: the analysis then shows what a file really uses.
"""

import os
from collections.abc import Iterable, Iterator, Set
from functools import cached_property

from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.source.import_graph import ImportGraph
from xcomlint.source.other_dags import may_pull_from_other_dag, names_any
from xcomlint.source.sources import Sources

# A data file may be found by listing a folder, but its reader must still name the format.
_FORMAT_WORDS = {".yml": b"yaml", ".yaml": b"yaml", ".json": b"json"}


class FileIndex:
    def __init__(self, files: Iterable[str], sources: Sources, disk: RecordingDisk) -> None:
        self._disk = disk
        self.imports = ImportGraph(files, sources)
        self.files = self.imports.files
        self.direct = {path for path in self.files if disk.mentions_airflow(path)}

    @cached_property
    def entries(self) -> set[str]:
        """The files that mention Airflow or XCom, and those that import such a file."""
        return set(self.imports.reaching(self.direct))

    def pulling_across_dags(self, paths: Iterable[str]) -> set[str]:
        """Those of the files that hold a pull which may name a DAG."""
        return {path for path in paths if may_pull_from_other_dag(path, self.imports.sources)}

    def pulling_from(self, dag_ids: Set[str], analysed: Set[str]) -> set[str]:
        """The other files that reach both a string with one of the ids, and such a pull."""
        ids, read = [each.encode(errors="ignore") for each in dag_ids], self._disk.bytes_of
        quoting = self.containing(quote + each for each in ids for quote in (b"'", b'"'))
        # Many files spell an id elsewhere than after a quote. Only those that pull are parsed.
        spelling = (p for p in self.files if p not in analysed and any(e in read(p) for e in ids))
        naming = (
            path
            for path in quoting | self.pulling_across_dags(spelling)
            if path in analysed or names_any(path, dag_ids, self.imports.sources)
        )
        return {
            path
            for path in self.imports.reaching(naming)
            if path not in analysed and self.pulling_across_dags(self.imports.reached_from([path]))
        }

    def users(self, paths: Iterable[str]) -> set[str]:
        """The files themselves, and the Python files that may reach one of them."""
        found = set(paths)
        needles = {
            needle for path in found if not path.endswith(".py") for needle in _needles(path)
        }
        starts = [*self.containing(needles), *(path for path in found if path.endswith(".py"))]
        # A DAG file that defines no function or class has nothing for a loader to ask for.
        if any(path not in self.direct or self.imports.defines_code(path) for path in starts):
            starts += self.imports.loading_any
        return found.union(self.imports.reaching(starts))

    def containing(self, needles: Iterable[bytes]) -> set[str]:
        read = self._disk.bytes_of
        return {path for needle in needles for path in self.files if needle in read(path)}


def _needles(path: str) -> Iterator[bytes]:
    """What the code that reads a template or data file must hold, even with a computed name."""
    stem, suffix = os.path.splitext(os.path.basename(path))
    yield os.fsencode(suffix or stem)
    if word := _FORMAT_WORDS.get(suffix):
        yield word
    elif suffix:
        yield b"yaml"  # the name may stand in a YAML file that the code reads
