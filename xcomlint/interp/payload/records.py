"""Whether what a loop gathers is records, which are bulk, or ids, paths and statistics."""

from xcomlint import limits
from xcomlint.interp.values.bulk import Bulk
from xcomlint.interp.values.joins import options, parts, walk
from xcomlint.interp.values.kinds import (
    FALSE,
    TRUE,
    Data,
    Instance,
    Map,
    OneOf,
    Seq,
    Str,
    Unknown,
    Value,
)
from xcomlint.model.names import HOLE
from xcomlint.model.payload import PayloadKind

# The fields that an item needs to be a record:
_FIELDS = 2  # in a loop over records
_FIELDS_WITHOUT_EVIDENCE = 5  # in a loop over names, or over what unseen code gives
_FIELDS_OF_A_GROUP = 13  # in a loop over groups, where fewer are a summary


def gathered(bulk: Bulk, item: Value, grouped: bool) -> Bulk | None:
    """The bulk of a collection that gains this item for each item of `bulk`. None if light."""
    items = options(item)
    if any(type(each) is Data and each.bulk and each.table.facts.kind for each in items):
        return None  # the items are bulk themselves, and say so more exactly
    over_records = not bulk.weak and bulk.kind is not PayloadKind.NAMES
    if over_records and any(map(is_record, items)):
        is_frame = bulk.kind is PayloadKind.FRAME
        return bulk._replace(description="the rows of a DataFrame") if is_frame else bulk
    needed = _FIELDS if over_records else _FIELDS_WITHOUT_EVIDENCE
    if _width(item, over_records) < (_FIELDS_OF_A_GROUP if grouped else needed):
        return None
    is_text_of_file = bulk.kind is PayloadKind.FILE and all(type(each) is Str for each in items)
    if bulk.kind is PayloadKind.ROWS or is_text_of_file:
        return bulk
    return bulk._replace(
        kind=PayloadKind.JSON, description="records gathered in a loop", weak=False
    )


def is_record(value: Value) -> bool:
    """An item of library data, or what a request for one record gives."""
    if type(value) is not Data:
        return False
    facts = value.table.facts
    return facts.role == "item" or (facts.role == "part" and facts.shape == "json")


def _width(value: Value, over_records: bool, depth: int = 0) -> int:
    """How many fields a record has. One of paths and counters alone is a job, not data."""
    if type(value) is Data:
        # An item of unseen code may be a path or a date, until a field is read from it.
        is_whole = is_record(value) and (over_records or value.used_as)
        return _FIELDS_WITHOUT_EVIDENCE if is_whole else 0
    if type(value) is Str:
        embedded = (part for part in value.embedded if type(part) is Data)
        return max((_width(part, over_records) for part in embedded), default=0)
    if type(value) is OneOf:
        return max(_width(option, over_records, depth) for option in value.options)
    if depth > limits.RECORD_DEPTH or not isinstance(value, (Seq, Map, Instance)):
        return 0
    inside = list(value.attributes.values() if isinstance(value, Instance) else parts(value))
    deepest = max((_width(part, over_records, depth + 1) for part in inside), default=0)
    has_path = any(type(part) is Str and "/" in part.text for part in inside)
    if not any(_is_field(part) and not (has_path and isinstance(part, Unknown)) for part in inside):
        return max(deepest, _FIELDS * (len(inside) >= _FIELDS_WITHOUT_EVIDENCE))
    has_more = not isinstance(value, Instance) and value.rest is not None and _is_field(value.rest)
    flags = inside.count(TRUE) + inside.count(FALSE)  # as in `{"sent": True, "id": row.id}`
    return max(deepest, len(inside) - flags + has_more)


def _is_field(value: Value) -> bool:
    """Whether it may be taken from a record, and is no constant or counter."""
    for each in walk([value]):
        inside = walk(each.embedded) if type(each) is Str and each.text == HOLE else [each]
        if any(isinstance(part, Unknown) or _is_of_a_record(part) for part in inside):
            return True
    return False


def _is_of_a_record(value: Value) -> bool:
    facts = value.table.facts if type(value) is Data else None
    return facts is not None and (facts.shape != "scalar" or facts.role == "item")
