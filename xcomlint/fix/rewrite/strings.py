"""Changes inside string literals, which keep their quotes, escapes and pieces."""

from collections.abc import Callable, Collection
from itertools import accumulate

import libcst as cst

from xcomlint.model.api_names import LOAD_MACRO
from xcomlint.source.written_calls import written_pulls

Piece = cst.SimpleString | cst.FormattedStringText
Change = tuple[int, int, str]  # what replaces a range of the pieces' joined source


class MismatchError(Exception):
    """The source is not as the plan took it to be."""


def with_pulls_loaded(
    string: cst.BaseExpression, numbers: Collection[int], value: str
) -> cst.BaseExpression:
    """`numbers` count the pulls of the string's `value` from 1."""

    def changes(source: str) -> list[Change]:
        pulls = list(written_pulls(source))
        if len(pulls) != len(list(written_pulls(value))):
            raise MismatchError
        found = []
        for pull in (pulls[number - 1] for number in numbers):
            # In the source, an escape or a prefix may run into the name: `\nti`.
            before = source[: source.index("xcom_pull", pull.start)]
            names = [name for name in ("ti.", "task_instance.") if before.endswith(name)]
            if not names or pull.arguments is None:
                raise MismatchError
            start = len(before) - len(names[0])
            found += [
                (start, start + 1, f"{LOAD_MACRO}({source[start]}"),
                (pull.end - 1, pull.end, "))"),
            ]
        return found

    return _changed(string, changes)


def with_task_id(string: cst.BaseExpression, old: str, new: str) -> cst.BaseExpression:
    """In a literal that is the id, or in the one pull of a template that names it."""
    if isinstance(string, cst.SimpleString) and string.evaluated_value == old:
        return string.with_changes(value=string.quote + new + string.quote)

    def changes(source: str) -> list[Change]:
        spellings = [f"{quote}{old}{end}{quote}" for quote in "'\"" for end in ("", "\\")]
        for pull in written_pulls(source):
            for spelling in spellings:
                if (start := source.find(spelling, pull.start, pull.end) + 1) > 0:
                    return [(start, start + len(old), new)]
        raise MismatchError

    return _changed(string, changes)


def _changed(
    string: cst.BaseExpression, changes: Callable[[str], list[Change]]
) -> cst.BaseExpression:
    pieces = _pieces(string)
    texts = [piece.value for piece in pieces]
    starts = [0, *accumulate(map(len, texts))]
    for start, end, new in sorted(changes("".join(texts)), reverse=True):
        index = max(n for n in range(len(pieces)) if starts[n] <= start)
        text, offset = texts[index], starts[index]
        texts[index] = text[: start - offset] + new + text[end - offset :]
    for index, text in enumerate(texts):
        if text != pieces[index].value:
            string = string.with_deep_changes(_pieces(string)[index], value=text)
    return string


def _pieces(node: cst.CSTNode) -> list[Piece]:
    if isinstance(node, Piece):
        return [node]
    is_joined = isinstance(node, cst.ConcatenatedString | cst.FormattedString | cst.BinaryOperation)
    return [piece for child in node.children for piece in _pieces(child)] if is_joined else []
