"""Rewrites calls of revision 1 of the storage module to those that replace them."""

import libcst as cst
from libcst.metadata import QualifiedNameProvider

from xcomlint.fix.edits import DeclinedError
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.span import Span

OLD_LOADERS = ("load_each", "load_values")
OLD_OPTION = "mappable"


def with_new_calls(path: str, data: bytes) -> bytes:
    """`load` replaces the old loaders, and every reference is mappable."""
    top = Span(path, 1, 1, 1, 1)
    code = data.rstrip()  # libcst loses some blank lines at the end of a file
    try:
        module = cst.parse_module(code)
        if module.bytes != code:
            raise DeclinedError("its layout or line endings cannot be kept as they are", top)
        return cst.MetadataWrapper(module).visit(_NewCalls(top)).bytes + data[len(code) :]
    except (cst.ParserSyntaxError, SyntaxError, UnicodeError, RecursionError) as error:
        raise DeclinedError("it cannot be parsed", top) from error


class _NewCalls(cst.CSTTransformer):
    METADATA_DEPENDENCIES = (QualifiedNameProvider,)

    def __init__(self, top: Span) -> None:
        self._top = top

    def leave_Attribute(
        self, original_node: cst.Attribute, updated_node: cst.Attribute
    ) -> cst.Attribute:
        is_old = self._is_one_of(original_node, *OLD_LOADERS)
        return updated_node.with_changes(attr=cst.Name("load")) if is_old else updated_node

    def leave_ImportFrom(
        self, original_node: cst.ImportFrom, updated_node: cst.ImportFrom
    ) -> cst.ImportFrom:
        last = getattr(updated_node.module, "attr", updated_node.module)
        if getattr(last, "value", None) != STORAGE_MODULE:
            return updated_node
        if isinstance(updated_node.names, cst.ImportStar):
            raise DeclinedError(f"it imports `*` from `{STORAGE_MODULE}`", self._top)
        return updated_node.with_changes(names=list(map(_as_load, updated_node.names)))

    def leave_Call(self, original_node: cst.Call, updated_node: cst.Call) -> cst.Call:
        if self._is_one_of(original_node.func, "save"):
            return _without_option(updated_node)
        if self._is_one_of(original_node.func, *OLD_LOADERS):
            by_position = {"keyword": None, "equal": cst.MaybeSentinel.DEFAULT}
            arguments = [each.with_changes(**by_position) for each in updated_node.args]
            return updated_node.with_changes(args=arguments)
        return updated_node

    def _is_one_of(self, node: cst.CSTNode, *functions: str) -> bool:
        endings = tuple(f".{STORAGE_MODULE}.{function}" for function in functions)
        names = self.get_metadata(QualifiedNameProvider, node, ())
        return any(f".{each.name}".endswith(endings) for each in names)


def _as_load(alias: cst.ImportAlias) -> cst.ImportAlias:
    if alias.evaluated_name not in OLD_LOADERS:
        return alias
    known_as = alias.asname or cst.AsName(cst.Name(alias.evaluated_name))
    return alias.with_changes(name=cst.Name("load"), asname=known_as)


def _without_option(call: cst.Call) -> cst.Call:
    kept = [each for each in call.args if not each.keyword or each.keyword.value != OLD_OPTION]
    if not kept or kept[-1] is call.args[-1]:
        return call.with_changes(args=kept)
    last, dropped = kept.pop(), call.args[-1]
    comma = cst.ensure_type(last.comma, cst.Comma)
    closing = getattr(dropped.comma, "whitespace_after", dropped.whitespace_after_arg)
    if not isinstance(comma.whitespace_after, cst.ParenthesizedWhitespace):
        last = dropped.with_changes(value=last.value, keyword=last.keyword, equal=last.equal)
    elif isinstance(closing, cst.ParenthesizedWhitespace):
        # The option had a line of its own. A comment before that line stays.
        gap = comma.whitespace_after.with_changes(last_line=closing.last_line)
        last = last.with_changes(comma=comma.with_changes(whitespace_after=gap))
    return call.with_changes(args=[*kept, last])
