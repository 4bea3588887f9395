"""A task that only hands a value on can pass the reference on, without loading it."""

from collections.abc import Iterator

from astroid import nodes

from xcomlint.fix.code.syntax import bindings_of, call_given, storage_name, uses_of
from xcomlint.fix.proof.callers import plain_calls
from xcomlint.fix.proof.evidence import Evidence
from xcomlint.fix.proof.loading.keys import local_assigned
from xcomlint.fix.proof.privacy import check_argument_is_private
from xcomlint.fix.proof.pushes import check_only_stores, pushed_value
from xcomlint.fix.proof.rows import Holds, Row
from xcomlint.model.dag import PullVia, PushVia, Runs
from xcomlint.model.index import PullUse, TaskUse
from xcomlint.source.queries import calls
from xcomlint.source.tree import Node


def rows_relayed(evidence: Evidence, row: Row, reader: PullUse) -> list[Row]:
    """The rows that get the reference in turn; none unless that is all the reader does with it."""
    links, task, pull = reader
    is_one_value = not (pull.many or pull.nested or pull.transformed or row.producer.task.mapped)
    is_plain = task.runs is Runs.FUNCTION and task.multiple_outputs is False and not task.wrapped
    if not (is_one_value and is_plain) or row.holds not in (Holds.REFERENCE, Holds.FRAMES):
        return []
    if pull.function is None or pull.function != task.function or pull.other_runs:
        return []
    function = evidence.function_at(pull.function)
    if pull.via is PullVia.CALL and len(pull.task_ids or ()) == 1:
        uses = list(_final_uses([evidence.node_at(pull.span, nodes.Call)]))
    elif pull.via is PullVia.ARGUMENT and pull.parameter:
        uses = list(_final_uses(uses_of(function, pull.parameter)))
    else:
        return []
    if not uses or calls(function, "locals", "vars"):
        return []
    own = (push for push in task.pushes if push.via in (PushVia.RETURN, PushVia.CALL))
    pushes = [(pushed_value(evidence, push), push) for push in own]
    if not set(uses) <= {value for value, _ in pushes} or plain_calls(evidence, function):
        return []
    task_use = TaskUse(links, task)
    check_only_stores(evidence, task_use, function)
    if pull.field:
        check_argument_is_private(evidence, task_use, pull.field, pull.keyword)
    return [Row(task_use, push.key, row.holds) for value, push in pushes if value in uses]


def _final_uses(expressions: list[Node]) -> Iterator[Node]:
    """The uses, followed through variables that are assigned once and through `save`."""
    for node in expressions:
        variable = local_assigned(node)
        if variable and len(bindings_of(variable)) == 1:
            yield from _final_uses(uses_of(variable.frame(), variable.name))
        else:
            yield call_given(node) if storage_name(call_given(node)) == "save" else node
