"""Knowing a pulled value and its parts wherever they turn up, and recording what is done to them.

Each pull gives fresh copies, so a value is known by its identity.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

from xcomlint.dags.state import ReadLog
from xcomlint.dags.world import World
from xcomlint.dags.xcom.surroundings import (
    caught_errors,
    in_a_match,
    under_a_broad_catch,
    under_a_condition,
)
from xcomlint.dags.xcom.value_types import type_as_read
from xcomlint.interp.values.joins import join_all, known_int, known_text, options, parts
from xcomlint.interp.values.kinds import Const, Data, Map, OneOf, Seq, Str, Value
from xcomlint.interp.values.regions import Region
from xcomlint.model.names import HOLE
from xcomlint.model.reads import ANY_ITEM, LOOKUPS, TESTS, Guard, Operation, Read
from xcomlint.model.span import Span
from xcomlint.model.spelling import is_near_miss
from xcomlint.model.value_type import Kind, ValueType
from xcomlint.source.tree import Node, span_of

_ASK_FOR_FIELDS = (*LOOKUPS, Operation.UNPACK)


class Origin(NamedTuple):
    """Which part of which pull a value is."""

    log: ReadLog
    path: tuple[str, ...] = ()
    rendered_from: ValueType | None = None

    def inside(self, step: str) -> "Origin":
        return Origin(self.log, (*self.path, step))


class _Moment(NamedTuple):
    """A point in the task's code, to tell later whether a condition has come up since."""

    region: Region
    raises: int
    in_loop_test: bool  # that of a `while` runs inside the loop's own region


class Watched:
    """The pulled values of the running task."""

    def __init__(self, world: World) -> None:
        assert world.task is not None
        self.world = world
        self.task = world.task
        self._origins: dict[Value, Origin] = {}
        self._as_pulled: set[Value] = set()
        self._tested: set[Origin] = set()
        self._type_tests: dict[Origin, _Moment] = {}
        self._missed_fields: dict[ReadLog, _Moment] = {}
        self._number_keys: set[Origin] = set()  # dicts that the reader may have given such keys

    def watches(self, value: Value) -> bool:
        if type(value) is OneOf and not self._origins.keys().isdisjoint(value.options):
            return True
        return value in self._origins

    def status(self, value: Value) -> tuple[Hashable, Hashable] | None:
        if (origin := self._origins.get(value)) is None:
            return None
        tests = (self._type_tests.get(origin), self._missed_fields.get(origin.log))
        return origin.log, (
            origin.path,
            origin.rendered_from,
            value in self._as_pulled,
            origin in self._tested,
            origin in self._number_keys,
            *[test and self._depends_on(test) for test in tests],
        )

    def surroundings(self) -> Hashable:
        """All that a read takes from the code around the call in which it stands."""
        regions = self.world.it.region.beyond(self.world.task_region)
        return (
            caught_errors(regions, None),
            under_a_broad_catch(regions),
            in_a_match(regions),
            self.task.raises > 0 or under_a_condition(regions),
            self.world.it.region.repeats,  # which loop it is, the caller compares
        )

    def add(self, value: Value, origin: Origin, *, as_pulled: bool = False) -> None:
        """Watch a value that was made for this pull, and all that it holds."""
        self.world.it.recorder.give_up()
        if as_pulled:
            self._as_pulled.add(value)
        pending = [(value, origin)]
        for each, place in pending:
            if each in self._origins or not _has_identity(each):
                continue
            self._origins[each] = place
            pending += _parts(each, place)

    def origins(self, value: Value) -> list[Origin]:
        """A value that merges several paths may come from several pulls, or only in part."""
        return list(self._holders(value))

    def _holders(self, value: Value) -> dict[Origin, Value]:
        holders = (value,) if value in self._origins else options(value)
        return {self._origins[each]: each for each in holders if each in self._origins}

    def note(self, value: Value, operation: Operation, at: Node | Span, **more: Any) -> None:
        """Record a read, if the value is watched. `more` are fields of the Read."""
        it = self.world.it
        # A read of just one option of a merged value proves nothing, but a test still guards it.
        if not self.watches(value) or at is None or (it.guessing and operation not in TESTS):
            return
        span, node = (at, None) if isinstance(at, Span) else (span_of(at), at)
        regions = it.region.beyond(self.world.task_region)
        with_fields = operation in _ASK_FOR_FIELDS
        if "caught" not in more:
            more["caught"] = caught_errors(regions, node)
            more["broadly_caught"] = bool(more["caught"]) and under_a_broad_catch(regions)
        if "subject" not in more:
            more["subject"] = type_as_read(self.without_fallback(value), fields=with_fields)
        growing = None
        if with_fields and (dicts := [each for each in options(value) if type(each) is Map]):
            if any(map(_has_own_keys, dicts)):
                self.may_get_any_key(value)
            # An earlier turn of a loop may have added what this turn does not see yet.
            growing = None if all(map(it.settled, dicts)) else value
        for origin, holder in self._holders(value).items():
            read = Read(
                span,
                operation,
                path=origin.path,
                guards=self._guards(origin, regions, more.get("operand", ())),
                as_pulled=value in self._as_pulled,
                rendered_from=origin.rendered_from,
                **more,
            )
            in_loop_test = it.region.repeats and under_a_condition([it.region])
            it.recorder.tell(_log, self.world, holder, read, growing, in_loop_test)

    def without_fallback(self, value: Value) -> Value:
        """The value without the `[]` of `value or []`, which only replaces None."""
        if value in self._origins or not self._type_tests.keys().isdisjoint(self.origins(value)):
            return value
        return join_all(
            each for each in options(value) if each in self._origins or not _is_empty(each)
        )

    def _guards(
        self, origin: Origin, regions: list[Region], operand: tuple[Kind, ...]
    ) -> tuple[Guard, ...]:
        guards = []
        if origin in self._tested:
            guards.append(Guard.NONE)
        if self._depends_on(self._type_tests.get(origin)) or in_a_match(regions):
            guards.append(Guard.TYPE)
        own_key = origin in self._number_keys and Kind.TEXT not in operand
        if own_key or self._depends_on(self._missed_fields.get(origin.log)):
            guards.append(Guard.FIELD)
        if self.task.raises > 0 or under_a_condition(regions):
            guards.append(Guard.CONDITION)
        return tuple(guards)

    def _depends_on(self, test: _Moment | None) -> bool:
        if test is None:
            return False
        since = self.world.it.region.beyond(test.region)
        return self.task.raises > test.raises or test.in_loop_test or under_a_condition(since)

    def log(self, holder: Value, read: Read, growing: Value | None, in_loop_test: bool) -> None:
        origin = self._origins[holder]
        origin.log.add(read, growing)
        now = _Moment(self.world.it.region, self.task.raises, in_loop_test)
        if read.operation in TESTS:
            self._tested.add(origin)
        if read.operation is Operation.TEST_TYPE:
            self._type_tests.setdefault(origin, now)
        if read.operation is Operation.STORE and read.operand != (Kind.TEXT,):
            self._number_keys.add(origin)
        if read.operation in (Operation.LOOK_UP, Operation.CONTAINS) and _may_miss(read):
            self._missed_fields.setdefault(origin.log, now)

    def may_get_any_key(self, value: Value) -> None:
        self.world.it.recorder.give_up()
        self._number_keys.update(self.origins(value))


