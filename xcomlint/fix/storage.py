"""Plans the rewrite of one push site together with every reader of it."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from xcomlint.fix.code.handlers import check_not_swallowed
from xcomlint.fix.code.syntax import Def, Function, Node, Source
from xcomlint.fix.edits import MODULE, Action, DeclinedError, Edit
from xcomlint.fix.module import StorageModule
from xcomlint.fix.proof.callers import tasks_given_result
from xcomlint.fix.proof.deployment import Deployment
from xcomlint.fix.proof.evidence import Evidence, check_runs_plainly
from xcomlint.fix.proof.loads import load_in_reader
from xcomlint.fix.proof.mapping import must_stay_mappable
from xcomlint.fix.proof.pushes import check_storable, save_push
from xcomlint.fix.proof.readers import Readers, Unfollowed
from xcomlint.model.index import PushUse
from xcomlint.model.links import Links
from xcomlint.model.payload import Shape
from xcomlint.model.span import Span
from xcomlint.source.imports import is_inside

_HOLDS_NO_DICT = (Shape.SCALAR, Shape.TEXT, Shape.BYTES, Shape.FRAME)


class Rewrite(NamedTuple):
    """Edits that are made together or not at all.

    Rewrites do not depend on each other, even where they share a reader or one task relays
    another's value, because `load` lets through whatever was not saved.
    """

    edits: tuple[Edit, ...]
    modules: tuple[StorageModule, ...] = ()
    readers: int = 0
    may_reorder_dicts: bool = False


class StoragePlanner:
    def __init__(self, evidence: Evidence, readers: Readers) -> None:
        self._evidence = evidence
        self._readers = readers
        self._deployment = Deployment(evidence)
        self._checked: dict[Node, list[StorageModule]] = {}

    def plan(self, uses: list[PushUse]) -> Rewrite:
        evidence, span = self._evidence, uses[0].push.span
        check_storable(uses)
        self._modules_of(use.links for use in uses)  # the cheap refusals first
        saved = save_push(evidence, uses)
        edits = list(saved.edits)
        places: dict[Node, Source] = {saved.node: evidence.files.source(span.path)}
        is_read = False
        for row in saved.rows:
            for reader in self._readers.of(row.producer, row.key):
                loaded = load_in_reader(evidence, row, reader)
                places[loaded.node] = loaded.source
                edits += [loaded.edit] if loaded.edit else []
                is_read |= not isinstance(reader, Unfollowed)
        if not is_read:
            raise DeclinedError(
                "no task reads it, and a reader outside the project would get a path"
            )
        if any(must_stay_mappable(evidence, self._readers, row) for row in saved.rows):
            edits[0] = _mappable(edits[0], span)
        graphs = list(dict.fromkeys(row.producer.links for row in saved.rows))
        modules = self._modules_of(graphs)
        for node, source in places.items():
            modules += self._check_place(source, node, graphs)
        modules = list(dict.fromkeys(modules))
        _check_provided(modules, edits)
        edits += (self._import_for(source, node, modules) for node, source in places.items())
        reorders = any(map(_may_reorder_dicts, uses))
        return Rewrite(tuple(dict.fromkeys(edits)), tuple(modules), len(places) - 1, reorders)

    def _modules_of(self, graphs: Iterable[Links]) -> list[StorageModule]:
        return list(dict.fromkeys(self._deployment.module_for(links.dag) for links in graphs))

    def _check_place(self, source: Source, node: Node, graphs: list[Links]) -> list[StorageModule]:
        """An edit must suit every task that runs the code. Gives the modules that they import."""
        evidence = self._evidence
        if node not in self._checked:
            pulls = evidence.pull_sites.get(source.span(node), ())
            runners = [(use.links, use.task) for use in pulls] + [
                *evidence.tasks_around(source, node)
            ]
            for _, task in runners:
                check_runs_plainly(task)
            running = dict.fromkeys(links for links, _ in runners if links.dag.unused_code is None)
            deployed = [links for links in running if not evidence.is_test(links.dag.path)]
            self._check_errors_are_loud(source, node, deployed)
            self._checked[node] = self._modules_of(deployed)
        self._check_errors_are_loud(source, node, graphs)
        return self._checked[node]

    def _check_errors_are_loud(self, source: Source, node: Node, graphs: list[Links]) -> None:
        if not isinstance(node, Def):  # a parameter is loaded before any `try`
            reach = {path for links in graphs for path in self._evidence.reach(links)}
            check_not_swallowed(self._evidence.references, source, node, reach)

    def _import_for(self, source: Source, node: Node, modules: list[StorageModule]) -> Edit:
        folders = {os.path.dirname(module.path) for module in modules}
        if isinstance(node, Function) and not any(is_inside(source.path, f) for f in folders):
            # A caller outside Airflow could not import the module.
            tasks_given_result(self._evidence, source, node)
        return self._deployment.import_for(source, node, folders)


def _check_provided(modules: list[StorageModule], edits: list[Edit]) -> None:
    for function in sorted({"save", *(edit.value for edit in edits if edit.value)}):
        for module in (module for module in modules if not module.provides(function)):
            reason = f"your edited `{MODULE}` has no `{function}`"
            raise DeclinedError(reason, Span(module.path, 1, 1, 1, 1))


def _mappable(edit: Edit, span: Span) -> Edit:
    if edit.action is not Action.SAVE or edit.name:
        raise DeclinedError("`.expand` needs this task's result to be a list or dict", span)
    return edit._replace(action=Action.SAVE_MAPPABLE)


def _may_reorder_dicts(use: PushUse) -> bool:
    return use.links.dag.airflow_major != 2 and use.push.content.shape not in _HOLDS_NO_DICT
