"""Which name a wrong one was meant to be."""

import re
from collections.abc import Iterable
from itertools import takewhile

from xcomlint.model.names import HOLE

_SEPARATOR = re.compile(r"[\W_]+")
_MOST_EXTRA = 3  # characters, as separators that are left out
_SHORTEST_WORD = 3  # `load_de` and `load_dk` are siblings, and so are `step_a` and `step_b`


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """The id, key or field that `name` looks like a misspelling of."""
    plain = {re.sub(r"\W", "_", each.lower()): each for each in candidates}
    close = _closest(re.sub(r"\W", "_", name.lower()), plain, 0.8)
    return None if close is None else plain[close]


def nearest_identifier(name: str, candidates: Iterable[str]) -> str | None:
    """Likewise for the name of a parameter or method, which is often short."""
    return _closest(name, candidates, 0.75)


def did_you_mean(wrong: str, choices: Iterable[str]) -> str:
    """For an option that must be one of the choices, however unlike them it is."""
    return f"did you mean `{_closest(wrong, choices, 0)}`?"


def _closest(name: str, candidates: Iterable[str], likeness: float) -> str | None:
    from difflib import get_close_matches  # needed only once there is a fault

    return next(iter(get_close_matches(name, list(candidates), n=1, cutoff=likeness)), None)


def is_near_miss(name: str, meant: str) -> bool:
    """Whether they differ only in case and separators, or by one slip of a letter as well.

    This is strict enough to be evidence by itself, where unseen code could hold either name.
    """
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
