"""How an expression may hold a value that is being traced."""

from enum import Enum, auto
from typing import NamedTuple

from xcomlint.source.tree import Node


class In(Enum):
    """How one value holds another."""

    SEQUENCE = auto()
    MAPPING = auto()  # also an object, by its attributes
    FUNCTION = auto()  # a call returns it
    # The tracer does not look into these; the `rule` of its caller does.
    TASK = auto()  # the function, in what `@task` makes of it
    OPERATOR = auto()  # the result, as the operator's `.output`
    RESULT = auto()  # one key's value, as `result[key]`


class Layer(NamedTuple):
    kind: In
    place: object = None  # the position or key, where that is known


class Held(NamedTuple):
    """An expression that may hold the value, under these layers, the outermost first."""

    node: Node
    layers: tuple[Layer, ...] = ()

    @property
    def outer(self) -> In | None:
        return self.layers[0].kind if self.layers else None

    def at(self, node: Node, *layers: Layer) -> "Held":
        return Held(node, (*layers, *self.layers))

    def opened(self, node: Node, *layers: Layer) -> "Held":
        return Held(node, (*layers, *self.layers[1:]))

    def taken(self, node: Node, place: object) -> list["Held"]:
        """What a lookup gives: nothing, if it is of another position or key."""
        ours = self.layers[0].place
        is_from_end = isinstance(place, int) and place < 0
        return [self.opened(node)] if None in (ours, place) or ours == place or is_from_end else []


ITEM = Layer(In.SEQUENCE)
RETURNED = Layer(In.FUNCTION)
CONTAINERS = (In.SEQUENCE, In.MAPPING)

Onward = list[Held] | None
"""Where the value goes next: nowhere for a harmless use, None for a use that is not understood."""
