"""Conditions and loops, which decide how certain and how large a change is."""

from __future__ import annotations

from xcomlint.interp.values.bulk import Bulk
from xcomlint.source.tree import Node


class Region:
    """Code that may not run, or may run many times, within the code around it."""

    __slots__ = (
        "bulk",
        "conditional",
        "depth",
        "few",
        "main_path",
        "node",
        "parent",
        "repeats",
        "turns",
    )

    def __init__(
        self,
        parent: Region | None = None,
        node: Node = None,
        *,
        conditional: bool = True,
        repeats: bool = False,
        few: bool = False,
        bulk: Bulk | None = None,
    ) -> None:
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.node = node
        self.conditional = conditional
        self.repeats = repeats
        # A loop with few turns, or a branch such as `if len(found) < 10` that few turns take.
        self.few = few
        self.bulk = bulk  # it runs once for each item of this data
        self.main_path = False  # in a task: only an early end skips it, or it is a `for` loop
        self.turns = 0  # it surely runs so many times

    def beyond(self, origin: Region) -> list[Region]:
        """The regions, innermost first, that hold this one and did not hold `origin`."""
        regions: list[Region] = []
        ours: Region | None = self
        theirs: Region | None = origin
        while ours is not None and ours is not theirs:
            if theirs is not None and theirs.depth > ours.depth:
                theirs = theirs.parent
            else:
                regions.append(ours)
                ours = ours.parent
        return regions

    def outwards(self) -> list[Region]:
        chain = [self]
        while (parent := chain[-1].parent) is not None:
            chain.append(parent)
        return chain
