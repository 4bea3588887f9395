"""The change that each action makes to one expression."""

from collections.abc import Sequence

import libcst as cst

from xcomlint.fix.edits import keys_code
from xcomlint.model.api_names import STORAGE_MODULE

_NO_SPACE = cst.SimpleWhitespace("")
_EQUAL = cst.AssignEqual(_NO_SPACE, _NO_SPACE)
_SPACED_COMMA = cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))


def saved(value: cst.BaseExpression, function: str, keys: frozenset[str] | None) -> cst.Call:
    """`xcom_storage.function(value)`. Brackets that only hold lines together become the call's."""
    if keys:
        return wrapped_in_place(value, function, keys)
    callee = cst.Attribute(cst.Name(STORAGE_MODULE), cst.Name(function))
    if isinstance(value, cst.Tuple | cst.GeneratorExp | cst.Yield | cst.NamedExpr):
        return cst.Call(callee, [cst.Arg(bracketed(value))])
    if not value.lpar:
        return cst.Call(callee, [cst.Arg(value)])
    inner = value.with_changes(lpar=value.lpar[1:], rpar=value.rpar[:-1])
    argument = cst.Arg(inner, whitespace_after_arg=value.rpar[-1].whitespace_before)
    return cst.Call(callee, [argument], whitespace_before_args=value.lpar[0].whitespace_after)


def bracketed(value: cst.BaseExpression) -> cst.BaseExpression:
    return value.with_changes(
        lpar=value.lpar or [cst.LeftParen()], rpar=value.rpar or [cst.RightParen()]
    )


def wrapped_in_place(
    value: cst.BaseExpression, function: str, keys: frozenset[str] | None = None
) -> cst.Call:
    """For an operand, whose brackets may be all that parts it from a keyword, as in `not(x)`."""
    call = cst.parse_expression(f"{STORAGE_MODULE}.{function}(_{keys_code(keys)})")
    first, *others = cst.ensure_type(call, cst.Call).args
    arguments = [first.with_changes(value=value.with_changes(lpar=(), rpar=())), *others]
    return cst.Call(cst.ensure_type(call, cst.Call).func, arguments, value.lpar, value.rpar)


def with_items_loaded(result: cst.BaseExpression) -> cst.Call:
    is_primary = isinstance(result, cst.Name | cst.Attribute | cst.Call | cst.Subscript)
    result = result if is_primary else bracketed(result)
    load = cst.Attribute(cst.Name(STORAGE_MODULE), cst.Name("load"))
    return cst.Call(cst.Attribute(result, cst.Name("map")), [cst.Arg(load)])


def with_setting(node: cst.BaseExpression, name: str, code: str) -> cst.BaseExpression:
    """A keyword of a call, of a decorator that is not called yet, or an entry of a dict."""
    value = cst.parse_expression(code)
    if isinstance(node, cst.Dict):
        return _with_entry(node, cst.SimpleString(f'"{name}"'), value)
    call = node if isinstance(node, cst.Call) else cst.Call(node)
    strings = (each.value for each in call.args if isinstance(each.value, cst.SimpleString))
    if isinstance(value, cst.SimpleString) and (model := next(strings, None)):
        value = cst.SimpleString(model.quote + value.raw_value + model.quote)
    return _with_keyword(call, name, value)


def _with_entry(mapping: cst.Dict, key: cst.BaseExpression, value: cst.BaseExpression) -> cst.Dict:
    """It goes first, where the whitespace after the brace shows how entries are laid out."""
    gap = mapping.lbrace.whitespace_after
    comma = _SPACED_COMMA
    if isinstance(gap, cst.ParenthesizedWhitespace):
        bare = cst.ParenthesizedWhitespace(indent=gap.indent, last_line=gap.last_line)
        comma = cst.Comma(whitespace_after=bare.with_changes(empty_lines=gap.empty_lines))
        mapping = mapping.with_deep_changes(gap, empty_lines=())
    entry = cst.DictElement(key, value, comma if mapping.elements else cst.MaybeSentinel.DEFAULT)
    return mapping.with_changes(elements=[entry, *mapping.elements])


def _with_keyword(call: cst.Call, name: str, value: cst.BaseExpression) -> cst.Call:
    """Set a keyword argument. A new one is laid out like the argument before it."""
    arguments = list(call.args)
    if name in _keywords(call):
        position = _keywords(call).index(name)
        arguments[position] = arguments[position].with_changes(value=value)
        return call.with_changes(args=arguments)
    new = cst.Arg(value, cst.Name(name), _EQUAL)
    if not arguments:
        return call.with_changes(args=[new])
    last = arguments.pop()
    ending = last.comma.whitespace_after if isinstance(last.comma, cst.Comma) else _NO_SPACE
    closing = [ending, last.whitespace_after_arg]
    # What followed the last argument on its line, such as a comment, stays on that line.
    kept = next((e for e in closing if isinstance(e, cst.ParenthesizedWhitespace)), None)
    gap = _gap_before_last(call)
    if kept is None:
        comma = _SPACED_COMMA if gap is None else cst.Comma(whitespace_after=gap)
        new = new.with_changes(comma=last.comma, whitespace_after_arg=last.whitespace_after_arg)
    else:
        comma = cst.Comma(whitespace_after=kept.with_changes(last_line=(gap or kept).last_line))
        end = cst.ParenthesizedWhitespace(indent=kept.indent, last_line=kept.last_line)
        new = new.with_changes(comma=cst.Comma(whitespace_after=end))
    last = last.with_changes(comma=comma, whitespace_after_arg=_NO_SPACE)
    return call.with_changes(args=[*arguments, last, new])


def _keywords(call: cst.Call) -> Sequence[str | None]:
    return [each.keyword.value if each.keyword else None for each in call.args]


def _gap_before_last(call: cst.Call) -> cst.ParenthesizedWhitespace | None:
    """A bare line break like the latest one between the call's arguments, if there is one."""
    commas = (each.comma for each in call.args[:-1] if isinstance(each.comma, cst.Comma))
    gaps = [call.whitespace_before_args, *(comma.whitespace_after for comma in commas)]
    breaks = [gap for gap in gaps if isinstance(gap, cst.ParenthesizedWhitespace)]
    if not breaks:
        return None
    return cst.ParenthesizedWhitespace(indent=breaks[-1].indent, last_line=breaks[-1].last_line)
