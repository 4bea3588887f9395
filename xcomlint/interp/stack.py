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
        return _in_large_frame(action)
    finally:
        sys.setrecursionlimit(usual_limit)


def _in_large_frame(action: Callable[[], T]) -> T:
    return action()


# CPython keeps frames in blocks of 16 KB, and maps and unmaps one each time that the recursion
# crosses an edge: 8% of a check. A frame of 1 MB gets a block of 2 MB, which holds the rest too.
_in_large_frame.__code__ = _in_large_frame.__code__.replace(co_stacksize=1 << 17)
