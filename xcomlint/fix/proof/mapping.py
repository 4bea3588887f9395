"""Where Airflow looks at a pushed value in order to map tasks."""

from xcomlint.fix.code.syntax import has_unpacking, last_name
from xcomlint.fix.proof.evidence import Evidence
from xcomlint.fix.proof.pushes import Row
from xcomlint.fix.proof.readers import Readers
from xcomlint.model.dag import PullVia, Task
from xcomlint.model.index import PullUse
from xcomlint.model.names import HOLE, RETURN_KEY


def has_own_expand(evidence: Evidence, task: Task) -> bool:
    """Only then does a later `.expand` count the task's instances, and not its result's items."""
    if not task.mapped or task.mapped_group is None:
        return task.mapped
    call = evidence.files.source(task.span.path).call_at(task.span)
    return call is not None and last_name(call.func) in ("expand", "expand_kwargs")


def must_stay_mappable(evidence: Evidence, readers: Readers, row: Row) -> bool:
    """Airflow 2 fails a task named anywhere in `.expand(...)` unless it returns a list or dict."""
    producer = row.producer
    if row.key != RETURN_KEY or row.in_dict or producer.dag.airflow_major == 3:
        return False
    return not has_own_expand(evidence, producer.task) and any(
        isinstance(use, PullUse)
        and use.pull.via is PullVia.ARGUMENT
        and has_own_expand(evidence, use.task)
        and not _is_in_partial(evidence, use)
        for use in readers.of(producer, HOLE)
    )


def _is_in_partial(evidence: Evidence, use: PullUse) -> bool:
    call = evidence.files.source(use.task.span.path).call_at(use.task.span)
    if call is None or last_name(call.func) != "expand" or has_unpacking(call):
        return False
    return all(keyword.arg not in (use.pull.parameter, use.pull.field) for keyword in call.keywords)
