"""What the interpreter asks of, and tells, the framework whose code it follows."""

from collections.abc import Callable, Hashable
from typing import Protocol

from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import Class, Function, Instance, Items, Map, Str, Value
from xcomlint.source.tree import Node


class Watcher(Protocol):
    """Is told what task code does with values, and picks out those that it cares about."""

    def watches(self, value: Value) -> bool: ...

    def status(self, value: Value) -> tuple[Hashable, Hashable] | None:
        """For a watched value: where it came from, and all that a report on it depends on."""

    def subscript(self, value: Value, index: Value, result: Value, node: Node) -> Value:
        """Give the result to go on with."""

    def store(self, value: Value, index: Value, node: Node) -> None: ...

    def attribute(self, value: Value, name: str, node: Node) -> None: ...

    def method(self, receiver: Value, name: str, args: Args) -> bool:
        """Say whether the call may also give something else, so that no branch on it is dead."""

    def function(self, name: str, args: Args) -> None:
        """A library's function is called."""

    def spread(self, value: Value, node: Node) -> None:
        """`**value`"""

    def copied(self, original: Value, copy: Value) -> None: ...

    def formatted(self, value: Value, spec: str, node: Node) -> None: ...

    def operator(self, op: str, left: Value, right: Value, node: Node) -> None: ...

    def unpack(self, value: Value, target: Node) -> None: ...

    def iterate(self, value: Value, items: Items, node: Node) -> Items:
        """Give the items to go on with."""

    def truth(self, value: Value, node: Node) -> None: ...


class Host(Protocol):
    """Gives meaning to the names of a framework."""

    def state(self) -> Hashable:
        """Changes when code does something to the host that it does not `tell` the recorder."""

    def is_collecting(self) -> bool:
        """Whether a block is open that even an imported module may add to."""

    def imported(self, names: tuple[str, ...]) -> None:
        """Note library names that the code imports on every path."""

    def is_template(self, text: str) -> bool:
        """Whether the host may report on this text, and so needs to know its literal."""

    def is_installed(self, name: str) -> bool:
        """Whether importing this library name is sure to work."""

    def resolve(self, name: str) -> Value | None:
        """The value of a library name, if the host has one."""

    def names_of_module(self, path: str) -> dict[str, Value] | None:
        """What a project file defines, if the host knows it without running it."""

    def call_unseen(self, name: str, args: Args, trusted: bool) -> Value | None:
        """Take over, or merely note, a call of code that we know nothing about."""

    def not_followed(self, name: str, node: Node) -> None:
        """Note a call of the project's own code that may do more than we follow."""

    def call_unknown_method(self, name: str, args: Args) -> Value | None: ...

    def template_given(self, callee: str, template: Str, node: Node) -> None:
        """Note that a library function, `iter` or `str.split` gets a text that `is_template`."""

    def lacks_method(self, receiver: Function | Map, name: str, args: Args) -> None:
        """Note the call of a method that a plain function or a dict does not have."""

    def call_one_of(self, callees: list[Value], args: Args) -> Value | None:
        """Take over a call whose callee is one of several."""

    def call_inherited(self, cls: Class, name: str, args: Args) -> Value | None:
        """Call a class method that a project class gets from a library."""

    def entered(self, value: Value, node: Node) -> None:
        """Note a `with` block on something that is not the host's own."""

    def context(self) -> list[Value]:
        """The values that any code can ask it for. A call that asks is compared by them too."""

    def surroundings(self, *, reads: bool) -> Hashable:
        """What it takes from the blocks around a call, which two shared calls must agree on.

        `reads` says that the call is given a watched value.
        """

    def raised(self, statement: Node) -> None:
        """Note a `raise`, or an `assert` that may fail."""

    def undecided_for(self, text: Str) -> None:
        """Note that a test which we cannot decide may keep this string from some of the code."""

    def shift(self, op: str, left: Value, right: Value, node: Node) -> Value:
        """Evaluate `>>` or `<<` on anything but numbers."""

    def instantiate(
        self, instance: Instance, args: Args, initialise: Callable[[Args], None]
    ) -> None:
        """Call `initialise` to run the `__init__` of a project class."""
