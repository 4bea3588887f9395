"""Did you mean: the task or key that a wrong name was meant to be."""

from typing import NamedTuple

from xcomlint.model.dag import Task
from xcomlint.model.names import RETURN_KEY, display, is_known
from xcomlint.model.repairs import lacks_prefix
from xcomlint.model.span import Note
from xcomlint.model.spelling import is_near_miss, nearest
from xcomlint.rules.pulls.lookups import Lookup
from xcomlint.rules.wording import quoted


class Guess(NamedTuple):
    tasks: list[Task]
    reason: str = ""


def guess_by_name(lookup: Lookup, name: str) -> Guess | None:
    tasks = _other_tasks(lookup)
    if guess := _mistaken_name(lookup, name, tasks):
        return guess
    if members := [task for task in tasks if task.group == name]:
        reason = f"{quoted(name)} is a task group, and only tasks push"
        return Guess(_earlier_if_any(lookup, members), reason)
    if misspelt := _near_misses(name, tasks):
        return Guess(_earlier_if_any(lookup, misspelt))
    for pool in (list(filter(lookup.runs_before, tasks)), tasks):
        spellings = {task.task_id.rpartition(".")[2]: task for task in pool if task.group}
        spellings |= {display(task.task_id): task for task in pool}
        if close := nearest(display(name), spellings):
            return Guess([spellings[close]])
    return None


def is_slip(lookup: Lookup, name: str) -> bool:
    """Whether the id is so near a known one that no unseen task is likely to have it."""
    fitting = lookup.links.tasks_named(name)
    if name in lookup.links.by_id or (fitting and not is_known(name)):
        return False
    meant = _near_misses(name, _other_tasks(lookup))
    tasks = [task for task in _other_tasks(lookup) if is_known(task.task_id)]
    # A pattern that fits, such as `*.clean`, is a better explanation than a missing prefix.
    if not fitting and (guess := _mistaken_name(lookup, name, tasks)):
        meant += guess.tasks
    # If the code asks for both names, neither is a misspelling of the other.
    asked = {each for pull in lookup.use.task.pulls for each in pull.task_ids or ()}
    return bool(meant) and asked.isdisjoint(task.task_id for task in meant)


def guess_by_key(lookup: Lookup) -> Guess | None:
    key = lookup.use.pull.key
    if key is None or not is_known(key):
        return None
    pushers = lookup.links.seen_pushers(key)
    if lookup.is_own_dag:
        pushers = list(filter(lookup.runs_before, pushers))
    if len(pushers) != 1:
        return None
    what = "returns a value" if key == RETURN_KEY else "pushes this key"
    return Guess(pushers, f"it is the only {'upstream ' * lookup.is_own_dag}task that {what}")


def idle_function(lookup: Lookup, name: str) -> Note | None:
    """The function of this name, if no task of the DAG runs it or has the name in a group."""
    dag = lookup.links.dag
    if _mistaken_name(lookup, name, list(dag.tasks)):
        return None
    return next((function for function in dag.functions if function.text == name), None)


def too_late(lookup: Lookup, tasks: list[Task]) -> str:
    """A clause for after the names of the tasks, if they all run after the one that pulls."""
    if not all(map(lookup.runs_after, tasks)):
        return ""
    return f", which run{'s' * (len(tasks) == 1)} after {quoted(lookup.use.task.task_id)}"


def _other_tasks(lookup: Lookup) -> list[Task]:
    return [task for task in lookup.links.dag.tasks if task is not lookup.use.task]


def _earlier_if_any(lookup: Lookup, tasks: list[Task]) -> list[Task]:
    not_later = [task for task in tasks if not lookup.runs_after(task)]
    return list(filter(lookup.runs_before, tasks)) or not_later or tasks


def _mistaken_name(lookup: Lookup, name: str, tasks: list[Task]) -> Guess | None:
    if grouped := [task for task in tasks if lacks_prefix(name, task)]:
        reason = "a task in a group has the group's id in front of its own"
        return Guess(_earlier_if_any(lookup, grouped), reason)
    if running := [task for task in tasks if task.function_name == name]:
        reason = f"{quoted(name)} is the function's name, not the task's id"
        return Guess(_earlier_if_any(lookup, running), reason)
    return None


def _near_misses(name: str, tasks: list[Task]) -> list[Task]:
    """The tasks whose id, with or without its group prefix, the name nearly spells."""
    spellings = ((task, {task.task_id, task.task_id.rpartition(".")[2]}) for task in tasks)
    return [task for task, ids in spellings if any(is_near_miss(name, each) for each in ids)]
