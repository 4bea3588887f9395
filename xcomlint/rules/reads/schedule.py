"""Playing through a run of a DAG: which tasks get their turn when one skips, fails or branches."""

from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from xcomlint.model.choices import Choice
from xcomlint.model.dag import Pull, PullVia, Runs, Task
from xcomlint.model.links import Links
from xcomlint.model.names import is_known, may_match
from xcomlint.model.outcomes import DEFAULT_RULE, TEARDOWN
from xcomlint.model.span import Note
from xcomlint.rules.wording import quoted


class _Parents(NamedTuple):
    """Whether any parent of a task has ended so."""

    succeeded: bool
    skipped: bool
    failed: bool


_LETS_RUN: dict[str, Callable[[_Parents], bool]] = {
    DEFAULT_RULE: lambda some: not (some.skipped or some.failed),
    **dict.fromkeys(("all_done", "always", "dummy"), lambda _: True),
    "none_failed": lambda some: not some.failed,
    "none_failed_min_one_success": lambda some: some.succeeded and not some.failed,
    "none_failed_or_skipped": lambda some: some.succeeded and not some.failed,
    "one_success": lambda some: some.succeeded,
    "one_done": lambda some: some.succeeded or some.failed,
    "one_failed": lambda some: some.failed,
    "none_skipped": lambda some: not some.skipped,
    "all_failed": lambda some: not (some.succeeded or some.skipped),
    "all_skipped": lambda some: not (some.succeeded or some.failed),
    "all_done_min_one_success": lambda some: some.succeeded and not some.skipped,
    TEARDOWN: lambda some: some.succeeded,
}
_SKIP_ON_FAILURE = ("none_skipped", "all_skipped", "all_failed")


class State(Enum):
    SUCCESS = auto()
    SKIPPED = auto()
    FAILED = auto()  # itself, or upstream of it


class Event(NamedTuple):
    """What one task does in a run, other than succeed and let all below it go on."""

    task: Task
    cause: Note  # its text is a clause: "`extract` fails"
    state: State = State.SUCCESS
    skips: frozenset[str] = frozenset()


class Turns:
    """Works out in which runs one reader is started. Only its upstream tasks matter."""

    def __init__(self, links: Links, reader: Task) -> None:
        self._links = links
        self._reader = reader
        self._skips: dict[str, list[Event]] = {}
        self.before = links.upstream_of(reader)
        self._tasks = [*self.before, reader]

    def waits_for(self, producer: Task) -> bool:
        """Whether default trigger rules alone tie the reader to the producer's success."""
        tied = {producer.task_id}
        for task in self._tasks:
            if task.running.trigger_rule == DEFAULT_RULE and not tied.isdisjoint(task.upstream):
                tied.add(task.task_id)
        return self._reader.task_id in tied

    def play(self, *events: Event) -> Mapping[str, State] | None:
        """The tasks that do not succeed. None if the reader or the first event never runs."""
        ended: dict[str, State] = {}
        skipped: set[str] = set()
        by_task = {event.task.task_id: event for event in events}
        for task in self._tasks:
            if task.running.trigger_rule is None:
                return None
            state = State.SKIPPED if task.task_id in skipped else self._turn(task, ended)
            if (event := by_task.get(task.task_id)) and state is State.SUCCESS:
                state = event.state
                skipped |= event.skips
            elif event and event is events[0]:
                return None
            if state is not State.SUCCESS:
                ended[task.task_id] = state
        return None if self._reader.task_id in ended else ended

    def _turn(self, task: Task, ended: Mapping[str, State]) -> State:
        rule, parents = task.running.trigger_rule or "", task.upstream
        if rule == DEFAULT_RULE and ended.keys().isdisjoint(parents):
            return State.SUCCESS
        if rule == TEARDOWN:
            parents = tuple(name for name in parents if self._links.by_id[name].running.is_setup)
        states = [ended.get(name, State.SUCCESS) for name in parents]
        seen = _Parents(State.SUCCESS in states, State.SKIPPED in states, State.FAILED in states)
        if not parents or (rule in _LETS_RUN and _LETS_RUN[rule](seen)):
            return State.SUCCESS
        return State.FAILED if seen.failed and rule not in _SKIP_ON_FAILURE else State.SKIPPED

    def skips_by(self, task: Task) -> list[Event]:
        """Each way in which the task can skip itself or others."""
        if task.task_id not in self._skips:
            distinct = {(each.state, each.skips): each for each in self._all_skips_by(task)}
            self._skips[task.task_id] = list(distinct.values())
        return self._skips[task.task_id]

    def _all_skips_by(self, task: Task) -> Iterator[Event]:
        links, name = self._links, quoted(task.task_id)
        if note := task.running.skips_itself:
            yield Event(task, Note(note.span, f"{name} {note.text}"), State.SKIPPED)
        if pull := next((each for each in task.pulls if self._may_be_empty(task, each)), None):
            yield Event(task, Note(pull.span, f"{name} is mapped over nothing"), State.SKIPPED)
        if not task.choices and task.runs is not Runs.SHORT_CIRCUIT:
            return
        children = links.children(task)
        if not task.choices:
            below = [each for each in self._tasks if links.is_upstream(task, each)]
            stopped = below if task.running.skips_all_below else children
            ids = (each.task_id for each in stopped if each.running.trigger_rule != TEARDOWN)
            yield Event(task, Note(task.span, f"{name} short-circuits"), skips=frozenset(ids))
        for choice in task.choices:
            cause = Note(choice.span, f"branch {name} goes another way")
            for chosen in _ways(choice, children):
                ids = (
                    child.task_id
                    for child in children
                    if not any(each is child or links.is_upstream(each, child) for each in chosen)
                )
                yield Event(task, cause, skips=frozenset(ids))

    def _may_be_empty(self, task: Task, pull: Pull) -> bool:
        sources = self._links.sources(task, pull) if pull.via is PullVia.EXPAND else ()
        types = [link.push.content.arrives for link in sources if not link.producer.mapped]
        return any(not each.length and not each.fields for each in types)


def failure_of(task: Task) -> Event:
    return Event(task, Note(task.span, f"{quoted(task.task_id)} fails"), State.FAILED)


def _ways(choice: Choice, children: list[Task]) -> list[list[Task]]:
    """The children that one `return` lets run. An id that is not known may be any one of them."""

    def named(name: str) -> list[Task]:
        return [
            each
            for each in children
            if may_match(name, each.task_id) or f"{each.group}.".startswith(f"{name}.")
        ]

    names = [target.name for target in choice.targets if target.certain and not target.no_id]
    sure = [each for name in names if is_known(name) for each in named(name)]
    unsure = [
        target.name for target in choice.targets if not (target.certain and is_known(target.name))
    ]
    return [[*sure, each] for name in unsure for each in named(name)] or [sure]
