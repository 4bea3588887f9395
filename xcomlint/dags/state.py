"""DAGs, groups and tasks while they are built and followed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from xcomlint import limits
from xcomlint.catalog.schema import OperatorFacts
from xcomlint.interp.values.bulk import Bulk
from xcomlint.interp.values.joins import present
from xcomlint.interp.values.kinds import PLAIN, Instance, Map, Value
from xcomlint.interp.values.regions import Region
from xcomlint.model.choices import Choice
from xcomlint.model.dag import MappedOver, Pull, Push, Runs, VariableUse
from xcomlint.model.names import HOLE, may_match
from xcomlint.model.reads import Read
from xcomlint.model.span import Note, Span
from xcomlint.source.tree import Node, span_of

T = TypeVar("T")

ALL_KEYWORDS = ""
"""The keyword under which the argument of `.expand_kwargs` is kept, as its items name them all."""


def native(value: Value | None, kind: type[T]) -> T | None:
    """The Airflow object that a value is, directly or as an instance of a project subclass."""
    candidates = present(value) if value else []
    found = candidates[0] if len(candidates) == 1 else None
    found = found.native if type(found) is Instance else found
    return found if isinstance(found, kind) else None


class UnseenCall(NamedTuple):
    """A call of a library inside a DAG, with no sign so far that it makes a task."""

    node: Node
    name: str
    clues: tuple[str, ...]  # its own name and the text it gets, which a task's id may hold


class CallbackUse:
    """What one callback has cost and done for the tasks of a DAG so far."""

    def __init__(self) -> None:
        self.runs = 0
        self.steps = 0
        self.varies = False  # it pushed, or pulled something else for another task
        self.leaves_gap = False
        self.pulls: dict[object, PullRecord] = {}
        self.functions: dict[Node, None] = {}


class DagState:
    def __init__(self, dag_id: str, node: Node, region: Region, keywords: dict[str, Value]) -> None:
        self.dag_id = dag_id
        self.node = node
        self.region = region
        self.keywords = keywords
        self.value: Value = PLAIN
        self.tasks: list[TaskState] = []
        self.by_id: dict[str, TaskState] = {}
        self.callback_uses: dict[Value, CallbackUse] = {}
        self.group_ids: set[str] = set()
        self.last_suffix: dict[str, int] = {}  # the highest N among the ids `<key>__N`
        self.gaps: dict[Note, None] = {}
        self._matches: dict[str, list[TaskState]] = {}
        self.unseen_settings = False  # it may have arguments beyond `keywords`
        self.unseen_ids: dict[str, None] = {}  # patterns for the tasks that cannot be seen
        self.more_edges = False
        self.own = False  # the entry file made it or added to it, and did not merely import it
        self.builders: dict[str, None] = {}  # the file that made it, then those that added to it
        self.unseen_calls: dict[UnseenCall, None] = {}
        self.unused_code: Span | None = None
        self.factory: Span | None = None

    def matching(self, pattern: str) -> list[TaskState]:
        """A sample of the tasks whose id fits, enough to tell what a pull from them gives."""
        if pattern not in self._matches:
            fitting = (task for task in self.tasks if may_match(pattern, task.task_id))
            self._matches[pattern] = list(islice(fitting, limits.MATCHED_PRODUCERS))
        return self._matches[pattern]

    def gap(
        self, node: Node, text: str, *, tasks: bool = False, edges: bool = False, prefix: str = ""
    ) -> None:
        """Note a gap. With `tasks`, it may hide tasks, whose ids start with `prefix`."""
        self.gaps[Note(span_of(node or self.node), text)] = None
        if tasks:
            self.unseen_ids[prefix + HOLE] = None
        self.more_edges |= edges or tasks


class GroupState:
    def __init__(self, group_id: str, dag: DagState, parent: GroupState | None) -> None:
        self.group_id = group_id  # in full
        self.dag = dag
        self.parent = parent
        self.prefix: str = group_id + "."
        self.value: Value = PLAIN
        self.default_args: Value | None = None
        self.tasks: list[TaskState] = []  # of its subgroups too
        self.fed_by: dict[TaskState, None] = {}  # tasks set upstream of the group as a whole
        self.expansion: Expansion | None = None

    def outwards(self) -> Iterator[GroupState]:
        group: GroupState | None = self
        while group:
            yield group
            group = group.parent


class Expansion:
    """The arguments of `.expand` or `.expand_kwargs`."""

    def __init__(self, node: Node, sources: dict[str, Value], count: int | None) -> None:
        self.node = node
        self.sources = sources
        self.count = count
        self.bulk: Bulk | None = None  # there is an instance for each item of this data


class PushRecord:
    """A push, with its value still abstract: later tasks can add to what is known of it."""

    def __init__(self, push: Push, value: Value, node: Node, region: Region) -> None:
        self.push = push
        self.region = region
        self.value = value
        self.node = node


class ReadLog:
    """The reads of one pulled value, each with its subject if that may still gain fields."""

    def __init__(self) -> None:
        self.reads: dict[Read, Value | None] = {}

    def add(self, read: Read, growing: Value | None) -> None:
        self.reads[read] = growing


class PullRecord:
    def __init__(self, pull: Pull) -> None:
        self.pull = pull
        self.reads = ReadLog()

    def change(self, **fields: Any) -> None:
        self.pull = self.pull._replace(**fields)


class TaskState:
    def __init__(self, operator: str, facts: OperatorFacts, node: Node, keywords: dict[str, Value]):
        self.operator = operator
        self.facts = facts
        self.node = node
        self.keywords = keywords
        self.task_id = HOLE
        self.runs = Runs(facts.runs)
        self.value: Value = PLAIN
        self.dag: DagState | None = None
        self.group: GroupState | None = None
        self.upstream: dict[TaskState, None] = {}
        self.downstream: dict[TaskState, None] = {}
        self.instance: Instance | None = None  # of the project's operator class
        self.foreign = False  # its operator is neither Airflow's nor in the catalogue
        self.template_fields: list[str] | None = None  # None: any argument may be one
        self.plain_fields: frozenset[str] = frozenset()  # the arguments that are surely no template
        self.library_class = ""  # the dotted name of its operator, or of that one's library base
        self.expansion: Expansion | None = None
        self.argument_nodes: dict[object, Node] = {}  # by keyword, or position in a TaskFlow call
        self.is_setup = False
        self.is_teardown = False
        self.do_xcom_push: bool | None = True
        self.multiple_outputs: bool | None = False
        self.function: Node = None
        self.function_name: str | None = None
        self.callbacks: dict[Node, None] = {}
        self.wrapped: Note | None = None
        self.wrapper_returns: dict[Node, tuple[Span, ...]] = {}  # by the function's own `return`
        self.own = False  # as for DagState
        self.started = False
        self.finished = False  # all its code was followed, so `pushes` is whole
        self.rendered: dict[str, Value] = {}  # its arguments as a run sees them
        self.methods: list[str] = []  # those of its operator that Airflow calls, in order
        self.keeps_rows = False  # it sees what it pushed in an earlier poke, or before a deferral
        self.pushes: dict[object, PushRecord] = {}
        self.pulls: dict[object, PullRecord] = {}
        self.variables: list[VariableUse] = []
        self.unseen_arguments = False  # it may have arguments beyond `keywords`
        self.guessed = False  # it was made while one option of several was tried
        self.definitions_run: list[Node] = []  # each `def` and `class` that it called
        self.querying: set[Node] = set()  # its functions that query the XCom table
        self.mapped_over: dict[MappedOver, None] = {}
        self.choices: dict[Choice, None] = {}
        self.filtered_texts: set[str] = set()  # a test that is not decided looked at these
        self.conf_reads = ReadLog()
        self.raises = 0  # how many `raise` statements its code has passed
        self.fails_itself = False
        self.skips_itself: Note | None = None
        self.unseen_pushes: Note | None = None
        self.unseen_pulls: Note | None = None
        self.missing_template: Note | None = None
        self._defaults: list[Value] | None = None

    def unseen(self, node: Node, text: str, *, pushes: bool = True, pulls: bool = True) -> None:
        note = Note(span_of(node or self.node), text)
        self.unseen_pushes = self.unseen_pushes or (note if pushes else None)
        self.unseen_pulls = self.unseen_pulls or (note if pulls else None)

    def lacks_template(self, node: Node, text: str) -> None:
        self.missing_template = self.missing_template or Note(span_of(node or self.node), text)

    @property
    def calls_function(self) -> bool:
        return self.facts.runs not in (Runs.LIBRARY, Runs.CUSTOM)

    def expansions(self) -> list[Expansion]:
        groups = self.group.outwards() if self.group else ()
        return [each.expansion for each in (self, *groups) if each.expansion]

    def setting(self, name: str) -> Value | None:
        """An operator argument, given directly or through `default_args`."""
        if name in self.keywords:
            return self.keywords[name]
        if not self.started:  # until then the DAG file may change them
            return default_argument(name, self.keywords, self.group, self.dag)
        if self._defaults is None:
            self._defaults = _defaults(self.keywords, self.group, self.dag)
        return _first_default(name, self._defaults)


def default_argument(
    name: str, keywords: dict[str, Value], group: GroupState | None, dag: DagState | None
) -> Value | None:
    return _first_default(name, _defaults(keywords, group, dag))


def _first_default(name: str, defaults: list[Value]) -> Value | None:
    for mapping in defaults:
        if type(mapping) is Map and name in mapping.entries:
            return mapping.entries[name]
    return None


def has_unseen_defaults(task: TaskState) -> bool:
    """Whether `default_args` may give it arguments that the source does not show."""
    if task.dag is None or task.dag.unseen_settings:
        return True
    mappings = _defaults(task.keywords, task.group, task.dag)
    return any(type(each) is not Map or each.rest for each in mappings)


def _defaults(
    keywords: dict[str, Value], group: GroupState | None, dag: DagState | None
) -> list[Value]:
    """All that the `default_args` around a task can be, the nearest first."""
    layers = [keywords.get("default_args")]
    if group:
        layers += [each.default_args for each in group.outwards()]
    if dag:
        layers.append(dag.keywords.get("default_args"))
    return [mapping for layer in layers if layer for mapping in present(layer)]


def dags_of(tasks: Iterable[TaskState]) -> list[DagState]:
    return list(dict.fromkeys(task.dag for task in tasks if task.dag))
