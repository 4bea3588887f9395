"""One project: its files, which of them the analysis starts from, and their facts."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from typing import NamedTuple

from xcomlint.config import Config, ConfigError
from xcomlint.engine.cache.fact_cache import FactCache
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.airflowignore import AirflowIgnores
from xcomlint.engine.discovery.discover import discover
from xcomlint.engine.discovery.pins import Pin, Pins
from xcomlint.engine.index import FileIndex
from xcomlint.engine.workers import InternalFailure, Worker
from xcomlint.model.facts import FileFacts
from xcomlint.model.span import Span
from xcomlint.settings.names import is_settings_file
from xcomlint.source.disk import Question
from xcomlint.source.imports import is_inside
from xcomlint.source.patterns import Patterns
from xcomlint.source.sources import Sources

_MAKES_DAG = re.compile(rb"DAG\(|@dag\b")

Progress = Callable[[int, int], None]
"""Told how many files are done, and out of how many."""


class Effort(NamedTuple):
    """How the work is done. None of this changes a result."""

    cache: bool = False
    jobs: int = 1
    progress: Progress | None = None


class ProjectFiles(NamedTuple):
    python: FileIndex
    settings: frozenset[str]


class Project:
    """Analyses each file at most once, however often it is asked."""

    def __init__(self, config: Config, disk: RecordingDisk, effort: Effort) -> None:
        self.config = config
        self.disk = disk
        self.sources = Sources(config.root, disk, config.import_roots)
        self._effort = effort
        self._excluded = Patterns(config.root, config.exclude)
        self._worker = Worker(config, self.sources)
        self._cache = FactCache(config, disk) if effort.cache else None
        self._earlier: dict[str, tuple[tuple[int, ...] | None, FileFacts]] = {}
        self._find_files()
        self._begin()
        self._check_catalogs()

    def forget(self, keys: Set[str]) -> None:
        """The disk's answers to these keys have changed. Facts that rest on none stay in use."""
        self._worker.forget(keys)
        known = {path: (self.airflow_version(path), facts) for path, facts in self._facts.items()}
        self._earlier = {
            path: (version, facts)
            for path, (version, facts) in (self._earlier | known).items()
            if keys.isdisjoint(facts.inputs)
        }
        if not all(map(_is_code, keys)):
            self._find_files()
        self._begin()

    def files_with(self, paths: Iterable[str]) -> ProjectFiles:
        """The project's files, and those named paths that discovery passed over."""
        python, settings = [], []
        for path in set(paths) - self._discovered:
            if self.disk.kind_of(path) == "folder":
                tree = discover(path, self.disk)
                python += tree.python
                settings += tree.settings
            elif path.endswith(".py"):
                python.append(path)
            elif is_settings_file(path):
                settings.append(path)
        index = self._index({*python, *self.tree.python}) if python else self._files.python
        return ProjectFiles(
            index, self._files.settings.union(settings) if settings else self._files.settings
        )

    def airflow_version(self, path: str) -> tuple[int, ...] | None:
        if self.config.airflow_version:
            return self.config.airflow_version
        pin = self.pin_for(path)
        return pin.version if pin else None

    def pin_for(self, path: str) -> Pin | None:
        return self._pins.pin_for(os.path.dirname(path))

    @property
    def is_mostly_analysed(self) -> bool:
        return self._analysed * 2 > len(self._files.python.direct)

    def has_discovered(self, path: str) -> bool:
        return path in self._discovered

    def owns(self, path: str) -> bool:
        """Whether the path is this project's, and not that of a project inside it."""
        return not any(is_inside(path, nested) for nested in self.tree.nested_roots)

    def is_excluded(self, path: str) -> bool:
        inside = bool(self.config.exclude) and is_inside(path, self.config.root)
        return inside and bool(self._excluded.verdict(path))

    def airflow_ignores(self, path: str) -> bool:
        return self._ignores.ignores(path)

    def facts_of(self, paths: Iterable[str]) -> dict[str, FileFacts]:
        """The facts of entry and settings files, less those that end in `failures`."""
        wanted = sorted(paths)
        fresh = [path for path in wanted if path not in self._facts and path not in self.failures]
        for path in fresh:
            if not path.endswith(".py"):
                self._read_settings(path)
        # Files that make DAGs go first, which spares following the code they use a second time.
        python = [path for path in fresh if path.endswith(".py")]
        self._analysed += len(python)
        makers = set(filter(self._makes_dag, python))
        self._analyse([path for path in python if path in makers], 0, len(python))
        self._analyse([path for path in python if path not in makers], len(makers), len(python))
        return {path: self._facts[path] for path in wanted if path in self._facts}

    def with_settings(self, paths: frozenset[str]) -> list[str]:
        """Those of the settings files that have something to say."""
        if paths not in self._telling:
            read = self.facts_of(path for path in paths if not self.is_excluded(path))
            telling = [path for path, facts in read.items() if facts.settings or facts.problems]
            self._telling[paths] = [*telling, *paths.intersection(self.failures)]
        return self._telling[paths]

    def save_cache(self) -> None:
        if self._cache:
            self._cache.save(self._discovered | self._facts.keys())

    def _find_files(self) -> None:
        root, disk = self.config.root, self.disk
        self.tree = discover(root, disk)
        self._discovered = {*self.tree.python, *self.tree.settings, *self.tree.folders}
        self._pins = Pins(root, disk)
        self._ignores = AirflowIgnores(root, disk, self.tree.settings, self.airflow_version)

    def _begin(self) -> None:
        self.failures: dict[str, InternalFailure] = {}
        self._files = ProjectFiles(self._index(self.tree.python), frozenset(self.tree.settings))
        self._facts: dict[str, FileFacts] = {}
        self._analysed = 0  # Python files
        self._used: dict[str, set[Span]] = defaultdict(set)
        self._telling: dict[frozenset[str], list[str]] = {}

    def _recall(self, path: str, version: tuple[int, ...] | None) -> FileFacts | None:
        if path in self._earlier and self._earlier[path][0] == version:
            return self._earlier[path][1]
        return self._cache.get(path, version) if self._cache else None

    def _makes_dag(self, path: str) -> bool:
        return self.sources.remembered(
            (_MAKES_DAG.pattern, path), lambda: bool(_MAKES_DAG.search(self.disk.bytes_of(path)))
        )

    def _index(self, files: Iterable[str]) -> FileIndex:
        return FileIndex(files, self.tree.folders, self.sources, self.disk)

    def _analyse(self, paths: Sequence[str], done_before: int, total: int) -> None:
        jobs = []
        for path in paths:
            version, used = self.airflow_version(path), frozenset(self._used[path])
            facts = self._recall(path, version)
            if facts and used.issuperset(facts.left_to_others):
                self._keep(facts)
            else:
                jobs.append((path, version, used))
        if not jobs:
            return
        self.disk.keep_asked()
        done_before += len(paths) - len(jobs)
        for done, result in enumerate(self._worker.run_all(jobs, self._effort.jobs), 1):
            if isinstance(result, InternalFailure):
                self.failures[result.path] = result
            else:
                self._keep(result)
                if self._cache:
                    self._cache.put(result, self.airflow_version(result.path))
            if self._effort.progress:
                self._effort.progress(done_before + done, total)

    def _keep(self, facts: FileFacts) -> None:
        self.disk.rely_on(facts.inputs)
        # A script that has no DAG and only imports an Airflow module is none of our business.
        if facts.problems and not facts.dags and not self.disk.mentions_airflow(facts.path):
            facts = facts._replace(problems=())
        self._facts[facts.path] = facts
        # A fix also reads excluded files, whose DAGs the findings do not count on.
        for span in () if self.is_excluded(facts.path) else facts.used:
            self._used[span.path].add(span)

    def _read_settings(self, path: str) -> None:
        """Never cached on disk: these files hold secrets."""
        from xcomlint.settings.read import read_settings

        self.disk.keep_asked()
        try:
            known = self._earlier.get(path)
            self._keep(known[1] if known else read_settings(path, self.disk, self.config.root))
        except Exception as error:
            self.failures[path] = InternalFailure.of(path, error)

    def _check_catalogs(self) -> None:
        if self.config.catalog:
            from xcomlint.catalog.load import CatalogError, load_catalog

            for path in self.config.catalog:
                self.disk.bytes_of(path)  # so that a change to it is noticed
            try:
                load_catalog(self.config.catalog)
            except CatalogError as error:
                raise ConfigError(str(error)) from None


def _is_code(key: str) -> bool:
    """Whether the key is the text of a file that has no say in which files count, or in pins."""
    return (
        key.startswith(Question.CONTENT)
        and key.endswith(".py")
        and not key.endswith(os.sep + "setup.py")
    )
