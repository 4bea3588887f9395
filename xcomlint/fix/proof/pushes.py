"""Puts `save` around a pushed value, and says which XCom rows then hold references."""

from typing import NamedTuple

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.advice import BACKEND_STEP
from xcomlint.fix.code.syntax import (
    DEFS,
    function_of,
    has_unpacking,
    last_name,
    node_at,
    storage_name,
)
from xcomlint.fix.edits import Action, DeclinedError, Edit, refusal
from xcomlint.fix.proof.callers import plain_calls, tasks_reaching
from xcomlint.fix.proof.evidence import Evidence, check_runs_in_worker, named
from xcomlint.fix.proof.exits import check_not_changed_on_exit
from xcomlint.fix.proof.loading.mapping import takes_items
from xcomlint.fix.proof.privacy import check_result_is_private
from xcomlint.fix.proof.readers import Readers
from xcomlint.fix.proof.rows import Holds, Row
from xcomlint.model.api_names import PUSHES
from xcomlint.model.dag import PullVia, Push, PushVia, Runs
from xcomlint.model.index import PullUse, PushUse, TaskUse, output_keys
from xcomlint.model.names import HOLE, RETURN_KEY, is_known
from xcomlint.model.payload import PayloadKind, Shape
from xcomlint.model.span import Span
from xcomlint.source.queries import argument, find_all, text_pattern
from xcomlint.source.tree import Node, span_of


class SavePlan(NamedTuple):
    edits: list[Edit]
    rows: list[Row]


def save_push(evidence: Evidence, readers: Readers, uses: list[PushUse]) -> SavePlan:
    value = pushed_value(evidence, uses[0].push)
    if storage_name(value).startswith("save"):
        step = "pass the reference on, or a value that `save` can store"
        raise refusal(value, "it already goes through `xcom_storage`", step)
    if uses[0].push.via is PushVia.RETURN:
        return _save_return(evidence, readers, value, uses)
    rows = rows_of_call(evidence, uses)
    for row in rows:
        check_runs_in_worker(row.producer.task)
    return SavePlan([Edit(value, Action.SAVE, value="save")], rows)


def pushed_value(evidence: Evidence, push: Push) -> Node:
    if push.via is PushVia.RETURN:
        return _returned_value(evidence, push.span)
    call = evidence.node_at(push.span, nodes.Call)
    if last_name(call.func) not in PUSHES:
        reason = "only `xcom_push` is known to store under the running task"
        raise refusal(call, reason, "push it with `ti.xcom_push`")
    position = _key_position(call) + 1
    value = argument(call, "value", position if len(call.args) == position + 1 else None)
    if value is None or has_unpacking(call):
        reason = "the pushed value cannot be told from the other arguments"
        raise refusal(call, reason, "pass it as `value=`")
    return value


def rows_of_call(evidence: Evidence, uses: list[PushUse]) -> list[Row]:
    """Also those of tasks that can get to the call by a way that the analysis did not take."""
    call = evidence.node_at(uses[0].push.span, nodes.Call)
    rows = [Row(TaskUse(use.links, use.task), use.push.key) for use in uses]
    seen = {row.producer.identity for row in rows}
    key = text_pattern(argument(call, "key", _key_position(call)))
    return rows + [Row(p, key) for p in tasks_reaching(evidence, call) if p.identity not in seen]


def producers_of(evidence: Evidence, function: Node, uses: list[PushUse]) -> list[TaskUse]:
    """The tasks that return what the function does, and do nothing else with it."""
    producers = evidence.tasks_running(function)
    running = {each.identity for each in producers}
    for links, task, push in uses:
        check_only_stores(evidence, TaskUse(links, task), function)
        if (links, task.task_id) not in running:
            reason = f"{named(task)} gets the value through other code"
            raise DeclinedError(reason, push.span, "return it from the task's own function")
    for task_use in producers:
        check_only_stores(evidence, task_use, function)
    return producers


def check_only_stores(evidence: Evidence, task_use: TaskUse, function: Node) -> None:
    task = task_use.task
    check_runs_in_worker(task)
    is_execute = isinstance(function, DEFS) and function.name == "execute"
    if task.runs is not Runs.FUNCTION and not (task.runs is Runs.CUSTOM and is_execute):
        reason = f"{named(task)} ({task.operator}) uses the result itself"
        step = "return only the verdict, and push the data with `xcom_push`"
        raise DeclinedError(reason, task.span, step)
    check_result_is_private(evidence, task_use, function)


def _key_position(call: Node) -> int:
    """An operator's own method takes the context first."""
    first_is_context = bool(call.args) and last_name(call.args[0]) in built_in_words().context_names
    return int(first_is_context or last_name(getattr(call.func, "expr", None)) == "self")


