"""Pulls that look at the pulling task's own rows."""

from xcomlint.model.dag import PullVia, Runs
from xcomlint.model.index import PullUse
from xcomlint.model.links import may_push, pushes_under
from xcomlint.model.names import is_known


def may_read_itself(use: PullUse) -> bool:
    """Whether a row of the task itself can be there when the pull runs."""
    _, task, pull = use
    # Arguments and templates are resolved before the task's code starts.
    in_task_code = pull.via is PullVia.CALL or task.runs is Runs.COMMAND
    if pull.after_own_push or (in_task_code and (task.unseen_pushes or task.wrapped)):
        return True
    later = pull.in_callback or task.mapped or pull.times > 1
    return later and may_push(task, pull.key)


def reads_cleared_row(use: PullUse) -> bool:
    """Whether the only row that the pull can mean is one that its task pushes later on."""
    links, task, pull = use
    if pull.task_ids is not None and (
        pull.task_ids != (task.task_id,) or not is_known(task.task_id)
    ):
        return False
    if may_read_itself(use) or not any(push.key == pull.key for push in task.pushes):
        return False
    if not is_known(pull.key or ""):
        return False
    if pull.task_ids is not None:
        return True
    if links.dag.airflow_major == 3:
        others = (each for each in links.possible_pushers(pull.key) if each is not task)
        return not any(pushes_under(each, pull.key) for each in others)
    return not links.dag.more_tasks and len(links.possible_pushers(pull.key)) == 1
