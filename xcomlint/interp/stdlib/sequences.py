"""The methods and subscripts of lists, tuples and sets."""

from collections.abc import Hashable
from typing import Any

from xcomlint.interp.machine import Machine
from xcomlint.interp.payload.call_sizes import is_short_slice
from xcomlint.interp.stdlib.containers import append, blur, element_of, extend, grow, is_exact
from xcomlint.interp.stdlib.strings import python_slice
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import NO_KEY, key_of, known_int, parts, present, verdict
from xcomlint.interp.values.kinds import NONE, PLAIN, Const, Items, Map, Seq, Slice, Value
from xcomlint.source.tree import Node

_SET_OPERATORS = {"difference": "-", "intersection": "&", "symmetric_difference": "^"}


def iterate(it: Machine, seq: Seq) -> Items:
    it.step(seq.node, len(seq.items) // 50)
    return Items(list(seq.items), seq.rest, seq.open, seq.bulk, seq.least if seq.rest else 0)


def item(it: Machine, seq: Seq, index: Value, node: Node) -> Value:
    if type(index) is Slice:
        return _slice(it, seq, index, node)
    position = known_int(index)
    if position is not None and 0 <= position < len(seq.items):
        return seq.items[position]
    if position is not None and -len(seq.items) <= position < 0 and is_exact(it, seq):
        return seq.items[position]
    it.possible_errors += 1
    it.step(node, len(seq.items) // 50)
    return element_of(seq)


def _slice(it: Machine, seq: Seq, index: Slice, node: Node) -> Seq:
    kind = "list" if seq.kind in ("lazy", "sequence") else seq.kind
    if seq.rest is None and (exact := python_slice(index)):
        it.step(node, len(seq.items) // 50)
        return it.new_list(seq.items[exact], kind)
    short = is_short_slice(it, index)
    items = Items([], element_of(seq), seq.open and not short, None if short else seq.bulk)
    return it.collect(items, kind, node)


def set_item(it: Machine, seq: Seq, index: Value, value: Value) -> None:
    position, regions = known_int(index), it.region.beyond(seq.region)
    if (
        position is not None
        and not regions
        and is_exact(it, seq)
        and abs(position) < len(seq.items)
    ):
        seq.items[position] = value
    elif _is_whole(index) and type(value) is Seq and not regions:
        seq.items, seq.rest, seq.least = list(value.items), value.rest, value.least
        seq.open, seq.bulk = value.open, value.bulk
    else:
        blur(seq)
        grow(seq, element_of(value) if type(index) is Slice and type(value) is Seq else value, [])


def _is_whole(index: Value) -> bool:
    return type(index) is Slice and index.lower is index.upper is index.step is NONE


def call_method(it: Machine, seq: Seq, name: str, args: Args) -> Value:
    certain = is_exact(it, seq) and not it.region.beyond(seq.region)
    if name in ("append", "add"):
        append(it, seq, args.first)
    elif name in ("extend", "update"):
        _extend_by_all(it, seq, args)
    elif name == "insert" and len(args.positional) == 2:
        _insert(it, seq, known_int(args.first) if certain else None, args.positional[1])
    elif name == "copy":
        return it.collect(iterate(it, seq), seq.kind)
    elif name == "_asdict" and seq.names:
        return Map(dict(zip(seq.names, seq.items, strict=False)), it.region)
    elif name in seq.names:
        return it.call(it.attribute(seq, name, args.node), args)
    elif name == "union":
        return _extend_by_all(it, it.collect(iterate(it, seq), seq.kind), args)
    elif name in _SET_OPERATORS:
        only = args.first if len(args.positional) == 1 else PLAIN
        return thinned(it, seq, _SET_OPERATORS[name], only, args.node)
    elif name.removesuffix("_update") in _SET_OPERATORS:
        blur(_extend_by_all(it, seq, args) if name.startswith("symmetric") else seq)
    elif name in ("issubset", "issuperset", "isdisjoint"):
        ours, theirs = members(it, seq), members(it, args.first)
        return verdict(None if ours is None or theirs is None else getattr(ours, name)(theirs))
    elif name in ("pop", "popleft"):
        return _pop(seq, known_int(args.get(0) or Const(-1)) if certain and name == "pop" else None)
    elif name in ("index", "remove", "discard"):
        position = _position_of(seq, args.first) if is_exact(it, seq) else None
        if name == "index":
            return it.small(args.node) if position is None else Const(position)
        _pop(seq, position if certain else None)
    elif name in ("sort", "reverse", "clear"):
        _reorder(it, seq, name, args, certain)
    else:
        return PLAIN
    return NONE


def _extend_by_all(it: Machine, seq: Seq, args: Args) -> Seq:
    for other in args.positional:
        extend(it, seq, it.iterate(other, args.node))
    if more := args.more_positional:
        items = it.iterate(more, args.node)
        it.maybe(args.node, lambda: extend(it, seq, items))
    return seq


def _insert(it: Machine, seq: Seq, position: int | None, value: Value) -> None:
    if position is None:
        blur(seq)
        grow(seq, value, it.region.beyond(seq.region))
    else:
        seq.items.insert(max(-len(seq.items), min(position, len(seq.items))), value)


def _pop(seq: Seq, position: int | None) -> Value:
    if position is not None and -len(seq.items) <= position < len(seq.items):
        return seq.items.pop(position)
    blur(seq)
    return element_of(seq)


def _position_of(seq: Seq, value: Value) -> int | None:
    keys, key = [key_of(each) for each in seq.items], key_of(value)
    return keys.index(key) if NO_KEY not in keys and key in keys else None


def _reorder(it: Machine, seq: Seq, name: str, args: Args, certain: bool) -> None:
    if name == "clear" and not it.region.beyond(seq.region):
        seq.items, seq.rest, seq.open, seq.bulk = [], None, False, None
        seq.least = 0
    elif not certain:
        blur(seq)
    elif name == "sort":
        ordered = sorted_items(it, iterate(it, seq), args)
        seq.items, seq.rest = ordered.certain, ordered.rest
    else:
        seq.items = seq.items[::-1]


def sorted_items(it: Machine, items: Items, args: Args) -> Items:
    """Sort by the `key` and `reverse` in `args`, or forget the order."""
    function = args.keywords.get("key", NONE)
    keys: list[Any] = [
        key_of(each if function is NONE else it.call(function, Args(args.node, [each])))
        for each in items.certain
    ]
    reverse = it.truth(args.keywords.get("reverse", NONE), args.node)
    if items.rest is None and reverse is not None and NO_KEY not in keys:
        try:
            order = sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)
            return Items([items.certain[position] for position in order])
        except TypeError:
            it.possible_errors += 1
    seq = it.collect(items)
    blur(seq)
    return iterate(it, seq)


def combined(it: Machine, seq: Seq, other: Value, node: Node) -> Seq:
    result = it.collect(iterate(it, seq), seq.kind)
    extend(it, result, it.iterate(other, node))
    return result


def members(it: Machine, value: Value) -> set[Hashable] | None:
    """The items of a collection, or the keys of a dict, if they are all known constants."""
    if len(candidates := present(value)) == 1:
        value = candidates[0]
    if not isinstance(value, (Seq, Map)) or not is_exact(it, value):
        return None
    keys = set(value.entries if isinstance(value, Map) else map(key_of, value.items))
    it.step(None, len(keys) // 50)
    return keys if all(isinstance(key, (str, int)) for key in keys) else None


def thinned(it: Machine, seq: Seq, op: str, other: Value, node: Node) -> Seq:
    """The items that a set operator leaves, or some of them if that cannot be told."""
    seq = combined(it, seq, other, node) if op == "^" else seq
    theirs = members(it, other) if op in ("-", "&") else None
    if theirs is not None and members(it, seq) is not None:
        return it.new_list((e for e in seq.items if (key_of(e) in theirs) == (op == "&")), "set")
    rest = element_of(seq) if parts(seq) else None
    return it.collect(Items([], rest, seq.open, seq.bulk), seq.kind)
