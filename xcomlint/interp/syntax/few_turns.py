"""Tests that let only a few turns of a loop add to a list."""

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.syntax.lengths import is_short, measured, steps_of
from xcomlint.interp.syntax.ruled_out import settled
from xcomlint.interp.values.kinds import Data
from xcomlint.source.queries import called_names, dotted_name, find_all
from xcomlint.source.tree import Node, once_per_node

_BELOW = {True: ("<", "<="), False: (">", ">=")}


def holds_a_few_times(it: Machine, test: Node, when: bool = True) -> bool:
    """As `len(found) < 10` does, or `position < 10` for the counter of `enumerate`."""
    for part in _upper_limits(test)[when] if it.in_task else ():
        left = it.evaluate(part.left) if type(part.left) is nodes.Name else None
        counts = type(left) is Data and left.table.name == "position"
        if (counts or _is_of_a_growing_list(part)) and is_short(it, part.ops[0][1]):
            return True
    return False


@once_per_node
def _upper_limits(test: Node) -> dict[bool, list[Node]]:
    """For each outcome, the comparisons that then hold something below a bound."""
    return {
        when: [
            part
            for part, holds in settled(test, when)
            if type(part) is nodes.Compare and part.ops[0][0] in _BELOW[holds]
        ]
        for when in (True, False)
    }


@once_per_node
def _is_of_a_growing_list(comparison: Node) -> bool:
    branch, name = comparison.statement(), dotted_name(measured(comparison.left))
    if type(branch) is not nodes.If or not name:
        return False
    skips_the_rest = type(branch.body[-1]) is nodes.Continue
    return [*name, "append"] in called_names(branch.parent if skips_the_rest else branch)


def stops_early(it: Machine, loop: Node) -> bool:
    """Whether a loop breaks off after a few items, as with `if len(found) >= 10: break`."""
    return any(is_short(it, bound) for bound in _break_bounds(loop))


@once_per_node
def _break_bounds(loop: Node) -> list[Node]:
    pending, bounds = list(getattr(loop, "body", ())), []
    for statement in pending:
        if type(statement) is nodes.If:
            pending += statement.body
            test, ending = statement.test, statement.body[-1]
            leaves = type(test) is nodes.Compare and type(ending) in (nodes.Break, nodes.Return)
            if leaves and _counts_items(test.left, loop, ending):
                op, bound = test.ops[0]
                is_zero = type(bound) is nodes.Const and not bound.value
                bounds += [bound] * (op in (">", ">=", "==") and not is_zero)
    return bounds


def _counts_items(count: Node, loop: Node, ending: Node) -> bool:
    """Not if it counts something else, such as errors, while the loop gathers all along."""
    name = dotted_name(measured(count) or count)
    if not name or type(count) is nodes.Attribute:
        return False
    appends = [c for c in find_all(loop, nodes.Call) if dotted_name(c.func)[-1:] == ["append"]]
    if any(dotted_name(call.func)[:-1] == name for call in appends):
        return True
    if not (steps := steps_of(count, loop)):
        return type(ending) is nodes.Break  # as on the counter of `enumerate`
    return not appends or any(step.parent.parent_of(call) for step in steps for call in appends)
