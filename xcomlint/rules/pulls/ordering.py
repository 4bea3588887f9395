"""Which producers a pull can get ahead of."""

from xcomlint.model.dag import PullVia, Task
from xcomlint.model.index import PullUse
from xcomlint.model.links import may_push
from xcomlint.model.names import is_known
from xcomlint.rules.pulls.lookups import named_tasks
from xcomlint.rules.pulls.reporting import ids_tried, searches_dag


def late_producers(use: PullUse) -> list[Task]:
    """The tasks that the pull counts on, though no edge makes it wait for them."""
    links, consumer, pull = use
    if _polls(use):
        return []
    if searches_dag(use) and not links.dag.more_edges:  # any one task with the key will do
        pushers = links.possible_pushers(pull.key)
        if any(task is consumer or links.is_upstream(task, consumer) for task in pushers):
            return []
        return [task for task in links.seen_pushers(pull.key) if is_known(task.task_id)]
    # A list with the task's own id asks the whole DAG, and expects missing values.
    if consumer.task_id in ids_tried(use):
        return []
    producers = (task for task in named_tasks(use) if may_push(task, pull.key))
    late = [task for task in producers if not links.is_upstream(task, consumer)]
    # An edge that we cannot see may put a task first, but not one that is known to come after.
    return [task for task in late if not links.dag.more_edges or links.is_upstream(consumer, task)]


def _polls(use: PullUse) -> bool:
    _, task, pull = use
    return pull.via is PullVia.CALL and (task.running.is_sensor or (pull.repeats and not pull.loop))
