"""Telling when two calls get arguments of the same shape."""

from collections.abc import Hashable
from operator import attrgetter
from typing import Any

from astroid import nodes

from xcomlint import limits
from xcomlint.interp.machine import Machine
from xcomlint.interp.sharing.recording import DEFINITIONS
from xcomlint.interp.sharing.states import PLACE, ByKind, field_names, reader_of
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args, Builtin
from xcomlint.interp.values.joins import ANY_TEXT
from xcomlint.interp.values.kinds import Const, Str, Unknown, Value
from xcomlint.interp.values.regions import Region

Distance = tuple[bool, int, int]
"""From a region to the call: whether it is the call's own, the loops between, their sure turns."""

_LOOP_FACTS = attrgetter("node", "repeats", "few", "bulk", "turns")
_STANDS_FOR_ITSELF = ByKind(
    lambda kind: (
        issubclass(kind, (Unknown, *DEFINITIONS))
        or not (issubclass(kind, (Value, Region)) or kind in (list, tuple, dict, set))
    )
)
_CONTENTS = ByKind(lambda kind: reader_of([name for name in field_names(kind) if name != PLACE]))


class NotComparableError(Exception):
    pass


def is_opaque(value: object) -> bool:
    """Whether using the value may depend on, or change, something that we cannot look into."""
    return type(value) is Builtin or (isinstance(value, Special) and not value.constant)


class Description:
    """A call's arguments, and the loops around it.

    Equal shapes mean equal arguments that are linked in the same way, but for the texts of
    their strings and the places where their objects were made.
    """

    def __init__(self, it: Machine, *, has_context: bool) -> None:
        self._it = it
        self.has_context = has_context
        self.shape: list[object] = [it.in_task, it.guarded > 0, it.region.parent is None]
        self.given: dict[Value, int] = {}  # the values in the arguments, numbered as they were met
        self.texts: list[Str] = []  # those that are strings
        self.objects: list[Value] = []  # and those that have fields
        self._sources: dict[Hashable, int] = {}  # where the watched ones come from, likewise
        self._homes: dict[Region, int] = {}  # the open regions that made them, numbered as met
        self._distances: dict[Region, Distance] = {}  # of each open region
        loops, turns = 0, 1
        for region in it.region.outwards():
            self._distances[region] = region is it.region, loops, turns
            turns *= region.turns
            if region.repeats or region.few or type(region.node) is nodes.While:
                loops += 1
                self.shape.append(_LOOP_FACTS(region))

    def add(self, args: Args) -> None:
        """Raises NotComparableError."""
        add, given, watcher = self.shape.append, self.given, self._it.watcher
        pending: list[Any] = [args.positional, args.keywords]
        pending += args.more_positional, args.more_keywords
        pending += self._it.host.context() if self.has_context else ()
        for each in pending:
            kind = type(each)
            if _STANDS_FOR_ITSELF[kind] or each is ANY_TEXT:
                add(each)
            elif not isinstance(each, Value):
                pending += self._inside(each)
            elif each in given:
                add((given[each],))
            else:
                given[each] = len(given)
                pending += self._fields(each)
                if watcher and (watched := watcher.status(each)):
                    source, status = watched
                    add((self._sources.setdefault(source, len(self._sources)), status))
                if len(pending) > limits.COMPARED_PARTS:
                    raise NotComparableError
        add(self._it.host.surroundings(reads=bool(self._sources)))

    def _fields(self, value: Value) -> tuple[Any, ...]:
        """Add what the value is by itself, and give its parts."""
        if type(value) is Str:
            self.texts.append(value)
            text = value.raw_text
            is_template = self._it.host.is_template(text)
            self.shape.append((value.known, value.truth, is_template, len(text) // 1000))
            return (value.embedded,) if value.embedded else (None,)
        if type(value) is Const:
            self.shape.append((repr(value.value), value.why))
            return ()
        if is_opaque(value):
            if not isinstance(value, Special) or (parts := value.parts(self._it)) is None:
                raise NotComparableError
            self.shape.append((type(value), len(parts)))
            return parts
        self.objects.append(value)
        self.shape.append(type(value))
        return _CONTENTS[type(value)](value)

    def _inside(self, field: Any) -> Any:
        if type(field) is Region:
            home = self._open_around(field)
            number = self._homes.setdefault(home, len(self._homes))
            self.shape.append((self._distances[home], number))
            return ()
        if type(field) is set:
            self.shape.append(frozenset(field))
            return ()
        if type(field) is dict:
            self.shape.append((*field, *map(type, field)))  # as `1 == True`
            return field.values()
        self.shape.append(len(field))
        return field

    def distance(self, region: Region) -> Distance:
        return self._distances[self._open_around(region)]

    def _open_around(self, region: Region) -> Region:
        """The innermost region that holds both this one and the call."""
        while region not in self._distances and region.parent:
            region = region.parent
        return region
