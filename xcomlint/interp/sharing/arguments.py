"""Telling when two calls get equal arguments."""

from collections.abc import Hashable
from operator import attrgetter
from typing import Any

from astroid import nodes

from xcomlint import limits
from xcomlint.interp.machine import Machine
from xcomlint.interp.sharing.recording import DEFINITIONS
from xcomlint.interp.sharing.states import FIELDS
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args, Builtin
from xcomlint.interp.values.kinds import Const, Data, Instance, Map, Seq, Str, Unknown, Value
from xcomlint.interp.values.regions import Region

_CHANGEABLE = frozenset((Seq, Map, Data, Instance))
_LOOP_FACTS = attrgetter("node", "repeats", "few", "bulk", "turns")


class NotComparableError(Exception):
    pass


def is_opaque(value: object) -> bool:
    """Whether using the value may depend on, or change, something that we cannot look into."""
    return type(value) is Builtin or (isinstance(value, Special) and not value.constant)


class Description:
    """Equal keys mean arguments of equal content, linked in the same way, in the same loops."""

    def __init__(self, it: Machine) -> None:
        self.objects: dict[Value, int] = {}  # the changeable ones, numbered as they were met
        self._watches = it.watcher and it.watcher.watches
        self._loops: list[Hashable] = []
        self._distances: dict[Region | None, int] = {}
        for region in it.region.outwards():
            self._distances[region] = len(self._loops) + (region is not it.region)
            if region.repeats or region.few or type(region.node) is nodes.While:
                self._loops.append(_LOOP_FACTS(region))

    def key(self, args: Args) -> Hashable:
        given = args.positional, args.keywords, args.more_positional, args.more_keywords
        return tuple(self._loops), self._of(given)

    def _of(self, each: Any) -> Hashable:
        kind = type(each)
        if kind is Str and not self._watches and not each.embedded:
            return each.text, each.origin, ()
        if kind is list or kind is tuple:
            return tuple([self._of(part) for part in each])
        if kind is dict:
            keys = [key if type(key) is str else self._of(key) for key in each]
            return *keys, *[self._of(part) for part in each.values()]
        if kind is set:
            return frozenset(each)
        if kind is Region:
            return self._distance(each)
        if kind is Unknown or not isinstance(each, Value) or kind in DEFINITIONS:
            return each  # type: ignore[no-any-return]
        if self._watches and self._watches(each):
            raise NotComparableError
        if type(each) is Str:
            return each.text, each.origin, each.embedded and self._of(each.embedded)
        if type(each) is Const:
            return repr(each.value), each.why
        if kind in _CHANGEABLE:
            if each in self.objects:
                return self.objects[each]
            self.objects[each] = len(self.objects)
        if len(self.objects) > limits.COMPARED_OBJECTS or is_opaque(each):
            raise NotComparableError
        fields = FIELDS[kind](each)
        return kind, *[self._of(field) if field else field is None for field in fields]

    def _distance(self, region: Region | None) -> int:
        """Zero for the call's own region, and else one more than the loops since that one."""
        while region is not None and region not in self._distances:
            region = region.parent
        return self._distances.get(region, -1)
