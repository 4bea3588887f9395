"""Pushes and pulls on anything but the running task's own `ti`."""

from xcomlint.dags.faults.database import check_database_access, note_query
from xcomlint.dags.faults.xcom_calls import broken_call, check_call
from xcomlint.dags.run.context import XComClass, xcom_call
from xcomlint.dags.world import World
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import PLAIN, Items, Map, Str, Value
from xcomlint.model.api_names import PULLS, PUSHES
from xcomlint.model.facts import MisuseKind
from xcomlint.source.tree import Node, span_of

_QUERIES = ("query", "select", "delete", "select_from")
XCOM_CALLS = (*PUSHES, *PULLS, *_QUERIES)


class OtherInstance(Special):
    """A task instance that the code looked up in the database."""

    def __init__(self, world: World, node: Node, source: str) -> None:
        self.world = world
        self.node = node
        self.source = source  # the function that gave it

    def truth(self, it: Machine, node: Node) -> bool | None:
        return None

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name not in PUSHES + PULLS:
            return PLAIN
        detail = f"it reaches XCom through `{self.source}`"
        if not check_database_access(self.world, self.node, detail):
            return broken_call(self.world, name, args.node)
        return _checked_call(self.world, name, args, own=False)


def library_call(world: World, name: str, args: Args) -> Value | None:
    """A call, in a task, of a library function that we know nothing else about."""
    _note_table(world, name.rpartition(".")[2], args)
    owner, _, method = name.rpartition(".")
    if method in PUSHES + PULLS and owner.endswith(".TaskInstance"):
        return _call_on_class(world, method, args)
    is_instance = name.startswith("airflow.") and name.endswith(".TaskInstance")
    return OtherInstance(world, args.node, "TaskInstance(...)") if is_instance else None


def _call_on_class(world: World, name: str, args: Args) -> Value:
    if instance := args.get(0, "self"):
        rest = args.without_first()
        rest.keywords.pop("self", None)
        if type(instance) is not Str:
            return world.it.call_method(instance, name, rest)
    detail = f"`{name}` is called on the class `TaskInstance`, and not on the task's `ti`"
    world.misuse(MisuseKind.BAD_ARGUMENTS, span_of(args.node), detail, world.task)
    return broken_call(world, name, args.node)


def call_on_unknown(world: World, name: str, args: Args) -> Value | None:
    """A method of an unknown object, where its name says what that object is."""
    _note_table(world, name, args)
    if name in ("get_task_instance", "get_task_instances", "get_previous_ti") and world.it.in_task:
        found = OtherInstance(world, args.node, name)
        return world.it.collect(Items([], found)) if name.endswith("s") else found
    if name not in PUSHES + PULLS or (task := world.task) is None:
        return None
    own = task.dag is None or task.dag.unused_code is not None
    first = args.get(0)
    if "context" in args.keywords or (type(first) is Map and "ti" in first.entries):
        return operator_xcom_call(world, name, args, own=own)
    if first and args.keywords.keys() & {"key" if name in PUSHES else "task_ids"}:
        args = args.without_first()  # it may be an operator, and that its context
    return _checked_call(world, name, args, own=own)


def call_on_context(world: World, mapping: Map, name: str, args: Args) -> None:
    """`context.xcom_pull(...)`, with the `["ti"]` left out."""
    if name in PUSHES + PULLS and "ti" in mapping.entries and not world.it.guessing:
        detail, instead = f"the context is a dict, and has no `{name}`", f'write `["ti"].{name}`'
        kind = MisuseKind.NO_SUCH_METHOD
        world.misuse(kind, span_of(args.node), detail, world.task, instead=instead)
        broken_call(world, name, args.node)


def operator_xcom_call(world: World, name: str, args: Args, *, own: bool = True) -> Value:
    """Airflow 2's operators have both methods, with the context as their first parameter."""
    if not check_call(world, "operator", name, args):
        return broken_call(world, name, args.node)
    rest = args if "context" in args.keywords else args.without_first()
    return xcom_call(world, name, rest, own=own) or PLAIN


def _checked_call(world: World, name: str, args: Args, *, own: bool) -> Value:
    if not check_call(world, "ti", name, args):
        return broken_call(world, name, args.node)
    return xcom_call(world, name, args, own=own) or PLAIN


def _note_table(world: World, function: str, args: Args) -> None:
    if function in _QUERIES and any(isinstance(each, XComClass) for each in args.positional):
        note_query(world, args.node)
