"""The XCom rows that a rewrite changes."""

from enum import Enum, auto
from typing import NamedTuple

from xcomlint.model.index import TaskUse


class Holds(Enum):
    REFERENCE = auto()
    ITEMS = auto()  # a list with a reference for each item
    VALUES = auto()  # a dict with references among its values
    FRAMES = auto()  # a reference to a dict whose frames are files of their own


class Row(NamedTuple):
    producer: TaskUse
    key: str
    holds: Holds = Holds.REFERENCE
    is_list: bool = False  # the data surely is one
    is_output: bool = False  # a key of a `multiple_outputs` dict
    stored_keys: frozenset[str] | None = None  # of VALUES, where they are known

    def spares(self, keys: frozenset[str] | None) -> bool:
        """Whether a reader that uses only these keys meets no reference."""
        return keys is not None and self.stored_keys is not None and not keys & self.stored_keys
