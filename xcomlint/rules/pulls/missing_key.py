"""Why a task has no row under a key, and how to mend the pull or the task."""

from xcomlint.model.dag import PullVia, PushVia, Runs, Task
from xcomlint.model.finding import Correction
from xcomlint.model.index import PullUse
from xcomlint.model.names import RETURN_KEY
from xcomlint.model.payload import Shape
from xcomlint.rules.pulls.guesses import guess_by_key, nearest
from xcomlint.rules.pulls.reporting import Fault, corrected, defined_here, named_tasks, pulls
from xcomlint.rules.wording import listed, literal, quoted


def own_keys(task: Task) -> list[str]:
    return [push.key for push in task.pushes if push.key != RETURN_KEY]


def similar_key(key: str | None, tasks: list[Task]) -> str | None:
    return nearest(key, (each for task in tasks for each in own_keys(task))) if key else None


def describe_missing_key(use: PullUse) -> Fault:
    links, consumer, pull = use
    if pull.task_ids is None:
        close = similar_key(pull.key, list(links.dag.tasks))
        remedy = f"did you mean key {quoted(close)}?" if close else "push it in an upstream task"
        message = f"{pulls(use)}, which no task of the DAG pushes, so it gets None"
        return Fault(message, remedy, corrections=_corrections(use, list(links.dag.tasks)))
    first, *others = named_tasks(use)
    key = pull.key or RETURN_KEY
    cause, remedy = _no_return(first) if key == RETURN_KEY else _no_such_key(use, first, key)
    if others:
        source = f"{listed(pull.task_ids)}, none of which pushes it"
    elif first is consumer:
        source = f"itself, but {cause}"
    else:
        source = f"{quoted(first.task_id)}, which {cause}"
    by_key = pull.via is PullVia.ARGUMENT and key != RETURN_KEY and not first.multiple_outputs
    outcome = "fails" if by_key else "gets None"
    if pull.via is PullVia.EXPAND:
        outcome = "has nothing to expand over"
    message = f"{pulls(use)} from {source}; {quoted(consumer.task_id)} {outcome}"
    return Fault(message, remedy, (defined_here(first),), _corrections(use, [first, *others]))


def _corrections(use: PullUse, producers: list[Task]) -> tuple[Correction, ...]:
    """The task that does push the key, then the key that the task does push."""
    pull = use.pull
    found: tuple[Correction, ...] = ()
    if len(pull.task_ids or ()) == 1 and (guess := guess_by_key(use)):
        found += corrected(pull.id_literals, producers[0].task_id, guess.tasks[0].task_id)
    if close := similar_key(pull.key, producers):
        found += corrected(pull.key_literals, pull.key, close)
    return found


def _no_return(producer: Task) -> tuple[str, str]:
    """The cause, as a clause about the producer, and the remedy."""
    name = quoted(producer.task_id)
    if producer.do_xcom_push is False:
        return "has `do_xcom_push=False`", f"set `do_xcom_push=True` on {name}"
    if keys := own_keys(producer):
        remedy = f"pull it with `key={literal(keys[0])}`, or return the value from {name}"
        return f"returns nothing and pushes only {listed(keys)}", remedy
    if producer.runs is Runs.SENSOR:
        remedy = f"return `PokeReturnValue(is_done=True, xcom_value=...)` from {name}"
        return "is a sensor that stores no value", remedy
    if producer.runs is Runs.LIBRARY:
        return "pushes nothing", "pull from the task that produces the value"
    return "returns nothing", f"return the value from {name}; to order tasks only, use `>>`"


def _no_such_key(use: PullUse, producer: Task, key: str) -> tuple[str, str]:
    name = quoted(producer.task_id)
    keys = own_keys(producer)
    cause = f"pushes only {listed(keys)}" if keys else "never pushes that key"
    results = [push for push in producer.pushes if push.via is PushVia.RETURN]
    if guess := guess_by_key(use):
        other = guess.tasks[0].task_id
        return cause, f"pull from {quoted(other)}, which pushes {quoted(key)}"
    if close := similar_key(key, [producer]):
        return cause, f"did you mean key {quoted(close)}?"
    if producer.multiple_outputs and producer.do_xcom_push is False:
        return "has `do_xcom_push=False`", f"set `do_xcom_push=True` on {name}"
    if not producer.multiple_outputs and any(each.content.shape is Shape.DICT for each in results):
        remedy = f"set `multiple_outputs=True` on {name}, or pull the whole dict and index that"
        return "returns a dict without `multiple_outputs`, so its keys are not XCom keys", remedy
    push = f"push it in {name} with `ti.xcom_push(key={literal(key)}, value=...)`"
    if any(each.key == RETURN_KEY for each in producer.pushes) and not keys:
        drop = "the subscript" if use.pull.via is PullVia.ARGUMENT else "`key=`"
        return "only returns a value", f"leave out {drop} to get the return value, or {push}"
    return cause, push
