"""A helper that gets none of the host's objects may use only a part of a task's steps.

Past that it counts as unseen code, and the rest of the task is still followed.
"""

from astroid import nodes

from xcomlint import limits
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import special_in
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import Bound, Function, Value


def steps_held_back(it: Machine, function: Function, args: Args) -> int:
    """How many of the task's steps this call may not use."""
    is_statement = type(getattr(args.node, "parent", None)) is nodes.Expr
    limit = limits.UNUSED_HELPER_STEPS if is_statement else limits.HELPER_STEPS
    if it.steps_left <= limit or not it.callers:
        return 0
    reached = walk([function, *args.values()], attributes=True)
    return 0 if any(map(_may_be_special, reached)) else it.steps_left - limit


def _may_be_special(value: Value) -> bool:
    if type(value) is Function:
        return value.scope.parent is not None  # a closure
    special = special_in(value)
    return type(value) is Bound or (special is not None and not special.constant)
