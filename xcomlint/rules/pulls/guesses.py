"""Did you mean: the task or key that a wrong name was meant to be."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from xcomlint.model.dag import Task
from xcomlint.model.index import PullUse
from xcomlint.model.names import RETURN_KEY, display, is_known
from xcomlint.model.repairs import tasks_behind_prefix
from xcomlint.rules.wording import quoted


class Guess(NamedTuple):
    tasks: list[Task]
    reason: str = ""


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` looks like a misspelling of."""
    from difflib import get_close_matches  # needed only once there is a fault

    plain = {re.sub(r"\W", "_", each.lower()): each for each in candidates}
    close = get_close_matches(re.sub(r"\W", "_", name.lower()), plain, n=1, cutoff=0.8)
    return plain[close[0]] if close else None


def guess_by_name(use: PullUse, name: str) -> Guess | None:
    links, consumer, _ = use
    tasks = [task for task in links.dag.tasks if task is not consumer]
    if grouped := tasks_behind_prefix(links, consumer, name):
        return Guess(grouped, "a task in a group has the group's id in front of its own")
    if running := [task for task in tasks if task.function_name == name]:
        return Guess(running, f"{quoted(name)} is the function's name, not the task's id")
    if members := [task for task in tasks if task.group == name]:
        return Guess(members, f"{quoted(name)} is a task group, and only tasks push")
    upstream = [task for task in tasks if links.is_upstream(task, consumer)]
    for pool in (upstream, tasks):
        spellings = {task.task_id.rpartition(".")[2]: task for task in pool if task.group}
        spellings |= {display(task.task_id): task for task in pool}
        if close := nearest(display(name), spellings):
            return Guess([spellings[close]])
    return None


def guess_by_key(use: PullUse) -> Guess | None:
    links, consumer, pull = use
    if pull.key is None or not is_known(pull.key):
        return None
    upstream = [task for task in links.seen_pushers(pull.key) if links.is_upstream(task, consumer)]
    if len(upstream) != 1:
        return None
    what = "returns a value" if pull.key == RETURN_KEY else "pushes this key"
    return Guess(upstream, f"it is the only upstream task that {what}")
