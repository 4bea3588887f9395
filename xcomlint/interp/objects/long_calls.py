"""A helper that gets none of the host's objects may use only a part of a task's steps.

Past that it counts as unseen code, and the rest of the task is still followed.
"""

from astroid import nodes

from xcomlint import limits
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import parts
from xcomlint.interp.values.kinds import Bound, Function, Instance


def steps_held_back(it: Machine, function: Function, args: Args) -> int:
    """How many of the task's steps this call may not use."""
    is_statement = type(getattr(args.node, "parent", None)) is nodes.Expr
    limit = limits.UNUSED_HELPER_STEPS if is_statement else limits.HELPER_STEPS
    if it.steps_left <= limit or not it.callers:
        return 0
    pending = [function, *args.values()]
    seen = set(pending)
    for value in pending:
        if _may_be_special(value):
            return 0
        inside = value.attributes.values() if type(value) is Instance else parts(value)
        for part in inside:
            if part not in seen:
                seen.add(part)
                pending.append(part)
    return it.steps_left - limit


def _may_be_special(value: object) -> bool:
    if type(value) is Function:
        return value.scope.parent is not None  # a closure
    if type(value) is Instance:
        value = value.native
    return type(value) is Bound or (isinstance(value, Special) and not value.constant)
