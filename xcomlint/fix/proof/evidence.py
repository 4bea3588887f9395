"""The model and the syntax of one project, side by side."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from xcomlint.fix.code.files import Files
from xcomlint.fix.code.mentions import Mentions
from xcomlint.fix.code.references import References
from xcomlint.fix.code.syntax import Def, Function, Node, Source, contains, last_name
from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.inputs import FixInputs
from xcomlint.model.dag import Dag, Runs, Task
from xcomlint.model.facts import Flow
from xcomlint.model.index import Index, PullUse, PushUse
from xcomlint.model.links import Links
from xcomlint.model.names import display
from xcomlint.model.span import Span

_ISOLATING = ("virtualenv", "external_python", "externalpython")


class Placed(NamedTuple):
    """A task in its DAG."""

    links: Links
    task: Task

    @property
    def dag(self) -> Dag:
        return self.links.dag

    @property
    def identity(self) -> tuple[Links, str]:
        return self.links, self.task.task_id


class Evidence:
    def __init__(self, flow: Flow, project: FixInputs) -> None:
        self.project = project
        self.model = Index(flow)
        self.files = Files(project)
        self.references = References(self.files)
        self.mentions = Mentions(self.files)
        self._runners: dict[str, dict[Function | None, list[Placed]]] = {}
        self._holding: dict[tuple[Links, str], list[Source]] = {}
        self._reach: dict[Links, list[str]] = {}

    def tasks_running(self, source: Source, function: Function | None) -> list[Placed]:
        """The tasks whose own callable this is."""
        if source.path not in self._runners:
            runners = self._runners[source.path] = defaultdict(list)
            for span, tasks in self._by_function.get(source.path, {}).items():
                runners[source.function_at(span)] += tasks
        return self._runners[source.path].get(function, []) if function else []

    def tasks_around(self, source: Source, node: Node) -> list[Placed]:
        """The tasks whose callable is the node or holds it, however deep."""
        functions = (scope for scope in (node, *source.scopes(node)) if isinstance(scope, Function))
        return [task for function in functions for task in self.tasks_running(source, function)]

    def tasks_made_around(self, span: Span) -> Iterator[Placed]:
        """The tasks made by a call that holds the span."""
        for site, tasks in self._by_line.get((span.path, span.line), {}).items():
            if contains(site, span):
                yield from tasks

    def definitions(
        self, source: Source, callee: ast.expr
    ) -> Iterator[tuple[Source, Def | ast.ClassDef]]:
        """The project's functions and classes that a name in this file may stand for."""
        if not (name := last_name(callee)):
            return
        aliases = (each for each in source.bindings[name] if isinstance(each, ast.alias))
        name = next((each.name for each in aliases), name)
        for path in self.files.reached_from([source.path]):
            text = self.files.text(path)
            if f"def {name}" in text or f"class {name}" in text:
                home = self.files.source(path)
                found = home.bindings[name]
                yield from ((home, each) for each in found if isinstance(each, Def | ast.ClassDef))

    def is_called_directly(self, source: Source, function: Function) -> bool:
        return any(source.function_at(span) is function for span in self._called[source.path])

    def is_dag_file(self, path: str) -> bool:
        return path in self.dags_by_file

    def is_test(self, path: str) -> bool:
        *folders, name = PurePath(path.removeprefix(self.project.root)).parts
        is_named_so = name.startswith("test_") or name.endswith("_test.py")
        return name == "conftest.py" or (is_named_so and not {"tests", "test"}.isdisjoint(folders))

    def reach(self, links: Links) -> list[str]:
        """The files whose code the DAG may run."""
        if links not in self._reach:
            tasks = links.dag.tasks
            spans = [each for task in tasks for each in (task.span, task.function) if each]
            paths = (span.path for span in spans if span.path.endswith(".py"))
            self._reach[links] = self.files.reached_from([links.dag.path, *paths])
        return self._reach[links]

    def sources_with(self, links: Links, text: str) -> list[Source]:
        """The files in the DAG's reach that hold the text."""
        if (links, text) not in self._holding:
            paths = (path for path in self.reach(links) if text in self.files.text(path))
            self._holding[links, text] = [self.files.source(path) for path in paths]
        return self._holding[links, text]

    @cached_property
    def dags_by_file(self) -> dict[str, list[Links]]:
        found = defaultdict(list)
        for links in self.model.graphs:
            if links.dag.unused_code is None:
                found[links.dag.path].append(links)
        return dict(found)

    @cached_property
    def push_sites(self) -> dict[Span, list[PushUse]]:
        return {uses[0].push.span: uses for uses in self.model.push_sites}

    @cached_property
    def pull_sites(self) -> dict[Span, list[PullUse]]:
        return {uses[0].pull.span: uses for uses in self.model.pull_sites}

    @cached_property
    def _tasks(self) -> list[Placed]:
        return [Placed(links, task) for links in self.model.graphs for task in links.dag.tasks]

    @cached_property
    def _by_function(self) -> dict[str, dict[Span, list[Placed]]]:
        found: dict[str, dict[Span, list[Placed]]] = defaultdict(dict)
        for placed in self._tasks:
            if span := placed.task.function:
                found[span.path].setdefault(span, []).append(placed)
        return found

    @cached_property
    def _by_line(self) -> dict[tuple[str, int], dict[Span, list[Placed]]]:
        sites = defaultdict(list)
        for placed in self._tasks:
            if placed.dag.unused_code is None:
                sites[placed.task.span].append(placed)
        found: dict[tuple[str, int], dict[Span, list[Placed]]] = defaultdict(dict)
        for span, tasks in sites.items():
            for line in range(span.line, span.end_line + 1):
                found[span.path, line][span] = tasks
        return found

    @cached_property
    def _called(self) -> dict[str, list[Span]]:
        found = defaultdict(list)
        for note in self.model.flow.called:
            found[note.span.path].append(note.span)
        return found


def check_runs_plainly(task: Task) -> None:
    """Decline unless the task runs its code in the worker, with nothing unseen around it."""
    # A branch can be isolated too, and then only its name shows it.
    is_named_so = any(word in task.operator.lower() for word in _ISOLATING)
    if task.runs is Runs.ISOLATED or (task.runs is Runs.BRANCH and is_named_so):
        reason = f"{named(task)} runs in a separate environment, where `xcom_storage` cannot work"
        raise DeclinedError(reason, task.span)
    if task.wrapped:
        reason = f"{named(task)} is wrapped by code that may use its arguments or result"
        raise DeclinedError(reason, task.wrapped.span)


def named(task: Task) -> str:
    return f"task `{display(task.task_id)}`"
