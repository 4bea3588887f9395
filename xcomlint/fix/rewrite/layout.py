"""Keeps lines short: where edits would make one too long, a call on it is broken as Black would."""

from typing import NamedTuple

import libcst as cst
from astroid import nodes

from xcomlint.fix.code.syntax import ancestors
from xcomlint.fix.edits import Action, Edit, keys_code
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.grouping import grouped
from xcomlint.source.queries import argument
from xcomlint.source.tree import Node, file_of, span_of

_USUAL_WIDTHS = (79, 88)  # a file that keeps to the first stays within it
_PRAGMAS = (":", "noqa", "nosec")
_WRAPPING = (Action.SAVE, Action.LOAD)


class Break(NamedTuple):
    indent: str  # of the line
    step: str  # one more level
    is_open: bool  # the line holds only the arguments of the call


def line_breaks(edits: list[Edit], step: str) -> dict[Node, Break]:
    """By the node that is, or becomes, the call or dict to break."""
    on_line = grouped((span_of(edit.node).line, edit) for edit in edits if _growth(edit))
    lines = file_of(edits[0].node).lines if on_line else []
    longest = max(map(len, lines), default=0)
    width = _USUAL_WIDTHS[longest > _USUAL_WIDTHS[0]]
    breaks = {}
    for number, here in on_line.items():
        line = lines[number - 1]
        first = min(here, key=lambda e: (span_of(e.node).column, -span_of(e.node).end_column))
        node = _to_break(first)
        if node and len(line) + sum(map(_growth, here)) > width and _can_break(node, first, line):
            breaks[node] = Break(line[: len(line) - len(line.lstrip())], step, node.lineno < number)
    return breaks


def _growth(edit: Edit) -> int:
    is_call = type(edit.node) is nodes.Call
    if edit.action is Action.SET_KEYWORD and is_call and argument(edit.node, edit.name):
        return 0
    added = {
        Action.SAVE: f"{STORAGE_MODULE}.{edit.value}({keys_code(edit.keys)})",
        Action.LOAD: f"{STORAGE_MODULE}.load({keys_code(edit.keys)})",
        Action.CALL_UNSAVED: f"{STORAGE_MODULE}.unsaved()",
        Action.LOAD_ITEMS: f".map({STORAGE_MODULE}.load)",
        Action.SET_KEYWORD: f", {edit.name}={edit.value}",
    }
    return len(added.get(edit.action, ""))


def _to_break(edit: Edit) -> Node | None:
    """The outermost call or dict on the line that holds the edit, else what the edit makes."""
    line = span_of(edit.node).line
    is_bracketed = edit.action in _WRAPPING or edit.action is Action.SET_KEYWORD
    found = edit.node if is_bracketed else None
    for parent, child in ancestors(edit.node):
        if parent.is_statement:
            break
        if type(parent) is nodes.Call and _has_arguments_on(parent, line):
            return parent
        if type(parent) in (nodes.Call, nodes.Dict) and parent.lineno == parent.end_lineno == line:
            is_callee = child is getattr(parent, "func", None)
            has_arguments = is_callee and (parent.args or parent.keywords)
            found = parent if not is_callee or (has_arguments and found is None) else found
    return found


def _has_arguments_on(call: Node, line: int) -> bool:
    """Whether it has several, all on that line between those of its brackets."""
    given = [*call.args, *call.keywords]
    is_between = call.func.end_lineno < line < call.end_lineno
    return is_between and len(given) > 1 and all(e.lineno == e.end_lineno == line for e in given)


def _can_break(node: Node, edit: Edit, line: str) -> bool:
    span = span_of(node)
    if any(type(each) is nodes.JoinedStr for each, _ in ancestors(node)):
        return False
    if span.line < edit.node.lineno:
        return "#" not in line
    if span.end_line != span.line:
        return edit.action in _WRAPPING
    # A comment for a linter must stay on the line that it is about.
    comment = line[span.end_column - 1 :].partition("#")[2].lower()
    return not any(sign in comment for sign in _PRAGMAS)


def broken(node: cst.BaseExpression, at: Break) -> cst.BaseExpression:
    """Each argument or entry on a line of its own."""
    inner, outer = (
        cst.ParenthesizedWhitespace(last_line=cst.SimpleWhitespace(indent))
        for indent in (at.indent + at.step, at.indent)
    )
    between = cst.Comma(whitespace_after=inner)
    if isinstance(node, cst.Dict):
        entries = [each.with_changes(comma=between) for each in node.elements]
        entries[-1] = entries[-1].with_changes(comma=cst.Comma())
        braces = {"lbrace": cst.LeftCurlyBrace(inner), "rbrace": cst.RightCurlyBrace(outer)}
        return node.with_changes(elements=entries, **braces)
    call = cst.ensure_type(node, cst.Call)
    if at.is_open:
        *first, last = call.args
        comma = cst.Comma(whitespace_after=outer)
        if not isinstance(last.comma, cst.Comma):
            last = last.with_changes(comma=cst.Comma())
        return call.with_changes(args=[*(each.with_changes(comma=comma) for each in first), last])
    gaps = (call.whitespace_before_args, call.args[-1].whitespace_after_arg)
    if any(isinstance(gap, cst.ParenthesizedWhitespace) for gap in gaps):
        return call
    *first, last = (cst.ensure_type(each.visit(_Indenter(at.step)), cst.Arg) for each in call.args)
    if first:
        last = last.with_changes(comma=cst.Comma(whitespace_after=outer))
    else:
        last = last.with_changes(comma=cst.MaybeSentinel.DEFAULT, whitespace_after_arg=outer)
    arguments = [*(each.with_changes(comma=between) for each in first), last]
    return call.with_changes(args=arguments, whitespace_before_args=inner)


class _Indenter(cst.CSTTransformer):
    def __init__(self, step: str) -> None:
        self._step = step

    def leave_ParenthesizedWhitespace(
        self, original_node: cst.ParenthesizedWhitespace, updated_node: cst.ParenthesizedWhitespace
    ) -> cst.ParenthesizedWhitespace:
        def deeper(space: cst.SimpleWhitespace) -> cst.SimpleWhitespace:
            return cst.SimpleWhitespace(space.value + self._step)

        between = [
            line.with_changes(whitespace=deeper(line.whitespace)) if line.comment else line
            for line in updated_node.empty_lines
        ]
        last_line = deeper(updated_node.last_line)
        return updated_node.with_changes(last_line=last_line, empty_lines=between)
