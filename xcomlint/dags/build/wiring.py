"""`>>`, `set_upstream`, `chain` and their kin, between tasks, groups, labels and lists of them."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from xcomlint.dags.build.edges import add_edge
from xcomlint.dags.faults.certainty import is_sure_while_parsing
from xcomlint.dags.state import DagState, GroupState, TaskState, dags_of, native
from xcomlint.dags.world import World
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import present, walk
from xcomlint.interp.values.kinds import NONE, UNKNOWN, Const, OneOf, Seq, Value
from xcomlint.model.facts import MisuseKind
from xcomlint.source.tree import Node, span_of


class Wirable(Special):
    """Anything that can stand beside `>>`."""

    def __init__(self, world: World) -> None:
        self.world = world

    def roots(self) -> list[TaskState]:
        return []

    def leaves(self, node: Node) -> list[TaskState]:
        return self.roots()

    def dags(self) -> list[DagState]:
        return dags_of(self.roots())

    def fed(self, tasks: list[TaskState]) -> None:
        """Note that these tasks were set upstream."""

    def label_scope(self) -> tuple[GroupState | None, Value]:
        """For an edge with a `Label`: this one's group, and what is wired instead across groups."""
        return None, self

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        other = args.get(0, "task_or_task_list", "other") or args.first
        if name in ("set_downstream", "set_upstream"):
            shift(self.world, ">>" if name == "set_downstream" else "<<", self, other, args.node)
            return NONE
        if name in ("__rshift__", "__lshift__"):
            return shift(self.world, ">>" if name == "__rshift__" else "<<", self, other, args.node)
        return super().call_method(it, name, args)

    def escape(self, it: Machine, callee: str, node: Node) -> None:
        for dag in () if it.in_task else self.dags():
            dag.gap(node, f"tasks are handed to `{callee}`, whose source is not here", tasks=True)


class Label(Wirable):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.before: list[Value] = []
        self.after: list[Value] = []

    def ends(self, side: list[Value]) -> list[Value]:
        """Across task groups, Airflow wires a labelled task's whole group."""
        wirables = [native(each, Wirable) for each in (*self.before, *self.after)]
        if len({each.label_scope()[0] for each in wirables if each}) < 2:
            return list(side)
        return [
            found.label_scope()[1] if (found := native(each, Wirable)) else each for each in side
        ]


def shift(world: World, op: str, left: Value, right: Value, node: Node) -> Value:
    upstream, downstream = (left, right) if op == ">>" else (right, left)
    link(world, upstream, downstream, node)
    return right


def link(world: World, upstream: Value, downstream: Value, node: Node) -> None:
    if world.it.in_task:
        return
    if type(upstream) is Seq or type(upstream) is OneOf:
        _each(world, upstream, node, lambda one: link(world, one, downstream, node))
        return
    before = native(upstream, Wirable)
    # A group's leaves are those of this moment, however many tasks follow it.
    leaves = before.leaves(node) if before else []
    _each(world, downstream, node, lambda one: _link_one(world, upstream, leaves, one, node))


def _each(world: World, value: Value, node: Node, action: Callable[[Value], None]) -> None:
    it = world.it
    it.step(node)
    if type(value) is Seq:
        for item in list(value.items):
            _each(world, item, node, action)
        if rest := value.rest:
            it.maybe(node, lambda: _each(world, rest, node, action))
    elif type(value) is OneOf:
        it.each(value, node, lambda option: _each(world, option, node, action))
    else:
        action(value)


def _link_one(
    world: World, upstream: Value, leaves: list[TaskState], downstream: Value, node: Node
) -> None:
    before, after = native(upstream, Wirable), native(downstream, Wirable)
    if isinstance(after, Label) and upstream not in after.before and not isinstance(before, Label):
        after.before.append(upstream)
        for end in after.ends(after.after):
            link(world, upstream, end, node)
    elif isinstance(before, Label) and not isinstance(after, Label):
        before.after.append(downstream)
        for end in before.ends(before.before):
            link(world, end, downstream, node)
    elif before and after:
        roots = after.roots()
        after.fed(leaves)
        for leaf in leaves:
            for root in roots:
                add_edge(world, leaf, root, node)
    else:
        _unknown_end(world, before or after, (upstream, downstream), node)


def _unknown_end(world: World, known: Wirable | None, ends: tuple[Value, ...], node: Node) -> None:
    world.it.recorder.give_up()
    dags = (known.dags() if known else []) or ([world.dag] if world.dag else world.dags)
    uncalled = any(getattr(end, "python_type", "") == "TaskDecorator" for end in ends)
    if uncalled and is_sure_while_parsing(world.it):
        detail = "a task function is wired without being called, so Airflow cannot load the DAG"
        world.misuse(MisuseKind.TASK_NOT_CALLED, span_of(node), detail, None)
    unseen = UNKNOWN in ends
    if known or not any(type(end) is Const for end in ends):
        for dag in dags:
            dag.gap(
                node, "what is wired here is not known from the source", tasks=unseen, edges=True
            )


def chain(world: World, args: Args) -> Value:
    """Two lists side by side are paired by position."""
    for before, after in _neighbours(world, args):
        if type(before) is not Seq or type(after) is not Seq:
            link(world, before, after, args.node)
        elif before.rest or after.rest:
            world.it.maybe(args.node, partial(link, world, before, after, args.node))
        else:
            for one, other in zip(before.items, after.items, strict=False):
                link(world, one, other, args.node)
    return NONE


def chain_linear(world: World, args: Args) -> Value:
    args.positional += [
        args.keywords[key] for key in ("from_tasks", "to_tasks") if key in args.keywords
    ]
    for before, after in _neighbours(world, args):
        link(world, before, after, args.node)
    return NONE


def _neighbours(world: World, args: Args) -> list[tuple[Value, Value]]:
    if rest := args.more_positional:
        wirables = (native(each, Wirable) for each in walk([*args.positional, rest]))
        known = next((each for each in wirables if each), None)
        _unknown_end(world, known, tuple(present(rest)), args.node)
    return list(pairwise(args.positional))
