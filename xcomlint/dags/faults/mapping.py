"""What `.expand`, `.expand_kwargs` and `.map` are given, and whether Airflow can map over it."""

from collections.abc import Callable

from xcomlint.catalog.interfaces import interfaces
from xcomlint.dags.faults.certainty import is_sure_while_parsing
from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import options, parts, present
from xcomlint.interp.values.kinds import Const, Data, Function, Instance, Map, Seq, Str, Value
from xcomlint.model.dag import MappedOver, PushVia
from xcomlint.model.facts import MisuseKind
from xcomlint.model.names import RETURN_KEY
from xcomlint.model.span import Note
from xcomlint.model.value_type import Kind
from xcomlint.source.tree import Node, span_of

_NO_SEQUENCES = {
    "set": "a set",
    "generator": "a generator",
    "iterator": "an iterator",
    "view": "a view of a dict",
}
_SINGLE_VALUES = {Kind.TEXT, Kind.JSON_TEXT, Kind.BYTES, Kind.NUMBER, Kind.BOOL, Kind.FRAME}
_AIRFLOW_OBJECTS = {"BaseOperator": "an operator", "TaskDecorator": "a task function"}
_INSTEAD = {
    "an operator": "pass the operator's `.output`",
    "a task function": "call the task function, and pass its result",
    "a function": "make it a task with `@task`, call it, and pass its result",
}


def check_mapping_call(world: World, method: str, args: Args, names_are_reserved: bool) -> None:
    """What Airflow refuses while the file is parsed."""
    if not is_sure_while_parsing(world.it):
        return
    if fault := _call_fault(world, method, args, names_are_reserved):
        detail, instead = fault
        world.misuse(MisuseKind.BAD_MAPPING, span_of(args.node), detail, None, instead=instead)


def _call_fault(
    world: World, method: str, args: Args, names_are_reserved: bool
) -> tuple[str, str] | None:
    if method == "expand_kwargs":
        given = args.get(0, "kwargs")
        what = given and (_all(given, _as_no_list) or _items_as_no_dicts(given))
        return (f"`.expand_kwargs` is given {what}", "pass a list of dicts") if what else None
    if args.positional:
        return "`.expand` takes only keyword arguments", "write `.expand(parameter=values)`"
    for name, given in args.keywords.items():
        if names_are_reserved and all(name in each.context for each in interfaces(world.major)):
            detail = f"`{name}` is a name of the task's context, which `.expand` refuses"
            return detail, f"give the parameter `{name}` another name"
        if what := _all(given, _as_unmappable):
            instead = f"pass a list, a dict or a task's result; a fixed `{name}` goes in `.partial`"
            return f"`.expand` is given {what} as `{name}`", _INSTEAD.get(what, instead)
    return None


def check_map_function(world: World, args: Args) -> bool:
    """Report `.map` with a task function, and say whether the call works."""
    if getattr(args.first, "python_type", "") != "TaskDecorator":
        return True
    if is_sure_while_parsing(world.it):
        detail, instead = "`.map` is given a task function", "pass a function without `@task`"
        world.misuse(MisuseKind.BAD_MAPPING, span_of(args.node), detail, None, instead=instead)
    return False


def check_nesting(world: World, node: Node, task: TaskState | None) -> None:
    """`task` is the one that is mapped at `node`, or None for a group."""
    around = list(task.group.outwards()) if task and task.group else world.open_groups
    if (group := next((each for each in around if each.expansion), None)) and not world.it.guessing:
        kind = MisuseKind.NESTED_TASK if task else MisuseKind.NESTED_GROUP
        world.misuse(kind, span_of(node), f"`{group.group_id}`", task)


def refuse_mapping(world: World, node: Node, method: str, what: str, instead: str) -> None:
    """`.expand` or its kin is called on something that has no such method."""
    if is_sure_while_parsing(world.it):
        detail = f"{what} has no `.{method}`"
        world.misuse(MisuseKind.BAD_MAPPING, span_of(node), detail, None, instead=instead)


def note_mapped_result(
    world: World, producer: TaskState, method: str, call: Node, expands: bool
) -> None:
    """The running task applies `method`, which is written at `call`, to a task's result."""
    assert world.task is not None
    world.runner.follow(producer)
    rows = [each for each in producer.pushes.values() if each.push.key == RETURN_KEY]
    for row in (each for each in rows if present(each.value)):
        if producer.expansions():  # its results are the items, of a list that Airflow makes
            what = _all(row.value, _as_no_dict) if method == "expand_kwargs" else None
            refused, length = what and f"{what} from each instance", None
        else:
            refused = _refused_result(row.value, method)
            length = _least_length(row.value) if expands else None
        if refused or length:
            pushed = Note(row.push.span, "pushed here")
            mapped = MappedOver(
                span_of(call),
                method,
                producer.task_id,
                pushed,
                row.push.via is PushVia.OPERATOR,
                refused,
                length,
            )
            world.task.mapped_over[mapped] = None


def _refused_result(value: Value, method: str) -> str | None:
    if any(
        type(each) is Seq and each.kind in ("generator", "iterator", "view")
        for each in present(value)
    ):
        return None  # the push itself fails
    if method == "expand":
        return _all(value, _as_unmappable)
    items = _items_as_no_dicts(value) if method == "expand_kwargs" else None
    return _all(value, _as_no_list) or items


def _least_length(value: Value) -> int | None:
    def least(each: Value) -> int:
        if type(each) is Map:
            return len(each.entries) - len(each.maybe)
        return len(each.items) + each.least if type(each) is Seq else 0

    return min(map(least, present(value)), default=0) or None


def _all(value: Value, describe: Callable[[Value], str | None]) -> str | None:
    """A description of the value, if every one of its options is unfit."""
    texts = [describe(each) for each in present(value) or options(value)]
    return texts[0] if all(texts) else None


def _as_unmappable(value: Value) -> str | None:
    value = value.native if type(value) is Instance and value.native else value
    if type(value) is Str:
        return "text"
    if type(value) is Const:
        return f"`{value.value!r}`"
    if type(value) is Seq:
        return _NO_SEQUENCES.get(value.kind)
    if type(value) is Data:
        kinds = set(value.table.facts.python)
        return value.table.facts.label if kinds and kinds <= _SINGLE_VALUES else None
    if isinstance(value, Special):
        return _AIRFLOW_OBJECTS.get(value.python_type)
    return "a function" if type(value) is Function else None


def _as_no_list(value: Value) -> str | None:
    return "a dict" if type(value) is Map and value.entries else _as_unmappable(value)


def _as_no_dict(value: Value) -> str | None:
    return f"a {value.kind}" if type(value) is Seq else _as_unmappable(value)


def _items_as_no_dicts(value: Value) -> str | None:
    def describe(each: Value) -> str | None:
        found = (_all(item, _as_no_dict) for item in (parts(each) if type(each) is Seq else ()))
        return next((f"a list that holds {what}" for what in found if what), None)

    return _all(value, describe)
