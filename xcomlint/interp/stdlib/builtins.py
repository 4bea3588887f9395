"""Python's built-in functions on collections, numbers and strings."""

from collections.abc import Callable
from typing import Any

from xcomlint import limits
from xcomlint.interp.machine import NEXT, Implementation, Machine
from xcomlint.interp.payload.value_sizes import SCALARS_PER_ITEM, built_bulk, source_bulk
from xcomlint.interp.stdlib import containers, mappings, sequences
from xcomlint.interp.syntax import loops
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import (
    constant,
    is_unknown,
    join_all,
    key_of,
    known_int,
    known_text,
    options,
    present,
    verdict,
)
from xcomlint.interp.values.kinds import (
    NONE,
    PLAIN,
    Const,
    Data,
    Items,
    Map,
    OneOf,
    Seq,
    Str,
    Value,
)
from xcomlint.model.names import HOLE
from xcomlint.source.tree import Node


def _collection(kind: str) -> Implementation:
    def run(it: Machine, args: Args) -> Value:
        seq = Seq(kind, [], it.region, args.node)
        for source in args.positional[:1]:
            if type(source) is Data and (whole := _listed(it, source, args)):
                return whole
            containers.extend(it, seq, it.iterate(source, args.node))
        return seq

    return run


def _listed(it: Machine, data: Data, args: Args) -> Value | None:
    has_rule = data.table.member("__list__")
    return it.call_method(data, "__list__", Args(args.node)) if has_rule else None


def _dict(it: Machine, args: Args) -> Value:
    source = args.get(0)
    if type(source) is Data and not args.keywords:
        return PLAIN if source.table.facts.role == "handle" else source
    mappings.fill(it, mapping := Map({}, it.region), args)
    return mapping


def _from_keys(it: Machine, args: Args) -> Value:
    mapping, value = Map({}, it.region), args.get(1) or NONE
    for_each(it, args.first, args.node, lambda key: containers.store(it, mapping, key, value))
    return mapping


def for_each(it: Machine, source: Value, node: Node, action: Callable[[Value], object]) -> None:
    def body(item: Value) -> int:
        action(item)
        return NEXT

    loops.over(it, node, it.iterate(source, node), body, [])


def _len(it: Machine, args: Args) -> Value:
    value = args.first
    if isinstance(value, (Seq, Map)) and containers.is_exact(it, value):
        return Const(len(value.items if isinstance(value, Seq) else value.entries))
    if text := known_text(value):
        return Const(len(text))
    if type(value) in (Map, OneOf) and (sizes := _possible_sizes(it, value)):
        return join_all(map(Const, sizes))
    bulks = (getattr(each, "bulk", None) for each in options(value))
    return Data(it.catalog.type("count"), args.node, next(filter(None, bulks), None), small=True)


def _possible_sizes(it: Machine, value: Value) -> list[int]:
    """How many items the options other than None may have; nothing unless all are known."""
    sizes: list[int] = []
    for each in present(value):
        if type(each) is Seq and each.items and containers.is_exact(it, each):
            sizes.append(len(each.items))
        elif type(each) is Map and not (each.rest or each.handed_out) and it.settled(each):
            sizes += range(len(each.entries) - len(each.maybe), len(each.entries) + 1)
        else:
            return []
    return sizes if len(set(sizes)) <= limits.CONSTANT_OPTIONS else []


