"""What a plan is made of: edits to syntax nodes, or the reason for making none."""

import re
from enum import StrEnum
from typing import NamedTuple

from xcomlint.model.span import Span

MODULE = "xcom_storage"


class Target(NamedTuple):
    """A node, as the n-th of its kind in the file: parsers agree on order, not on positions."""

    path: str
    kind: str  # "file", "return", "def", "lambda", or the called name and "()"
    number: int


class Action(StrEnum):
    """In the order in which they apply to one node."""

    SET_TASK_ID = "set-task-id"  # of a pull call, from `name` (empty for none) to `value`
    SET_TEMPLATE_TASK_ID = "set-template-task-id"  # the same, in the templates of a call
    STOP_PUSH = "stop-push"
    SAVE = "save"  # the result of a return or lambda, or argument `name` (a keyword or position)
    SAVE_MAPPABLE = "save-mappable"  # a result that Airflow wants to be a list or dict
    SAVE_ITEM = "save-item"  # the value at position `name` of a returned dict literal
    LOAD = "load"  # pass a call's result, or parameter `name`, through the function `value`
    IMPORT = "import"  # at the top of a file or function, unless it is there

    @property
    def saves(self) -> bool:
        """Whether it changes a producer, which is written after its readers."""
        return self.startswith("save")


class Edit(NamedTuple):
    target: Target
    action: Action
    name: str = ""
    value: str = ""


class DeclinedError(Exception):
    """A rewrite could not be shown safe."""

    def __init__(self, reason: str, span: Span | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.span = span


def template_id(task_id: str) -> re.Pattern[str]:
    """Finds a pull of the task in the source of a template. Group 1 is all before the id."""
    before = r"""xcom_pull\((?:\s*|[^()]*\btask_ids\s*=\s*)\\?["']"""
    return re.compile(rf"""({before}){re.escape(task_id)}(?=\\?["'])""")
