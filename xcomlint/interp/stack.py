"""Room on Python's own stack for the interpreter's deep recursion."""

import sys
from collections.abc import Callable
from typing import TypeVar

from xcomlint import limits

T = TypeVar("T")

_RECURSION_LIMIT = 4 * limits.NESTING


def with_deep_stack(action: Callable[[], T]) -> T:
    usual_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual_limit, _RECURSION_LIMIT))
    try:
        return action()
    finally:
        sys.setrecursionlimit(usual_limit)
