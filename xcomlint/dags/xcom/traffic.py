"""Recording the running task's pushes and pulls."""

from typing import Any

from astroid import nodes

from xcomlint.dags.state import PullRecord, PushRecord
from xcomlint.dags.world import World
from xcomlint.dags.xcom.literals import pushed_key_literals, with_literals
from xcomlint.dags.xcom.storage import mark_loaded
from xcomlint.dags.xcom.surroundings import caught_errors, on_a_failure_path, under_a_condition
from xcomlint.interp.api import is_unbounded
from xcomlint.interp.values.copies import deep_copy
from xcomlint.interp.values.joins import join
from xcomlint.interp.values.kinds import Value
from xcomlint.interp.values.regions import Region
from xcomlint.model.dag import Pull, Push, PushVia
from xcomlint.model.masking import masked
from xcomlint.model.names import HOLE, is_known, may_match
from xcomlint.model.outcomes import When
from xcomlint.model.span import Note, Span
from xcomlint.source.tree import Node, once_per_node, span_of, text_of_node


def record_push(
    world: World, via: PushVia, node: Node, key: str, value: Value, value_node: Node = None
) -> None:
    task = world.task
    assert task is not None
    mark_loaded(value)  # whoever reads it from here is the one who must load it
    value = deep_copy(world.it, value)
    if record := task.pushes.get((node, key, via)):
        record.value = join(record.value, value)
        if via is PushVia.CALL:
            when = min(record.push.when, _when(world, node), key=list(When).index)
            record.push = record.push._replace(times=record.push.times + 1, when=when)
        return
    more: dict[str, Any] = {"wrapper_returns": task.wrapper_returns.get(node, ())}
    if value_node is not None:
        more["expression"] = _shown(value_node)
    if via is not PushVia.OPERATOR:
        more |= {"function": function_span(node), "key_literals": pushed_key_literals(node, key)}
    if via is PushVia.CALL:
        regions = task_regions(world)
        loop = _data_loop(world, regions, node, is_known(key))
        more |= {"repeats": _repeats(regions), "loop": loop, "when": _when(world, node)}
    if via is PushVia.OUTPUT_KEY:
        more["repeats"] = not is_known(key)
    push = Push(span_of(node), via, key, **more)
    task.pushes[node, key, via] = PushRecord(push, value, node, world.it.region)


@once_per_node
def _shown(expression: Node) -> str:
    return masked(text_of_node(expression))


def _when(world: World, call: Node) -> When:
    assert world.task is not None
    regions = task_regions(world)
    if world.in_failure_callback or on_a_failure_path(regions, call):
        return When.ON_FAILURE
    if under_a_condition(regions) or caught_errors(regions, call):
        return When.SOMETIMES
    return When.UNLESS_RAISED if world.task.raises else When.ALWAYS


def record_pull(world: World, pull: Pull, call: Node = None) -> PullRecord:
    task = world.task
    assert task is not None
    identity = pull  # taken before the details of this call are added
    if record := task.pulls.get(identity):
        record.change(times=record.pull.times + 1)
        return record
    if call is not None:
        regions = task_regions(world)
        pushed = (
            each.push.key for each in task.pushes.values() if not _other_arm(each.region, regions)
        )
        pull = with_literals(pull, call)._replace(
            conditional=under_a_condition(regions),
            repeats=_repeats(regions),
            loop=_data_loop(
                world, regions, call, is_known("".join((*(pull.task_ids or ()), pull.key or "")))
            ),
            in_callback=world.in_callback,
            sees_own_push=any(
                each.push.key == pull.key and each.region in world.it.region.outwards()
                for each in task.pushes.values()
            ),
            after_own_push=task.keeps_rows
            or _repeats(regions)
            or any(may_match(key, pull.key or HOLE) for key in pushed),
        )
    record = task.pulls[identity] = PullRecord(pull)
    return record


def task_regions(world: World) -> list[Region]:
    return world.it.region.beyond(world.task_region)


@once_per_node
def function_span(node: Node) -> Span | None:
    holder = node.parent
    while holder is not None and not isinstance(holder, (nodes.FunctionDef, nodes.Lambda)):
        holder = holder.parent
    return span_of(holder) if holder else None


def _other_arm(region: Region, regions: list[Region]) -> bool:
    """Whether `region` lies in another arm of an `if` than `regions` do."""
    arms = {
        (each.parent, each.node): each for each in regions if not isinstance(each.node, nodes.Try)
    }
    return any(arms.get((each.parent, each.node), each) is not each for each in region.outwards())


def _repeats(regions: list[Region]) -> bool:
    return any(region.repeats for region in regions)


def _data_loop(
    world: World, regions: list[Region], call: Node, same_each_turn: bool
) -> Note | None:
    """The loop over data in which a call runs for each item."""
    for position, region in enumerate(regions):
        if (
            region.bulk
            and not region.bulk.grouped
            and is_unbounded(region.bulk, world.it.max_items)
        ):
            rare = same_each_turn and any(
                each.conditional and not each.repeats for each in regions[:position]
            )
            if not rare and not _ends_loop(call):
                return Note(span_of(region.node), f"this loop runs over {region.bulk.description}")
    return None


def _ends_loop(call: Node) -> bool:
    statement = call.statement()
    block = statement.parent.child_sequence(statement)
    leaves = (
        (nodes.Break, nodes.Raise)
        if type(statement.parent) is nodes.FunctionDef
        else (nodes.Break, nodes.Raise, nodes.Return)
    )
    return isinstance(block[-1], leaves)
