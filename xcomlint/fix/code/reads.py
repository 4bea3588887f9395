"""Everything in a file that looks like a read of XCom, whether or not any task runs it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.code.addresses import Address
from xcomlint.fix.code.syntax import (
    IMPORTS,
    SEQUENCES,
    attributes_in,
    call_given,
    call_of,
    has_unpacking,
    last_name,
    names_in,
    owner_of,
    sole_value,
    strings_in,
    uses_of,
)
from xcomlint.fix.code.templates import address_of
from xcomlint.model.api_names import PULLS, TI_NAMES
from xcomlint.model.names import HOLE, RETURN_KEY, may_match
from xcomlint.source.queries import (
    argument,
    called_name,
    called_names,
    calls,
    find_all,
    text_pattern,
)
from xcomlint.source.tree import Node, once_per_node
from xcomlint.source.written_calls import written_pulls

SIGNS = ("xcom", "XCom", "XCOM", "resolve", "getattr")
"""A file that spells none of these holds no read."""

_MODELS = ("XCom", "XComModel", "BaseXCom")
_GIVE_ONE = ("get_one", "aget_one", "get_value")
_GIVE_ROWS = ("get_many", "get_all")
_FILTERS = ("filter", "where")


class WrittenRead(NamedTuple):
    node: Node  # a call that `load` can be put around, a template, or anything else
    address: Address = Address()


@once_per_node
def reads_in(tree: Node) -> list[WrittenRead]:
    return [*_pulls(tree), *_model_reads(tree), *_indirect_reads(tree), *_reads_in_strings(tree)]


def _pulls(tree: Node) -> Iterator[WrittenRead]:
    for method in (each for name in PULLS for each in attributes_in(tree, name)):
        for use in _through_alias(method):
            if call := call_of(use):
                yield WrittenRead(call, _pull_address(call))
            elif not isinstance(use.parent, (nodes.Attribute, nodes.AssignAttr)):  # a mock's
                yield WrittenRead(use)


def _through_alias(method: Node) -> list[Node]:
    """The uses of a local such as `pull = ti.xcom_pull`, else the expression itself."""
    match method.parent:
        case nodes.Assign(targets=[nodes.AssignName() as alias]) if (
            owner_of(alias) is not method.root()
        ):
            return uses_of(owner_of(alias), alias.name)
    return [method]


def _pull_address(call: Node) -> Address:
    if has_unpacking(call):
        return Address()
    # An operator's own method takes the context first.
    shift = int(last_name(getattr(call.func, "expr", None)) == "self")
    ids = argument(call, "task_ids", shift)
    dag_id, key = argument(call, "dag_id", shift + 1), argument(call, "key", shift + 2)
    listed = ids.elts if isinstance(ids, SEQUENCES) else [ids]
    return Address(
        tuple(map(_name, listed)),
        RETURN_KEY if key is None else _name(key),
        None if dag_id is None else _name(dag_id),
    )


def _name(node: Node) -> str:
    return text_pattern(sole_value(node))


def _model_reads(tree: Node) -> Iterator[WrittenRead]:
    imported = (each for statement in find_all(tree, *IMPORTS) for each in statement.names)
    aliases = (alias for real, alias in imported if alias and real in _MODELS)
    for name in sorted({*_MODELS, *aliases}):
        for model in (*names_in(tree, name), *attributes_in(tree, name)):
            method, call = last_name(model.parent), call_of(model.parent)
            if call and method in _GIVE_ONE + _GIVE_ROWS:
                task_id = _name(argument(call, "task_id") or argument(call, "task_ids"))
                key, dag_id = _name(argument(call, "key")), _name(argument(call, "dag_id"))
                yield WrittenRead(
                    call if method in _GIVE_ONE else model, Address((task_id,), key, dag_id)
                )
            elif not (
                method in built_in_words().xcom_writers
                or type(model.parent) is nodes.ClassDef
                or calls(model.statement(), "delete")
            ):
                yield WrittenRead(model, _query_address(model))


def _query_address(model: Node) -> Address:
    """What `.filter(XCom.key == "a")` and the like leave of a query of the table."""
    statement, columns = model.statement(), {}
    filters = [each for each in find_all(statement, nodes.Call) if called_name(each) in _FILTERS]
    is_one_query = sum(name[-1] in ("query", "select") for name in called_names(statement)) == 1
    for test in (test for call in filters if is_one_query for test in call.args):
        match test:
            case nodes.Compare(left=nodes.Attribute() as column, ops=[("==", value)]):
                if last_name(column.expr) == last_name(model):
                    columns[column.attrname] = _name(value)
    return Address((columns.get("task_id", HOLE),), columns.get("key", HOLE), columns.get("dag_id"))


def _indirect_reads(tree: Node) -> Iterator[WrittenRead]:
    for method in attributes_in(tree, "resolve"):  # `XComArg.resolve(context)`
        call = call_of(method)
        given = [*call.args, *(each.value for each in call.keywords)] if call else []
        if given and called_name(given[0]) in built_in_words().context_names:
            yield WrittenRead(method)
    for getter in filter(None, map(call_of, names_in(tree, "getattr"))):
        target, name = argument(getter, "object", 0), argument(getter, "name", 1)
        held_as = last_name(target) or text_pattern(getattr(target, "slice", None))
        if held_as in TI_NAMES and may_match(text_pattern(name), "xcom_pull"):
            yield WrittenRead(getter.func)


def _reads_in_strings(tree: Node) -> Iterator[WrittenRead]:
    pieces = (each for each in strings_in(tree) if "xcom" in each.value.lower())
    for string in dict.fromkeys(map(whole_string, pieces)):
        if _is_prose(string):
            continue
        text = text_pattern(string)
        if text == "xcom_pull" or _queries_the_table(text):
            yield WrittenRead(string)
        for pull in written_pulls(text):
            is_called = text[pull.start :].partition("xcom_pull")[2].lstrip().startswith("(")
            if is_called or "{" in text[: pull.start]:
                yield WrittenRead(string, address_of(pull))


def whole_string(piece: Node) -> Node:
    """The f-string or sum of strings that a literal is part of."""
    while type(piece.parent) is nodes.JoinedStr or getattr(piece.parent, "op", None) == "+":
        piece = piece.parent
    return piece


def _queries_the_table(text: str) -> bool:
    """SQL that selects from `xcom`, or the REST API's path for it."""
    terms = text.lower().replace(";", " ").replace(")", " ").split()
    tables = (table for word, table in pairwise(terms) if word in ("from", "join"))
    is_selected = "select" in terms and any(each.split(".")[-1] == "xcom" for each in tables)
    return is_selected or "/xcomentries" in text.lower()


def _is_prose(string: Node) -> bool:
    """A docstring, `doc_md`, or a message that is logged or raised."""
    parent, call = string.parent, call_given(string)
    if type(parent) is nodes.Keyword and parent.arg in built_in_words().documentation_arguments:
        return True
    if type(parent) is nodes.Assign:
        return (
            getattr(parent.targets[0], "attrname", "") in built_in_words().documentation_arguments
        )
    if call:
        return (
            called_name(call) in built_in_words().logging_functions
            or type(call.parent) is nodes.Raise
        )
    return type(parent) is nodes.Expr
