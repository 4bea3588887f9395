"""The change that each action makes to a file, a function or another statement."""

from collections.abc import Sequence

import libcst as cst

from xcomlint.fix.rewrite.expressions import bracketed
from xcomlint.model.api_names import STORAGE_MODULE


def with_import(module: cst.Module, statement: str) -> cst.Module:
    """Add the import after the file's opening imports, set off as first-party code is."""
    body = list(module.body)
    start = _opening_length(body)
    line = cst.parse_statement(statement)
    if start:
        line = line.with_changes(leading_lines=[cst.EmptyLine()])
    if start < len(body) and not body[start].leading_lines:
        is_block = isinstance(body[start], cst.FunctionDef | cst.ClassDef)
        body[start] = body[start].with_changes(leading_lines=[cst.EmptyLine()] * (1 + is_block))
    return module.with_changes(body=[*body[:start], line, *body[start:]])


def with_prologue(function: cst.FunctionDef, loads: Sequence[str], needed: str) -> cst.FunctionDef:
    """Add the import that is `needed`, then the loads, after the docstring and opening imports."""
    block = _as_block(function.body)
    body = list(block.body)
    start = _opening_length(body)
    adds_import = bool(needed) and not any(_imports_storage(line) for line in body[:start])
    lines = [cst.parse_statement(line) for line in [*[needed] * adds_import, *loads]]
    if lines and 0 < start < len(body) and not adds_import:
        # Keep the blank line that parts the opening from the code, and comments with their code.
        leading = list(getattr(body[start], "leading_lines", ()))
        blanks = next((n for n, line in enumerate(leading) if line.comment), len(leading))
        lines[0] = lines[0].with_changes(leading_lines=leading[:blanks])
        body[start] = body[start].with_changes(leading_lines=leading[blanks:])
    return function.with_changes(
        body=block.with_changes(body=[*body[:start], *lines, *body[start:]])
    )


def raising_first(statement: cst.Try, marks: Sequence[bool]) -> cst.Try:
    """Before each marked handler, one that lets a storage error fail the task."""
    handlers = []
    for handler, is_marked in zip(statement.handlers, marks, strict=True):
        if is_marked:
            error = cst.Attribute(cst.Name(STORAGE_MODULE), cst.Name("StorageError"))
            indent = getattr(handler.body, "indent", None)
            body = cst.IndentedBlock([cst.SimpleStatementLine([cst.Raise()])], indent=indent)
            space = cst.SimpleWhitespace(" ")
            handlers.append(cst.ExceptHandler(body, error, whitespace_after_except=space))
        handlers.append(handler)
    return statement.with_changes(handlers=handlers)


def without_push(statement: cst.Expr, kept: str) -> cst.Expr | cst.RemovalSentinel:
    """`kept` is the position of an argument that is still worked out, if there is one."""
    if not kept:
        return cst.RemoveFromParent()
    arguments = cst.ensure_type(statement.value, cst.Call).args
    in_order = sorted(arguments, key=lambda each: each.keyword is not None)
    value = in_order[int(kept)].value
    if "\n" in cst.Module([]).code_for_node(value):
        value = bracketed(value)
    return statement.with_changes(value=value)


def _as_block(body: cst.BaseSuite) -> cst.IndentedBlock:
    """Give a one-line body a line of its own, and a docstring too."""
    if isinstance(body, cst.SimpleStatementSuite):
        line = cst.SimpleStatementLine(body.body, trailing_whitespace=body.trailing_whitespace)
        body = cst.IndentedBlock([line])
    block = cst.ensure_type(body, cst.IndentedBlock)
    first, *rest = block.body
    if isinstance(first, cst.SimpleStatementLine) and _is_text(first.body[0]) and first.body[1:]:
        docstring = first.body[0].with_changes(semicolon=cst.MaybeSentinel.DEFAULT)
        alone = cst.SimpleStatementLine([docstring], first.leading_lines)
        others = first.with_changes(body=first.body[1:], leading_lines=())
        return block.with_changes(body=[alone, others, *rest])
    return block


def _opening_length(body: Sequence[cst.BaseStatement]) -> int:
    """How many lines hold only a docstring or imports."""
    length = 0
    for index, line in enumerate(body):
        if not isinstance(line, cst.SimpleStatementLine):
            break
        if all(isinstance(each, cst.Import | cst.ImportFrom) for each in line.body):
            length = index + 1
        elif all(map(_is_text, line.body)):
            length = length or index + 1
        else:
            break
    return length


def _is_text(statement: cst.BaseSmallStatement) -> bool:
    strings = cst.SimpleString | cst.ConcatenatedString
    return isinstance(statement, cst.Expr) and isinstance(statement.value, strings)


def _imports_storage(line: cst.BaseStatement) -> bool:
    statements = line.body if isinstance(line, cst.SimpleStatementLine) else ()
    imports = (each for each in statements if isinstance(each, cst.Import | cst.ImportFrom))
    names = (name for each in imports if isinstance(each.names, Sequence) for name in each.names)
    return any((name.evaluated_alias or name.evaluated_name) == STORAGE_MODULE for name in names)
