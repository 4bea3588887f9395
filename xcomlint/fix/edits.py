"""What a plan is made of: edits to syntax nodes, or the reason for making none."""

import json
from enum import Enum, auto
from typing import NamedTuple

from xcomlint.model.span import Span
from xcomlint.source.tree import Node, file_of, span_of


class Action(Enum):
    """In the order in which they apply to one node."""

    SET_TASK_ID = auto()  # in a literal or a template, from `name` to `value`
    SET_KEYWORD = auto()  # `name` to the code `value`, in a call, a decorator or a dict
    LOAD_IN_TEMPLATE = auto()  # the pull of this number, `name`, in a string
    LOAD_ITEMS = auto()  # `.map(load)`, on a task's result
    LOAD = auto()  # an expression
    LOAD_FIRST = auto()  # `name`, a parameter or an operator's field, at the start of a function
    CALL_UNSAVED = auto()  # a task's function, where it is called as a plain one
    SAVE = auto()  # an expression, with the function `value`
    DROP = auto()  # a statement that pushes; its value, `name`, is still worked out if it is given
    RAISE_FIRST = auto()  # a storage error, before this `except` can catch it
    IMPORT = auto()  # the statement `value`, at the top of a file or function

    @property
    def saves(self) -> bool:
        """Whether it changes a producer, which is written after its readers."""
        return self is Action.SAVE


class Edit(NamedTuple):
    node: Node
    action: Action
    name: str = ""
    value: str = ""
    keys: frozenset[str] | None = None  # of a dict, the only ones to save or load

    @property
    def path(self) -> str:
        return file_of(self.node).path


def keys_code(keys: frozenset[str] | None) -> str:
    """What follows the value in a call of the module."""
    listed = ", ".join(json.dumps(key, ensure_ascii=False) for key in sorted(keys or ()))
    return f", keys=[{listed}]" if keys else ""


class DeclinedError(Exception):
    """A rewrite could not be shown safe."""

    def __init__(self, reason: str, span: Span | None = None, step: str = "") -> None:
        """`step` is what the user can do about it."""
        super().__init__(reason)
        self.reason = reason
        self.span = span
        self.step = step


def refusal(node: Node, reason: str, step: str) -> DeclinedError:
    return DeclinedError(reason, span_of(node), step)