def _returned_value(evidence: Evidence, span: Span) -> Node:
    tree = evidence.files.tree(span.path)
    if statement := node_at(tree, span, nodes.Return):
        return statement.value
    for function in find_all(tree, nodes.Lambda):
        if span in (span_of(function), span_of(function.body)):
            return function.body
    raise DeclinedError("the returned value is not written out here", span, BACKEND_STEP)


def _save_return(
    evidence: Evidence, readers: Readers, value: Node, uses: list[PushUse]
) -> SavePlan:
    function = function_of(value)
    producers = producers_of(evidence, function, uses)
    if any(use.push.content.shape not in (Shape.TEXT, Shape.BYTES) for use in uses):
        check_not_changed_on_exit(evidence.references, value)
    if any(task_use.task.multiple_outputs is not False for task_use in producers):
        saved = _save_outputs(readers, value, producers, uses)
    else:
        saved = _save_result(evidence, readers, value, producers, uses)
    return saved._replace(edits=saved.edits + _plain_calls_unsaved(evidence, function))


def _save_result(
    evidence: Evidence, readers: Readers, value: Node, producers: list[TaskUse], uses: list[PushUse]
) -> SavePlan:
    by_item = any(
        isinstance(reader, PullUse) and takes_items(evidence, producer.task, reader.pull)
        for producer in producers
        for reader in readers.of(producer, RETURN_KEY)
    )
    contents = [use.push.content for use in uses]
    # The frames in a dict are files of their own.
    has_frames = all(
        each.shape is Shape.DICT and each.payload and each.payload.kind is PayloadKind.FRAME
        for each in contents
    )
    holds = Holds.ITEMS if by_item else Holds.FRAMES if has_frames else Holds.REFERENCE
    is_list = all(each.shape is Shape.LIST for each in contents) or _promises_a_list(value)
    edit = Edit(value, Action.SAVE, value="save_each" if by_item else "save")
    return SavePlan([edit], [Row(task_use, RETURN_KEY, holds, is_list) for task_use in producers])


def _promises_a_list(value: Node) -> bool:
    annotation = getattr(function_of(value), "returns", None)
    return last_name(getattr(annotation, "value", annotation)) in ("list", "List")


def _save_outputs(
    readers: Readers, value: Node, producers: list[TaskUse], uses: list[PushUse]
) -> SavePlan:
    """With `multiple_outputs`, the result has to stay a dict."""
    outputs = [row for use in uses for row in output_keys(use)]
    heavy = {row.key for row in outputs if row.content.payload}
    if not heavy and all(use.push.content.shape is Shape.DICT for use in uses):
        reason = "its bulk is in the number of its keys, which `multiple_outputs` stores one by one"
        raise refusal(value, reason, "set `multiple_outputs=False`, and read it as one dict")
    keys = {row.key for row in outputs if row.content.shape is not Shape.SCALAR}
    if items := [(key, item) for key, item in _entries(value) if key in heavy]:
        edits = [Edit(item, Action.SAVE, value="save") for _, item in items]
        keys = {key for key, _ in items}
    elif keys and all(map(is_known, keys)):
        # A light value stays as it is for a reader that is no Python function.
        kept = {k for k in keys - heavy if not all(_in_python(readers, p, k) for p in producers)}
        keys -= kept
        edits = [Edit(value, Action.SAVE, "", "save_values", frozenset(keys) if kept else None)]
    else:
        edits, keys = [Edit(value, Action.SAVE, value="save_values")], {HOLE}
    rows = [Row(task_use, key, is_output=True) for task_use in producers for key in sorted(keys)]
    stored = None if HOLE in keys else frozenset(keys)
    rows += (Row(task_use, RETURN_KEY, Holds.VALUES, stored_keys=stored) for task_use in producers)
    return SavePlan(edits, rows)


def _entries(value: Node) -> list[tuple[str, Node]]:
    """Those of a literal dict that are not saved yet."""
    if type(value) is not nodes.Dict or any(type(k) is not nodes.Const for k, _ in value.items):
        return []
    return [
        (text_pattern(key), item)
        for key, item in value.items
        if not storage_name(item).startswith("save")
    ]


def _in_python(readers: Readers, producer: TaskUse, key: str) -> bool:
    pulls = (each for each in readers.of(producer, key) if isinstance(each, PullUse))
    return all(
        pull.via is PullVia.CALL or (pull.via is PullVia.ARGUMENT and task.runs is Runs.FUNCTION)
        for _, task, pull in pulls
    )


def _plain_calls_unsaved(evidence: Evidence, function: Node) -> list[Edit]:
    """Plain calls must skip `save`: after a round trip through JSON, the types would differ."""
    calls = [n for n in plain_calls(evidence, function) if storage_name(n.parent) != "unsaved"]
    runs_later = type(function) is nodes.AsyncFunctionDef
    for node in calls if runs_later else ():
        step = "give the task a function of its own, which awaits this one and returns its result"
        raise refusal(node, f"`{function.name}` is also awaited here, not as a task", step)
    return [Edit(node, Action.CALL_UNSAVED) for node in calls]
