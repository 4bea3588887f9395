"""Near misses: names so close that one is a slip for the other, and not its sibling.

This is strict enough to be evidence by itself, where unseen code could hold either name.
"""

import re
from itertools import takewhile

from xcomlint.model.names import HOLE

_SEPARATOR = re.compile(r"[\W_]+")
_MOST_EXTRA = 3  # characters, as separators that are left out
_SHORTEST_WORD = 3  # `load_de` and `load_dk` are siblings, and so are `step_a` and `step_b`


def is_near_miss(name: str, meant: str) -> bool:
    """Whether they differ only in case and separators, or by one slip of a letter as well."""
    if name == meant or abs(len(name) - len(meant)) > _MOST_EXTRA:
        return False
    if name.count(HOLE) != meant.count(HOLE):
        return False
    ours, theirs = _SEPARATOR.split(name.lower()), _SEPARATOR.split(meant.lower())
    if re.findall(r"\d+", name) != re.findall(r"\d+", meant):
        return False
    if "".join(ours) == "".join(theirs):
        return True
    if len(ours) != len(theirs):
        return False
    different = [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
    return len(different) == 1 and _is_slip(*different[0])


def _is_slip(first: str, second: str) -> bool:
    """One letter is added, left out or replaced, or two neighbours are swapped."""
    # Three-letter codes are siblings too, as `cad` and `cap` are.
    shortest = _SHORTEST_WORD + (len(first) == len(second))
    if min(len(first), len(second)) < shortest:
        return False
    same = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))))
    ours, theirs = first[same:], second[same:]
    is_swap = ours[:2] == theirs[1::-1] and ours[2:] == theirs[2:]
    return is_swap or ours[1:] in (theirs, theirs[1:]) or ours == theirs[1:]
