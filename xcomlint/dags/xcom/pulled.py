"""The value that a pull gives: what its producers pushed, with the trail between them."""

import copy

from xcomlint import limits
from xcomlint.dags.state import Expansion, PullRecord, PushRecord, TaskState
from xcomlint.dags.world import World
from xcomlint.dags.xcom.python_reads import watcher_of
from xcomlint.dags.xcom.storage import Saved
from xcomlint.dags.xcom.value_types import json_key, plain_form
from xcomlint.dags.xcom.watching import Origin, is_json_text
from xcomlint.interp.api import extended
from xcomlint.interp.values.bulk import Bulk
from xcomlint.interp.values.copies import deep_copy
from xcomlint.interp.values.joins import join, join_all, options, walk
from xcomlint.interp.values.kinds import NONE, PLAIN, Const, Data, Items, Map, Seq, Str, Value
from xcomlint.model.dag import Indexes, Pull, PullVia
from xcomlint.model.names import HOLE, RETURN_KEY, display, is_known, may_match
from xcomlint.model.span import Note

_LAZY_LISTS_SINCE = (2, 5)


def pulled_value(
    world: World, record: PullRecord, producer: TaskState | None = None, default: Value = NONE
) -> Value:
    """What a pull gives, as far as the pushes that it can only mean tell. Its reads are noted."""
    pull, task = record.pull, world.task
    if task is None:
        return PLAIN
    if task.dag is None or pull.dag_id is not None or pull.key in (None, HOLE):
        value: Value = PLAIN
    elif producer:
        value = join_all(_pushed_by(world, producer, record), PLAIN)
    elif pull.many:
        value = _list_of_values(world, record)
    else:
        value = _value_from(world, record, (pull.task_ids or (HOLE,))[0])
    # A list of ids gives a list even when it finds nothing.
    if not pull.many:
        value = join_all([value, NONE, default])
    watcher_of(world).add(value, Origin(record.reads), as_pulled=not pull.many)
    return value


def _list_of_values(world: World, record: PullRecord) -> Value:
    names, kind = record.pull.task_ids or (), _gathered_as(world, record.pull, None)
    producers = [each for name in names for each in _producers(world, name)]
    is_flat = record.pull.map_indexes is not Indexes.ONE and any(
        each.expansions() for each in producers
    )
    if is_flat or not all(map(is_known, names)):
        sample = _some_of_each(producers)
        values = [value for each in sample for value in _values_of(world, each, record)]
        values += _unseen(producers, sample)
        spread = [one for each in producers for one in each.expansions()]
        bulk = next((each.bulk for each in spread if each.bulk), None)
        return world.it.collect(Items([], join(join_all(values, PLAIN), NONE), True, bulk), kind)
    values = [join(_value_from(world, record, name), NONE) for name in names]
    for position, value in enumerate(values):
        watcher_of(world).add(value, Origin(record.reads, (str(position),)), as_pulled=True)
    return world.it.collect(Items(values), kind)


def _producers(world: World, name: str) -> list[TaskState]:
    dag = world.task.dag if world.task else None
    assert dag is not None
    return [dag.by_id[name]] if name in dag.by_id and is_known(name) else dag.matching(name)


def _value_from(world: World, record: PullRecord, name: str) -> Value:
    if name == HOLE and record.pull.key == RETURN_KEY:
        return PLAIN
    producers = _producers(world, name)
    sample = _some_of_each(producers)
    pushed = [value for producer in sample for value in _pushed_by(world, producer, record)]
    return join_all([*pushed, *_unseen(producers, sample)], PLAIN)


def _some_of_each(producers: list[TaskState]) -> list[TaskState]:
    """The tasks that one call makes in a loop push much the same, so a few stand for all."""
    by_call: dict[object, list[TaskState]] = {}
    for task in producers:
        by_call.setdefault(task.node, []).append(task)
    return [task for tasks in by_call.values() for task in tasks[: limits.ALIKE_PRODUCERS]]


