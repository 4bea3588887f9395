"""Which files the analysis starts from, and which of them a named file can matter to.

The answers err on the side of too many: the analysis then shows what a file really uses.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cached_property

from xcomlint.catalog.load import built_in_words
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.model.names import may_match
from xcomlint.source.import_graph import ImportGraph
from xcomlint.source.other_dags import dags_pulled_from
from xcomlint.source.sources import Sources

# A data file may be found by listing a folder, but its reader must still name the format.
_FORMAT_WORDS = {".yml": b"yaml", ".yaml": b"yaml", ".json": b"json"}
_INCLUDES = re.compile(rb"\{%[-+\s]*(?:include|import|from|extends)\b")


class FileIndex:
    def __init__(
        self, files: Iterable[str], folders: Set[str], sources: Sources, disk: RecordingDisk
    ) -> None:
        self._disk = disk
        self._read = disk.bytes_of
        self._folders = folders
        self.imports = ImportGraph(files, sources)
        self.files = self.imports.files
        self.direct = {path for path in self.files if disk.mentions_airflow(path)}

    @cached_property
    def entries(self) -> set[str]:
        """The files that mention Airflow or XCom, and those that import such a file."""
        return set(self.imports.reaching(self.direct))

    def pulling_from(self, dag_ids: Set[str]) -> set[str]:
        """The files that hold a pull which may name one of these DAGs."""
        return {
            path
            for path, named in (self._dags_pulled_from.items() if dag_ids else ())
            if any(may_match(name, dag_id) for name in named for dag_id in dag_ids)
        }

    @cached_property
    def _dags_pulled_from(self) -> dict[str, set[str]]:
        paths = [*self.files, *self._templates]
        found = ((path, dags_pulled_from(path, self.imports.sources)) for path in paths)
        return {path: named for path, named in found if named}

    @cached_property
    def _templates(self) -> list[str]:
        endings = built_in_words().template_file_endings.patterns
        return [path for path in self.files_in() if path.endswith(endings)]

    def files_in(self, is_wanted: Callable[[str], bool] | None = None) -> Iterator[str]:
        """The files, of any type, in the project's folders."""
        for folder in filter(is_wanted, self._folders):
            children = self._disk.children(folder).items()
            yield from (os.path.join(folder, name) for name, is_folder in children if not is_folder)

    def users(self, paths: Iterable[str]) -> set[str]:
        """The files themselves, and the Python files that may reach one of them."""
        found = set(paths)
        needles = self._needles_of([path for path in found if not path.endswith(".py")])
        starts = [*self.containing(needles), *(path for path in found if path.endswith(".py"))]
        # A DAG file that defines no function or class has nothing for a loader to ask for.
        if any(path not in self.direct or self.imports.defines_code(path) for path in starts):
            starts += self.imports.loading_any
        return found.union(self.imports.reaching(starts))

    def _needles_of(self, paths: list[str]) -> set[bytes]:
        """Code may name only the template that includes one of these files."""
        needles: set[bytes] = set()
        while fresh := {needle for path in paths for needle in _needles(path)} - needles:
            needles |= fresh
            paths = [path for path in self._including if any(n in self._read(path) for n in fresh)]
        return needles

    @cached_property
    def _including(self) -> list[str]:
        return [path for path in self._templates if _INCLUDES.search(self._read(path))]

    def containing(self, needles: Iterable[bytes]) -> set[str]:
        return {path for needle in needles for path in self.files if needle in self._read(path)}


def _needles(path: str) -> Iterator[bytes]:
    """What the code that reads a template or data file must hold, even with a computed name."""
    stem, suffix = os.path.splitext(os.path.basename(path))
    yield os.fsencode(suffix or stem)
    if word := _FORMAT_WORDS.get(suffix):
        yield word
    elif suffix:
        yield b"yaml"  # the name may stand in a YAML file that the code reads
