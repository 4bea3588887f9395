"""The value that a pull gives: what its producers pushed, with the trail between them."""

from xcomlint.dags.state import PullRecord, PushRecord, TaskState, World
from xcomlint.dags.xcom.storage import Saved
from xcomlint.interp.payload.value_sizes import extended
from xcomlint.interp.values.copies import deep_copy
from xcomlint.interp.values.joins import join, join_all
from xcomlint.interp.values.kinds import NONE, PLAIN, Bulk, Items, Value
from xcomlint.model.dag import PullVia
from xcomlint.model.names import HOLE, RETURN_KEY, display, is_known, may_match
from xcomlint.model.span import Note


def pulled_value(world: World, record: PullRecord, producer: TaskState | None = None) -> Value:
    """What a pull gives, as far as the pushes that it can only mean tell."""
    pull, task = record.pull, world.task
    if task is None or task.dag is None or pull.dag_id is not None or pull.key in (None, HOLE):
        return PLAIN
    if producer:
        return join(join_all(_pushed_by(world, producer, pull.key or HOLE, record), PLAIN), NONE)
    if not pull.many:
        return _value_from(world, record, (pull.task_ids or (HOLE,))[0])
    values = [_value_from(world, record, name) for name in pull.task_ids or ()]
    exact = all(map(is_known, pull.task_ids or ()))
    return world.it.collect(Items(values) if exact else Items([], join_all(values), open=True))


def _value_from(world: World, record: PullRecord, name: str) -> Value:
    task, key = world.task, record.pull.key or HOLE
    assert task is not None and task.dag is not None
    if name == HOLE and key == RETURN_KEY:
        return PLAIN
    if name in task.dag.by_id and is_known(name):
        producers = [task.dag.by_id[name]]
    else:
        producers = task.dag.matching(name)
    values = [value for producer in producers for value in _pushed_by(world, producer, key, record)]
    return join(join_all(values, PLAIN), NONE)


def _pushed_by(world: World, producer: TaskState, key: str, reader: PullRecord) -> list[Value]:
    world.follow(producer)
    matching = [each for each in producer.pushes.values() if may_match(key, each.push.key)]
    values = [_received(world, producer, each, reader) for each in matching]
    own = world.task.expansions() if world.task else []
    spread = [each for each in producer.expansions() if each not in own]
    if values and spread and not reader.pull.map_indexes:
        few = all(each.count is not None and each.count <= world.it.max_items for each in spread)
        bulk = next((each.bulk for each in spread if each.bulk), None)
        # Airflow 3 cannot store the lazy sequence that a mapped task's result arrives as.
        lazy = world.major == 3 and reader.pull.via is PullVia.ARGUMENT
        items = Items([], join_all(values), not few, bulk)
        return [world.it.collect(items, "lazy" if lazy else "list")]
    return values


def _received(world: World, producer: TaskState, pushed: PushRecord, reader: PullRecord) -> Value:
    assert world.task is not None
    notes = (
        Note(pushed.push.span, f"pushed by `{display(producer.task_id)}`"),
        Note(reader.pull.span, f"pulled by `{display(world.task.task_id)}`"),
    )

    def with_trail(bulk: Bulk) -> Bulk:
        return extended(bulk, *notes)

    def tied(value: Value) -> Value:
        return type(value)(value.value, reader) if isinstance(value, Saved) else value

    return deep_copy(world.it, pushed.value, with_trail, tied)
