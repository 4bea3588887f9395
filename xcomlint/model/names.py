"""Task ids and keys that may be known only in part.

A name is a plain string in which each `HOLE` stands for any text, so `f"load_{unknown}"` is
`"load_" + HOLE`, and a name about which nothing is known is `HOLE` alone.
"""

from xcomlint.model.masking import masked

HOLE = "\ufffc"
RETURN_KEY = "return_value"


def is_known(name: str) -> bool:
    return HOLE not in name


def display(name: str) -> str:
    return masked(name).replace(HOLE, "*")


def may_match(first: str, second: str) -> bool:
    """Whether the two names can be the same string at run time."""
    if HOLE not in first:
        return first == second if HOLE not in second else _fits(first, second)
    if HOLE not in second:
        return _fits(second, first)
    ours, theirs = first.split(HOLE), second.split(HOLE)
    heads_agree = ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])
    return heads_agree and (ours[-1].endswith(theirs[-1]) or theirs[-1].endswith(ours[-1]))


def _fits(known: str, pattern: str) -> bool:
    head, *middle, tail = pattern.split(HOLE)
    end = len(known) - len(tail)
    if len(head) > end or not known.startswith(head) or not known.endswith(tail):
        return False
    position = len(head)
    for part in middle:
        position = known.find(part, position, end)
        if position < 0:
            return False
        position += len(part)
    return True
