"""Broken pulls that have exactly one right task id."""

from xcomlint.model.dag import Pull, Task
from xcomlint.model.links import Links, may_push
from xcomlint.model.names import is_known


def lacks_prefix(name: str, task: Task) -> bool:
    """Whether the name is the task's id without that of its group in front."""
    return task.group is not None and task.task_id.endswith("." + name)


def prefixed_id(links: Links, consumer: Task, name: str) -> str | None:
    """The full id for a name that lacks its group prefix, if only one task can be meant."""
    if links.dag.more_tasks or not is_known(name) or links.tasks_named(name):
        return None
    tasks = (task for task in links.dag.tasks if lacks_prefix(name, task))
    upstream = [task for task in tasks if links.is_upstream(task, consumer)]
    return _sole_upstream_id(links, consumer, upstream)


def only_pusher_id(links: Links, consumer: Task, pull: Pull) -> str | None:
    """The id of the one task that pushes the pull's key, if no other task can."""
    if links.dag.more_tasks or pull.key is None or not is_known(pull.key):
        return None
    tasks = [task for task in links.dag.tasks if may_push(task, pull.key)]
    if not all(any(push.key == pull.key for push in task.pushes) for task in tasks):
        return None
    return _sole_upstream_id(links, consumer, tasks)


def _sole_upstream_id(links: Links, consumer: Task, tasks: list[Task]) -> str | None:
    if len(tasks) != 1:
        return None
    (task,) = tasks
    # A mapped task's rows come back as a list, which the pull was not written for.
    fits = is_known(task.task_id) and not task.mapped and links.is_upstream(task, consumer)
    return task.task_id if fits else None
