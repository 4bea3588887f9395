"""Changing lists and dicts. A change is certain only in the region where the container was made."""

import math
from collections.abc import Hashable
from itertools import dropwhile

from astroid import nodes

from xcomlint import limits
from xcomlint.interp.machine import Machine
from xcomlint.interp.payload.value_sizes import extended, new_bulk
from xcomlint.interp.special import Special
from xcomlint.interp.values.bulk import Bulk
from xcomlint.interp.values.changes import left_behind, overwritten
from xcomlint.interp.values.joins import (
    NO_KEY,
    from_key,
    join,
    join_all,
    key_of,
    known_int,
    options,
    parts,
)
from xcomlint.interp.values.kinds import (
    FALSE,
    PLAIN,
    Const,
    Data,
    Instance,
    Items,
    Map,
    OneOf,
    Seq,
    Str,
    Unknown,
    Value,
)
from xcomlint.interp.values.regions import Region
from xcomlint.model.names import may_match
from xcomlint.model.payload import PayloadKind
from xcomlint.model.span import Note
from xcomlint.source.tree import Node, span_of


def grow(container: Seq | Map, value: Value, regions: list[Region]) -> None:
    """Add an item that may be absent, or be added in each turn of the loops among `regions`."""
    container.rest = join(container.rest, value)
    for region in regions:
        if region.few and not region.repeats:
            return
        container.open |= region.repeats and not region.few
        if region.bulk and not _has_sure_bulk(container):
            container.bulk = extended(region.bulk, Note(span_of(region.node), "gathered here"))
    _note_paging(container, list(dropwhile(lambda region: not region.bulk, regions)))


def _note_paging(container: Seq | Map, regions: list[Region]) -> None:
    """What a `while` loop gathers, batch by batch, from unseen code is pages of data."""
    bulk = container.bulk
    if bulk and bulk.weak and any(type(region.node) is nodes.While for region in regions):
        container.bulk = bulk._replace(weak=False, description="records gathered page by page")


def _has_sure_bulk(container: Seq | Map) -> bool:
    bulk = container.bulk
    return bulk is not None and not (bulk.queries or bulk.weak or bulk.grouped)


def _take_size(container: Seq | Map, is_open: bool, bulk: Bulk | None) -> None:
    container.open |= is_open
    if bulk and not _has_sure_bulk(container):
        container.bulk = bulk


def append(it: Machine, seq: Seq, value: Value) -> None:
    _add_all(it, seq, [value])


