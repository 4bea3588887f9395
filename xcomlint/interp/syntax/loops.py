"""Loops. One over known items is unrolled; any other is followed once, as a region that repeats."""

from collections.abc import Callable
from functools import partial

from astroid import nodes

from xcomlint.interp.machine import BREAK, CONTINUE, NEXT, RAISE, RETURN, Machine
from xcomlint.interp.payload.value_sizes import built_bulk
from xcomlint.interp.syntax.branches import merged
from xcomlint.interp.syntax.narrowing import stops_early
from xcomlint.interp.values.joins import join, join_all, options
from xcomlint.interp.values.kinds import FORGOTTEN, NONE, Const, Items, Region, Str, Value
from xcomlint.model.names import HOLE
from xcomlint.source.queries import nodes_in
from xcomlint.source.tree import Node, once_per_node

_UNROLLED_STATEMENTS = 200


class _Loop:
    """The state of one running loop."""

    def __init__(self, it: Machine, node: Node) -> None:
        self.it = it
        self.node = node
        self.outcome = 0
        self.broken: list[dict[str, Value]] = []  # the variables at each `break`

    def turn(self, body: Callable[[], int]) -> bool:
        """Run the body once and say whether another turn can follow."""
        it, frame = self.it, self.it.frame
        it.step(self.node, 1 + len(frame.scope.names) // 200)
        outer_exits, frame.loop_exits = frame.loop_exits, []
        outcome = body()
        exits, frame.loop_exits = frame.loop_exits, outer_exits
        self.broken += [names for kind, names in exits if kind == BREAK]
        going_on = [names for kind, names in exits if kind == CONTINUE]
        if going_on:
            frame.scope.names = merged([frame.scope.names] * bool(outcome & NEXT) + going_on)
        self.outcome |= outcome & (RETURN | RAISE)
        if outcome & (BREAK | RETURN) and outcome & (NEXT | CONTINUE):
            it.region = Region(it.region, self.node)
        return bool(outcome & (NEXT | CONTINUE))

    def any_turns(self, body: Callable[[], int], region: Region) -> None:
        it, scope = self.it, self.it.frame.scope
        if region.repeats:
            _blur_assigned(scope.names, self.node)
        before, outer, it.region = dict(scope.names), it.region, region
        goes_on = self.turn(body)
        it.region = outer
        scope.names = merged([before, scope.names]) if goes_on else before

    def finish(self, exhausted: bool, orelse: list[Node]) -> int:
        it, scope = self.it, self.it.frame.scope
        outcome = 0
        if exhausted:
            run = partial(it.run_block, orelse)
            outcome = it.maybe(self.node, run) if self.broken else run()
        if self.broken:
            scope.names = merged([scope.names] * bool(outcome & NEXT) + self.broken)
            outcome |= NEXT
        return outcome | self.outcome


def _blur_assigned(names: dict[str, Value], loop: Node) -> None:
    """A constant that the loop changes is not that constant on a later turn."""
    for name in _assigned_names(loop) & names.keys():
        value = names[name]
        if type(value) is Str:
            names[name] = join(value, Str(value.text + HOLE, value.origin, value.embedded))
        elif all(type(each) is Const for each in options(value)):
            names[name] = join(NONE, FORGOTTEN) if value is NONE else FORGOTTEN


@once_per_node
def _assigned_names(loop: Node) -> set[str]:
    names, pending = set(), list(getattr(loop, "body", ()))
    for node in pending:
        if type(node) is nodes.AssignName:
            names.add(node.name)
        elif isinstance(node, (nodes.Tuple, nodes.List)):
            pending += node.elts
        elif not isinstance(node, (nodes.FunctionDef, nodes.ClassDef)):
            for field in ("targets", "body", "orelse", "handlers", "finalbody", "cases"):
                pending += getattr(node, field, ())
            if type(node) in (nodes.AugAssign, nodes.AnnAssign):
                pending.append(node.target)
    return names


def over(
    it: Machine, node: Node, items: Items, body: Callable[[Value], int], orelse: list[Node]
) -> int:
    """Run `body` for each of the items."""
    items = _affordable(it, node, items)
    if items.open and it.in_task and stops_early(it, node):
        items = items._replace(open=False, bulk=None)
    loop, outer = _Loop(it, node), it.region
    try:
        exhausted = all(loop.turn(partial(body, item)) for item in items.certain)
        if exhausted and (rest := items.rest):
            region = Region(it.region, node, repeats=True, few=not items.open, bulk=items.bulk)
            loop.any_turns(lambda: body(rest), region)
        return loop.finish(exhausted, orelse)
    finally:
        it.region = outer


def _affordable(it: Machine, node: Node, items: Items) -> Items:
    count = len(items.certain)
    if not it.in_task or count < 2 or count <= min(_most_turns(node), it.max_items):
        return items
    many = count > it.max_items
    rest = join_all([*items.certain[: it.max_items], items.rest or items.certain[-1]])
    return Items(
        [], rest, items.open or many, items.bulk or (built_bulk(count, node) if many else None)
    )


@once_per_node
def _most_turns(loop: Node) -> int:
    """In task code, a loop is unrolled only while its turns times its statements stay low."""
    statements = sum(len(each) for kind, each in nodes_in(loop).items() if kind.is_statement)
    return _UNROLLED_STATEMENTS // max(statements, 1)


def run_for(it: Machine, node: Node) -> int:
    def body(item: Value) -> int:
        it.assign(node.target, item)
        return it.run_block(node.body)

    return over(it, node, it.iterate(it.evaluate(node.iter), node.iter), body, node.orelse)


def run_while(it: Machine, node: Node) -> int:
    def test() -> bool | None:
        return it.truth(it.evaluate(node.test), node.test)

    def tested_turn() -> int:
        test()
        return it.run_block(node.body)

    loop, outer = _Loop(it, node), it.region
    try:
        holds = None
        while not it.in_task and (holds := test()) and it.region is outer:
            if not loop.turn(lambda: it.run_block(node.body)):
                return loop.finish(False, node.orelse)
        if holds is not False:
            # A loop that is left from its top shows only on a second turn what the first gathered.
            nested = any(type(each.node) is nodes.While for each in outer.outwards())
            for _ in range(2 if it.in_task and not nested else 1):
                loop.any_turns(tested_turn, Region(it.region, node, repeats=True))
        endless = isinstance(node.test, nodes.Const) and bool(node.test.value)
        return loop.finish(not endless, node.orelse) or RAISE
    finally:
        it.region = outer
