"""The model and the syntax of one project, side by side."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, wraps
from pathlib import PurePath
from typing import Any, Concatenate, ParamSpec, TypeVar

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.advice import BACKEND_STEP
from xcomlint.fix.code.files import Files
from xcomlint.fix.code.mentions import Mentions
from xcomlint.fix.code.references import TASK_OPTIONS, References
from xcomlint.fix.code.syntax import FUNCTIONS, call_of, last_name, node_at, scopes_of
from xcomlint.fix.code.tracing import Tracer
from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.inputs import FixInputs
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.model.dag import Runs, Task
from xcomlint.model.facts import Flow
from xcomlint.model.grouping import grouped
from xcomlint.model.index import Index, TaskUse
from xcomlint.model.links import Links
from xcomlint.model.names import display
from xcomlint.model.span import Span
from xcomlint.source.tree import Node, span_of

P = ParamSpec("P")
T = TypeVar("T")


class Evidence:
    def __init__(self, flow: Flow, project: FixInputs) -> None:
        self.project = project
        self.model = Index(flow)
        self.files = Files(project)
        self.references = References(self.files)
        self.mentions = Mentions(self.files)
        self.answers: dict[Hashable, Any] = {}  # of the functions that are `asked_once`
        self._reach: dict[Links, list[str]] = {}

    def node_at(self, span: Span, *kinds: type) -> Node:
        if node := node_at(self.files.tree(span.path), span, *kinds):
            return node
        raise DeclinedError("the code to change is not written out here", span, BACKEND_STEP)

    def function_at(self, span: Span) -> Node:
        return self.node_at(span, *FUNCTIONS)

    def call_making(self, task: Task) -> Node | None:
        """None for a task that YAML or a decorator alone makes."""
        is_python = task.span.path.endswith(".py")
        return (
            node_at(self.files.tree(task.span.path), task.span, nodes.Call) if is_python else None
        )

    def tasks_running(self, function: Node) -> list[TaskUse]:
        """The tasks whose own callable this is."""
        return self._by_function.get(span_of(function), [])

    def tasks_calling_back(self, function: Node) -> list[TaskUse]:
        return self._by_callback.get(span_of(function), [])

    def tasks_around(self, node: Node) -> list[TaskUse]:
        """The tasks whose callable is the node or holds it, however deep."""
        functions = (scope for scope in (node, *scopes_of(node)) if isinstance(scope, FUNCTIONS))
        return [task for function in functions for task in self.tasks_running(function)]

    def tasks_made_by(self, call: Node) -> list[TaskUse]:
        """Each call of `.partial(...).expand(...)` counts as making the task."""
        return [task for each in _chain(call) for task in self._by_site.get(span_of(each), ())]

    def is_dag_file(self, path: str) -> bool:
        return path in self.dags_by_file

    def is_test(self, path: str) -> bool:
        """Only files that surely are tests count, since the proof skips them."""
        *folders, name = PurePath(path.removeprefix(self.project.root)).parts
        is_named_so = name.startswith("test_") or name.endswith("_test.py")
        in_test_folder = any(each in built_in_words().test_folders for each in folders)
        return name == "conftest.py" or (is_named_so and in_test_folder)

    def reach(self, links: Links) -> list[str]:
        """The files whose code the DAG may run."""
        if links not in self._reach:
            tasks = links.dag.tasks
            spans = [each for t in tasks for each in (t.span, t.function, *t.callbacks) if each]
            paths = (links.dag.path, *(span.path for span in spans))
            self._reach[links] = self.files.reached_from(p for p in paths if p.endswith(".py"))
        return self._reach[links]

    def trees_spelling(self, links: Links, *names: str) -> list[Node]:
        return self.files.trees_spelling(self.reach(links), *names)

    def tracer(self, links: Links | None = None) -> Tracer:
        """For the code that one DAG may run, or else for all of it."""
        return Tracer(self.files, self.references, self.reach(links) if links else None)

    @cached_property
    def dags_by_file(self) -> dict[str, list[Links]]:
        real = (links for links in self.model.graphs if links.dag.unused_code is None)
        return dict(grouped((links.dag.path, links) for links in real))

    @cached_property
    def _tasks(self) -> list[TaskUse]:
        return [use for use in self.model.tasks if use.dag.unused_code is None]

    @cached_property
    def _by_function(self) -> dict[Span | None, list[TaskUse]]:
        return grouped((each, use) for use in self._tasks for each in _functions_of(use.task))

    @cached_property
    def _by_callback(self) -> dict[Span, list[TaskUse]]:
        return grouped((each, use) for use in self._tasks for each in use.task.callbacks)

    @cached_property
    def _by_site(self) -> dict[Span, list[TaskUse]]:
        return grouped((use.task.span, use) for use in self._tasks)


def _functions_of(task: Task) -> set[Span | None]:
    """Under a team's own decorator, the task's callable is the wrapper."""
    return {task.function, *(push.function for push in task.pushes if push.wrapper_returns)}


def asked_once(
    question: Callable[Concatenate[Evidence, P], T],
) -> Callable[Concatenate[Evidence, P], T]:
    """Keeps an answer, or a refusal, with the evidence: many findings share DAGs and readers."""

    @wraps(question)
    def remembered(evidence: Evidence, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (question, args, *kwargs.items())
        if key not in evidence.answers:
            try:
                evidence.answers[key] = question(evidence, *args, **kwargs)
            except DeclinedError as error:
                evidence.answers[key] = error
        if isinstance(answer := evidence.answers[key], DeclinedError):
            raise answer.with_traceback(None)
        return answer  # type: ignore[no-any-return]

    return remembered


def _chain(call: Node) -> Iterator[Node]:
    while last_name(call.parent) in TASK_OPTIONS + MAPPING_METHODS and call_of(call.parent):
        call = call.parent.parent
    yield call
    while last_name(call.func) in MAPPING_METHODS and type(call.func) is nodes.Attribute:
        if type(call := call.func.expr) is not nodes.Call:
            return
        yield call


def check_runs_in_worker(task: Task) -> None:
    # A branch can be isolated too, and then only its name shows it.
    is_named_so = task.operator in built_in_words().isolated_branches
    if task.runs is Runs.ISOLATED or (task.runs is Runs.BRANCH and is_named_so):
        reason = f"{named(task)} runs in a separate environment, where `xcom_storage` cannot work"
        step = "have that environment read or write the storage itself, and pass only the path"
        raise DeclinedError(reason, task.span, step)


def named(task: Task) -> str:
    return f"task `{display(task.task_id)}`"
