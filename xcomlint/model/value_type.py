"""The type of a value as a reader gets it, after the round trip through XCom."""

from enum import StrEnum
from typing import NamedTuple

from xcomlint.model.span import Literal


class Kind(StrEnum):
    UNKNOWN = "unknown"
    NONE = "None"
    BOOL = "bool"
    NUMBER = "number"
    TEXT = "str"
    JSON_TEXT = "JSON text"
    BYTES = "bytes"
    DATE = "date"  # also with a time
    LIST = "list"
    TUPLE = "tuple"
    SET = "set"
    LAZY = "lazy sequence"  # what Airflow gathers several rows in; it is no list
    DICT = "dict"
    FRAME = "DataFrame"


TEXTS = (Kind.TEXT, Kind.JSON_TEXT)
SEQUENCES = (Kind.LIST, Kind.TUPLE, Kind.LAZY)


class Field(NamedTuple):
    """An entry of a dict."""

    name: str
    type: "ValueType"
    literal: Literal | None = None  # where the producer writes the name
    optional: bool = False  # absent on some paths
    was_number: bool = False  # pushed under a number, which JSON turns into text


class ValueType(NamedTuple):
    """A value that differs between paths has several kinds, and the fields of all its dicts."""

    kinds: tuple[Kind, ...] = (Kind.UNKNOWN,)
    fields: tuple[Field, ...] = ()
    more_fields: bool = False  # it may be a dict with fields that are not listed
    handed_out: bool = False  # code that is not in the project had the dict, and could add to it
    item: "ValueType | None" = None  # of a list, tuple or set that has items
    length: int | None = None  # of a list or tuple, where it is certain

    @property
    def present(self) -> tuple[Kind, ...]:
        """The kinds other than None."""
        return tuple(kind for kind in self.kinds if kind is not Kind.NONE)

    def field(self, name: str) -> Field | None:
        return next((each for each in self.fields if each.name == name), None)

    def __str__(self) -> str:
        """As in an annotation: `list[dict] | None`."""
        holders = (*SEQUENCES, Kind.SET) if self.item and self.item != ValueType() else ()
        return " | ".join(
            f"{kind}[{self.item}]" if kind in holders else kind for kind in self.kinds
        )
