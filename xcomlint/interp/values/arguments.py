"""The arguments of a call, and the functions of ours that take them."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from xcomlint.interp.values.kinds import UNKNOWN, Value
from xcomlint.source.tree import Node


class Args:
    """The arguments of one call."""

    __slots__ = ("keywords", "more_keywords", "more_positional", "node", "positional")

    def __init__(
        self, node: Node, positional: Iterable[Value] = (), keywords: dict[str, Value] | None = None
    ) -> None:
        self.node = node
        self.positional = list(positional)
        self.keywords = keywords or {}
        self.more_positional: Value | None = None  # from a `*` of unknown length
        self.more_keywords: Value | None = None

    def get(self, position: int | None, *names: str) -> Value | None:
        if position is not None and position < len(self.positional):
            return self.positional[position]
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return None

    def named(self, spelling: str) -> Value | None:
        """The argument that the catalogue calls, for example, "0 sql query"."""
        if not spelling:
            return None
        words = spelling.split()
        return self.get(int(words[0]) if words[0].isdigit() else None, *words)

    @property
    def first(self) -> Value:
        return self.positional[0] if self.positional else self.more_positional or UNKNOWN

    def values(self) -> list[Value]:
        values = [*self.positional, *self.keywords.values()]
        if self.more_positional or self.more_keywords:
            values += filter(None, (self.more_positional, self.more_keywords))
        return values

    def without_first(self) -> Args:
        args = self.after([], {})
        del args.positional[:1]
        return args

    def after(self, positional: list[Value], keywords: dict[str, Value]) -> Args:
        """These arguments, following some that were bound earlier."""
        args = Args(self.node, positional + self.positional, keywords | self.keywords)
        args.more_positional, args.more_keywords = self.more_positional, self.more_keywords
        return args


class Builtin(Value):
    """A function that we implement."""

    __slots__ = ("receiver", "run")

    def __init__(self, run: Callable[[Args], Value], receiver: Value | None = None) -> None:
        self.run = run
        self.receiver = receiver  # its container, so that sharing sees what a call may change
