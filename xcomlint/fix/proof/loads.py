"""Puts the right `load` in one reader, or says why there is no place for it."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from xcomlint.fix.code.syntax import (
    Def,
    Node,
    Source,
    argument,
    last_name,
    storage_function,
)
from xcomlint.fix.edits import Action, DeclinedError, Edit
from xcomlint.fix.proof.evidence import Evidence, Placed, check_runs_plainly, named
from xcomlint.fix.proof.mapping import has_own_expand
from xcomlint.fix.proof.onlookers import check_argument_is_private
from xcomlint.fix.proof.pushes import Row
from xcomlint.fix.proof.readers import Unfollowed
from xcomlint.model.dag import Pull, PullVia, Runs
from xcomlint.model.index import PullUse
from xcomlint.model.names import HOLE


class Loaded(NamedTuple):
    source: Source
    node: ast.Call | Def | ast.Lambda
    edit: Edit | None  # None if it loads already


def load_in_reader(evidence: Evidence, row: Row, reader: PullUse | Unfollowed) -> Loaded:
    if isinstance(reader, Unfollowed):
        source, (node, _) = reader
        if isinstance(node, ast.Constant | ast.JoinedStr):
            raise source.decline(node, "a template or query may read it, and would get the path")
        if not isinstance(node, ast.Call):
            raise source.decline(node, "it may be read here, in a way that `load` cannot wrap")
        return _load_call(row, source, node, several=True)
    _, task, pull = reader
    if pull.via in (PullVia.TEMPLATE, PullVia.FORMATTED):
        reason = f"a template of {named(task)} reads it, and would get the path"
        raise DeclinedError(reason, pull.span)
    check_runs_plainly(task)
    if pull.via is not PullVia.CALL:
        return _load_parameter(evidence, row, reader)
    source = evidence.files.source(pull.span.path)
    call = source.call_at(pull.span)
    if call is None:
        raise DeclinedError("the pull is not written out here", pull.span)
    several = row.producer.task.mapped or _may_give_several(pull, call)
    return _load_call(row, source, call, several=several)


def _may_give_several(pull: Pull, call: ast.Call) -> bool:
    if pull.task_ids is None:
        return pull.other_runs or pull.map_indexes
    # Ids of which nothing is known may be a list.
    unknown = HOLE in pull.task_ids and not isinstance(argument(call, "task_ids", 0), ast.JoinedStr)
    return pull.many or pull.other_runs or pull.map_indexes or unknown


def _load_call(row: Row, source: Source, call: ast.Call, *, several: bool) -> Loaded:
    loader = _loader(row, several, source, call)
    parent = source.parents[call]
    result: ast.expr = parent if isinstance(parent, ast.Await) else call
    if last_name(call.func) in ("axcom_pull", "aget_one") and result is call:
        raise source.decline(call, "the pull is awaited somewhere else")
    if _is_loaded(source, result, loader):
        return Loaded(source, call, None)
    for each, _ in source.ancestors(call):
        if isinstance(each, ast.JoinedStr) and _shows_own_source(each):
            raise source.decline(call, "the f-string prints the text of the pull")
    return Loaded(source, call, Edit(source.target(call), Action.LOAD, value=loader))


def _load_parameter(evidence: Evidence, row: Row, reader: PullUse) -> Loaded:
    links, task, pull = reader
    if pull.transformed:
        raise DeclinedError("`.map`, `.zip` or `.concat` would walk the path's letters", pull.span)
    if pull.via is PullVia.EXPAND and not (
        pull.parameter and has_own_expand(evidence, row.producer.task)
    ):
        raise DeclinedError(f"{named(task)} expands over it, which needs the real list", pull.span)
    if task.runs in (Runs.LIBRARY, Runs.CUSTOM) or pull.function is None:
        reason = f"{named(task)} ({task.operator}) reads it, and has no place for `load`"
        raise DeclinedError(reason, pull.span)
    if pull.nested:
        raise DeclinedError(f"{named(task)} gets it inside a list or dict", pull.span)
    source = evidence.files.source(pull.function.path)
    function = source.function_at(pull.function)
    if pull.parameter is None or function is None or pull.parameter not in _parameters(function):
        raise DeclinedError(f"{named(task)} does not get it as a named parameter", pull.span)
    check_argument_is_private(evidence, Placed(links, task), pull.parameter)
    several = row.producer.task.mapped and pull.via is PullVia.ARGUMENT
    loader = _loader(row, several, source, function)
    if isinstance(function, ast.Lambda):
        loads = _is_loaded(source, _sole_use(source, function, pull.parameter), loader)
    else:
        loads = any(_covers(each, loader) for each in _rebinds(function, pull.parameter))
    edit = Edit(source.target(function), Action.LOAD, pull.parameter, loader)
    return Loaded(source, function, None if loads else edit)


def _loader(row: Row, several: bool, source: Source, node: Node) -> str:
    if row.in_dict and several:
        raise source.decline(node, "it may read the `multiple_outputs` dicts of several tasks")
    return "load_values" if row.in_dict else "load_each" if several else "load"


def _covers(present: str, needed: str) -> bool:
    return present == needed or (present, needed) == ("load_each", "load")


def _is_loaded(source: Source, value: ast.AST, loader: str) -> bool:
    while present := storage_function(value := source.parents[value]):
        if _covers(present, loader):
            return True
    return False


def _rebinds(function: Def, parameter: str) -> Iterator[str]:
    """The loaders that the parameter goes through before anything else can use it."""
    for statement in function.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(args=[ast.Name(id=given)])):
                if name == given == parameter and storage_function(statement.value):
                    yield storage_function(statement.value)
                    continue
        if any(last_name(node) == parameter for node in ast.walk(statement)):
            return


def _parameters(function: Def | ast.Lambda) -> list[str]:
    arguments = function.args
    return [each.arg for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]


def _sole_use(source: Source, function: ast.Lambda, parameter: str) -> ast.Name:
    """A lambda cannot rebind its parameter, so the one use of it is wrapped."""
    uses = [n for n in ast.walk(function.body) if isinstance(n, ast.Name) and n.id == parameter]
    if len(uses) != 1 or next(source.scopes(uses[0])) is not function:
        raise source.decline(function, f"the lambda does not use `{parameter}` exactly once")
    return uses[0]


def _shows_own_source(string: ast.JoinedStr) -> bool:
    """As `f"{x=}"` does."""
    texts = (str(part.value) for part in string.values if isinstance(part, ast.Constant))
    return any("xcom_pull" in text and text.rstrip().endswith("=") for text in texts)
