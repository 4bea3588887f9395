"""Puts `save` around a pushed value, and says which XCom rows then hold a path."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from xcomlint.fix.code.reads import text_pattern
from xcomlint.fix.code.syntax import (
    Def,
    Source,
    argument,
    has_unpacking,
    last_name,
    storage_function,
)
from xcomlint.fix.edits import Action, DeclinedError, Edit
from xcomlint.fix.proof.callers import tasks_given_result, tasks_reaching
from xcomlint.fix.proof.evidence import Evidence, Placed, check_runs_plainly, named
from xcomlint.fix.proof.onlookers import check_result_is_private
from xcomlint.model.dag import Push, PushVia, Runs
from xcomlint.model.index import PushUse, output_keys
from xcomlint.model.names import RETURN_KEY
from xcomlint.model.payload import Shape


class Row(NamedTuple):
    """An XCom row that will hold a path."""

    producer: Placed
    key: str
    in_dict: bool = False  # it holds a dict, some of whose values are paths


class Saved(NamedTuple):
    node: ast.Return | ast.Lambda | ast.Call
    edits: list[Edit]
    rows: list[Row]


def check_storable(uses: list[PushUse]) -> None:
    for links, _, push in uses:
        if push.via is PushVia.OPERATOR:
            raise DeclinedError("the operator pushes the value itself, in code that is not yours")
        if links.dag.unused_code:
            raise DeclinedError("no DAG was seen to use this code, so its readers are unknown")
        if (part := push.content.unserialisable) and push.content.shape is not Shape.BYTES:
            raise DeclinedError(f"it holds {part.text}, which Airflow cannot serialise", part.span)


def save_push(evidence: Evidence, uses: list[PushUse]) -> Saved:
    push = uses[0].push
    source = evidence.files.source(push.span.path)
    if push.via is PushVia.RETURN:
        saved = _save_return(evidence, source, uses)
    else:
        saved = _save_call(evidence, source, uses)
    for placed in {row.producer.identity: row.producer for row in saved.rows}.values():
        check_runs_plainly(placed.task)
    return saved


def _save_call(evidence: Evidence, source: Source, uses: list[PushUse]) -> Saved:
    call = source.call_at(uses[0].push.span)
    if call is None or has_unpacking(call):
        raise DeclinedError("the pushed value is not written out in the call", uses[0].push.span)
    if last_name(call.func) not in ("xcom_push", "axcom_push"):
        raise source.decline(call, "only `xcom_push` is known to store under the running task")
    # An operator's own method takes the context first.
    position = 2 if _takes_context(call) else 1
    by_keyword = argument(call, "value") is not None
    if not by_keyword and len(call.args) != position + 1:
        raise source.decline(call, "the pushed value cannot be told from the other arguments")
    if storage_function(argument(call, "value", position)) == "save":
        raise source.decline(call, "it already goes through `xcom_storage.save`")
    edit = Edit(source.target(call), Action.SAVE, "value" if by_keyword else str(position))
    rows = [Row(Placed(use.links, use.task), use.push.key) for use in uses]
    seen = {row.producer.identity for row in rows}
    key = text_pattern(argument(call, "key", position - 1))
    rows += [Row(p, key) for p in tasks_reaching(evidence, source, call) if p.identity not in seen]
    return Saved(call, [edit], rows)


def _takes_context(call: ast.Call) -> bool:
    first_is_context = bool(call.args) and last_name(call.args[0]) in ("context", "ctx", "kwargs")
    return first_is_context or last_name(getattr(call.func, "value", None)) == "self"


def _save_return(evidence: Evidence, source: Source, uses: list[PushUse]) -> Saved:
    span = uses[0].push.span
    node = source.return_at(span)
    value = node.body if isinstance(node, ast.Lambda) else node.value if node else None
    function = source.function_of(value) if value else None
    if node is None or function is None or value is None:
        raise DeclinedError("the returned value is not written out here", span)
    if storage_function(value) == "save":
        raise DeclinedError("it already goes through `xcom_storage.save`", span)
    running = {each.identity for each in evidence.tasks_running(source, function)}
    for use in uses:
        _check_result_is_only_stored(evidence, Placed(use.links, use.task), function)
        if (use.links, use.task.task_id) not in running:
            raise DeclinedError(f"{named(use.task)} gets the value through other code", span)
    producers = tasks_given_result(evidence, source, function)
    for placed in producers:
        _check_result_is_only_stored(evidence, placed, function)
    _check_not_changed_on_exit(evidence, source, node, value)
    if all(placed.task.multiple_outputs is False for placed in producers):
        rows = [Row(placed, RETURN_KEY) for placed in producers]
        return Saved(node, [Edit(source.target(node), Action.SAVE)], rows)
    items = dict(_heavy_items(value, [row for use in uses for row in output_keys(use)]))
    if not items:
        reason = "with `multiple_outputs`, only the values of a literal dict can be stored"
        raise DeclinedError(reason, span)
    edits = [Edit(source.target(node), Action.SAVE_ITEM, str(position)) for position in items]
    rows = [Row(placed, key) for placed in producers for key in items.values()]
    return Saved(node, edits, rows + [Row(placed, RETURN_KEY, True) for placed in producers])


def _check_result_is_only_stored(evidence: Evidence, placed: Placed, function: ast.AST) -> None:
    task = placed.task
    check_runs_plainly(task)
    is_execute = isinstance(function, Def) and function.name == "execute"
    if task.runs is not Runs.FUNCTION and not (task.runs is Runs.CUSTOM and is_execute):
        raise DeclinedError(f"{named(task)} ({task.operator}) uses the result itself", task.span)
    check_result_is_private(evidence, placed)


def _check_not_changed_on_exit(
    evidence: Evidence, source: Source, node: ast.AST, value: ast.expr
) -> None:
    """Airflow serialises a result after `finally` and `with` end, and `save` does so before."""
    held = set(_held_names(value))
    for parent, child in source.ancestors(node):
        if isinstance(parent, Def):
            return
        if isinstance(parent, ast.Try | ast.TryStar) and child not in parent.finalbody:
            for each in (each for statement in parent.finalbody for each in ast.walk(statement)):
                if isinstance(each, ast.Name) and each.id in held and not _only_reads(source, each):
                    raise source.decline(each, "`finally` may change the value after the return")
        for item in parent.items if isinstance(parent, ast.With) else ():
            manager = getattr(item.context_expr, "func", item.context_expr)
            holds = any(isinstance(each, ast.Name) and each.id in held for each in ast.walk(item))
            if holds and any(evidence.definitions(source, manager)):
                raise source.decline(manager, "this `with` may change the value after the return")


def _held_names(value: ast.AST) -> Iterator[str]:
    """The variables whose objects may be part of the value. A call is taken to make a new one."""
    if isinstance(value, ast.Name):
        yield value.id
    elif not isinstance(value, ast.Call):
        for child in ast.iter_child_nodes(value):
            yield from _held_names(child)


def _only_reads(source: Source, name: ast.Name) -> bool:
    parent = source.parents[name]
    is_measured = isinstance(parent, ast.Call) and last_name(parent.func) in ("len", "print")
    return is_measured or isinstance(parent, ast.FormattedValue | ast.Compare)


def _heavy_items(value: ast.expr, rows: list[Push]) -> Iterator[tuple[int, str]]:
    """The position and key of each item to store, if the value is a literal dict."""
    heavy = {row.key for row in rows if row.content.payload}
    if isinstance(value, ast.Dict) and all(isinstance(key, ast.Constant) for key in value.keys):
        for position, (key, item) in enumerate(zip(value.keys, value.values, strict=True)):
            if text_pattern(key) in heavy and storage_function(item) != "save":
                yield position, text_pattern(key)
