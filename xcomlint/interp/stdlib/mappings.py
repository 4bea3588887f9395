"""The methods and subscripts of dicts."""

from collections.abc import Callable

from xcomlint.interp.machine import Machine
from xcomlint.interp.stdlib.containers import (
    add_under_any_key,
    clear,
    copy_of,
    element_of,
    key_in,
    remove,
    start_group,
    store,
    update,
)
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import NO_KEY, from_key, join, join_all, key_of, known_int
from xcomlint.interp.values.kinds import NONE, PLAIN, Items, Map, Seq, Value
from xcomlint.source.tree import Node


def _view(it: Machine, mapping: Map, pick: Callable[[Value, Value], Value]) -> Items:
    it.step(None, len(mapping.entries) // 10)
    certain: list[Value] = []
    possible: list[Value] = []
    for key, value in mapping.entries.items():
        (possible if key in mapping.maybe else certain).append(
            pick(from_key(key, it.region), value)
        )
    if mapping.rest:
        possible.append(pick(mapping.rest_key or PLAIN, mapping.rest))
    bulk = mapping.bulk._replace(grouped=True) if mapping.bulk and mapping.grouped else mapping.bulk
    return Items(certain, join_all(possible) if possible else None, mapping.open, bulk)


def iterate(it: Machine, mapping: Map) -> Items:
    return _view(it, mapping, lambda key, _: key)


def look_up(it: Machine, mapping: Map, index: Value, default: Value | None) -> Value:
    """The value under a key; `default` is None where a missing key raises."""
    key = key_in(mapping, index)
    if key in mapping.entries and key not in mapping.maybe:
        return mapping.entries[key]
    it.possible_errors += default is None
    if key is NO_KEY:
        found = element_of(mapping) if mapping.entries or mapping.rest else None
    else:
        found = mapping.entries.get(key)
        found = join(found, mapping.rest) if mapping.rest else found
    if found is None and default is not None and not it.settled(mapping):
        found = PLAIN
    return join(found, default) if default else found or PLAIN


def item(it: Machine, mapping: Map, index: Value, node: Node) -> Value:
    if mapping.factory and key_of(index) not in mapping.entries:
        return _set_default(it, mapping, index, it.call(mapping.factory, Args(node)))
    return look_up(it, mapping, index, None)


def _set_default(it: Machine, mapping: Map, index: Value, default: Value) -> Value:
    key = key_of(index)
    if key is NO_KEY:
        add_under_any_key(it, mapping, index, default)
    elif key not in mapping.entries:
        store(it, mapping, index, join(mapping.rest, default))
    elif key in mapping.maybe and not it.region.beyond(mapping.region):
        store(it, mapping, index, join(mapping.entries[key], default))
    else:
        return mapping.entries[key]
    start_group(mapping, default)
    return mapping.entries.get(key, default)


def call_method(it: Machine, mapping: Map, name: str, args: Args) -> Value:
    if name == "get":
        if known_int(args.get(1)) == 0 and key_of(args.first) is NO_KEY:
            mapping.grouped = True  # as in `totals[key] = totals.get(key, 0) + amount`
        return look_up(it, mapping, args.first, args.get(1) or NONE)
    if name == "keys":
        return it.collect(iterate(it, mapping), "view", args.node)
    if name == "values":
        return it.collect(_view(it, mapping, lambda _, value: value), "view", args.node)
    if name == "items":
        pairs = _view(it, mapping, lambda key, value: it.new_list((key, value), "tuple"))
        return it.collect(pairs, "view", args.node)
    if name == "copy":
        return copy_of(it, mapping)
    if name == "__setitem__":
        store(it, mapping, args.first, args.get(1) or PLAIN)
    if name == "setdefault":
        return _set_default(it, mapping, args.first, args.get(1) or NONE)
    if name == "pop":
        found = look_up(it, mapping, args.first, args.get(1))
        remove(it, mapping, args.first)
        return found
    if name == "update":
        fill(it, mapping, args)
        return NONE
    if name == "clear":
        clear(it, mapping)
    elif name == "popitem":
        remove(it, mapping, PLAIN)
    else:
        it.host.lacks_method(mapping, name, args)
    return PLAIN


def fill(it: Machine, mapping: Map, args: Args) -> None:
    """Add what `dict(...)` and `update(...)` take: a dict or pairs, and keywords."""
    for source in args.positional[:1]:
        if type(source) is Seq:
            _add_pairs(it, mapping, source, args.node)
        else:
            update(it, mapping, source, args.node)
    keywords = Map(dict(args.keywords.items()), it.region)
    keywords.rest = args.more_keywords
    update(it, mapping, keywords, args.node)


def _add_pairs(it: Machine, mapping: Map, pairs: Seq, node: Node) -> None:
    def halves(pair: Value) -> list[Value]:
        return [it.item(pair, from_key(position, it.region), node) for position in (0, 1)]

    for pair in pairs.items:
        store(it, mapping, *halves(pair))
    if pairs.rest:
        more = Map({}, it.region)
        more.rest_key, more.rest = halves(pairs.rest)
        more.open, more.bulk = pairs.open, pairs.bulk
        update(it, mapping, more, node)
