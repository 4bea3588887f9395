"""Finds everything that may read an XCom row: in the model first, then in the plain text."""

import ast
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from xcomlint.fix.code.reads import (
    LOADERS,
    Address,
    Read,
    computed_imports,
    may_name_a_dag,
    may_read,
    reads_in,
    reads_in_template,
    template_files,
)
from xcomlint.fix.code.syntax import Source
from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.proof.evidence import Evidence, Placed, named
from xcomlint.model.dag import Pull, PullVia
from xcomlint.model.index import PullUse
from xcomlint.model.links import Links
from xcomlint.model.names import HOLE, is_known, may_match
from xcomlint.model.span import Span


class Unfollowed(NamedTuple):
    """A read that the analysis did not see any task of this DAG make."""

    source: Source
    read: Read


class Readers:
    def __init__(self, evidence: Evidence, repaired: Mapping[Span, list[str]]) -> None:
        """`repaired` has the task ids that broken pulls name once they are repaired."""
        self._evidence = evidence
        self._files = evidence.files
        self._repaired = repaired
        self._by_task: dict[Links, dict[str, list[PullUse]]] = {}
        self._unfollowed: dict[Links, list[Unfollowed]] = {}
        self._reads: dict[str, list[Unfollowed]] = {}
        self._file_names: dict[str, set[str]] = {}
        self._templates: dict[Links, list[tuple[Span, Address]]] = {}

    def of(self, producer: Placed, key: str) -> list[PullUse | Unfollowed]:
        """Declines if the DAG may hold a reader that neither search can find."""
        links, task = producer
        _check_fully_seen(links)
        self._files.check_readable(self._empty_files)
        for span, address in self._in_template_files(links):
            if address.fits(task.task_id, key):
                raise DeclinedError("a template file reads it, and would get the path", span)
        near = self._pulls_by_task(links)
        names = (task.task_id, HOLE) if is_known(task.task_id) else near
        pulls = [use for name in names for use in near.get(name, ())]
        pulls += (
            use for use in self._far_pulls if may_match(use.pull.dag_id or "", links.dag.dag_id)
        )
        unfollowed = [
            *self._unfollowed_reads(links),
            *(each for each in self._far_reads if _is_aimed_at(each.read.address, producer)),
        ]
        return [
            *(use for use in pulls if self._address(use.pull).fits(task.task_id, key)),
            *(each for each in unfollowed if each.read.address.fits(task.task_id, key)),
        ]

    def _address(self, pull: Pull) -> Address:
        # On Airflow 3 a pull without ids reads less, but the version may be about to change.
        task_ids = (HOLE,) if pull.task_ids is None else pull.task_ids
        return Address((*task_ids, *self._repaired.get(pull.span, ())), pull.key or HOLE)

    def _pulls_by_task(self, links: Links) -> dict[str, list[PullUse]]:
        if links not in self._by_task:
            found = self._by_task[links] = defaultdict(list)
            for task in links.dag.tasks:
                for pull in (pull for pull in task.pulls if pull.dag_id is None):
                    names = {n if is_known(n) else HOLE for n in self._address(pull).task_ids}
                    for name in sorted(names):
                        found[name].append(PullUse(links, task, pull))
        return self._by_task[links]

    def _unfollowed_reads(self, links: Links) -> list[Unfollowed]:
        if links not in self._unfollowed:
            siblings = self._evidence.dags_by_file[links.dag.path]
            followed = _followed_lines(siblings)
            self._unfollowed[links] = [
                each
                for path in self._evidence.reach(links)
                for each in self._reads_of(path)
                if not _is_followed(each, followed) or self._may_get_other_ids(each)
                if self._may_run(links, each)
            ] + [
                each
                for path in self._imported_at_run_time(links)
                for each in self._reads_of(path)
                if not _is_followed(each, followed)
            ]
        return self._unfollowed[links]

    def _imported_at_run_time(self, links: Links) -> list[str]:
        evidence = self._evidence
        starts = {
            start
            for loader in LOADERS
            for source in evidence.sources_with(links, loader)
            for start in computed_imports(source, loader)
        }
        paths = (path for start in sorted(starts) for path in self._files.modules_starting(start))
        return self._files.reached_from(
            path for path in paths if not evidence.is_dag_file(path) and not evidence.is_test(path)
        )

    def _reads_of(self, path: str) -> list[Unfollowed]:
        if path not in self._reads:
            sources = [self._files.source(path)] if may_read(self._files.text(path)) else []
            self._reads[path] = [Unfollowed(s, read) for s in sources for read in reads_in(s)]
        return self._reads[path]

    def _may_get_other_ids(self, found: Unfollowed) -> bool:
        """A helper may also be called where the analysis did not go: a macro, a dead branch."""
        source, (node, address) = found
        helper = source.function_of(node)
        if helper is None or all(map(is_known, (*address.task_ids, address.key))):
            return False
        return isinstance(node, ast.Call) and not self._evidence.tasks_running(source, helper)

    def _may_run(self, links: Links, found: Unfollowed) -> bool:
        """Whether a chain of names leads from the DAG's file to the read."""
        pending, seen = [(found.source, found.read.node)], set()
        while pending:
            source, node = pending.pop()
            *_, (_, statement) = source.ancestors(node)
            match statement:
                case _ if source.path == links.dag.path:
                    return True
                case (
                    ast.FunctionDef(name=name)
                    | ast.AsyncFunctionDef(name=name)
                    | ast.ClassDef(name=name)
                ):
                    pass
                case ast.Assign(targets=[ast.Name(id=name)]):
                    pass
                case _:
                    return True
            if statement not in seen:
                seen.add(statement)
                reach = self._evidence.reach(links)
                pending += self._evidence.references.to(source, statement, name, reach)
        return False

    def _in_template_files(self, links: Links) -> list[tuple[Span, Address]]:
        if links not in self._templates:
            paths = self._template_files(links)
            # A JSON file that is too large to read is data.
            self._files.check_readable(path for path in paths if not path.endswith(".json"))
            self._templates[links] = [each for path in paths for each in self._template_reads(path)]
        return self._templates[links]

    def _template_files(self, links: Links) -> list[str]:
        """The files that the DAG's code names, and those that they include."""
        pending, suffixes, found = list(self._evidence.reach(links)), set[str](), set[str]()
        for path in pending:
            if path not in self._file_names:
                text = self._files.text(path)
                is_searched = path.endswith(".py") or "{%" in text
                self._file_names[path] = set(template_files(text) if is_searched else ())
            for suffix in self._file_names[path] - suffixes:
                suffixes.add(suffix)
                named = {
                    other
                    for other in self._files.ending_in(suffix)
                    if os.path.basename(other) == suffix or _is_near(other, links.dag.path, suffix)
                }
                pending += named - found
                found |= named
        return sorted(found)

    def _template_reads(self, path: str) -> Iterator[tuple[Span, Address]]:
        text = self._files.text(path)
        if (start := text.find("xcom_pull")) >= 0:
            line = text.count("\n", 0, start) + 1
            yield from ((Span(path, line, 1, line, 1), each) for each in reads_in_template(text))

    @cached_property
    def _empty_files(self) -> list[str]:
        project = self._evidence.project
        return sorted(path for path in project.python_files if not project.disk.bytes_of(path))

    @cached_property
    def _far_pulls(self) -> list[PullUse]:
        sites = self._evidence.pull_sites.values()
        return [use for uses in sites for use in uses if use.pull.dag_id is not None]

    @cached_property
    def _far_reads(self) -> list[Unfollowed]:
        """Reads anywhere in the project that name a DAG, and that no task was seen to make."""
        paths = self._evidence.project.python_files
        paths = [path for path in sorted(paths) if may_name_a_dag(self._files.text(path))]
        followed = _followed_lines(self._evidence.model.graphs if paths else [])
        found = []
        for path in paths:
            with suppress(DeclinedError):  # a file that does not parse runs no task
                found += self._reads_of(path)
        return [e for e in found if e.read.address.dag_id and not _is_followed(e, followed)]


