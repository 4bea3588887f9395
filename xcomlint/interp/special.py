"""How the host's own objects plug into the interpreter."""

from __future__ import annotations

from xcomlint.interp.machine import Machine
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import PLAIN, UNKNOWN, Instance, Items, Str, Value
from xcomlint.model.names import HOLE
from xcomlint.source.tree import Node


class Special(Value):
    """A value that brings its own behaviour."""

    python_type = ""  # for isinstance
    by_identity = False  # two such values are never equal
    constant = False  # it never changes, and means the same in every task
    unserialisable_as: str | None = None  # what to call it when a task pushes it

    def parts(self, it: Machine) -> tuple[Value, ...] | None:
        """The values that code can get from it without calling `recorder.give_up`.

        Calls that are given it are compared by these. With None, they are never shared.
        """
        return None

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        return PLAIN

    def set_attribute(self, it: Machine, name: str, value: Value, node: Node) -> None:
        """Most attributes mean nothing to us."""

    def call(self, it: Machine, args: Args) -> Value:
        return it.call(UNKNOWN, args)

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        return it.call(self.attribute(it, name, args.node), args)

    def bound_to(self, instance: Instance) -> Value:
        """This, as an attribute of the class, seen through one of its instances."""
        return self

    def construct_base(self, it: Machine, instance: Instance, args: Args) -> None:
        """Act as the `__init__` of a project class's base."""
        instance.native = self.call(it, args)

    def item(self, it: Machine, index: Value, node: Node) -> Value:
        return PLAIN

    def set_item(self, it: Machine, index: Value, value: Value, node: Node) -> None:
        """Most items mean nothing to us."""

    def iterate(self, it: Machine, node: Node) -> Items:
        return Items([], PLAIN, open=True)

    def truth(self, it: Machine, node: Node) -> bool | None:
        return True

    def binary(self, it: Machine, op: str, left: Value, right: Value, node: Node) -> Value:
        """Evaluate an arithmetic or comparison operator of which this is either operand."""
        return PLAIN

    def text(self, it: Machine, node: Node) -> Str:
        return Str(HOLE)

    def enter(self, it: Machine, node: Node) -> Value:
        return self

    def exit(self, it: Machine, node: Node) -> None:
        """Leave a `with` block."""

    def handed_to(self, it: Machine, callee: str, node: Node) -> Value:
        """Note that a builtin or a catalogued function gets this; give what it should see."""
        return self

    def escape(self, it: Machine, callee: str, node: Node) -> None:
        """Note that code which we cannot see gets hold of this."""


def special_in(value: Value) -> Special | None:
    """The value itself, or the part of an instance that its library base class made."""
    native = value.native if type(value) is Instance else value
    return native if isinstance(native, Special) else None