def _add_all(it: Machine, seq: Seq, values: list[Value]) -> None:
    if seq.kind == "set":
        it.step(None, len(seq.items) // 50)
        values = new_members(seq.items, values)
    regions = it.region.beyond(seq.region)
    if not (regions or seq.rest or len(seq.items) + len(values) > limits.COLLECTION_ITEMS):
        seq.items += values
    elif values:
        grow(seq, join_all(values), regions)
        if seq.kind != "set":
            seq.least = max(seq.least, math.prod(region.turns for region in regions))


def new_members(members: list[Value], values: list[Value]) -> list[Value]:
    """The values that a set with these members would take in, each once."""
    seen, new = set(map(key_of, members)), []
    for value in values:
        if (key := key_of(value)) is NO_KEY or key not in seen:
            seen.add(key)
            new.append(value)
    return new


def extend(it: Machine, seq: Seq, items: Items) -> None:
    it.step(None, len(items.certain) // 50)
    _add_all(it, seq, items.certain)
    if items.rest:
        regions = it.region.beyond(seq.region)
        _take_size(seq, items.open, items.bulk or _pages(regions, items.rest))
        grow(seq, items.rest, regions)
        _note_paging(seq, regions)
        seq.least += 0 if regions or seq.kind == "set" else items.least


def _pages(regions: list[Region], item: Value) -> Bulk | None:
    """A small batch of records on each turn of a `while` loop adds up to a data set."""
    loop = next((region.node for region in regions if type(region.node) is nodes.While), None)
    if loop is None or type(item) is not Data or item.table.facts.role != "item":
        return None
    return new_bulk(PayloadKind.JSON, "records gathered page by page", loop, "gathered here")


def blur(seq: Seq) -> None:
    """Forget which items the list has, and their order."""
    seq.least = 0
    if seq.items:
        seq.rest = join_all(parts(seq))
        seq.items = []


def element_of(container: Seq | Map) -> Value:
    return join_all(parts(container), PLAIN)


def store(it: Machine, mapping: Map, index: Value, value: Value) -> None:
    regions = it.region.beyond(mapping.region)
    key = key_of(index)
    if type(index) is Str and index.origin:
        mapping.key_nodes.setdefault(key, index.origin)
    if key is NO_KEY or len(mapping.entries) >= limits.COLLECTION_ITEMS:
        _may_overwrite(it, mapping, index)
        add_under_any_key(it, mapping, index, value)
    elif regions:
        _maybe_store(mapping, key, overwritten(it, mapping, mapping.entries.get(key), value))
    else:
        mapping.entries[key] = value
        mapping.maybe.discard(key)


def add_under_any_key(it: Machine, mapping: Map, index: Value, value: Value) -> None:
    mapping.rest_key = join(mapping.rest_key, index)
    grow(mapping, value, it.region.beyond(mapping.region))
    for each in options(value):
        if _is_accumulator(each):
            start_group(mapping, each)


def _may_overwrite(it: Machine, mapping: Map, index: Value) -> None:
    """A store under an unknown key may replace any entry that the key fits."""
    it.step(None, len(mapping.entries) // 20)
    for key, value in mapping.entries.items():
        # Code that adds more tasks, functions or options rarely replaces a task or its id.
        stays = isinstance(key, str) and key in it.catalog.words.lasting_keys
        if type(value) in (Const, Str, Seq, Map) and not stays and _may_be(index, key):
            mapping.entries[key] = OneOf((value, PLAIN))
            it.changed_constants += type(value) is Const


def _may_be(index: Value, key: Hashable) -> bool:
    return type(index) is not Str or (isinstance(key, str) and may_match(index.text, key))


def key_in(mapping: Map, index: Value) -> Hashable:
    """As `key_of`. But an object, such as a member of a text Enum, may equal another key."""
    key = key_of(index)
    if key in mapping.entries or not mapping.entries:
        return key
    if type(key) is not Instance:
        return NO_KEY if Instance in map(type, mapping.entries) else key
    # The members of one Enum, which its class statement makes, equal only themselves.
    are_members = (type(e) is Instance and e.node is key.cls.node for e in (key, *mapping.entries))
    return key if all(are_members) else NO_KEY


def _is_accumulator(value: Value) -> bool:
    """As `[]` and `{"name": name, "count": 0}` are."""
    if type(value) is Map:
        return any(known_int(each) == 0 and each is not FALSE for each in value.entries.values())
    return type(value) is Seq and not parts(value)


def start_group(mapping: Map, group: Value) -> None:
    """Later turns of a loop will find this value under its key, and add to it."""
    mapping.grouped = True
    if isinstance(group, (Seq, Map)):
        group.region = mapping.region


def _maybe_store(mapping: Map, key: Hashable, value: Value) -> None:
    if key not in mapping.entries:
        mapping.maybe.add(key)
    mapping.entries[key] = value


def update(it: Machine, mapping: Map, other: Value, node: Node) -> None:
    if type(other) is OneOf:
        it.each(other, node, lambda option: update(it, mapping, option, node))
        return
    if isinstance(other, Special):
        other = other.handed_to(it, "**", node)
    if type(other) is not Map or other.rest:
        _may_overwrite(it, mapping, getattr(other, "rest_key", None) or PLAIN)
    if type(other) is not Map:
        mapping.rest_key = join(mapping.rest_key, PLAIN)
        # Data is kept whole, so that the dict is as large as the data.
        rest = other if isinstance(other, (Data, Unknown)) else PLAIN
        grow(mapping, rest, it.region.beyond(mapping.region))
        return
    it.step(None, len(other.entries) // 10)
    if it.watcher and not mapping.entries:
        it.watcher.copied(other, mapping)
    mapping.key_nodes |= other.key_nodes
    mapping.handed_out |= other.handed_out
    is_sure = not it.region.beyond(mapping.region)
    has_room = len(mapping.entries) + len(other.entries) <= limits.COLLECTION_ITEMS
    if is_sure and has_room and not (mapping.maybe or other.maybe):
        mapping.entries.update(other.entries)
    else:
        for key, value in list(other.entries.items()):
            if key in other.maybe:
                _maybe_store(mapping, key, join(mapping.entries.get(key), value))
            else:
                store(it, mapping, from_key(key, it.region), value)
    if other.rest:
        mapping.rest_key = join(mapping.rest_key, other.rest_key or PLAIN)
        grow(mapping, other.rest, it.region.beyond(mapping.region))
        _take_size(mapping, other.open, other.bulk)
        mapping.grouped |= other.grouped


def remove(it: Machine, mapping: Map, index: Value) -> None:
    key = key_of(index)
    if key is NO_KEY:
        mapping.maybe.update(mapping.entries)
    elif key in mapping.entries:
        if it.region.beyond(mapping.region):
            mapping.maybe.add(key)
            mapping.entries[key] = left_behind(it, mapping, mapping.entries[key])
        else:
            del mapping.entries[key]
            mapping.maybe.discard(key)


def clear(it: Machine, mapping: Map) -> None:
    for key in list(mapping.entries):
        remove(it, mapping, from_key(key, it.region))
    if not it.region.beyond(mapping.region):
        mapping.rest, mapping.rest_key, mapping.open, mapping.bulk = None, None, False, None


def copy_of(it: Machine, mapping: Map) -> Map:
    copy = Map({}, it.region)
    update(it, copy, mapping, None)
    copy.factory = mapping.factory
    return copy


def is_exact(it: Machine, container: Seq | Map) -> bool:
    """Whether we know just what it holds."""
    certain = type(container) is not Map or not container.maybe
    return certain and container.rest is None and it.settled(container)
