"""Plans the rewrite of one push site together with every reader of it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from xcomlint.fix.code.handlers import swallowing_handlers
from xcomlint.fix.code.reads import WrittenRead
from xcomlint.fix.code.syntax import path_of
from xcomlint.fix.edits import Action, DeclinedError, Edit, refusal
from xcomlint.fix.module import StorageModule
from xcomlint.fix.proof.deployment import StorageAccess
from xcomlint.fix.proof.evidence import Evidence, check_runs_in_worker
from xcomlint.fix.proof.imports import import_edits
from xcomlint.fix.proof.loading.loads import load_in_reader
from xcomlint.fix.proof.loading.relays import rows_relayed
from xcomlint.fix.proof.pushes import save_push
from xcomlint.fix.proof.readers import Readers
from xcomlint.fix.proof.results import ResultUses, uses_of_result
from xcomlint.fix.proof.rows import Row
from xcomlint.fix.proof.storable import check_storable
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.dag import PullVia
from xcomlint.model.index import PullUse, PushUse
from xcomlint.model.links import Links
from xcomlint.model.names import RETURN_KEY
from xcomlint.model.span import Span
from xcomlint.source.imports import is_inside
from xcomlint.source.tree import Node, span_of

_TOUCH_STORAGE = (Action.SAVE, Action.LOAD)  # a parameter is loaded before any `try`


class Rewrite(NamedTuple):
    """Edits that are made together or not at all.

    Rewrites do not depend on each other, even where they share a reader or one task relays
    another's value, because `load` lets through whatever was not saved.
    """

    edits: tuple[Edit, ...]
    modules: tuple[StorageModule, ...] = ()
    readers: int = 0


class _Loads(NamedTuple):
    edits: list[Edit]
    readers: set[Span]
    rows: list[Row]  # those that relays push included


class StoragePlanner:
    def __init__(self, evidence: Evidence, readers: Readers) -> None:
        self._evidence = evidence
        self._readers = readers
        self._storage = StorageAccess(evidence)

    def plan(self, uses: list[PushUse]) -> Rewrite:
        check_storable(self._evidence.model.deployment, uses)
        self._modules_of(use.links for use in uses)  # the cheap refusals first
        saved = save_push(self._evidence, self._readers, uses)
        loads = self._loads(saved.rows, set())
        graphs = list(dict.fromkeys(row.producer.links for row in loads.rows))
        edits = list(dict.fromkeys([*saved.edits, *loads.edits]))
        graphs = list(dict.fromkeys([*graphs, *(g for e in edits for g in self._running(e.node))]))
        modules = self._modules_of(graphs)
        reach = {path for links in graphs for path in self._evidence.reach(links)}
        for edit in [edit for edit in edits if edit.action in _TOUCH_STORAGE]:
            handlers = swallowing_handlers(self._evidence.references, edit.node, reach)
            edits += (Edit(handler, Action.RAISE_FIRST) for handler in handlers)
        _check_callers_are_deployed(edits, reach, modules)
        edits += import_edits(self._storage, edits, modules)
        edits += self._loads_in_tests(loads.rows, modules)
        _check_provided(modules, edits)
        return Rewrite(tuple(dict.fromkeys(edits)), tuple(modules), len(loads.readers))

    def _loads(self, rows: list[Row], relays: set[Span]) -> _Loads:
        """`relays` are the readers through which the value came here."""
        found = _Loads([], set(), list(rows))
        is_read = False
        for row in rows:
            readers = [
                each for each in self._readers.of(row.producer, row.key) if _reads(each, row)
            ]
            uses = uses_of_result(self._evidence, row.producer, row.key)
            for reader in readers:
                is_read |= isinstance(reader, PullUse)
                more = self._relayed(row, reader, relays) or _Loads(
                    load_in_reader(self._evidence, row, reader, uses), {_place(reader)}, []
                )
                found.edits.extend(more.edits)
                found.readers.update(more.readers)
                found.rows.extend(more.rows)
        if not is_read:
            reason = "no task reads it, and a reader outside the project would get a reference"
            raise DeclinedError(reason, None, "stop pushing it, or put `# noqa` on the line")
        return found

    def _relayed(self, row: Row, reader: PullUse | WrittenRead, relays: set[Span]) -> _Loads | None:
        """None where the reader must load the value itself."""
        if isinstance(reader, PullUse) and reader.pull.span not in relays:
            with suppress(DeclinedError):
                if rows := rows_relayed(self._evidence, row, reader):
                    return self._loads(rows, relays | {reader.pull.span})
        return None

    def _loads_in_tests(self, rows: list[Row], modules: list[StorageModule]) -> Iterator[Edit]:
        """Optional edits: under pytest, `save` stores only if the tests name a root."""
        for row in rows:
            for read in self._readers.in_tests(row.producer, row.key):
                with suppress(DeclinedError):
                    edits = load_in_reader(self._evidence, row, read, ResultUses([], [], []))
                    yield from [*edits, *import_edits(self._storage, edits, modules)]

    def _running(self, node: Node) -> Iterator[Links]:
        """An edit must suit every task that runs the code. Gives the DAGs that are deployed."""
        evidence = self._evidence
        uses = evidence.model.pull_sites.get(span_of(node), ())
        pulling = [(links, task) for links, task, pull in uses if pull.via is PullVia.CALL]
        for links, task in (*pulling, *evidence.tasks_around(node)):
            check_runs_in_worker(task)
            if not evidence.is_test(links.dag.path):
                yield links

    def _modules_of(self, graphs: Iterable[Links]) -> list[StorageModule]:
        return list(dict.fromkeys(self._storage.module_for(links.dag) for links in graphs))


def _reads(reader: PullUse | WrittenRead, row: Row) -> bool:
    """An unknown key of a `multiple_outputs` dict is never `return_value`."""
    key = reader.pull.key if isinstance(reader, PullUse) else reader.address.key
    return not (row.is_output and key == RETURN_KEY)


def _place(reader: PullUse | WrittenRead) -> Span:
    return reader.pull.span if isinstance(reader, PullUse) else span_of(reader.node)


def _check_callers_are_deployed(
    edits: list[Edit], reach: set[str], modules: list[StorageModule]
) -> None:
    """A script that calls the producer may not be able to import the module."""
    for edit in (edit for edit in edits if edit.action is Action.CALL_UNSAVED):
        path = path_of(edit.node)
        if path not in reach and not any(is_inside(path, os.path.dirname(m.path)) for m in modules):
            step = (
                "give the task a function of its own, which calls that one and returns its result"
            )
            raise refusal(edit.node, "the function is also called here, outside Airflow", step)


def _check_provided(modules: list[StorageModule], edits: list[Edit]) -> None:
    needed = {"load", *(edit.value for edit in edits if edit.action is Action.SAVE)}
    needed |= {"unsaved" for edit in edits if edit.action is Action.CALL_UNSAVED}
    for function in sorted(needed):
        for module in (module for module in modules if not module.provides(function)):
            reason = f"your edited `{STORAGE_MODULE}` has no `{function}`"
            raise DeclinedError(reason, Span(module.path, 1, 1, 1, 1), "put that function back")
