"""What an object holds at one moment, so that a change can be noticed or undone.

Fields are found through `__slots__`, so a new field of a value needs no change here.
"""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import Const, External, Scope, Str, Unknown, Value

T = TypeVar("T")
State = tuple[Any, ...]
States = dict[Any, State]

COLLECTIONS = frozenset((list, dict, set))
PLACE = "node"
"""The field that only says where a value was written."""


class ByKind(dict[type, T]):
    """A fact about each class, worked out when it is first asked for."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __missing__(self, kind: type) -> T:
        self[kind] = self._compute(kind)
        return self[kind]


def field_names(kind: Any) -> tuple[str, ...]:
    """The host's values keep their fields in a `__dict__`, which then counts as one field."""
    return kind.__slots__ or ("__dict__",)


def reader_of(names: Sequence[str]) -> Callable[[Any], State]:
    read = attrgetter(*names)
    return read if len(names) > 1 else lambda each: (read(each),)


_FIELDS = ByKind(lambda kind: reader_of(field_names(kind)))
_HAS_STATE = ByKind(
    lambda kind: issubclass(kind, (Value, Scope, Args)) and kind not in (Const, Unknown, External)
)


def state_of(holder: Any) -> State:
    return _detached(_FIELDS[type(holder)](holder))


def set_state(holder: Any, state: State) -> None:
    for name, field in zip(field_names(type(holder)), _detached(state), strict=True):
        setattr(holder, name, field)


def _detached(fields: State) -> State:
    return tuple([each.copy() if type(each) in COLLECTIONS else each for each in fields])


def changed(states: States) -> list[Any]:
    """The objects that are no longer as they were."""
    return [each for each, state in states.items() if _FIELDS[type(each)](each) != state]


class Contents(NamedTuple):
    states: States
    texts: set[Str]  # which never change


def contents_of(roots: Iterable[Any], stop: Callable[[Any], bool]) -> Contents:
    """These objects and all that they hold, short of those to `stop` at."""
    found = states, texts = Contents({}, set())
    pending = list(roots)
    for each in pending:
        kind = type(each)
        if kind is Str:
            if each not in texts and not stop(each):
                texts.add(each)
                pending += each.embedded
        elif kind is list or kind is tuple:
            pending += each
        elif kind is dict:
            pending += each.values()
            pending += [key for key in each if type(key) is not str]
        elif _HAS_STATE[kind] and each not in states and not stop(each):
            states[each] = state = state_of(each)
            pending += filter(None, state)
    return found
