"""A helper that uses up a task's steps is left aside, so that the rest of the task is followed."""

from collections.abc import Iterable

from xcomlint import limits
from xcomlint.interp.machine import Machine, Special
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import Args, Instance, Value


def is_to_blame(it: Machine, args: Args, steps: int) -> bool:
    """Whether this is the outermost long call that gets none of the host's objects."""
    if steps < limits.TASK_STEPS // 2 or len(it.too_long) >= limits.LONG_HELPERS:
        return False
    if not it.callers or _holds_special(args.values()):
        return False
    return len(it.callers) == 1 or _holds_special(it.frame.scope.names.values())


def _holds_special(values: Iterable[Value]) -> bool:
    reached = walk(values, attributes=True)
    parts = (each.native if type(each) is Instance else each for each in reached)
    return any(isinstance(each, Special) and not each.constant for each in parts)
