"""Copies of values that later changes to the original do not reach."""

from collections.abc import Callable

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
        kind = type(original)
        if kind is Unknown or original in done or depth > limits.VALUE_DEPTH:
            return done.get(original, original)
        depth += 1
        if type(original) is OneOf:
            return OneOf(tuple([visit(each, depth) for each in original.options]))
        if type(original) is Str and original.embedded and change_bulk:
            embedded = tuple([visit(each, depth) for each in original.embedded])
            return Str(original.text, original.origin, embedded)
        if not (kind is Seq or kind is Map or (kind is Data and change_bulk)):
            return change_other(original) if change_other else original
        clone = done[original] = original.__copy__()
        assert isinstance(clone, (Seq, Map, Data))
        if clone.bulk and change_bulk:
            clone.bulk = change_bulk(clone.bulk)
        if isinstance(clone, Data):
            assert type(original) is Data
            clone.packed, clone.original = clone.packed and visit(clone.packed, depth), original
            return clone
        clone.region, clone.rest = it.region, clone.rest and visit(clone.rest, depth)
        if isinstance(clone, Seq):
            clone.items = [visit(each, depth) for each in clone.items]
        else:
            clone.entries = {key: visit(each, depth) for key, each in clone.entries.items()}
            clone.maybe, clone.key_nodes = set(clone.maybe), dict(clone.key_nodes)
        return clone

    result = visit(value, 0)
    it.step(None, len(done) // 10)
    return result
