"""What decides whether a task runs, and whether it then stores a row."""

from enum import StrEnum
from typing import NamedTuple

from xcomlint.model.span import Note

DEFAULT_RULE = "all_success"
TEARDOWN = "all_done_setup_success"  # the trigger rule that Airflow gives a teardown task


class When(StrEnum):
    """In which runs of its task a push happens."""

    ALWAYS = "always"
    UNLESS_RAISED = "unless-raised"  # on every path, but a `raise` stands before it
    SOMETIMES = "sometimes"
    ON_FAILURE = "on-failure"  # in an `except`, on the way to a `raise`, or in a failure callback


class Running(NamedTuple):
    """What a task's settings and code say about when it, and the tasks after it, run."""

    trigger_rule: str | None = DEFAULT_RULE  # None when it is not known
    is_setup: bool = False
    is_sensor: bool = False
    is_empty: bool = False  # it does nothing, as the unused arm of a branch often is
    skips_itself: Note | None = None  # where, and a clause: "it raises `AirflowSkipException`"
    raises: bool = False  # its code has a `raise` that fails it
    skips_all_below: bool = False  # a short circuit that overrides the trigger rules below it
