"""Sharing the result and the effects of a call in task code among the calls that equal it."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from xcomlint import limits
from xcomlint.interp.machine import Machine, Returned
from xcomlint.interp.sharing.arguments import Description, NotComparableError, is_opaque
from xcomlint.interp.sharing.recording import DEFINITIONS, Recording
from xcomlint.interp.sharing.replay import fits, record, replay
from xcomlint.interp.sharing.states import States, changed, set_state, state_of
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import Function, Value
from xcomlint.interp.values.regions import Region
from xcomlint.source.tree import Node, once_per_node

Run = Callable[[Machine, Function, Args], Returned]

_SHARE_FOR_TRYING = 0.1  # of the steps that a function takes


class _Summary(NamedTuple):
    recording: Recording
    given: list[Value]  # the changeable objects in the arguments
    outer: set[Any]  # those that it read elsewhere
    returned: Returned
    states: States  # of the objects that it made, or was given and changed


class _History:
    """Comparing takes time too, so it may spend only what a `def` has earned, counted in steps."""

    def __init__(self) -> None:
        self.summaries: dict[Hashable, _Summary] = {}
        self.credit = 0.0


@once_per_node
def _history_of(definition: Node) -> _History:
    return _History()


def shared_call(it: Machine, function: Function, args: Args, run: Run) -> Returned:
    """What an equal call gave, if there was one, and otherwise what `run` gives."""
    history, steps_before = _history_of(function.node), it.steps_left
    if history.credit > 0 and (returned := _compared(it, function, args, run, history)):
        return returned
    returned = run(it, function, args)
    history.credit += (steps_before - it.steps_left) * _SHARE_FOR_TRYING
    return returned


def _compared(
    it: Machine, function: Function, args: Args, run: Run, history: _History
) -> Returned | None:
    description = Description(it)
    try:
        key = function, it.guarded and it.host.caught_here(), description.key(args)
    except NotComparableError:
        return None
    finally:
        history.credit -= 2 + len(description.objects)
    given, summary = list(description.objects), history.summaries.get(key)
    if summary and _fits(it, summary, function, given):
        history.credit += summary.recording.steps
        replay(it, summary.recording)
        _pass_outwards(it, summary.recording)
        return _redone(it, summary, given)

    before, steps_before = {each: state_of(each) for each in given}, it.steps_left
    returned, recording = record(it, lambda: run(it, function, args))
    history.credit += (steps_before - it.steps_left) * _SHARE_FOR_TRYING
    if recording:
        _pass_outwards(it, recording)
        if summary := _summarised(recording, before, returned):
            history.credit -= (len(summary.states) + len(summary.outer)) / 2
            if len(history.summaries) == limits.SHARED_CALLS:
                history.summaries.clear()
            history.summaries[key] = summary
    return returned


def _pass_outwards(it: Machine, recording: Recording) -> None:
    if outer := it.recorder.current:
        outer.add(recording, len(it.callers))


def _fits(it: Machine, summary: _Summary, function: Function, given: list[Value]) -> bool:
    # An argument that is also a global must be so in both calls.
    for then, now in zip(summary.given, given, strict=True):
        if then is not now and (then in summary.outer or now in summary.outer):
            return False
    # A replay knows the `return` statements of this function, but not of those that it called.
    inner = summary.recording.called.keys() & it.last_returns.keys()
    return inner <= {function.node} and fits(it, summary.recording)


def _summarised(recording: Recording, before: States, returned: Returned) -> _Summary | None:
    outer = recording.outer_objects()
    if recording.modules or any(map(is_opaque, outer)) or not recording.changed_nothing():
        return None
    altered = {each: state_of(each) for each in changed(before)}
    made = recording.made([returned.value, returned.statements, *altered.values()], before)
    if any(is_opaque(each) or isinstance(each, DEFINITIONS) for each in made):
        return None
    return _Summary(recording, list(before), outer, returned, made | altered)


def _redone(it: Machine, summary: _Summary, given: list[Value]) -> Returned:
    """Make the call's objects anew, and change these arguments as it changed its own."""
    counterparts: dict[Any, Any] = {each: object.__new__(type(each)) for each in summary.states}
    counterparts.update(zip(summary.given, given, strict=True))

    def now(part: Any) -> Any:
        kind = type(part)
        if kind is list or kind is tuple or kind is set:
            return kind(map(now, part))
        if kind is dict:
            return {now(key): now(each) for key, each in part.items()}
        return counterparts.get(part, part) if isinstance(part, Value) else part

    for each, state in summary.states.items():
        target = counterparts[each]
        region = getattr(target, "region", it.region)
        fields = [region if type(field) is Region else field and now(field) for field in state]
        set_state(target, tuple(fields))
    return Returned(now(summary.returned.value), now(summary.returned.statements))
