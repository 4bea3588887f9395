"""The abstract values that expressions have."""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum, auto
from itertools import count
from typing import Any, NamedTuple, Self

from xcomlint.catalog.tables import Table
from xcomlint.interp.values.bulk import Bulk
from xcomlint.interp.values.regions import Region
from xcomlint.model.names import HOLE
from xcomlint.source.dag_path import DagPath
from xcomlint.source.tree import Node


class Value:
    __slots__: tuple[str, ...] = ()

    def __copy__(self) -> Self:
        """Several times faster than `copy.copy` is by itself on a class with slots."""
        clone = object.__new__(type(self))
        for name in self.__slots__:
            setattr(clone, name, getattr(self, name))
        if not self.__slots__:
            vars(clone).update(vars(self))
        return clone


class Reason(Enum):
    """Why a value is unknown, which limits what it may be."""

    UNSEEN = auto()  # code that we cannot see made it, so it may be anything, even a task
    LIBRARY = auto()  # a well-known library made it: it is no task, and its methods make none
    FORGOTTEN = auto()  # it is one of the values that were seen, no longer told apart
    RECURSION = auto()  # a call in progress gives it, so it is like what its other paths give
    NO_RETURN = auto()  # the call that would give it always raises
    MANY_NUMBERS = auto()  # it is one of too many numbers, flags or bytes to list
    MANY_OBJECTS = auto()  # likewise, of containers, functions or objects


class Unknown(Value):
    __slots__ = ("reason",)

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


UNKNOWN = Unknown(Reason.UNSEEN)
PLAIN = Unknown(Reason.LIBRARY)
FORGOTTEN = Unknown(Reason.FORGOTTEN)
RECURSIVE = Unknown(Reason.RECURSION)
NEVER = Unknown(Reason.NO_RETURN)


class Const(Value):
    """None, a number, a bool or bytes."""

    __slots__ = ("value", "why")

    def __init__(self, value: Any, why: Hashable = None) -> None:
        self.value = value
        self.why = why  # the host's reason for a None, such as a push that may be skipped


NONE, TRUE, FALSE = Const(None), Const(True), Const(False)


TEXT, ORIGIN = 1, 2  # the bits of `Str.looked_at`


class Str(Value):
    """A string whose unknown parts are holes.

    It notes a look at its `text` or `origin`: a call that takes none does the same for any string.
    The `raw_` fields leave no such mark, so code that reads them must not decide by them.
    """

    __slots__ = ("embedded", "looked_at", "raw_origin", "raw_text")

    def __init__(self, text: str, origin: Node = None, embedded: tuple[Value, ...] = ()) -> None:
        self.raw_text = text
        self.raw_origin = origin  # the literal; of several, the one that holds a template
        self.embedded = embedded  # what was formatted into it
        self.looked_at = 0

    def __copy__(self) -> Str:
        return Str(self.text, self.origin, self.embedded)

    @property
    def text(self) -> str:
        self.looked_at |= TEXT
        return self.raw_text

    @property
    def origin(self) -> Node:
        self.looked_at |= ORIGIN
        return self.raw_origin

    # These two leave no mark, because a call's shape holds them for each string.
    @property
    def known(self) -> bool:
        return HOLE not in self.raw_text

    @property
    def truth(self) -> bool | None:
        return True if self.raw_text.strip(HOLE) else None if self.raw_text else False


class Seq(Value):
    """A list, tuple, set or generator: certain items, then any number like `rest`."""

    __slots__ = ("bulk", "items", "kind", "least", "names", "node", "open", "region", "rest")

    def __init__(self, kind: str, items: list[Value], region: Region, node: Node = None) -> None:
        self.kind = kind
        self.items = items
        self.region = region  # where it was made
        self.node = node
        self.rest: Value | None = None
        self.names: tuple[str, ...] = ()  # of the items of a `namedtuple`
        self.least = 0  # there are surely so many of `rest`
        self.open = False  # there may be more than a few of `rest`
        self.bulk: Bulk | None = None  # their number is that of this data


class Map(Value):
    """A dict: entries under known keys, and any number like `rest` under unknown ones."""

    __slots__ = (
        "bulk",
        "entries",
        "factory",
        "grouped",
        "handed_out",
        "key_nodes",
        "maybe",
        "open",
        "region",
        "rest",
        "rest_key",
    )

    def __init__(self, entries: dict[Hashable, Value], region: Region) -> None:
        self.entries = entries
        self.region = region
        self.maybe: set[Hashable] = set()  # keys that may be absent
        self.rest: Value | None = None
        self.rest_key: Value | None = None
        self.open = False
        self.bulk: Bulk | None = None
        self.factory: Value | None = None  # of a defaultdict
        self.grouped = False  # many items go under each key, so the keys may be few
        self.key_nodes: dict[Hashable, Node] = {}  # where each key is written
        self.handed_out = False  # code that we cannot see had it, and may have added entries


