"""Finding which of the strings in its arguments a call looks at.

One that it only passes on, or joins into a string that it does not look at, may be any other.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from xcomlint.interp.sharing.recording import Recording
from xcomlint.interp.values.kinds import ORIGIN, TEXT, Str

Looks = tuple[tuple[int, int], ...]
"""The position of each string that was looked at, and whether for its TEXT, ORIGIN or both."""


@contextmanager
def unmarked(texts: list[Str]) -> Iterator[None]:
    """Set earlier looks aside, which a recording further out still needs."""
    earlier = [each.looked_at for each in texts]
    for each in texts:
        each.looked_at = 0
    try:
        yield
    finally:
        for each, looked_at in zip(texts, earlier, strict=True):
            each.looked_at |= looked_at


def looks_at(texts: list[Str], recording: Recording) -> Looks:
    """Of a call that was recorded while these strings were `unmarked`."""
    for text, pieces in reversed(recording.built.items()):
        for piece in pieces if text.looked_at & TEXT else ():
            piece.looked_at |= TEXT
    # One that it also reached through a global would be replaced there too.
    for answer in recording.answers.values():
        for each in answer.contents.texts.intersection(texts) if answer.contents else ():
            each.looked_at = TEXT | ORIGIN
    return tuple((at, each.looked_at) for at, each in enumerate(texts) if each.looked_at)


def seen(texts: list[Str], looks: Looks) -> tuple[Any, ...]:
    """What such looks would find."""
    return tuple(
        (how & TEXT and texts[position].raw_text, how & ORIGIN and texts[position].raw_origin)
        for position, how in looks
    )


def look_again(texts: list[Str], looks: Looks) -> None:
    for position, how in looks:
        texts[position].looked_at |= how
