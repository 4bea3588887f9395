"""Copies of values that later changes to the original do not reach."""

import copy
from collections.abc import Callable
from functools import partial

from xcomlint import limits
from xcomlint.interp.machine import Machine
from xcomlint.interp.values.bulk import Bulk
from xcomlint.interp.values.kinds import Data, Map, OneOf, Seq, Str, Unknown, Value


def deep_copy(
    it: Machine,
    value: Value,
    change_bulk: Callable[[Bulk], Bulk] | None = None,
    change_other: Callable[[Value], Value] | None = None,
) -> Value:
    """Copy the containers into the present region; with `change_bulk`, library data too."""
    done: dict[Value, Value] = {}

    def visit(original: Value, depth: int) -> Value:
        if original in done or depth > limits.VALUE_DEPTH:
            return done.get(original, original)
        if type(original) is Unknown:
            return original
        inner = partial(visit, depth=depth + 1)
        if type(original) is OneOf:
            return OneOf(tuple(map(inner, original.options)))
        if type(original) is Str and original.embedded and change_bulk:
            return Str(original.text, original.origin, tuple(map(inner, original.embedded)))
        if not (isinstance(original, (Seq, Map)) or (type(original) is Data and change_bulk)):
            return change_other(original) if change_other else original
        done[original] = clone = copy.copy(original)
        assert isinstance(clone, (Seq, Map, Data))
        if clone.bulk and change_bulk:
            clone.bulk = change_bulk(clone.bulk)
        if isinstance(clone, Data):
            assert isinstance(original, Data)
            clone.packed, clone.original = clone.packed and inner(clone.packed), original
            return clone
        clone.region, clone.rest = it.region, clone.rest and inner(clone.rest)
        if isinstance(clone, Seq):
            clone.items = [inner(each) for each in clone.items]
        else:
            clone.entries = {key: inner(each) for key, each in clone.entries.items()}
            clone.maybe, clone.key_nodes = set(clone.maybe), dict(clone.key_nodes)
        return clone

    result = visit(value, 0)
    it.step(None, len(done) // 10)
    return result
