"""`with`: the block runs between the two halves of each context manager."""

from xcomlint.interp.machine import NEXT, Machine, WaitingBlock
from xcomlint.interp.objects.managers import enter, leave
from xcomlint.interp.syntax.branches import merged
from xcomlint.interp.values.changes import is_flag
from xcomlint.interp.values.kinds import Value
from xcomlint.source.queries import called_name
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
        # A `try` around the `yield` covers the block; a condition only decides where it runs.
        is_plain = it.in_task and not any(each.conditional for each in it.region.beyond(region))
        with it.back_in_caller(*((it.region, it.guarded) if is_plain else (region, guarded))):
            it.host.entered(value, expression)
            outcomes.append(run_inside(value))

    frame.waiting_block = WaitingBlock(expression, run_at_yield)
    manager = it.evaluate(expression)
    frame.waiting_block = None
    if outcomes:
        return outcomes[0]
    value, before = enter(it, manager, expression), dict(frame.scope.names)
    try:
        outcome = run_inside(value)
    finally:
        may_swallow = leave(it, manager, expression)
    may_swallow |= called_name(expression) in it.catalog.words.swallowing_managers
    if not may_swallow:
        return outcome
    # After an error the code behind the block goes on, with the flags as they were before it.
    kept = {name: each for name, each in before.items() if is_flag(each) or not outcome & NEXT}
    frame.scope.names = merged([frame.scope.names, kept])
    return outcome | NEXT
