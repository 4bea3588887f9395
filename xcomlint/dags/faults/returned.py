"""A result that `multiple_outputs` cannot split into keys."""

from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.interp.values.joins import present
from xcomlint.interp.values.kinds import Const, Data, Instance, Map, Seq, Str, Value
from xcomlint.model.facts import MisuseKind
from xcomlint.model.value_type import Kind
from xcomlint.source.tree import Node, span_of


def check_outputs(world: World, task: TaskState, node: Node, value: Value) -> bool:
    """Report a `return` that `multiple_outputs` refuses, and say whether it works."""
    faults = [_fault(each) for each in present(value)]
    if not (task.multiple_outputs and task.do_xcom_push and faults and all(faults)):
        return True
    world.misuse(MisuseKind.NO_OUTPUT_KEYS, span_of(node), faults[0] or "", task)
    return False


def _fault(value: Value) -> str | None:
    if type(value) is Map:
        keys = (key for key in value.entries if not isinstance(key, (str, Value)))
        return next((f"a dict with the key `{key!r}`" for key in keys), None)
    if type(value) is Data:
        kinds = value.table.facts.python
        return value.table.facts.label if kinds and Kind.DICT not in kinds else None
    if type(value) is Instance and not value.cls.foreign_bases:
        return f"an instance of `{value.cls.node.name}`"
    if type(value) is Seq:
        return f"a {value.kind}" if value.kind in ("list", "tuple", "set") else "a sequence"
    return "text" if type(value) is Str else f"`{value.value!r}`" if type(value) is Const else None