def _unseen(producers: list[TaskState], sample: list[TaskState]) -> list[Value]:
    """An unknown value, if one of several producers may give what none was seen to push."""
    is_hidden = len(producers) > 1 and any(each.unseen_pushes for each in producers)
    return [PLAIN] if is_hidden or len(sample) < len(producers) else []


def _pushed_by(world: World, producer: TaskState, reader: PullRecord) -> list[Value]:
    """The values of a plain task, or the one sequence that a mapped task's are gathered in."""
    values, spread = _values_of(world, producer, reader), _spread(world, producer, reader.pull)
    if not values or not spread:
        return values
    few = all(each.count is not None and each.count <= world.it.max_items for each in spread)
    bulk = next((each.bulk for each in spread if each.bulk), None)
    items = Items([], join_all(values), not few, bulk)
    return [world.it.collect(items, _gathered_as(world, reader.pull, producer))]


def _spread(world: World, producer: TaskState, pull: Pull) -> list[Expansion]:
    """The mappings over all of whose instances the pull reaches."""
    if pull.map_indexes in (Indexes.ONE, Indexes.UNKNOWN):
        return []
    # Only an argument knows which copy of a mapped group its reader belongs to.
    own = world.task.expansions() if world.task and pull.is_argument else []
    return [each for each in producer.expansions() if each not in own]


def _gathered_as(world: World, pull: Pull, producer: TaskState | None) -> str:
    """Airflow's lazy sequence is "lazy" where it cannot be pushed again, and else "sequence"."""
    if pull.via is PullVia.ARGUMENT and producer and producer.expansion:
        return "lazy" if world.major == 3 else "sequence"
    version = world.version or ()
    is_recent_2 = version == (2,) or _LAZY_LISTS_SINCE <= version < (3,)
    return "sequence" if is_recent_2 else "list"


def _values_of(world: World, producer: TaskState, reader: PullRecord) -> list[Value]:
    world.runner.follow(producer)
    key = reader.pull.key or HOLE
    matching = [each for each in producer.pushes.values() if may_match(key, each.push.key)]
    values = [_received(world, producer, each, reader) for each in matching]
    return (
        values if _are_all_pushes(world, producer, reader.pull) or not values else [*values, PLAIN]
    )


def _are_all_pushes(world: World, producer: TaskState, pull: Pull) -> bool:
    """Whether the pull can get nothing but what the producer was seen to push so far."""
    if producer is not world.task:
        return producer.finished
    # Another run, poke, instance or turn of a loop has been through the rest of the code.
    return not (pull.other_runs or pull.repeats or producer.keeps_rows or producer.expansions())


def _received(world: World, producer: TaskState, pushed: PushRecord, reader: PullRecord) -> Value:
    assert world.task is not None
    notes = (
        Note(pushed.push.span, f"pushed by `{display(producer.task_id)}`"),
        Note(reader.pull.span, f"pulled by `{display(world.task.task_id)}`"),
    )

    def with_trail(bulk: Bulk) -> Bulk:
        return extended(bulk, *notes)

    def fresh(value: Value) -> Value:
        if isinstance(value, Saved):
            return type(value)(value.value, reader)
        if plain := plain_form(value):
            return deep_copy(world.it, plain, with_trail, fresh)
        is_number = type(value) is Const and type(value.value) in (int, float)
        return copy.copy(value) if is_number or type(value) is Str else value

    value = deep_copy(world.it, pushed.value, with_trail, fresh)
    _as_json_leaves_it(value, keeps_tuples=world.major == 3, top=options(value))
    return value


def _as_json_leaves_it(value: Value, *, keeps_tuples: bool, top: tuple[Value, ...] = ()) -> None:
    """Change a fresh copy as the round trip does."""
    for each in walk([value]):
        if type(each) is Map:
            each.entries = {json_key(key): part for key, part in each.entries.items()}
            each.maybe, each.factory = set(map(json_key, each.maybe)), None
        elif type(each) is Seq:
            each.names = ()
            loses_type = each.kind == "tuple" and not (keeps_tuples or each in top)
            each.kind = "list" if loses_type or each.kind == "sequence" else each.kind
        elif type(each) is Data and each.packed and is_json_text(each):
            _as_json_leaves_it(each.packed, keeps_tuples=False)
