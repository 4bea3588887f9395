"""Why a reader can run although the row that it pulls was never stored."""

from collections.abc import Iterator
from typing import NamedTuple

from xcomlint.model.dag import Push, PushVia, Task
from xcomlint.model.index import PullUse
from xcomlint.model.links import Links, pushes_under
from xcomlint.model.names import RETURN_KEY, is_known
from xcomlint.model.outcomes import When
from xcomlint.model.span import Note
from xcomlint.rules.reads.schedule import Event, Schedule, State, failure_of
from xcomlint.rules.wording import quoted


class Absence(NamedTuple):
    producer: Task
    cause: Note  # its text goes after "when": "`extract` fails"
    by_trigger_rule: bool = True


def absence_of(links: Links, reader: Task, producer: Task, key: str | None) -> Absence | None:
    """The producer is skipped or fails while the reader runs, or pushes only when it fails."""
    pushes = pushes_under(producer, key)
    if not links.is_upstream(producer, reader) or not (pushes or producer.unseen_pushes):
        return None  # other rules report these
    schedule = Schedule(links, reader)
    only_on_failure = is_known(key or "") and all(each.when is When.ON_FAILURE for each in pushes)
    if pushes and only_on_failure and _surely_runs(links, schedule, reader, producer):
        text = f"{quoted(producer.task_id)} succeeds, as it pushes this key only on failure"
        return Absence(producer, Note(pushes[0].span, text), by_trigger_rule=False)
    for event in () if schedule.is_strict else _events(links, schedule, producer, pushes, key):
        states = schedule.play(event)
        missed = states is not None and states[producer.task_id] is not State.SUCCESS
        if missed and _surely_runs(links, schedule, reader, producer, event):
            return Absence(producer, event.cause)
    return None


def gap_in(use: PullUse, producer: Task) -> Absence | None:
    """Any reason why the pull may find no row of this task."""
    links, reader, pull = use
    return absence_of(links, reader, producer, pull.key) or _left_out(producer, pull.key)


def _left_out(producer: Task, key: str | None) -> Absence | None:
    """The producer can succeed without storing the row."""
    pushes = pushes_under(producer, key)
    # Pushes in several places may well cover all paths between them.
    sole = len(pushes) == 1 or all(each.via is not PushVia.CALL for each in pushes)
    if not (pushes and sole and all(each.when is When.SOMETIMES for each in pushes)):
        return None
    what = "returns nothing" if key == RETURN_KEY else "does not push this key"
    return Absence(producer, Note(pushes[0].span, f"{quoted(producer.task_id)} {what}"), False)


def _events(
    links: Links, schedule: Schedule, producer: Task, pushes: list[Push], key: str | None
) -> Iterator[Event]:
    """What may keep the producer from its push. A row that is pushed early outlives a failure."""
    earlier = [task for task in schedule.before if links.is_upstream(task, producer)]
    for task in earlier:
        yield from schedule.skips_by(task)
    at_its_end = key == RETURN_KEY or any(each.via is PushVia.OUTPUT_KEY for each in pushes)
    stoppable = (When.UNLESS_RAISED, When.SOMETIMES)
    after_a_raise = bool(pushes) and all(each.when in stoppable for each in pushes)
    if at_its_end or after_a_raise:
        yield from (each for each in schedule.skips_by(producer) if each.state is State.SKIPPED)
    if at_its_end or (after_a_raise and producer.running.raises):
        yield failure_of(producer)
    yield from (failure_of(task) for task in earlier if task.running.raises)


def _surely_runs(
    links: Links, schedule: Schedule, reader: Task, producer: Task, *event: Event
) -> bool:
    """Whether no task on the way can hold the reader back, as one that checks the value would."""
    checks: list[Event] = []
    for task in schedule.before:
        if links.is_upstream(producer, task) or (task is producer and not event):
            checks += schedule.skips_by(task)
            checks += [failure_of(task)] * (task.running.raises and task is not producer)
        elif task.task_id in reader.upstream and not links.is_upstream(task, producer):
            checks += (each for each in schedule.skips_by(task) if reader.task_id in each.skips)
    others = [each for each in checks if not event or each.task is not event[0].task]
    return all(schedule.play(*event, *more) for more in [(), *([each] for each in others)])
