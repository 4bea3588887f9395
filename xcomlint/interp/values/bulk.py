"""The evidence that a value is a data set."""

from __future__ import annotations

from typing import NamedTuple

from xcomlint.model.payload import PayloadKind
from xcomlint.model.span import Note


class Bulk(NamedTuple):
    """Why something is as large as a data set."""

    kind: PayloadKind
    description: str
    trail: tuple[Note, ...]
    # Its SQL, which may have a small LIMIT. Parsing is slow, so it waits until a push.
    queries: tuple[str, ...] = ()
    weak: bool = False  # it is from unseen code: bulk only if a table is built from it
    grouped: bool = False  # its items are groups of records, which may be few
    only_if_read: bool = False  # it is bulk only if its SQL can be read and has no bound