def _log(
    world: World, holder: Value, read: Read, growing: Value | None, in_loop_test: bool
) -> None:
    """A shared call tells this to the watcher of whichever task is running."""
    watcher = world.it.watcher
    assert isinstance(watcher, Watched)
    watcher.log(holder, read, growing, in_loop_test)


def _may_miss(read: Read) -> bool:
    """Whether it asks for a field that is absent, and not merely misspelt."""
    asked, names = read.field or HOLE, (each.name for each in read.subject.fields)
    return not any(name == asked or is_near_miss(asked, name) for name in names)


def _has_own_keys(value: Map) -> bool:
    """Whether it holds, or makes, keys which no round trip has turned into text."""
    return value.factory is not None or not all(isinstance(key, str) for key in value.entries)


def _is_empty(value: Value) -> bool:
    if isinstance(value, (Seq, Map)):
        return not parts(value)
    return known_text(value) == "" or known_int(value) == 0


def _has_identity(value: Value) -> bool:
    """A plain None, the bools and the unknowns are shared by all code."""
    if type(value) is Const:
        return value.why is not None or (value.value is not None and type(value.value) is not bool)
    return type(value) in (OneOf, Str, Seq, Map, Data)


def _parts(value: Value, origin: Origin) -> list[tuple[Value, Origin]]:
    if type(value) is OneOf:
        return [(each, origin) for each in value.options]
    if type(value) is Data:
        decoded = value.packed if is_json_text(value) else None
        return [(decoded, Origin(origin.log, origin.path))] if decoded else []
    if type(value) is Map:
        named = [(each, origin.inside(str(key))) for key, each in value.entries.items()]
    elif type(value) is Seq:
        steps = map(str, range(len(value.items))) if value.kind == "tuple" else None
        named = [(each, origin.inside(next(steps) if steps else ANY_ITEM)) for each in value.items]
    else:
        return []
    return [*named, (value.rest, origin.inside(ANY_ITEM))] if value.rest else named


def is_json_text(data: Data) -> bool:
    return Kind.JSON_TEXT in data.table.facts.python
