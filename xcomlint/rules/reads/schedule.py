"""Playing through a run of a DAG: which tasks get their turn when one skips, fails or branches."""

from collections import Counter
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from xcomlint.model.choices import Choice
from xcomlint.model.dag import Runs, Task
from xcomlint.model.links import Links
from xcomlint.model.names import is_known, may_match
from xcomlint.model.outcomes import TEARDOWN
from xcomlint.model.span import Note
from xcomlint.rules.wording import quoted

_DEFAULT_RULE = "all_success"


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


class Schedule:
    """The reader and all that comes before it."""

    def __init__(self, links: Links, reader: Task) -> None:
        self._links = links
        self._reader = reader
        self.before = [task for task in links.dag.tasks if links.is_upstream(task, reader)]

    @property
    def is_strict(self) -> bool:
        """Whether the reader runs only once every task before it has succeeded."""
        rules = {task.running.trigger_rule for task in (*self.before, self._reader)}
        return rules == {_DEFAULT_RULE}

    def play(self, *events: Event) -> Mapping[str, State] | None:
        """How each task ends; None if the reader does not run, or the first event cannot happen."""
        states: dict[str, State] = {}
        skipped: set[str] = set()
        by_task = {event.task.task_id: event for event in events}
        for task in (*self.before, self._reader):
            if task.running.trigger_rule is None:
                return None
            state = State.SKIPPED if task.task_id in skipped else self._turn(task, states)
            if (event := by_task.get(task.task_id)) and state is State.SUCCESS:
                state = event.state
                skipped |= event.skips
            elif event in events[:1]:
                return None
            states[task.task_id] = state
        return states if states[self._reader.task_id] is State.SUCCESS else None

    def _turn(self, task: Task, states: Mapping[str, State]) -> State:
        parents = [self._links.by_id[name] for name in task.upstream]
        if task.running.trigger_rule == TEARDOWN:
            parents = [each for each in parents if each.running.is_setup]
        count = Counter(states.get(each.task_id, State.SUCCESS) for each in parents)
        if not parents or _lets_run(task.running.trigger_rule, count):
            return State.SUCCESS
        passes_failure_on = task.running.trigger_rule not in (
            "none_skipped",
            "all_skipped",
            "all_failed",
        )
        return State.FAILED if count[State.FAILED] and passes_failure_on else State.SKIPPED

    def skips_by(self, task: Task) -> Iterator[Event]:
        """Each way in which the task can skip itself or others."""
        name = quoted(task.task_id)
        if note := task.running.skips_itself:
            yield Event(task, Note(note.span, f"{name} {note.text}"), State.SKIPPED)
        children = [each for each in self._links.dag.tasks if task.task_id in each.upstream]
        if task.runs is Runs.SHORT_CIRCUIT:
            below = self._below([task]) if task.running.skips_all_below else children
            ids = frozenset(each.task_id for each in below if each.running.trigger_rule != TEARDOWN)
            yield Event(task, Note(task.span, f"{name} short-circuits"), skips=ids)
        for choice in task.choices:
            for chosen in _ways(choice, children):
                spared = {each.task_id for each in (*chosen, *self._below(chosen))}
                ids = frozenset(each.task_id for each in children) - spared
                yield Event(task, Note(choice.span, f"branch {name} goes another way"), skips=ids)

    def _below(self, tasks: list[Task]) -> list[Task]:
        links = self._links
        return [
            one for one in links.dag.tasks if any(links.is_upstream(each, one) for each in tasks)
        ]


def failure_of(task: Task) -> Event:
    return Event(task, Note(task.span, f"{quoted(task.task_id)} fails"), State.FAILED)


def _lets_run(rule: str | None, count: Counter[State]) -> bool:
    succeeded, skipped, failed = (count[state] for state in State)
    verdicts = {
        _DEFAULT_RULE: not (skipped or failed),
        "all_done": True,
        "always": True,
        "dummy": True,
        "none_failed": not failed,
        "none_failed_min_one_success": succeeded and not failed,
        "none_failed_or_skipped": succeeded and not failed,
        "one_success": succeeded,
        "one_done": succeeded or failed,
        "one_failed": failed,
        "none_skipped": not skipped,
        "all_failed": not (succeeded or skipped),
        "all_skipped": not (succeeded or failed),
        "all_done_min_one_success": succeeded and not skipped,
        TEARDOWN: succeeded,
    }
    return bool(verdicts.get(rule or ""))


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
