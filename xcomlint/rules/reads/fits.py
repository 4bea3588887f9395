"""Whether a read works on a kind of value, and which error it raises if not."""

import operator
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from xcomlint.model.reads import ANY_ERROR, Need, Operation, Read
from xcomlint.model.value_type import SEQUENCES, TEXTS, Kind, ValueType

WRONG_VALUE = "no error"
"""Stands for the error of a read that goes through, but cannot do what it was written for."""

NUMBERS = (Kind.NUMBER, Kind.BOOL)
_ATOMS = (Kind.NONE, *NUMBERS, Kind.DATE)
_COLLECTIONS = (*SEQUENCES, Kind.SET, Kind.DICT)
_TYPES: dict[Kind, tuple[type, ...]] = {
    Kind.NONE: (type(None),),
    Kind.BOOL: (bool,),
    Kind.NUMBER: (int, float),
    Kind.TEXT: (str,),
    Kind.JSON_TEXT: (str,),
    Kind.BYTES: (bytes,),
    Kind.DATE: (datetime,),
    Kind.LIST: (list,),
    Kind.TUPLE: (tuple,),
    Kind.SET: (set,),
    Kind.LAZY: (Sequence,),
    Kind.DICT: (dict,),
}
_REFUSED: dict[Need | None, tuple[Kind, ...]] = {
    Need.TEXT: (*_ATOMS, *_COLLECTIONS, Kind.FRAME),
    Need.JSON_TEXT: (*_ATOMS, *_COLLECTIONS, Kind.FRAME),
    Need.PATH: (*_ATOMS, *_COLLECTIONS, Kind.FRAME),
    Need.NUMBER: (Kind.NONE, Kind.DATE, *TEXTS, *_COLLECTIONS),
    Need.DIGITS: (Kind.NONE, Kind.DATE, *_COLLECTIONS),
    Need.SIZED: _ATOMS,
    Need.NUMBERS: (*_ATOMS, *TEXTS, Kind.DICT),
    Need.TEXTS: _ATOMS,
    Need.COMPARABLE: _ATOMS,
    Need.MAPPING: (*_ATOMS, *TEXTS, *SEQUENCES, Kind.SET),
    Need.TABLE: (*NUMBERS, *TEXTS),
    Need.JSON_VALUE: (Kind.LAZY, Kind.SET, Kind.FRAME, Kind.DATE),
}
REFUSED_ITEMS: dict[Need | None, tuple[Kind, ...]] = {
    Need.NUMBERS: (Kind.NONE, *TEXTS, *_COLLECTIONS),
    Need.TEXTS: (*_ATOMS, *_COLLECTIONS),
    Need.COMPARABLE: (Kind.NONE, Kind.DICT),
}
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "+=": operator.iadd,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "|": operator.or_,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_BASES = {"KeyError": "LookupError", "IndexError": "LookupError", "JSONDecodeError": "ValueError"}


def error_on_all(read: Read, kinds: tuple[Kind, ...]) -> str | None:
    """The error, if the read fails whichever of these kinds the value has."""
    errors = [error_on(read, kind) for kind in kinds]
    return errors[0] if errors and all(errors) else None


def error_on(read: Read, kind: Kind) -> str | None:
    check = _CHECKS.get(read.operation)
    return check(read, kind) if check and kind is not Kind.UNKNOWN else None


def is_caught(read: Read, error: str) -> bool:
    """Whether the code expects this read to fail so, and goes on."""
    handlers = {error, _BASES.get(error), None if read.broadly_caught else ANY_ERROR}
    return error != WRONG_VALUE and not handlers.isdisjoint(read.caught)


def by_name(read: Read) -> bool:
    return read.operand == (Kind.TEXT,)


def by_number(read: Read) -> bool:
    return read.operand == (Kind.NUMBER,)


def _subscript(read: Read, kind: Kind) -> str | None:
    if kind in (*_ATOMS, Kind.SET) or (by_name(read) and kind not in (Kind.DICT, Kind.FRAME)):
        return "TypeError"
    if not by_number(read):
        return None
    if kind is Kind.DICT:
        return "KeyError"  # JSON has only text keys
    if kind is Kind.JSON_TEXT:
        return WRONG_VALUE
    length, position = read.subject.length, float(read.name or 0)
    return (
        "IndexError"
        if length and kind is not Kind.LAZY and not -length <= position < length
        else None
    )


