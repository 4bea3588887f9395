"""What is known about a pushed value."""

from enum import StrEnum
from typing import NamedTuple

from xcomlint.model.span import Note
from xcomlint.model.value_type import ValueType

NOT_FINITE = "a float that is NaN or infinite"


class PayloadKind(StrEnum):
    FRAME = "dataframe"
    JSON = "json"
    HTTP = "http"
    FILE = "file"
    ROWS = "rows"
    ARRAY = "array"
    NAMES = "names"  # every name under a prefix; only provider operators push this kind


class Payload(NamedTuple):
    """Evidence that a value is bulk data."""

    kind: PayloadKind
    description: str  # a noun phrase with its article: "a pandas DataFrame as JSON text"
    trail: tuple[Note, ...]  # the origin first, then each earlier push and pull


class Shape(StrEnum):
    """The outermost Python type of a value."""

    UNKNOWN = "unknown"
    SCALAR = "scalar"
    TEXT = "text"
    BYTES = "bytes"
    LIST = "list"  # also a tuple or set
    DICT = "dict"
    JSON = "json"  # parsed JSON: a list or a dict
    FRAME = "frame"  # a pandas DataFrame
    OBJECT = "object"


class Content(NamedTuple):
    shape: Shape = Shape.UNKNOWN
    payload: Payload | None = None
    # Each note holds where the part was made and a noun phrase: "a requests Response".
    unserialisable: Note | None = None  # a part that XCom's codec refuses
    unpicklable: Note | None = None  # one that even pickle does
    secret: Note | None = None
    saved: bool = False  # a path from `xcom_storage.save`, which readers must `load`
    arrives: ValueType = ValueType()  # what a reader gets
