"""How large a value is."""

from collections.abc import Iterator

from xcomlint import limits
from xcomlint.interp.machine import Machine
from xcomlint.interp.payload.records import gathered, is_record
from xcomlint.interp.payload.sql import most_rows
from xcomlint.interp.values.bulk import Bulk
from xcomlint.interp.values.joins import options, parts, walk
from xcomlint.interp.values.kinds import (
    COLLECTION,
    PARSED,
    RECEIPT,
    TABLE,
    Const,
    Data,
    Instance,
    Map,
    OneOf,
    Seq,
    Str,
    Value,
)
from xcomlint.model.payload import PayloadKind
from xcomlint.model.span import Note
from xcomlint.source.tree import Node, span_of

SCALARS_PER_ITEM = 100
"""So many characters or numbers are about as large as one record."""


def new_bulk(kind: PayloadKind, description: str, node: Node, step: str = "loaded here") -> Bulk:
    return Bulk(kind, description, (Note(span_of(node), step),))


def extended(bulk: Bulk, *notes: Note) -> Bulk:
    trail = bulk.trail + notes
    if len(trail) > limits.TRAIL_NOTES:
        trail = trail[:1] + trail[1 - limits.TRAIL_NOTES :]
    return bulk._replace(trail=trail)


def built_bulk(count: int, node: Node) -> Bulk:
    description = f"a collection of {count:,} items"
    return new_bulk(PayloadKind.JSON, description, node, f"{count:,} items are made here")


def bulks(value: Value, *, handles: bool = False) -> Iterator[Bulk]:
    """All the evidence that the value is bulk data."""
    queue, seen = [(value, False)], {value}
    for each, in_text in queue:
        if bulk := _own_bulk(each, handles):
            yield _as_text(bulk) if in_text or is_text(each) else bulk
        inside = parts(each)
        if type(each) is Str:
            inside, in_text = each.embedded, True
        elif type(each) is Data and each.packed and is_text(each) and not each.bulk:
            inside, in_text = [each.packed], True
        elif type(each) is Instance and each.native is None:
            inside = each.attributes.values()
        for part in inside:
            if part not in seen:
                seen.add(part)
                queue.append((part, in_text))


def _own_bulk(value: Value, handles: bool) -> Bulk | None:
    if type(value) is Data and value.bulk and _counts(value, value.bulk, handles):
        return value.bulk._replace(weak=False) if value.bulk.weak else value.bulk
    if not isinstance(value, (Seq, Map)) or value.rest is None:
        return None
    for item in options(value.rest) if value.open else ():
        if type(item) is Data and item.bulk and is_record(item):
            return item.bulk  # each was fetched by a request of its own
    grouped = type(value) is Map and value.grouped
    return value.bulk and gathered(value.bulk, value.rest, grouped or value.bulk.grouped)


def _counts(data: Data, bulk: Bulk, handles: bool) -> bool:
    """Whether it is as large as the bulk that it came from, going by its type and its uses."""
    role = data.table.facts.role
    if role == "part":
        return data.used_as == PARSED or data.used_as >= (TABLE if bulk.weak else COLLECTION)
    if bulk.kind is PayloadKind.NAMES and bulk.queries:
        return False  # a query for ids
    is_receipt = data.used_as == RECEIPT and bulk.kind is PayloadKind.HTTP
    return (role == "data" and not is_receipt) or (handles and role == "handle")


def is_text(value: Value) -> bool:
    return type(value) is Data and value.table.facts.shape == "text"


def _as_text(bulk: Bulk) -> Bulk:
    """A file or a body is text anyway, and "a DataFrame as JSON text" already says so."""
    if bulk.kind in (PayloadKind.FILE, PayloadKind.HTTP) or "text" in bulk.description:
        return bulk
    return bulk._replace(description=f"text built from {bulk.description}")


def bulk_of(*values: Value, handles: bool = False) -> Bulk | None:
    """The strongest evidence that one of the values is bulk data."""
    found = [bulk for value in values for bulk in bulks(value, handles=handles)]
    return min(found, key=lambda bulk: bool(bulk.queries), default=None)


def source_bulk(*values: Value) -> Bulk | None:
    """The data that one of the values was taken from, though it may be light itself."""
    return next(filter(None, (getattr(each, "bulk", None) for each in walk(values))), None)


def mark_use(data: Data | None, use: int) -> None:
    """How a value is used tells what it is, also in the task that pushed it."""
    while data is not None:
        data.used_as = max(data.used_as, use)
        data = data.original


def mark_parsed(value: Value) -> Data | None:
    """Mark text of unknown size as data, since it is split or parsed. Returns that text."""
    if type(value) is Data and value.packed:
        value = value.packed  # a buffer around it
    for part in value.embedded if type(value) is Str else [value]:
        for each in options(part):
            if type(each) is Data and each.table.facts.role == "part" and is_text(each):
                mark_use(each, PARSED)
                return each
    return None


def is_small(value: Value) -> bool:
    """Whether the value is known to be small. An unknown field of a record counts as small."""
    if isinstance(value, (Seq, Map)):
        return not value.open and all(map(_is_small_member, parts(value))) and not bulk_of(value)
    if type(value) is OneOf:
        return all(map(is_small, value.options))
    if type(value) is Data:
        return value.small
    return type(value) is Const or (type(value) is Str and value.known)


def _is_small_member(value: Value) -> bool:
    return not any(isinstance(each, (Seq, Map)) and each.open for each in walk([value]))


def bounded(it: Machine, value: Value, node: Node) -> Value:
    """The value, now known to hold only a few items."""
    if type(value) is OneOf:
        return OneOf(tuple(bounded(it, option, node) for option in value.options))
    if type(value) is Data and not value.small:
        return Data(value.table, value.node, small=True)
    if type(value) is Seq and value.open:
        seq = Seq(value.kind, list(value.items), it.region, node)
        seq.rest = value.rest
        return seq
    if type(value) is Map and value.open:
        mapping = Map(dict(value.entries), it.region)
        mapping.rest, mapping.rest_key = value.rest, value.rest_key
        return mapping
    return Str(value.text, value.origin) if type(value) is Str else value


def is_unbounded(bulk: Bulk, max_items: int) -> bool:
    """A query that we cannot read is taken to load data, as the call that runs it is meant to."""
    if bulk.weak:
        return False
    bounds = map(most_rows, bulk.queries)
    if bulk.only_if_read:
        return any(bound is not None and bound > max_items for bound in bounds)
    return not bulk.queries or any(bound is None or bound > max_items for bound in bounds)
