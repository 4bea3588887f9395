"""`with`: the block runs between the two halves of each context manager."""

from collections.abc import Callable

from xcomlint.interp.machine import Machine, WaitingBlock
from xcomlint.interp.objects import classes
from xcomlint.interp.special import Special
from xcomlint.interp.stdlib.containers import element_of
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import present
from xcomlint.interp.values.kinds import PLAIN, Instance, Seq, Value
from xcomlint.source.tree import Node


def run_with(it: Machine, node: Node, position: int = 0) -> int:
    """Run the statement from one of its context managers on."""
    if position == len(node.items):
        return it.run_block(node.body)
    expression, target = node.items[position]
    frame, region, guarded = it.frame, it.region, it.guarded
    outcomes: list[int] = []

    def run_inside(value: Value) -> int:
        if target is not None:
            it.assign(target, value)
        return run_with(it, node, position + 1)

    def run_at_yield(value: Value) -> None:
        frame.waiting_block = None
        with it.back_in_caller(region, guarded):
            outcomes.append(run_inside(_entered(it, value, expression)))

    frame.waiting_block = WaitingBlock(expression, run_at_yield)
    manager = it.evaluate(expression)
    frame.waiting_block = None
    return outcomes[0] if outcomes else _run_managed(it, manager, expression, run_inside)


def _run_managed(it: Machine, manager: Value, node: Node, block: Callable[[Value], int]) -> int:
    if len(candidates := present(manager)) == 1:
        manager = candidates[0]
    if type(manager) is Instance and classes.find(manager.cls, "__enter__"):
        outcome = block(it.call_method(manager, "__enter__", Args(node)))
        if classes.find(manager.cls, "__exit__"):
            it.call_method(manager, "__exit__", Args(node, [PLAIN] * 3))
        return outcome
    special = manager.native if type(manager) is Instance else manager
    if isinstance(special, Special):
        entered = special.enter(it, node)
        try:
            return block(manager if entered is special else entered)
        finally:
            special.exit(it, node.parent)
    if type(manager) is Seq and manager.kind == "generator":
        manager = element_of(manager)  # a function under @contextmanager that has run to its end
    return block(_entered(it, manager, node))


def _entered(it: Machine, value: Value, node: Node) -> Value:
    it.host.entered(value, node)
    return value
