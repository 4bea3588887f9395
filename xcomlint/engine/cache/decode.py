"""Rebuilds model values from JSON, which wrote their tuples as lists and their enums as text."""

from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

Decoder = Callable[[Any], Any]


@cache
def decoder_for(kind: Any) -> Decoder:
    arguments = get_args(kind)
    if NoneType in arguments:
        (present,) = (decoder_for(each) for each in arguments if each is not NoneType)
        if present is _unchanged:
            return _unchanged
        return lambda value: None if value is None else present(value)
    if get_origin(kind) is tuple:
        if arguments[-1] is Ellipsis:
            item = decoder_for(arguments[0])
            return lambda values: tuple(map(item, values))
        return _record(tuple, arguments)
    if kind in (str, int, float, bool, Mapping[str, str]):
        return _unchanged
    if issubclass(kind, Enum):
        member: Decoder = kind
        return member
    return _named_tuple(kind)


def _named_tuple(kind: Any) -> Decoder:
    """Its fields are looked at on first use, since one of them may be of this very type."""

    @cache
    def decoder() -> Decoder:
        return _record(kind._make, tuple(get_type_hints(kind).values()))

    return lambda values: decoder()(values)


def _record(make: Decoder, kinds: tuple[Any, ...]) -> Decoder:
    decoders = [decoder_for(kind) for kind in kinds]
    if all(decode is _unchanged for decode in decoders):
        return make
    return lambda values: make([each(value) for each, value in zip(decoders, values, strict=True)])


def _unchanged(value: Any) -> Any:
    return value
