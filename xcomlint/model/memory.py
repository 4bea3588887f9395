"""Variables that tasks use as if they shared one process."""

from typing import NamedTuple

from xcomlint.model.span import Span

ANY_PART = "*"


class MemoryUse(NamedTuple):
    """A task's write of a variable that outlives its function, or its read of such a variable.

    It is a module's global, a variable of an enclosing function, or an attribute of an object.
    """

    span: Span
    home: str  # tells the module, function or object that holds it from all others
    path: tuple[str, ...]  # its name, then the attributes and keys that are used
    writes: bool

    def overlaps(self, other: "MemoryUse") -> bool:
        pairs = zip(self.path, other.path, strict=False)
        return self.home == other.home and all(a == b or ANY_PART in (a, b) for a, b in pairs)
