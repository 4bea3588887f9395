"""Where Airflow takes a pushed value apart, in order to map tasks."""

from xcomlint.fix.advice import BACKEND_STEP
from xcomlint.fix.code.syntax import call_given, last_name
from xcomlint.fix.edits import Action, DeclinedError, Edit
from xcomlint.fix.proof.evidence import Evidence, named
from xcomlint.fix.proof.results import ResultUses
from xcomlint.fix.proof.rows import Holds, Row
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.model.dag import Pull, PullVia, Task
from xcomlint.model.index import PullUse
from xcomlint.source.queries import called_name
from xcomlint.source.tree import span_of


def takes_items(evidence: Evidence, producer: Task, pull: Pull) -> bool:
    """Whether the pull needs the row to be a real list. A mapped task's instances make one."""
    is_taken_apart = pull.via is PullVia.EXPAND or pull.transformed
    return is_taken_apart and not _has_own_expand(evidence, producer)


def check_can_be_mapped(evidence: Evidence, row: Row, reader: PullUse) -> None:
    producer = row.producer.task
    has_items = row.holds in (Holds.ITEMS, Holds.VALUES) and not producer.mapped
    if takes_items(evidence, producer, reader.pull) and not has_items:
        reason = f"{named(reader.task)} expands over it, which needs the real list"
        step = "`return` the list, from a task that is not mapped itself"
        raise DeclinedError(reason, reader.pull.span, step)


def load_before_mapping(
    evidence: Evidence, row: Row, reader: PullUse, uses: ResultUses
) -> list[Edit] | None:
    """`.map(load)` gives any task real items. None where it cannot be put in."""
    pull = reader.pull
    if pull.transformed:
        if not uses.transformed and not uses.loaded:
            reason = "the `.map`, `.zip` or `.concat` that it goes through was not found"
            raise DeclinedError(reason, pull.span, BACKEND_STEP)
        return [Edit(node, Action.LOAD_ITEMS) for node in uses.transformed]
    for node in uses.expanded if pull.via is PullVia.EXPAND else ():
        call = call_given(node)
        if pull.span in (span_of(node), span_of(call)):
            # A dict can be expanded over, but has no `.map`; nor has a list that a helper is given.
            is_list = (
                row.is_list or row.producer.task.mapped or called_name(call) == "expand_kwargs"
            )
            sites = evidence.model.pull_sites[pull.span]
            pulling = {(use.links, use.task.task_id) for use in sites}
            is_result = all(each.identity in pulling for each in evidence.tasks_made_by(call))
            return [Edit(node, Action.LOAD_ITEMS)] if is_list and is_result else None
    return None


def _has_own_expand(evidence: Evidence, task: Task) -> bool:
    """Whether the task itself is mapped, so that a later `.expand` goes over its instances."""
    if not task.mapped or task.mapped_group is None:
        return task.mapped
    call = evidence.call_making(task)
    return call is not None and last_name(call.func) in MAPPING_METHODS
