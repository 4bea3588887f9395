"""A task's result while the DAG file is parsed: Airflow's XComArg."""

from astroid import nodes

from xcomlint.dags.build.scopes import Scoping
from xcomlint.dags.faults.certainty import is_sure_while_parsing
from xcomlint.dags.faults.mapping import check_map_function, refuse_mapping
from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args, Builtin
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import (
    NONE,
    PLAIN,
    UNKNOWN,
    Const,
    Items,
    Map,
    Seq,
    Slice,
    Str,
    Value,
)
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.model.facts import MisuseKind
from xcomlint.model.names import HOLE, RETURN_KEY
from xcomlint.source.tree import Node, span_of

_OTHER_MEMBERS = {"resolve", "iter_references", "roots", "leaves", "update_relative"}
_OTHER_MEMBERS |= {"set_upstream", "set_downstream", "as_setup", "as_teardown", "aresolve"}


class Result(Scoping):
    python_type = "XComArg"

    def __init__(self, world: World, task: TaskState, node: Node, key: str = RETURN_KEY) -> None:
        super().__init__(world)
        self.task = task
        self.node = node
        self.key = key
        self.steps: tuple[tuple[str, list[Value]], ...] = ()  # each `.map`, `.zip` and `.concat`
        self.first_step: Node = None

    def sources(self) -> list["Result"]:
        given = walk(value for _, values in self.steps for value in values)
        return [self, *(each for one in given if isinstance(one, Result) for each in one.sources())]

    def roots(self) -> list[TaskState]:
        return [each.task for each in self.sources()]

    def _misused(
        self, it: Machine, node: Node, detail: str, kind: MisuseKind = MisuseKind.RAISES
    ) -> Value:
        if is_sure_while_parsing(it):
            self.world.misuse(kind, span_of(node), detail, self.task)
        return PLAIN

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        if name in ("operator", "key"):
            return self.task.value if name == "operator" else Str(self.key)
        if name in ("map", "zip", "concat"):
            return Builtin(lambda args: self._then(name, args))
        if (
            name in _OTHER_MEMBERS
            or name.startswith("_")
            or (isinstance(node, nodes.Call) and _is_getattr(node))
        ):
            return PLAIN
        return self._misused(it, node, f"`.{name}` is read from it")

    def note_mapping(self, it: Machine, node: Node) -> None:
        if self.key != RETURN_KEY:
            self._misused(it, node, "one of its keys is mapped over")

    def _then(self, step: str, args: Args) -> Value:
        self.note_mapping(self.world.it, args.node)
        result = Result(self.world, self.task, self.node, self.key)
        works = step != "map" or check_map_function(self.world, args)
        result.steps = (*self.steps, (step, args.positional if works else [PLAIN]))
        result.first_step = self.first_step or args.node
        return result

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name in (*MAPPING_METHODS, "partial"):
            instead = f"call `.{name}` on the task function itself, without brackets before it"
            refuse_mapping(self.world, args.node, name, "a task's result", instead)
            return UNKNOWN
        if name == "resolve" and self.world.task:
            self.world.task.unseen(args.node, "a task's result is resolved by hand", pushes=False)
        return super().call_method(it, name, args)

    def item(self, it: Machine, index: Value, node: Node) -> Value:
        if isinstance(index, (Const, Slice)):
            return self._misused(it, node, "it is indexed by position")
        return Result(self.world, self.task, node, it.text_of(index, node).text)

    def iterate(self, it: Machine, node: Node) -> Items:
        return Items([], self._misused(it, node, "it is iterated"), open=True)

    def truth(self, it: Machine, node: Node) -> bool | None:
        if _is_made_at(node, self.node):
            self._misused(it, node, "it is tested for truth", MisuseKind.TESTED)
        return True

    def binary(self, it: Machine, op: str, left: Value, right: Value, node: Node) -> Value:
        other = right if left is self else left
        if op not in ("==", "!="):
            detail = "it is searched with `in`" if op.endswith("in") else f"it is used with `{op}`"
            return self._misused(it, node, detail)
        if isinstance(other, (Str, Const, Seq, Map)) and other is not NONE:
            self._misused(it, node, f"it is compared with `{op}`", MisuseKind.TESTED)
        return PLAIN

    def text(self, it: Machine, node: Node) -> Str:
        if self.steps or it.in_task:
            return Str(HOLE)
        pull = f"task_instance.xcom_pull(task_ids={self.task.task_id!r}, key={self.key!r})"
        return Str("{{ " + pull + " }}", node, (self,))

    def handed_to(self, it: Machine, callee: str, node: Node) -> Value:
        if callee not in it.catalog.words.need_a_value:
            return self
        return self._misused(it, node, f"it is given to `{callee.removeprefix('builtins.')}`")


def _is_getattr(call: Node) -> bool:
    return getattr(call.func, "name", None) == "getattr"


def _is_made_at(tested: Node, made: Node) -> bool:
    """Whether the result is made right here. A variable may also hold None, so a test is fine."""
    if not isinstance(tested, nodes.Name):
        return tested is made
    assignments = tested.frame().locals.get(tested.name, ())
    return len(assignments) == 1 and getattr(assignments[0].parent, "value", None) is made


class Expanded(Special):
    """One item of what a task or group is mapped over."""

    def __init__(
        self, source: Value, node: Node, feeders: list[TaskState], field: str = ""
    ) -> None:
        self.source = source
        self.node = node
        self.feeders = feeders  # a task that receives this runs after these
        self.field = field  # under a group's `expand_kwargs`, the key that picks it from the item

    def truth(self, it: Machine, node: Node) -> bool | None:
        return None


class RunParameter(Special):
    """A parameter of a `@dag` function, whose value each run can set."""


def feeders_of(value: Value) -> list[TaskState]:
    """The tasks whose results a template field holds."""
    found: list[TaskState] = []
    for each in walk([value]):
        if isinstance(each, (Result, Expanded)):
            found += each.roots() if isinstance(each, Result) else each.feeders
    return found
