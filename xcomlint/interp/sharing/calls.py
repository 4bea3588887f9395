"""Sharing the result and the effects of a call among the calls that it stands for."""

from collections.abc import Callable, Hashable

from xcomlint import limits
from xcomlint.interp.machine import Machine, Returned
from xcomlint.interp.sharing.arguments import Description, NotComparableError
from xcomlint.interp.sharing.replay import fits, record
from xcomlint.interp.sharing.states import state_of
from xcomlint.interp.sharing.summaries import Summary, redone, suits, summarised
from xcomlint.interp.sharing.texts import Looks, look_again, looks_at, seen, unmarked
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import Function
from xcomlint.source.tree import Node, once_per_node

Run = Callable[[Machine, Function, Args], Returned]
_Summaries = dict[Looks, dict[Hashable, Summary]]  # by what each looked at, and what it saw there

_SHARE_FOR_TRYING = 0.02  # the part of a function's steps that may go into comparing its calls
_PARTS_PER_STEP = 20  # describing this many parts of the arguments costs about one step


class _History:
    """Comparing takes time too, so it may spend only what a `def` has earned, counted in steps."""

    def __init__(self) -> None:
        self.by_shape: dict[Hashable, _Summaries] = {}
        self.uses_context = False  # if so, the host's context is compared like an argument
        self.count = 0
        self.credit = 0.0


@once_per_node
def _history_of(definition: Node) -> _History:
    return _History()


def shared_call(it: Machine, function: Function, args: Args, run: Run) -> Returned:
    """What a call like it gave, if there was one, and otherwise what `run` gives."""
    if not it.sharing:
        return run(it, function, args)
    history, steps_before = _history_of(function.node), it.steps_left
    if history.credit > 0 and (returned := _compared(it, function, args, run, history)):
        return returned
    returned = run(it, function, args)
    history.credit += (steps_before - it.steps_left) * _SHARE_FOR_TRYING
    return returned


def _compared(
    it: Machine, function: Function, args: Args, run: Run, history: _History
) -> Returned | None:
    description = Description(it, has_context=history.uses_context)
    try:
        description.add(args)
    except NotComparableError:
        return None
    finally:
        cost = 2 + len(description.shape) / _PARTS_PER_STEP
        history.credit -= cost
    shape, texts = (function, *description.shape), description.texts
    for looks, summaries in history.by_shape.get(shape, {}).items():
        summary = summaries.get(seen(texts, looks))
        if summary and suits(summary, description) and _fits(it, summary, function):
            history.credit += summary.recording.steps
            look_again(texts, looks)
            return redone(it, summary, description)

    steps_before = it.steps_left
    returned = _recorded(it, lambda: run(it, function, args), description, shape, history)
    history.credit += (steps_before - it.steps_left) * _SHARE_FOR_TRYING - cost
    return returned


def _recorded(
    it: Machine,
    run: Callable[[], Returned],
    description: Description,
    shape: Hashable,
    history: _History,
) -> Returned:
    """Run the call, and keep its summary if it has one."""
    texts, before = description.texts, {each: state_of(each) for each in description.objects}
    with unmarked(texts):
        returned, recording = record(it, run)
        if recording is None:
            return returned
        looks = looks_at(texts, recording)
    if outer := it.recorder.current:
        outer.add(recording, len(it.callers))
    if recording.uses_context and not description.has_context:
        history.uses_context = True
    elif summary := summarised(it, recording, description, before, returned):
        history.credit -= (len(summary.fields) + len(summary.outer)) / 2
        if history.count == limits.SHARED_CALLS:
            history.by_shape, history.count = {}, 0
        history.by_shape.setdefault(shape, {}).setdefault(looks, {})[seen(texts, looks)] = summary
        history.count += 1
    recording.built = {}
    return returned


def _fits(it: Machine, summary: Summary, function: Function) -> bool:
    # A replay knows the `return` statements of this function, but not of those that it called.
    inner = summary.recording.called.keys() & it.last_returns.keys()
    return inner <= {function.node} and fits(it, summary.recording)