def _store(read: Read, kind: Kind) -> str | None:
    works = kind in (Kind.DICT, Kind.FRAME) or (kind is Kind.LIST and not by_name(read))
    return None if works else "TypeError"


def _attribute(read: Read, kind: Kind) -> str | None:
    name = read.name if read.operation is Operation.ATTRIBUTE else "get"
    if kind is Kind.DATE and not (hasattr(str, name or "") and name != "format"):
        return None  # it may arrive as one of pendulum's, which have many more methods
    works = kind not in _TYPES or any(hasattr(each, name or "") for each in _TYPES[kind])
    return None if works else "AttributeError"


def _contains(read: Read, kind: Kind) -> str | None:
    return "TypeError" if kind in _ATOMS or (kind in TEXTS and by_number(read)) else None


def _iterate(read: Read, kind: Kind) -> str | None:
    return "TypeError" if kind in _ATOMS else WRONG_VALUE if kind is Kind.JSON_TEXT else None


def _unpack(read: Read, kind: Kind) -> str | None:
    if kind in _ATOMS:
        return "TypeError"
    miscounted = kind is not Kind.LAZY and read.subject.length not in (None, read.targets)
    return "ValueError" if read.targets and (miscounted or kind in TEXTS) else None


def _argument(read: Read, kind: Kind) -> str | None:
    if read.need is None:  # Jinja's `default` replaces what is undefined, and None is defined
        return WRONG_VALUE if kind is Kind.NONE else None
    if kind in _REFUSED[read.need]:
        return "ValueError" if read.need is Need.TABLE else "TypeError"
    if read.need is Need.COMPARABLE and read.subject.length == 1:
        return None
    items = (read.subject.item or ValueType()).present if kind in (*SEQUENCES, Kind.SET) else ()
    refused = REFUSED_ITEMS.get(read.need, ())
    return "TypeError" if items and all(each in refused for each in items) else None


def _operator(read: Read, kind: Kind) -> str | None:
    name = read.name or ""
    apply = _OPERATORS.get(name) or _OPERATORS.get(name.removesuffix("="))
    others = [each for each in read.operand if each is not Kind.NONE]
    if apply is None or kind not in _TYPES or not others:
        return None
    works = (
        _works(apply, *((other, kind) if read.reflected else (kind, other))) for other in others
    )
    return None if any(works) else "TypeError"


def _works(apply: Callable[[Any, Any], Any], left: Kind, right: Kind) -> bool:
    """Try it on a sample of each kind. A library's object may take anything but None or a dict."""
    if apply is operator.mod and left in (*TEXTS, Kind.BYTES, Kind.UNKNOWN):
        return True
    if left not in _TYPES or right not in _TYPES:
        lenient = apply is operator.or_ or (apply is operator.iadd and right is Kind.DICT)
        return lenient or {Kind.NONE, Kind.DICT}.isdisjoint((left, right))
    if {left, right} == {Kind.LIST, Kind.TUPLE}:
        return True  # a tuple inside the value is a list on one version only
    try:
        apply(_sample(left), _sample(right))
    except TypeError:
        return False
    return True


def _sample(kind: Kind) -> object:
    if kind in NUMBERS:
        return 1
    if kind is Kind.DATE:
        return datetime.min
    return range(1) if kind is Kind.LAZY else _TYPES[kind][0]()


_CHECKS: dict[Operation, Callable[[Read, Kind], str | None]] = {
    Operation.SUBSCRIPT: _subscript,
    Operation.LOOK_UP: _attribute,
    Operation.ATTRIBUTE: _attribute,
    Operation.CONTAINS: _contains,
    Operation.STORE: _store,
    Operation.SLICE: lambda _, kind: (
        "TypeError" if kind in (*_ATOMS, Kind.DICT, Kind.SET) else None
    ),
    Operation.ITERATE: _iterate,
    Operation.UNPACK: _unpack,
    Operation.OPERATOR: _operator,
    Operation.ARGUMENT: _argument,
    Operation.WRITE: lambda _, kind: WRONG_VALUE if kind is Kind.LAZY else None,
    Operation.TEST_TRUTH: lambda _, kind: "ValueError" if kind is Kind.FRAME else None,
}
