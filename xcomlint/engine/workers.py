"""Runs the analyser on entry files, in this process or in several."""

import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from xcomlint.config import Config
from xcomlint.model.facts import FileFacts
from xcomlint.model.span import Span
from xcomlint.settings.names import is_settings_file
from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources

if TYPE_CHECKING:
    from xcomlint.dags.analyse import Analyser

Job = tuple[str, tuple[int, ...] | None, frozenset[Span]]
"""An entry file, its Airflow version, and the definitions in it that other files' DAGs use."""

_FILES_PER_PROCESS = 50  # fewer do not repay starting one
_CHUNK = 10
_OBJECTS_KEPT = 2_000_000  # about 320 MB of trees and values
_CHANGES_KEPT = 100  # the calls that files share hold on to the old trees of edited ones


class InternalFailure(NamedTuple):
    path: str
    cause: str

    @classmethod
    def of(cls, path: str, error: Exception) -> "InternalFailure":
        import traceback

        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{os.path.basename(frame.filename)}:{frame.lineno}"
        # An error's text may quote its input, and a settings file holds secrets.
        detail = f": {error}"[:200] if not is_settings_file(path) else ""
        return cls(path, f"{type(error).__name__}{detail} (at {place})")


@contextmanager
def collector_off() -> Iterator[None]:
    """The cycle collector triples the time that parsing takes."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _collect_garbage() -> None:
    """Where the collector stayed off, all garbage is young, and the facts so far need no scan."""
    stayed_off = gc.get_count()[0] > _OBJECTS_KEPT
    gc.unfreeze()  # see buffer.py
    gc.collect(0 if stayed_off else 2)


class Worker:
    def __init__(self, config: Config, sources: Sources) -> None:
        self._config = config
        self._sources = sources
        self._analyser: Analyser | None = None
        self._objects = 0
        self._changes = 0

    def forget(self, keys: Set[str]) -> None:
        self._sources.forget(keys)
        self._changes += 1

    def run(self, job: Job) -> FileFacts | InternalFailure:
        with collector_off():
            if self._objects > _OBJECTS_KEPT or self._changes >= _CHANGES_KEPT:
                self._analyser, self._objects, self._changes = None, 0, 0
                self._sources.drop_trees()
                _collect_garbage()
            analyser = self._analyser = self._analyser or self._new_analyser()
            before = gc.get_count()[0]
            try:
                return analyser.analyse(*job)
            except Exception as error:
                self._analyser = None  # its state is no longer to be trusted
                return InternalFailure.of(job[0], error)
            finally:
                self._objects += gc.get_count()[0] - before

    def run_all(self, jobs: Sequence[Job], processes: int) -> Iterator[FileFacts | InternalFailure]:
        """One result for each job, in order."""
        done = 0
        if (processes := min(processes, len(jobs) // _FILES_PER_PROCESS)) > 1:
            self._new_analyser()  # forked processes then share its imports
            for result in _run_in_processes(self._config, jobs, processes):
                done += 1
                yield result
        yield from map(self.run, jobs[done:])

    def _new_analyser(self) -> "Analyser":
        from xcomlint.dags.analyse import Analyser

        config = self._config
        return Analyser(
            self._sources,
            max_items=config.max_items,
            catalog_files=config.catalog,
        )


_process_worker: Worker


def _run_in_processes(
    config: Config, jobs: Sequence[Job], processes: int
) -> Iterator[FileFacts | InternalFailure]:
    """Stops early where processes cannot be had, or one of them dies."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # A spawned Python would otherwise import from the working directory: the checked project.
    os.environ["PYTHONSAFEPATH"] = "1"
    context = get_context("fork" if sys.platform == "linux" else "spawn")
    with suppress(OSError, NotImplementedError, BrokenExecutor):
        pool = ProcessPoolExecutor(processes, context, _start_process, (config,))
        try:
            yield from pool.map(_run_in_process, jobs, chunksize=_CHUNK)
        finally:
            pool.shutdown(cancel_futures=True)


def _start_process(config: Config) -> None:
    from threading import Thread

    global _process_worker
    Thread(target=_end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent winds the run down
    _process_worker = Worker(config, Sources(config.root, Disk(), config.import_roots))


def _end_with_parent() -> None:
    """A killed parent would leave us waiting for work, with its output still open."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_in_process(job: Job) -> FileFacts | InternalFailure:
    return _process_worker.run(job)