def _range(it: Machine, args: Args) -> Value:
    bounds = [bound for bound in map(known_int, args.positional) if bound is not None]
    number = it.small(args.node)
    if not 0 < len(bounds) == len(args.positional) < 4 or bounds[2:] == [0]:
        return it.collect(
            Items([], number, True, source_bulk(*args.positional)), "range", args.node
        )
    numbers = range(*bounds)
    count = max(0, -((numbers.start - numbers.stop) // numbers.step))
    if count <= (it.max_items if it.in_task else limits.COLLECTION_ITEMS):
        it.step(args.node, count // 10)
        return it.collect(Items([Const(each) for each in numbers]), "range", args.node)
    if count > it.max_items * SCALARS_PER_ITEM:
        number = it.small(args.node, "number")
    return it.collect(
        Items([], number, True, built_bulk(count, args.node), count), "range", args.node
    )


def _enumerate(it: Machine, args: Args) -> Value:
    items, start = it.iterate(args.first, args.node), known_int(args.get(1, "start") or Const(0))

    def pair(position: int | None, item: Value) -> Value:
        number = (
            it.small(args.node, "position")
            if position is None or start is None
            else Const(position + start)
        )
        return it.new_list((number, item), "tuple")

    certain = [pair(position, item) for position, item in enumerate(items.certain)]
    return it.collect(
        items._replace(certain=certain, rest=items.rest and pair(None, items.rest)),
        "iterator",
        args.node,
    )


def zipped(it: Machine, args: Args) -> Value:
    each = [it.iterate(value, args.node) for value in args.positional]
    certain: list[Value] = [
        it.new_list(row, "tuple") for row in zip(*(items.certain for items in each), strict=False)
    ]
    if any(items.rest is None and len(items.certain) == len(certain) for items in each):
        return it.collect(Items(certain), "iterator", args.node)
    rest = [join_all([*items.certain[len(certain) :], items.rest or NONE]) for items in each]
    is_open = all(items.open for items in each)
    bulk = next((items.bulk for items in each if items.bulk and is_open), None)
    row = it.new_list((join_all(present(value), PLAIN) for value in rest), "tuple")
    return it.collect(Items(certain, row if each else PLAIN, is_open, bulk), "iterator", args.node)


def _sorted(it: Machine, args: Args) -> Value:
    return it.collect(sequences.sorted_items(it, it.iterate(args.first, args.node), args))


def _reversed(it: Machine, args: Args) -> Value:
    seq = it.collect(it.iterate(args.first, args.node), "iterator", args.node)
    if seq.rest:
        containers.blur(seq)
    seq.items.reverse()
    return seq


def mapped(it: Machine, args: Args) -> Value:
    result = Seq("iterator", [], it.region, args.node)

    def add(row: Value) -> None:
        given = Args(args.node, it.iterate(row, args.node).certain)
        containers.append(it, result, it.call(args.first, given))

    for_each(it, zipped(it, Args(args.node, args.positional[1:])), args.node, add)
    return result


def _filter(it: Machine, args: Args) -> Value:
    result = Seq("iterator", [], it.region, args.node)

    def add(item: Value) -> None:
        tested = item if args.first is NONE else it.call(args.first, Args(args.node, [item]))
        with it.trying_options():
            keep = it.truth(tested, args.node)
        if keep:
            containers.append(it, result, item)
        elif keep is None:
            it.maybe(args.node, lambda: containers.append(it, result, item))

    for_each(it, args.get(1) or PLAIN, args.node, add)
    return result


def _next(it: Machine, args: Args) -> Value:
    items = it.iterate(args.first, args.node)
    if type(args.first) is Seq and items.certain and not it.region.beyond(args.first.region):
        return args.first.items.pop(0)
    return join_all(filter(None, (*items.certain, items.rest, args.get(1))), PLAIN)


def _extreme(choose: Callable[..., Any]) -> Implementation:
    def run(it: Machine, args: Args) -> Value:
        source = args.first if len(args.positional) == 1 else it.new_list(args.positional)
        items = it.iterate(source, args.node)
        numbers = [known_int(each) for each in items.certain]
        if numbers and None not in numbers and items.rest is None and not args.keywords:
            return Const(choose(numbers))
        if choose is min and any(each is not None and each <= it.max_items for each in numbers):
            return it.small(args.node)
        return join_all(filter(None, (*items.certain, items.rest, it.small(args.node))))

    return run


def _sum(it: Machine, args: Args) -> Value:
    start = args.get(1, "start")
    if type(start) is not Seq:
        it.iterate(args.first, args.node)
        return it.small(args.node)
    result = it.collect(sequences.iterate(it, start))

    def add(part: Value) -> None:
        containers.extend(it, result, it.iterate(part, args.node))

    for_each(it, args.first, args.node, add)
    return result


def _quantifier(decisive: bool) -> Implementation:
    def run(it: Machine, args: Args) -> Value:
        items = it.iterate(args.first, args.node)
        with it.trying_options():
            truths = {it.truth(each, args.node) for each in items.certain}
        if decisive in truths:
            return verdict(decisive)
        return verdict(None if items.rest or None in truths else not decisive)

    return run


def _number(convert: Callable[[Any], Any]) -> Implementation:
    def run(it: Machine, args: Args) -> Value:
        value = args.first
        if type(value) is Data and value.table.name == "count":
            return value
        if isinstance(value, (Const, Str)) and len(args.values()) == 1:
            try:
                return constant(convert(key_of(value)))
            except (TypeError, ValueError, OverflowError):
                it.possible_errors += 1
        it.possible_errors += 1
        is_field = any(
            is_unknown(each) or (type(each) is Data and each.table.facts.shape != "scalar")
            for each in options(value)
        )
        name = "cell" if is_field else "scalar"
        return it.small(args.node, f"{name}_number" if convert in (int, float) else name)

    return run


def _str(it: Machine, args: Args) -> Value:
    if len(args.positional) != 1:
        return args.first if args.positional else Str("")
    return it.text_of(args.first, args.node)


def _repr(it: Machine, args: Args) -> Value:
    text = known_text(args.first)
    return Str(HOLE, None, (args.first,)) if text is None else Str(repr(text))


_BY_NAME: dict[str, Implementation] = {
    **{kind: _collection(kind) for kind in ("list", "tuple", "set")},
    "frozenset": _collection("set"),
    "iter": _collection("iterator"),
    "dict": _dict,
    "dict.fromkeys": _from_keys,
    "len": _len,
    "range": _range,
    "enumerate": _enumerate,
    "zip": zipped,
    "sorted": _sorted,
    "reversed": _reversed,
    "map": mapped,
    "filter": _filter,
    "next": _next,
    "min": _extreme(min),
    "max": _extreme(max),
    "sum": _sum,
    "any": _quantifier(True),
    "all": _quantifier(False),
    **{convert.__name__: _number(convert) for convert in (int, float, abs, round, chr, ord)},
    "bool": lambda it, args: verdict(it.truth(args.first, args.node)),
    "str": _str,
    "repr": _repr,
    "print": lambda it, args: NONE,
}
BUILTINS = {f"builtins.{name}": run for name, run in _BY_NAME.items()}
