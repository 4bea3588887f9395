"""What a variable or a field holds after a change that may not happen, or may happen often."""

from xcomlint.interp.machine import Machine
from xcomlint.interp.values.joins import is_none, is_unknown, join, join_all, options, walk
from xcomlint.interp.values.kinds import FORGOTTEN, Const, Data, Instance, Map, Scope, Str, Value
from xcomlint.model.names import HOLE
from xcomlint.source.signature import signature_of

Holder = Map | Instance | Scope


def is_flag(value: Value) -> bool:
    return all(type(each) in (Const, Str) for each in options(value))


def blurred(value: Value) -> Value:
    """A counter or a growing text, as it may be on any turn of a loop."""
    if type(value) is Str:
        return join(value, Str(value.text + HOLE, value.origin, value.embedded))
    if all(type(each) is Const for each in options(value)):
        return join_all([*filter(is_none, options(value)), FORGOTTEN])
    return value


def hand_out_dicts(values: list[Value]) -> None:
    """Code that is not followed gets these, and may add entries to the dicts among them."""
    for value in walk(values):
        if type(value) is Map:
            value.handed_out = True


def overwritten(it: Machine, holder: Holder, earlier: Value | None, value: Value) -> Value:
    """A field after a store."""
    if earlier is None or not (regions := it.region.beyond(holder.region)):
        return value
    may_be_the_same = any(map(is_unknown, options(value)))  # as after `rows = clean(rows)`
    after = join(earlier if may_be_the_same else left_behind(it, holder, earlier), value)
    was_constant = all(type(each) is Const for each in options(earlier))
    gained = was_constant and len(options(after)) > len(options(earlier))
    if gained and any(region.repeats for region in regions):
        it.changed_constants += 1
    return after


def left_behind(it: Machine, holder: Holder, earlier: Value) -> Value:
    """What counts of a field that is replaced or removed under a condition.

    Its data does not, if every path that goes on to use the holder makes the change.
    """
    if not any(map(_holds_data, options(earlier))):
        return earlier
    it.recorder.give_up()  # the answer depends on the code around the call
    regions, frame = it.region.beyond(holder.region), it.frame
    if (
        frame.function is None
        or type(holder) is Scope
        or not all(region.main_path for region in regions)
    ):
        return earlier
    if any(region.repeats for region in regions) and holder.region in it.region.outwards():
        return earlier  # it is no item of the loop, which may have no turn
    given = filter(None, map(frame.scope.names.get, signature_of(frame.function.node).names))
    if holder in walk([*given, *(value for _, value in frame.returns)], attributes=True):
        return earlier  # the caller has it on the paths that return early, too
    return join_all(FORGOTTEN if _holds_data(each) else each for each in options(earlier))


def _holds_data(value: Value) -> bool:
    return any(
        getattr(each, "bulk", None) or (type(each) is Data and each.table.facts.shape == "object")
        for each in walk([value])
    )
