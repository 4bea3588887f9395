"""Why a reader can run although the row that it pulls was never stored."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from xcomlint.model.dag import Push, PushVia, Task
from xcomlint.model.index import PullUse
from xcomlint.model.links import Links, pushes_under
from xcomlint.model.names import RETURN_KEY, is_known
from xcomlint.model.outcomes import DEFAULT_RULE, When
from xcomlint.model.span import Note
from xcomlint.rules.reads.schedule import Event, State, Turns, failure_of
from xcomlint.rules.wording import quoted


class Absence(NamedTuple):
    producer: Task
    cause: Note  # its text goes after "when": "`extract` fails"
    by_trigger_rule: bool = True


def absence_of(links: Links, reader: Task, producer: Task, key: str | None) -> Absence | None:
    """The producer is skipped or fails while the reader runs, or pushes only when it fails."""
    return _absence_of(links, reader.task_id, producer.task_id, key)


@lru_cache(maxsize=64)  # the reads of one task ask the same question in a row
def _absence_of(links: Links, reader_id: str, producer_id: str, key: str | None) -> Absence | None:
    reader, producer = links.by_id[reader_id], links.by_id[producer_id]
    pushes = pushes_under(producer, key)
    if not links.is_upstream(producer, reader) or not (pushes or producer.unseen_pushes):
        return None  # other rules report these
    only_on_failure = is_known(key or "") and all(each.when is When.ON_FAILURE for each in pushes)
    waits = reader.running.trigger_rule == DEFAULT_RULE and producer_id in reader.upstream
    if waits and not (pushes and only_on_failure):
        return None
    turns = Turns(links, reader)
    if pushes and only_on_failure and _surely_runs(links, turns, reader, producer):
        text = f"{quoted(producer.task_id)} succeeds, as it pushes this key only on failure"
        return Absence(producer, Note(pushes[0].span, text), by_trigger_rule=False)
    for event in () if turns.waits_for(producer) else _events(links, turns, producer, pushes, key):
        missed = producer.task_id in (turns.play(event) or ())
        if missed and _surely_runs(links, turns, reader, producer, event):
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
    links: Links, turns: Turns, producer: Task, pushes: list[Push], key: str | None
) -> Iterator[Event]:
    """What may keep the producer from its push. A row pushed before a failure stays stored."""
    earlier = [task for task in turns.before if links.is_upstream(task, producer)]
    on_its_way = {producer.task_id, *(task.task_id for task in earlier)}
    for event in (event for task in earlier for event in turns.skips_by(task)):
        if event.state is State.SKIPPED or not on_its_way.isdisjoint(event.skips):
            yield event
    at_its_end = key == RETURN_KEY or any(each.via is PushVia.OUTPUT_KEY for each in pushes)
    stoppable = (When.UNLESS_RAISED, When.SOMETIMES)
    after_a_raise = bool(pushes) and all(each.when in stoppable for each in pushes)
    if at_its_end or after_a_raise:
        yield from (each for each in turns.skips_by(producer) if each.state is State.SKIPPED)
    # A clean-up that runs after failed work need not cope with a failed set-up too,
    # unless the source shows such a failure.
    is_set_up = any(links.is_upstream(producer, task) for task in turns.before)
    if (at_its_end or after_a_raise) if producer.running.raises else at_its_end and not is_set_up:
        yield failure_of(producer)
    yield from (failure_of(task) for task in earlier if task.running.raises)


def _surely_runs(links: Links, turns: Turns, reader: Task, producer: Task, *event: Event) -> bool:
    """Whether no task on the way can hold the reader back, as one that checks the value would."""
    checks: list[Event] = []
    for task in turns.before:
        if links.is_upstream(producer, task):
            checks += [*turns.skips_by(task), *[failure_of(task)] * task.running.raises]
        elif task is producer:  # as a branch, it may send the run elsewhere when it pushes nothing
            checks += (each for each in turns.skips_by(task) if each.skips and not event)
        elif task.task_id in reader.upstream and not links.is_upstream(task, producer):
            checks += (each for each in turns.skips_by(task) if reader.task_id in each.skips)
    others = [each for each in checks if not event or each.task is not event[0].task]
    return all(turns.play(*event, *more) is not None for more in [(), *([each] for each in others)])
