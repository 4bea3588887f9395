"""Finding the tags of a template without Jinja, which is slow to import."""

import re
from collections.abc import Iterator

from xcomlint.model.names import HOLE

_TAG = r"\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)"
_COMMENT = r"\{#.*?(?:#\}|\Z)"
_RAW_BLOCK = r"\{%[-+]?\s*raw\b.*?(?:\{%[-+]?\s*endraw\s*[-+]?%\}|\Z)"
_ANY_TAG = re.compile(_TAG, re.DOTALL)
_MARKUP = re.compile(f"{_COMMENT}|{_RAW_BLOCK}|(?P<tag>{_TAG})", re.DOTALL)


def tags_in(text: str) -> Iterator[re.Match[str]]:
    """Those that Jinja runs: none in a comment or a raw block."""
    return (each for each in _MARKUP.finditer(text) if each["tag"])


def without_tags(text: str) -> str:
    """The text, with a hole for what each tag writes."""
    return _ANY_TAG.sub(HOLE, text)


def outside_markup(text: str) -> str:
    return _MARKUP.sub("", text)
