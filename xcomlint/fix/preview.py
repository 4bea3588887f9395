"""The line of a push as the fix writes it, for a finding to show. It does not load the rewriter."""

from collections.abc import Iterable
from itertools import accumulate

from astroid import nodes

from xcomlint.fix.edits import Action, Edit, keys_code
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.masking import masked
from xcomlint.source.tree import file_of, span_of

_LONGEST = 100


def changed_line(edits: Iterable[Edit]) -> str:
    """The first line that gets a `save`. `...` stands for a value that is too long to show."""
    saves = sorted((e for e in edits if e.action is Action.SAVE), key=lambda e: span_of(e.node))
    on_line = [edit for edit in saves if edit.node.lineno == saves[0].node.lineno]
    whole = _with_saves(on_line, shows_values=True)
    return whole if len(whole) <= _LONGEST else _with_saves(on_line, shows_values=False)[:_LONGEST]


def _with_saves(saves: list[Edit], *, shows_values: bool) -> str:
    first = saves[0].node
    line = masked(file_of(first).lines[first.lineno - 1])
    if first.statement().end_lineno == first.lineno:  # without its comment
        line = line[: span_of(first.statement()).end_column - 1]
    for edit in reversed(saves):
        span = span_of(edit.node)
        start, is_whole = span.column - 1, span.end_line == span.line
        end = span.end_column - 1 if is_whole else len(line)
        value = line[start:end] if is_whole and shows_values else "..."
        if type(edit.node) is nodes.Tuple and value != "..." and not _is_bracketed(value):
            value = f"({value})"
        call = f"{STORAGE_MODULE}.{edit.value}({value}{keys_code(edit.keys)})"
        line = line[:start] + call + line[end:]
    return line.strip()


def _is_bracketed(code: str) -> bool:
    """Whether its first bracket closes only at its end."""
    depths = accumulate({"(": 1, ")": -1}.get(each, 0) for each in code[:-1])
    return all(depth > 0 for depth in depths)
