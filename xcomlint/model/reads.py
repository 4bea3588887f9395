"""What task code and templates do with a value that they pulled."""

from enum import StrEnum
from typing import NamedTuple

from xcomlint.model.span import Literal, Span
from xcomlint.model.value_type import Kind, ValueType

ANY_ITEM = "*"
ANY_ERROR = "Exception"


class Operation(StrEnum):
    SUBSCRIPT = "subscript"  # `v["name"]`, `v[0]`, `v.pop("name")`; also `v.name` in Jinja
    LOOK_UP = "look-up"  # `v.get("name")`, `v.pop("name", None)`: a missing field is no error
    CONTAINS = "contains"  # `"name" in v`
    STORE = "store"  # `v["name"] = ...`
    SLICE = "slice"
    ATTRIBUTE = "attribute"  # any other attribute or method
    ITERATE = "iterate"
    UNPACK = "unpack"  # `a, b = v`
    OPERATOR = "operator"  # arithmetic or a comparison
    ARGUMENT = "argument"  # given to a function or Jinja filter that has a `Need`
    WRITE = "write"  # written into the longer text of a template
    HAND_ON = "hand-on"  # put into the `conf` of a DAG run that the task triggers
    TEST_TRUTH = "test-truth"
    TEST_NONE = "test-none"
    TEST_TYPE = "test-type"  # `isinstance`, `type`, `hasattr`


LOOKUPS = (Operation.SUBSCRIPT, Operation.LOOK_UP, Operation.CONTAINS)
TESTS = (Operation.TEST_TRUTH, Operation.TEST_NONE, Operation.TEST_TYPE)


class Need(StrEnum):
    """What a library function takes as its first argument."""

    TEXT = "text"
    JSON_TEXT = "json-text"
    PATH = "path"
    NUMBER = "number"
    DIGITS = "digits"  # a number, or text that spells one
    SIZED = "sized"
    NUMBERS = "numbers"  # a collection of them
    TEXTS = "texts"
    COMPARABLE = "comparable"  # a collection whose items can be ordered
    MAPPING = "mapping"
    TABLE = "table"  # columns or rows
    JSON_VALUE = "json-value"  # what `json.dumps` can write


class Guard(StrEnum):
    """Why a read may never meet a value that it would fail on."""

    NONE = "none"  # the value was tested for None or truth before
    TYPE = "type"  # a test of its type decides whether the read runs
    FIELD = "field"  # a test for a field does, or the reader may have added the field
    CONDITION = "condition"  # it runs only on some paths through the task


class Read(NamedTuple):
    """One thing that a reader does with a pulled value, or with a part of it."""

    span: Span  # the expression; in Jinja, the template
    operation: Operation
    subject: ValueType  # what it is done to, one level deep, with the reader's own changes
    path: tuple[str, ...] = ()  # the fields, positions and ANY_ITEM that lead to that part
    name: str | None = None  # the field, position, attribute, operator or function
    literal: Literal | None = None  # where the field's name is written
    operand: tuple[Kind, ...] = ()  # the index, or the other side of the operator
    reflected: bool = False  # the subject stands to the right of the operator
    targets: int | None = None  # how many names it is unpacked into
    need: Need | None = None
    guards: tuple[Guard, ...] = ()
    caught: tuple[str, ...] = ()  # the exceptions that the code around it recovers from
    broadly_caught: bool = False  # only by a catch-all around a long block
    as_pulled: bool = False  # it is just what the pull gave, and so None when nothing is stored
    rendered_from: ValueType | None = None  # what it was before a template turned it into text

    @property
    def field(self) -> str | None:
        """The field of a dict that it asks for."""
        return self.name if self.operation in LOOKUPS and self.operand == (Kind.TEXT,) else None

    @property
    def tests_equality(self) -> bool:
        return self.operation is Operation.OPERATOR and self.name in ("==", "!=")
