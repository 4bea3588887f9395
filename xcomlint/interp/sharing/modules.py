"""Sharing a module among the entry files that import it.

They all get the very same objects, put back to what they were when the module had run.
"""

from collections.abc import Callable

from xcomlint.interp.machine import Machine
from xcomlint.interp.sharing.recording import SHARED, Recording, SharedModule
from xcomlint.interp.sharing.replay import fits, record, replay
from xcomlint.interp.sharing.states import changed, set_state, state_of
from xcomlint.interp.values.kinds import Class, Module, Scope


def shared_module(it: Machine, path: str, name: str, run: Callable[[], Module]) -> Module:
    """The module from its recording if that still fits, and otherwise from `run`."""
    if not it.sharing or path == it.entry or it.host.is_collecting():
        it.recorder.give_up()
        return run()
    # It is taken out meanwhile, in case its imports now lead back to it.
    known = it.shared_modules.pop((path, name), None)
    if known and _replayed(it, known):
        it.shared_modules[path, name] = known
    if module := it.modules.get(path):
        return module
    module, recording = record(it, run)
    if recording is None:
        return module
    if _stands_alone(recording):
        it.shared_modules[path, name] = _kept(recording)
        it.import_steps += recording.steps
    elif outer := it.recorder.current:
        outer.add(recording, len(it.callers))
    return module


def _replayed(it: Machine, known: SharedModule) -> bool:
    recording = known.recording
    paths, loaded = [each.path for each in recording.modules], it.modules.keys()
    # The check itself imports modules, and these may in turn import one of the recording's.
    if not (loaded.isdisjoint(paths) and fits(it, recording) and loaded.isdisjoint(paths)):
        return False
    for each in changed(known.states):
        set_state(each, known.states[each])
    it.modules |= {each.path: each for each in recording.modules}
    it.import_steps += recording.steps
    replay(it, recording, None)
    return True


def _stands_alone(recording: Recording) -> bool:
    """Otherwise it can only be shared as a part of a module that imports it."""
    owners = (answer.owner for answer in recording.answers.values() if answer.owner)
    return all(owner.born == SHARED for owner in owners) and recording.changed_nothing()


def _kept(recording: Recording) -> SharedModule:
    states, recording.built = recording.made(recording.modules, ()).states, {}
    for each in states:
        if isinstance(each, (Scope, Class)):
            each.born = SHARED
            states[each] = state_of(each)
    return SharedModule(recording, states)
