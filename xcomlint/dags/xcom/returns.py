"""What Airflow stores of the value that task code returns."""

from astroid import nodes

from xcomlint.dags.faults.returned import check_outputs
from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.dags.xcom.traffic import record_push
from xcomlint.interp.api import bulk_of
from xcomlint.interp.special import Special
from xcomlint.interp.values.joins import is_unknown, join_all, options, present
from xcomlint.interp.values.kinds import NONE, PLAIN, Const, Map, Seq, Str, Value
from xcomlint.model.dag import Push, PushVia, Runs
from xcomlint.model.names import HOLE, RETURN_KEY
from xcomlint.model.outcomes import When
from xcomlint.source.tree import Node

Returns = list[tuple[Node, Value]]

_SPLIT_INTO_KEYS = (Runs.FUNCTION, Runs.ISOLATED, Runs.CUSTOM)


class PokeResult(Special):
    def __init__(self, value: Value) -> None:
        self.value = value


def store_returns(world: World, task: TaskState, returns: Returns, runs: Runs) -> None:
    for node, value in returns if task.do_xcom_push is not False else ():
        if runs is Runs.SENSOR:
            value = _sensor_value(node, value)
        if not present(value):
            continue
        if runs in _SPLIT_INTO_KEYS and not check_outputs(world, task, node, value):
            value = value if bulk_of(value) else PLAIN  # no reader gets it, so none is at fault
        value_node = node.value if type(node) is nodes.Return else node
        record_push(world, PushVia.RETURN, node, RETURN_KEY, value, value_node)
        if task.multiple_outputs is not False:
            _store_keys(world, node, value)
    result, _ = world.it.last_returns.get(task.function) or (PLAIN, [])
    for record in task.pushes.values():
        if _may_be_left_out(record.push, result):
            record.push = record.push._replace(when=When.SOMETIMES)


def _may_be_left_out(push: Push, result: Value) -> bool:
    """Whether the function can return without this row: with None, or with a dict that lacks it."""
    if push.via not in (PushVia.RETURN, PushVia.OUTPUT_KEY):
        return False
    dicts = [each for each in options(result) if type(each) is Map]
    lacks_key = any(push.key not in each.entries or push.key in each.maybe for each in dicts)
    return NONE in options(result) or (push.via is PushVia.OUTPUT_KEY and lacks_key)


def _sensor_value(node: Node, returned: Value) -> Value:
    """Only a PokeReturnValue is stored, and an unknown result may be one."""
    stored = [each.value for each in options(returned) if isinstance(each, PokeResult)]
    is_flag = isinstance(getattr(node, "value", node), (nodes.Compare, nodes.UnaryOp))
    return join_all(stored + [PLAIN] * (not is_flag and any(map(is_unknown, options(returned)))))


def _store_keys(world: World, node: Node, returned: Value) -> None:
    for each in present(returned):
        if isinstance(each, (Const, Str, Seq)):
            continue
        entries = each.entries if type(each) is Map else {}
        for key, value in entries.items():
            record_push(world, PushVia.OUTPUT_KEY, node, str(key), value)
        if type(each) is not Map or each.rest:
            unknown = each.rest if type(each) is Map else world.it.item(each, Str(HOLE), node)
            record_push(world, PushVia.OUTPUT_KEY, node, HOLE, unknown or PLAIN)
