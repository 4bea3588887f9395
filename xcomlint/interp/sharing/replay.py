"""Making a recording and playing it again: the part that is the same for modules and calls."""

from collections.abc import Callable
from typing import TypeVar

from xcomlint import limits
from xcomlint.interp.machine import Machine
from xcomlint.interp.sharing.recording import Recording
from xcomlint.interp.values.kinds import Value

T = TypeVar("T")


def record(it: Machine, action: Callable[[], T]) -> tuple[T, Recording | None]:
    """Run code, and give its recording unless it did something that a replay cannot do.

    The recording around it then goes on, and the caller says what that takes in.
    """
    recorder, host_state = it.recorder, it.host.state()
    outer, steps_before = recorder.current, it.steps_left + it.import_steps
    errors_before, changed_before = it.possible_errors, it.changed_constants
    recording = recorder.current = Recording(len(it.callers))
    try:
        result = action()
    except BaseException:
        recorder.give_up()
        raise
    if recorder.current is not recording or it.host.state() != host_state:
        recorder.give_up()
        return result, None
    recorder.current = outer
    recording.steps = steps_before - (it.steps_left + it.import_steps)
    recording.possible_errors = it.possible_errors - errors_before
    recording.changed_constants = it.changed_constants - changed_before
    return result, recording


def fits(it: Machine, recording: Recording) -> bool:
    """Whether the code would now do just what it did, and meet no limit on its way."""
    running = [frame.function.node for frame in (it.frame, *it.callers) if frame.function]
    too_deep = len(it.callers) + recording.depth - recording.first_depth >= limits.CALL_DEPTH
    if too_deep or not recording.called.keys().isdisjoint((*running, *it.too_long)):
        return False
    recorder, modules_before = it.recorder, len(it.modules)
    outer, recorder.current = recorder.current, None
    holds = recording.still_holds() and recording.steps <= it.steps_left
    # Asking for a module imports it, which the outer recording learns only from a replay.
    recorder.current = outer if holds or len(it.modules) == modules_before else None
    return holds


def replay(it: Machine, recording: Recording, now: Callable[[Value], Value] | None) -> None:
    """It costs the steps that it did, so that a limit ends the same work with or without it.

    For a call, `now` gives the counterpart of a value. It joins the recording around it.
    """
    it.steps_left -= recording.steps
    it.possible_errors += recording.possible_errors
    it.changed_constants += recording.changed_constants
    for node, count in recording.called.items():
        it.called[node] = it.called.get(node, 0) + count
    effects = recording.effects
    if now:
        effects = [
            (effect, tuple([now(e) if isinstance(e, Value) else e for e in arguments]))
            for effect, arguments in effects
        ]
    outer, it.recorder.current = it.recorder.current, None
    for effect, arguments in effects:
        effect(*arguments)
    it.recorder.current = outer
    if outer and now:
        outer.add(recording, len(it.callers), effects)
