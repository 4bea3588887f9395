"""Reads of a field that the dict does not have."""

from typing import NamedTuple

from xcomlint.model.index import PullUse
from xcomlint.model.reads import LOOKUPS, Guard, Operation, Read
from xcomlint.model.spelling import is_near_miss, nearest
from xcomlint.model.value_type import Kind
from xcomlint.rules.reads.fits import by_number, error_on, is_caught


class FieldFault(NamedTuple):
    meant: str | None = None
    misspelt: bool = False  # it is so near to `meant` that it can be no field of its own
    by_number: bool = False  # the key was pushed as a number, and arrives as text
    hidden: bool = False  # Jinja finds the dict's method of that name first


def field_fault(use: PullUse, read: Read) -> FieldFault | None:
    subject = read.subject
    others = (kind for kind in subject.present if kind is not Kind.DICT)
    if Kind.DICT not in subject.kinds or not all(error_on(read, kind) for kind in others):
        return None
    if read.operation is Operation.ATTRIBUTE:
        return FieldFault(hidden=True) if subject.field(read.name or "") else None
    if read.operation not in LOOKUPS:
        return None
    if by_number(read):
        return _number_key(use, read)
    if read.field is None or subject.more_fields or subject.field(read.field):
        return None
    names = [each.name for each in subject.fields]
    if meant := _misspelling_of(use, read, names):
        return FieldFault(meant, misspelt=True)
    is_expected = read.operation is not Operation.SUBSCRIPT or is_caught(read, "KeyError")
    if is_expected or Guard.FIELD in read.guards or subject.handed_out or not names:
        return None
    return FieldFault(nearest(read.field, names))


def _number_key(use: PullUse, read: Read) -> FieldFault | None:
    numbered = any(each.was_number for each in read.subject.fields)
    as_text = read.subject.field(read.name or "")
    tries_text_too = any(
        each.path == read.path and each.field == read.name for each in use.pull.reads if each.field
    )
    if not (numbered or as_text) or (tries_text_too and read.operation is not Operation.SUBSCRIPT):
        return None
    if Guard.FIELD in read.guards or (tries_text_too and is_caught(read, "KeyError")):
        return None
    return FieldFault(as_text and as_text.name, by_number=True)


def _misspelling_of(use: PullUse, read: Read, names: list[str]) -> str | None:
    """The field that was meant. None if the reader asks for that one too."""
    asked = {each.field for each in use.pull.reads if each.path == read.path}
    near = (name for name in names if name not in asked and is_near_miss(read.field or "", name))
    return next(near, None)
