"""Loops. One over known items is unrolled; any other is a region that repeats."""

from collections.abc import Callable, Hashable
from functools import partial

from astroid import nodes

from xcomlint import limits
from xcomlint.interp.machine import BREAK, CONTINUE, NEXT, RAISE, RETURN, Machine
from xcomlint.interp.payload.value_sizes import built_bulk
from xcomlint.interp.syntax.branches import Names, merged
from xcomlint.interp.syntax.few_turns import stops_early
from xcomlint.interp.syntax.lengths import measured, steps_of
from xcomlint.interp.values.bulk import Bulk
from xcomlint.interp.values.changes import blurred
from xcomlint.interp.values.joins import join_all, options
from xcomlint.interp.values.kinds import FORGOTTEN, Const, Data, Items, Str, Unknown, Value
from xcomlint.interp.values.regions import Region
from xcomlint.source.queries import find_all
from xcomlint.source.tree import Node, once_per_node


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
        """Stand for any number of turns: run the body until its variables gain nothing new.

        Outside a task it runs once, since each run would make its tasks again.
        """
        it, scope = self.it, self.it.frame.scope
        for _ in range(limits.LOOP_PASSES if it.in_task else 1):
            _blur_assigned(scope.names, self.node)
            before, outer, it.region = dict(scope.names), it.region, region
            changed, goes_on = it.changed_constants, self.turn(body)
            it.region = outer
            scope.names = merged([dict(before), scope.names]) if goes_on else before
            if it.changed_constants == changed and not self._next_turn_differs(before, scope.names):
                return

    def _next_turn_differs(self, before: Names, after: Names) -> bool:
        """Whether a variable gained a sort of value. A new one counts only after a `break`."""
        return any(
            _sorts(value) - _sorts(before.get(name, FORGOTTEN))
            for name, value in after.items()
            if value is not before.get(name)
            and (name in before or any(name not in names for names in self.broken))
        )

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


def _sorts(value: Value) -> set[Hashable]:
    """The sorts of object among the options. Constants are left out, as a loop forgets them."""
    return {
        (each.table if type(each) is Data else type(each), bool(getattr(each, "bulk", None)))
        for each in options(value)
        if not isinstance(each, (Const, Str, Unknown)) or getattr(each, "embedded", None)
    }


def _blur_assigned(names: dict[str, Value], loop: Node) -> None:
    """Forget the constants that the loop assigns, since they differ on later turns."""
    for name in _assigned_names(loop) & names.keys():
        names[name] = blurred(names[name])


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
    if it.in_task and len(items.certain) > it.max_items:
        bulk = items.bulk or built_bulk(len(items.certain), node)
        items = _as_rest(items, 0)._replace(open=True, bulk=bulk)
    if items.open and it.in_task and stops_early(it, node):
        items = items._replace(open=False, bulk=None)
    loop, outer, steps_before = _Loop(it, node), it.region, it.steps_left
    try:
        for done, item in enumerate(items.certain):
            if it.in_task and _too_costly(steps_before - it.steps_left, done, len(items.certain)):
                items = _as_rest(items, done)
                break
            if not loop.turn(partial(body, item)):
                return loop.finish(False, orelse)
        if rest := items.rest:
            region = Region(it.region, node, repeats=True, few=not items.open, bulk=items.bulk)
            region.main_path = it.in_task  # what it does to one item, it does to all
            if items.least and not find_all(node, nodes.Break, nodes.Return):
                region.turns = items.least
            loop.any_turns(lambda: body(rest), region)
        return loop.finish(True, orelse)
    finally:
        it.region = outer


def _too_costly(steps: int, done: int, turns: int) -> bool:
    """Whether all the turns would cost too much, going by the steps of those that are done."""
    return turns - done > 1 and steps * turns > limits.UNROLLED_STEPS * done


def _as_rest(items: Items, start: int) -> Items:
    """The items from `start` on, no longer told apart."""
    rest = join_all(filter(None, (*items.certain[start:], items.rest)))
    return items._replace(certain=[], rest=rest, least=items.least + len(items.certain) - start)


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
            loop.any_turns(
                tested_turn, Region(it.region, node, repeats=True, bulk=_walked(it, node))
            )
        endless = isinstance(node.test, nodes.Const) and bool(node.test.value)
        return loop.finish(not endless, node.orelse) or RAISE
    finally:
        it.region = outer


def _walked(it: Machine, loop: Node) -> Bulk | None:
    """The data that `while position < len(rows)` goes through, an item a turn."""
    test = loop.test
    if not it.in_task or type(test) is not nodes.Compare or test.ops[0][0] != "<":
        return None
    if 1 not in (getattr(step.value, "value", None) for step in steps_of(test.left, loop)):
        return None
    rows = it.frame.scope.names.get(getattr(measured(test.ops[0][1]), "name", ""))
    return None if stops_early(it, loop) else getattr(rows, "bulk", None)
