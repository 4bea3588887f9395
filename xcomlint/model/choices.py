"""What a branch task returns: the ids of the tasks and groups that are to run."""

from typing import NamedTuple

from xcomlint.model.span import Literal, Span


class Target(NamedTuple):
    name: str  # the full id of a task or group, as in names.py
    certain: bool = True  # False where a list may or may not hold it
    no_id: str | None = None  # what stands there if it is not text: "`True`", "an operator"
    literal: Literal | None = None  # where the name is written
    filtered: bool = False  # a test that is not decided may keep the branch from returning it


class Choice(NamedTuple):
    """One value that a `return` can give. With no targets, all its children are skipped."""

    span: Span
    targets: tuple[Target, ...] = ()