class Slice(Value):
    __slots__ = ("lower", "step", "upper")

    def __init__(self, lower: Value, upper: Value, step: Value) -> None:
        self.lower, self.upper, self.step = lower, upper, step


# What code was seen to do with library data, from the least telling to the most: parse it as
# text, read the id of a job from it, walk it, build a table from it.
PARSED, RECEIPT, COLLECTION, TABLE = 1, 2, 3, 4
FOREIGN = "foreign"
"""The catalogue type of what unseen code gives to a task: unknown, but its uses are watched."""


class Data(Value):
    """An instance of a catalogue type."""

    __slots__ = (
        "bulk",
        "node",
        "original",
        "packed",
        "small",
        "table",
        "text",
        "used_as",
        "writes_to",
    )

    def __init__(self, table: Table, node: Node, bulk: Bulk | None = None, small: bool = False):
        self.table = table
        self.node = node  # where it was made
        self.bulk = bulk
        self.small = small  # known to be small; with no bulk either, its size is unknown
        self.text: str | None = None  # the path of a file, or the text of a query
        self.packed: Value | None = None  # the value that it encodes
        self.writes_to: Data | None = None  # the buffer under a writer
        self.original: Data | None = None  # what this is a pulled copy of, or was parsed from
        self.used_as = 0  # the most telling use seen


class OneOf(Value):
    __slots__ = ("options",)

    def __init__(self, options: tuple[Value, ...]) -> None:
        self.options = options


next_birth = count(1).__next__
"""Numbers scopes and classes, so that a recording can tell its own from older ones."""


class Scope:
    __slots__ = ("born", "names", "parent", "region", "transient")

    def __init__(self, names: dict[str, Value], parent: Scope | None, region: Region) -> None:
        self.names = names
        self.parent = parent
        self.region = region
        self.born = next_birth()
        self.transient = False  # like a class body, whose names its functions do not see


class Module(Value):
    """A project module, or a folder that is imported as a package."""

    __slots__ = ("name", "path", "scope", "stars")

    def __init__(self, name: str, path: str, region: Region) -> None:
        self.name = name
        self.path = path
        self.scope = Scope(
            {"__name__": Str(name), "__file__": Str(DagPath.of_file(path).text)}, None, region
        )
        self.stars: list[Value] = []  # what it imports * from


class External(Value):
    """A name outside the project, such as `pandas.read_csv`."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class Function(Value):
    __slots__ = (
        "defaults",
        "foreign",
        "inner",
        "module",
        "name",
        "node",
        "owner",
        "scope",
        "setter",
        "style",
        "wrapper",
    )

    def __init__(self, node: Node, scope: Scope, module: Module, defaults: dict[str, Value]):
        self.node = node
        self.name: str = node.name
        self.scope = scope
        self.module = module
        self.defaults = defaults
        self.owner: Class | None = None
        self.style = "method"  # or staticmethod, classmethod, property, cached_property
        self.setter: Value | None = None  # of a property
        self.inner: Function | None = None  # the function that this one decorates
        self.wrapper: Node = None  # a decorator that stands between it and its callers
        self.foreign = False  # that decorator is from an unknown library, so it may make a task

    @property
    def undecorated(self) -> Function:
        return self.inner or self


class Bound(Value):
    """A bound method, or a `functools.partial`."""

    __slots__ = ("callee", "keywords", "more", "positional")

    def __init__(self, callee: Value, positional: list[Value], keywords: dict[str, Value]) -> None:
        self.callee = callee
        self.positional = positional
        self.keywords = keywords
        self.more: Value | None = None  # from a `*` or `**` of unknown length


class Class(Value):
    __slots__ = (
        "born",
        "decorated",
        "fields",
        "foreign_bases",
        "lineage",
        "metaclass",
        "names",
        "node",
    )

    def __init__(self, node: Node) -> None:
        self.node = node
        self.names: dict[str, Value] = {}
        self.lineage: list[Class] = [self]  # its project classes, in method resolution order
        self.foreign_bases: list[Value] = []  # inherited ones too
        self.fields: list[str] = []  # the annotated names, which a dataclass is built from
        self.decorated = False
        self.metaclass: Class | None = None  # if it is the project's
        self.born = next_birth()


class Instance(Value):
    __slots__ = ("attributes", "cls", "handed_out", "native", "node", "region")

    def __init__(self, cls: Class, region: Region, node: Node) -> None:
        self.cls = cls
        self.region = region
        self.node = node
        self.attributes: dict[str, Value] = {}
        self.native: Value | None = None  # the part of it that a library base class made
        self.handed_out = False  # it may have been given attributes that we did not see

    def hand_out(self) -> None:
        """Noted only where a `__getattr__` needs it, as changing a global stops sharing."""
        self.handed_out |= any("__getattr__" in each.names for each in self.cls.lineage)


class Items(NamedTuple):
    """What iterating over a value gives."""

    certain: list[Value]
    rest: Value | None = None
    open: bool = False
    bulk: Bulk | None = None
    least: int = 0
