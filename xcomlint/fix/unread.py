"""Stops a push that nothing reads. That changes behaviour on purpose."""

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.code.syntax import has_unpacking, is_task_decorator
from xcomlint.fix.edits import Action, DeclinedError, Edit
from xcomlint.fix.proof.callers import plain_calls
from xcomlint.fix.proof.evidence import Evidence
from xcomlint.fix.proof.pushes import pushed_value, rows_of_call
from xcomlint.fix.proof.readers import Readers
from xcomlint.fix.proof.results import uses_of_result
from xcomlint.fix.repairs import Repair
from xcomlint.model.dag import PushVia, Runs
from xcomlint.model.index import PushUse, TaskUse
from xcomlint.model.names import HOLE, RETURN_KEY
from xcomlint.source.queries import argument, called_name, decorators_of, find_all
from xcomlint.source.tree import Node

# A branch or a sensor stores its verdict too, which Airflow reads.
_ONLY_STORE = (Runs.FUNCTION, Runs.ISOLATED, Runs.CUSTOM, Runs.LIBRARY, Runs.COMMAND)


def stop_push(evidence: Evidence, readers: Readers, uses: list[PushUse]) -> Repair | None:
    if any(use.links.dag.unused_code for use in uses):
        return None
    try:
        if uses[0].push.via is PushVia.CALL:
            return _drop_call(evidence, readers, uses)
        edits = [_switch_off(evidence, readers, use) for use in uses]
    except DeclinedError:
        return None
    text = "set `do_xcom_push=False`, as nothing reads it"
    return None if None in edits else Repair(text, tuple(dict.fromkeys(filter(None, edits))))


def _drop_call(evidence: Evidence, readers: Readers, uses: list[PushUse]) -> Repair | None:
    value = pushed_value(evidence, uses[0].push)
    call = evidence.node_at(uses[0].push.span, nodes.Call)
    rows = rows_of_call(evidence, uses)
    if type(call.parent) is not nodes.Expr or any(
        _is_read(evidence, readers, row.producer, row.key) for row in rows
    ):
        return None
    calls = find_all(value, nodes.Call, nodes.Await, nodes.NamedExpr, nodes.Yield)
    has_effects = any(
        called_name(each) not in built_in_words().converting_functions for each in calls
    )
    position = str([*call.args, *(each.value for each in call.keywords)].index(value))
    edit = Edit(call.parent, Action.DROP, position if has_effects else "")
    return Repair("remove the push, as nothing reads it", (edit,))


def _switch_off(evidence: Evidence, readers: Readers, use: PushUse) -> Edit | None:
    _, task, push = use
    call = evidence.call_making(task)
    if call is None or push.key != RETURN_KEY or task.runs not in _ONLY_STORE:
        return None
    place, affected = _options_of(evidence, use, call)
    if place is None or task.do_xcom_push is None:
        return None
    if type(place) is nodes.Call and has_unpacking(place):
        return None
    for task_use in affected:
        # An operator may push its other keys only while `do_xcom_push` is on.
        has_more = push.via is PushVia.OPERATOR or task_use.task.multiple_outputs is not False
        if _is_read(evidence, readers, task_use, HOLE if has_more else RETURN_KEY):
            return None
    return Edit(place, Action.SET_KEYWORD, "do_xcom_push", "False")


def _options_of(evidence: Evidence, use: PushUse, call: Node) -> tuple[Node | None, list[TaskUse]]:
    """The call or decorator that takes the task's options, and all the tasks that it serves."""
    task, made = use.task, evidence.tasks_made_by(call)
    if not task.operator.startswith("@"):
        is_operator = argument(call, "task_id") and _takes_any_keyword(evidence, call)
        return call if is_operator else None, made
    if type(call.func) is nodes.Call and is_task_decorator(call.func):  # `task(function)(...)`
        return call.func, made
    function = evidence.function_at(task.function) if task.function else None
    decorators = [each for each in decorators_of(function) if is_task_decorator(each)]
    if len(decorators) != 1 or called_name(decorators[0]) in ("setup", "teardown"):
        return None, []
    plain_calls(evidence, function)  # no unknown task may be made of it
    return decorators[0], evidence.tasks_running(function)


def _takes_any_keyword(evidence: Evidence, call: Node) -> bool:
    references = evidence.references
    own = (each for each in references.definitions(call.func) if type(each) is nodes.ClassDef)
    return all(m.args.kwarg for cls in own for m in references.methods(cls, "__init__"))


def _is_read(evidence: Evidence, readers: Readers, producer: TaskUse, key: str) -> bool:
    for each in {key, RETURN_KEY} if key == HOLE else [key]:
        uses_of_result(evidence, producer, each)
    return bool(readers.of(producer, key) or readers.in_tests(producer, key))
