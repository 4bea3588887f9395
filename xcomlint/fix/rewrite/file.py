"""Applies all the edits of one file."""

import warnings
from collections.abc import Collection, Iterable, Iterator

import libcst as cst
from astroid import nodes as syntax
from libcst.metadata import PositionProvider

from xcomlint.fix.code.syntax import DEFS, ancestors
from xcomlint.fix.edits import Action, DeclinedError, Edit, keys_code
from xcomlint.fix.rewrite import expressions, statements, strings
from xcomlint.fix.rewrite.layout import Break, broken, line_breaks
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.grouping import grouped
from xcomlint.model.span import Span
from xcomlint.source.queries import text_pattern
from xcomlint.source.tree import Node, span_of

_BY_HAND = "make the change by hand, or let a formatter such as `ruff format` go over the file"

Place = tuple[str | int, ...]
"""What astroid and libcst agree on: an expression's range, or a statement's kind and start."""


def rewrite_file(path: str, data: bytes, edits: Collection[Edit]) -> bytes:
    """Declines if the file's other bytes cannot be kept, or the result would not compile."""
    top = Span(path, 1, 1, 1, 1)
    edits = list(_merged(edits))
    try:
        # libcst loses some blank lines at the end of a file, so they are kept aside.
        code = data.rstrip()
        module = cst.parse_module(code)
        if module.bytes != code:
            raise DeclinedError("the file's layout or line endings cannot be kept", top, _BY_HAND)
        editor = _Editor(edits, module.default_indent)
        module = cst.MetadataWrapper(module, unsafe_skip_copy=True).visit(editor)
        if editor.due:
            raise strings.MismatchError
        with warnings.catch_warnings(action="ignore"):
            compile(module.bytes, path, "exec", dont_inherit=True)
    except (
        cst.ParserSyntaxError,
        cst.CSTValidationError,
        strings.MismatchError,
        SyntaxError,
        RecursionError,
    ) as error:
        raise DeclinedError(
            "the rewriter cannot handle the file's syntax", top, _BY_HAND
        ) from error
    except UnicodeError as error:
        reason = "the change cannot be written in the file's encoding"
        raise DeclinedError(reason, top, "save the file as UTF-8") from error
    return module.bytes + data[len(code) :]


def _merged(edits: Iterable[Edit]) -> Iterator[Edit]:
    """One load serves all the producers that need one there."""
    keys = grouped((edit._replace(keys=None), edit.keys) for edit in edits)
    for edit, needed in keys.items():
        # In an f-string, the quotes of a key might end the string.
        is_quoted = any(type(each) is syntax.JoinedStr for each, _ in ancestors(edit.node))
        is_all = None in needed or is_quoted
        yield edit if is_all else edit._replace(keys=frozenset().union(*filter(None, needed)))


class _Editor(cst.CSTTransformer):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, edits: list[Edit], indent: str) -> None:
        self.due: dict[Place, list[Edit]] = {}
        for edit in sorted(edits, key=lambda edit: (edit.action.value, edit.name, edit.value)):
            self.due.setdefault(_place_of(edit.node), []).append(edit)
        self._breaks: dict[Place, Break] = {
            _place_of(node): each for node, each in line_breaks(edits, indent).items()
        }
        self._raising_first: set[cst.CSTNode] = set()
        self._after_keyword: set[cst.CSTNode | None] = set()

    def visit_Return(self, node: cst.Return) -> None:
        if getattr(node.whitespace_after_return, "empty", False):  # as in `return(x)`
            self._after_keyword.add(node.value)

    def on_leave(self, original_node: cst.CSTNodeT, updated_node: cst.CSTNodeT) -> cst.CSTNodeT:
        place, node = self._place(original_node), updated_node
        edits = self.due.pop(place, [])
        changed: cst.CSTNode | cst.RemovalSentinel = node
        if isinstance(node, cst.BaseExpression):
            changed = _edited_expression(node, edits, self._breaks.get(place))
            if edits and original_node in self._after_keyword:
                changed = expressions.bracketed(changed)
        elif isinstance(node, cst.Try) and isinstance(original_node, cst.Try):
            marks = [each in self._raising_first for each in original_node.handlers]
            changed = statements.raising_first(node, marks)
        elif isinstance(node, cst.ExceptHandler) and edits:
            self._raising_first.add(original_node)
        elif isinstance(node, cst.Expr) and edits:
            changed = statements.without_push(node, edits[0].name)
        elif isinstance(node, cst.FunctionDef) and edits:
            changed = statements.with_prologue(node, *_prologue(edits))
        elif isinstance(node, cst.Module) and edits:
            changed = statements.with_import(node, edits[0].value)
        return changed  # type: ignore[return-value]

    def _place(self, node: cst.CSTNode) -> Place:
        if isinstance(node, cst.BaseExpression):
            # astroid takes a tuple's brackets to be part of it.
            has_own = isinstance(node, cst.Tuple | cst.GeneratorExp) and node.lpar
            first, last = (node.lpar[-1], node.rpar[0]) if has_own else (node, node)
            start = self.get_metadata(PositionProvider, first).start
            end = self.get_metadata(PositionProvider, last).end
            return start.line, start.column + 1, end.line, end.column + 1
        if isinstance(node, cst.FunctionDef | cst.ExceptHandler | cst.Expr):
            start = self.get_metadata(PositionProvider, node).start
            top = next(iter(getattr(node, "decorators", ())), node)
            line = self.get_metadata(PositionProvider, top).start.line
            return type(node).__name__, line, start.column + 1
        return (type(node).__name__,)


def _place_of(node: Node) -> Place:
    if type(node) is syntax.Module:
        return ("Module",)
    if node.is_statement:
        return "FunctionDef" if isinstance(node, DEFS) else type(node).__name__, *span_of(node)[1:3]
    return span_of(node)[1:]


def _prologue(edits: list[Edit]) -> tuple[list[str], str]:
    """The lines that load, in the order of the parameters, and the import that they need."""
    order = edits[0].node.argnames()
    loads = [edit for edit in edits if edit.action is Action.LOAD_FIRST]
    loads.sort(key=lambda edit: order.index(edit.name.partition(".")[0]))
    lines = [f"{e.name} = {STORAGE_MODULE}.load({e.name}{keys_code(e.keys)})" for e in loads]
    return lines, next((edit.value for edit in edits if edit.action is Action.IMPORT), "")


def _edited_expression(
    node: cst.BaseExpression, edits: list[Edit], line_break: Break | None
) -> cst.BaseExpression:
    if pulls := [int(edit.name) for edit in edits if edit.action is Action.LOAD_IN_TEMPLATE]:
        node = strings.with_pulls_loaded(node, pulls, text_pattern(edits[0].node))
    for edit in edits:
        match edit.action:
            case Action.SET_TASK_ID:
                node = strings.with_task_id(node, edit.name, edit.value)
            case Action.SET_KEYWORD:
                node = expressions.with_setting(node, edit.name, edit.value)
            case Action.LOAD_ITEMS:
                node = expressions.with_items_loaded(node)
            case Action.LOAD:
                node = expressions.wrapped_in_place(node, "load", edit.keys)
            case Action.CALL_UNSAVED:
                node = expressions.wrapped_in_place(node, "unsaved")
            case Action.SAVE:
                node = expressions.saved(node, edit.value, edit.keys)
    return broken(node, line_break) if line_break else node
