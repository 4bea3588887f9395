"""Reads that would work on the pushed value, but meet the text that a template made of it."""

from collections.abc import Sequence

from xcomlint.model.reads import Need, Operation, Read
from xcomlint.model.value_type import SEQUENCES, TEXTS, Kind, ValueType
from xcomlint.rules.reads.fits import (
    NUMBERS,
    WRONG_VALUE,
    by_number,
    error_on,
    error_on_all,
    is_caught,
)

_TIDYING = ("lower", "upper", "casefold", "strip")
_COLLECTIONS = {*SEQUENCES, Kind.SET, Kind.DICT, Kind.FRAME}


def breaks_as_text(reads: Sequence[Read], read: Read) -> bool:
    """`reads` are all those of the same value."""
    before = read.rendered_from
    if before is None or set(before.present) <= set(TEXTS):
        return False
    error = _error_as_text(read, before)
    if error is None or is_caught(read, error):
        return False
    on_the_text = [each for each in reads if each.rendered_from and each.path == read.path]
    if any(each.operation is Operation.TEST_TYPE for each in on_the_text):
        return False
    may_be_decoded = not set(read.subject.present) <= set(TEXTS)
    return not (
        may_be_decoded and any(each.need in (Need.TEXT, Need.JSON_TEXT) for each in on_the_text)
    )


def _error_as_text(read: Read, before: ValueType) -> str | None:
    kinds = set(before.present)
    if read.need is Need.JSON_TEXT:
        is_repr = Kind.JSON_TEXT not in read.subject.kinds
        return "JSONDecodeError" if is_repr and _has_quotes(before) else None
    if error_on_all(read._replace(subject=before), before.present):
        return None  # the pushed value would not do either
    if read.tests_equality:
        return WRONG_VALUE if kinds <= set(NUMBERS) and set(read.operand) <= set(NUMBERS) else None
    if error := error_on(read, Kind.TEXT):
        return error
    by_position = read.operation is Operation.SUBSCRIPT and by_number(read)
    if by_position or read.operation is Operation.ITERATE:
        return WRONG_VALUE
    if read.operation is Operation.TEST_TRUTH and kinds == {Kind.BOOL}:
        return WRONG_VALUE
    return WRONG_VALUE if read.need is Need.SIZED and kinds <= _COLLECTIONS else None


def _has_quotes(value: ValueType) -> bool:
    """Python writes strings in single quotes, which JSON does not allow."""
    items = value.item.present if value.item else ()
    holds_text = bool(items) and set(items) <= {Kind.TEXT, Kind.DICT}
    return value.present == (Kind.DICT,) or (set(value.present) <= set(SEQUENCES) and holds_text)


def misses_none(reads: Sequence[Read]) -> Read | None:
    """Whether the code tests for None, though the template turns None into the text "None"."""
    whole = [read for read in reads if not read.path]
    if any(map(_may_expect_the_word, whole)):
        return None
    return next(filter(_tests_the_word, whole), None)


def _tests_the_word(read: Read) -> bool:
    is_test = read.operation in (Operation.TEST_NONE, Operation.TEST_TRUTH)
    may_be_none = read.rendered_from is not None and Kind.NONE in read.rendered_from.kinds
    return is_test and may_be_none and not set(TEXTS).isdisjoint(read.subject.kinds)


def _may_expect_the_word(read: Read) -> bool:
    if read.operation is Operation.OPERATOR and Kind.NUMBER not in read.operand:
        return read.literal is None or read.literal.text.lower() in ("none", "null")
    tidies = read.operation is Operation.ATTRIBUTE and read.name in _TIDYING
    looks_inside = read.operation in (Operation.TEST_TYPE, Operation.CONTAINS)
    return tidies or looks_inside or read.need in (Need.TEXT, Need.JSON_TEXT)