def _check_fully_seen(links: Links) -> None:
    if not links.has_unseen_readers and not links.dag.more_edges:
        return
    for task in links.dag.tasks:
        if note := task.unseen_pulls:
            raise DeclinedError(f"{named(task)} may read it unseen: {note.text}", note.span)
    # Other gaps, such as an id that is known only in part, hide no task and no argument.
    for gap in links.dag.gaps[-1:] if links.dag.more_tasks or links.dag.more_edges else ():
        raise DeclinedError(f"the DAG may have readers that are not known: {gap.text}", gap.span)


def _followed_lines(graphs: list[Links]) -> dict[tuple[str, int], list[Pull]]:
    found = defaultdict(list)
    for links in (links for links in graphs if links.dag.unused_code is None):
        for pull in {pull.span: pull for task in links.dag.tasks for pull in task.pulls}.values():
            for line in range(pull.span.line, pull.span.end_line + 1):
                found[pull.span.path, line].append(pull)
    return found


def _is_followed(found: Unfollowed, followed: Mapping[tuple[str, int], list[Pull]]) -> bool:
    span = found.source.span(found.read.node)
    pulls = followed.get((span.path, span.line), ())
    if isinstance(found.read.node, ast.Call):
        return any(pull.span == span for pull in pulls)
    return any(pull.via is PullVia.TEMPLATE for pull in pulls)


def _is_aimed_at(address: Address, producer: Placed) -> bool:
    """Code that this DAG does not reach counts only if it names the DAG or the task."""
    names_something = address.dag_id != HOLE or producer.task.task_id in address.task_ids
    return names_something and may_match(address.dag_id or "", producer.dag.dag_id)


def _is_near(path: str, dag_path: str, suffix: str) -> bool:
    """A computed name such as f"{table}.sql" may be any such file below the DAG's folder."""
    return suffix[0] in "._-" and path.startswith(os.path.dirname(dag_path) + os.sep)
