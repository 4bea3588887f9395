"""Copies of values that later changes to the original do not reach."""

import copy
from collections.abc import Callable
from functools import partial

from xcomlint.interp.machine import Machine
from xcomlint.interp.values.kinds import Bulk, Data, Map, OneOf, Seq, Str, Value

_DEEPEST = 30


def deep_copy(
    it: Machine,
    value: Value,
    change_bulk: Callable[[Bulk], Bulk] | None = None,
    change_other: Callable[[Value], Value] | None = None,
) -> Value:
    """Copy the containers into the present region; with `change_bulk`, library data too."""
    done: dict[Value, Value] = {}

    def visit(original: Value, depth: int) -> Value:
        if original in done or depth > _DEEPEST:
            return done.get(original, original)
        inner = partial(visit, depth=depth + 1)
        if type(original) is OneOf:
            return OneOf(tuple(map(inner, original.options)))
        if type(original) is Str and original.embedded and change_bulk:
            return Str(original.text, original.origin, tuple(map(inner, original.embedded)))
        if not (isinstance(original, (Seq, Map)) or (type(original) is Data and change_bulk)):
            return change_other(original) if change_other else original
        done[original] = twin = copy.copy(original)
        assert isinstance(twin, (Seq, Map, Data))
        if twin.bulk and change_bulk:
            twin.bulk = change_bulk(twin.bulk)
        if isinstance(twin, Data):
            assert isinstance(original, Data)
            twin.packed, twin.twin = twin.packed and inner(twin.packed), original
            return twin
        twin.region, twin.rest = it.region, twin.rest and inner(twin.rest)
        if isinstance(twin, Seq):
            twin.items = [inner(each) for each in twin.items]
        else:
            twin.entries = {key: inner(each) for key, each in twin.entries.items()}
            twin.maybe = set(twin.maybe)
        return twin

    result = visit(value, 0)
    it.step(None, len(done) // 10)
    return result
