"""What an object holds at one moment, so that a change can be noticed or undone.

Fields are found through `__slots__`, so a new field of a value needs no change here.
"""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import Const, External, Scope, Str, Unknown, Value

State = tuple[Any, ...]
States = dict[Any, State]

COLLECTIONS = frozenset((list, dict, set))
_HOLDERS = (Value, Scope, Args)
_ATOMS = frozenset((Const, Unknown, External))


class _FieldReaders(dict[type, Callable[[Any], State]]):
    def __missing__(self, kind: type) -> Callable[[Any], State]:
        names = _field_names(kind)
        read = attrgetter(*names)
        self[kind] = read if len(names) > 1 else lambda each: (read(each),)
        return self[kind]


FIELDS = _FieldReaders()
"""For each class, a function that gives all the fields of an instance."""


def _field_names(kind: Any) -> tuple[str, ...]:
    """The host's values keep their fields in a `__dict__`, which then counts as one field."""
    return kind.__slots__ or ("__dict__",)


def state_of(holder: Any) -> State:
    return _detached(FIELDS[type(holder)](holder))


def set_state(holder: Any, state: State) -> None:
    for name, field in zip(_field_names(type(holder)), _detached(state), strict=True):
        setattr(holder, name, field)


def _detached(fields: State) -> State:
    return tuple([each.copy() if type(each) in COLLECTIONS else each for each in fields])


def changed(states: States) -> list[Any]:
    """The objects that are no longer as they were."""
    return [each for each, state in states.items() if FIELDS[type(each)](each) != state]


def is_atom(value: object) -> bool:
    """Whether it never changes, and holds nothing that could."""
    return type(value) in _ATOMS or (type(value) is Str and not value.embedded)


def states_from(roots: Iterable[Any], stop: Callable[[Any], bool]) -> States:
    """The states of these objects and of all that they hold, short of those to `stop` at."""
    states: States = {}
    pending = list(roots)
    for each in pending:
        kind = type(each)
        if kind is list or kind is tuple:
            pending += each
        elif kind is dict:
            pending += each.values()
            pending += [key for key in each if type(key) is not str]
        elif (
            isinstance(each, _HOLDERS)
            and each not in states
            and not is_atom(each)
            and not stop(each)
        ):
            states[each] = state = state_of(each)
            pending += filter(None, state)
    return states
