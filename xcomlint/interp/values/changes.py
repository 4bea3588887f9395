"""What a variable or a field holds after a change that may not happen, or may happen often."""

from xcomlint.interp.machine import Machine
from xcomlint.interp.values.joins import is_none, join, join_all, options
from xcomlint.interp.values.kinds import FORGOTTEN, Const, Str, Value
from xcomlint.interp.values.regions import Region
from xcomlint.model.names import HOLE


def blurred(value: Value) -> Value:
    """A counter or a growing text, as it may be on any turn of a loop."""
    if type(value) is Str:
        return join(value, Str(value.text + HOLE, value.origin, value.embedded))
    if all(type(each) is Const for each in options(value)):
        return join_all([*filter(is_none, options(value)), FORGOTTEN])
    return value


def overwritten(it: Machine, earlier: Value | None, value: Value, regions: list[Region]) -> Value:
    """A field after a store. `regions` lie between the store and where its holder was made."""
    if earlier is None or not regions:
        return value
    after = join(left_behind(earlier) if is_main_path(regions) else earlier, value)
    was_constant = all(type(each) is Const for each in options(earlier))
    if was_constant and len(options(after)) > len(options(earlier)):
        it.flags_set += any(region.repeats for region in regions)
    return after


def is_main_path(regions: list[Region]) -> bool:
    return all(region.main_path for region in regions)


def left_behind(earlier: Value) -> Value:
    """What only a path that left early still has. A flag is kept, as such a path may test it."""
    return join_all(each if type(each) is Const else FORGOTTEN for each in options(earlier))
