"""Why a task has no row under a key, and how to mend the pull or the task."""

from xcomlint.model.dag import PullVia, PushVia, Runs, Task
from xcomlint.model.finding import Correction
from xcomlint.model.links import may_push
from xcomlint.model.names import RETURN_KEY, is_known
from xcomlint.model.payload import Shape
from xcomlint.model.spelling import is_near_miss, nearest
from xcomlint.rules.pulls.guesses import Guess, guess_by_key, too_late
from xcomlint.rules.pulls.lookups import Lookup
from xcomlint.rules.pulls.reporting import Fault, corrected, defined_here, pulls
from xcomlint.rules.wording import listed, literal, quoted


def own_keys(task: Task) -> list[str]:
    return [push.key for push in task.pushes if push.key != RETURN_KEY]


def similar_key(key: str | None, tasks: list[Task]) -> str | None:
    return nearest(key, (each for task in tasks for each in own_keys(task))) if key else None


def misspelt_key(lookup: Lookup, producers: list[Task]) -> str | None:
    """The known key that the pull's is a near miss of, whatever else the tasks may push."""
    _, consumer, pull = lookup.use
    keys = dict.fromkeys([*(key for task in producers for key in own_keys(task)), RETURN_KEY])
    if pull.key is None or not is_known(pull.key) or pull.key in keys:
        return None
    # If the code asks for both names, neither is a misspelling of the other.
    asked = {each.key for each in consumer.pulls if each.task_ids == pull.task_ids}
    return next((key for key in keys if key not in asked and is_near_miss(pull.key, key)), None)


def describe_missing_key(lookup: Lookup) -> Fault:
    _, consumer, pull = use = lookup.use
    if pull.task_ids is None:
        return _pushed_by_no_task(lookup)
    first, *others = producers = lookup.producers
    key = pull.key or RETURN_KEY
    meant = _meant_key(lookup, producers)
    if meant and any(may_push(task, key) for task in producers):
        cause, remedy = f"is seen to push {quoted(meant)} instead", _did_you_mean(meant)
    elif key == RETURN_KEY:
        cause, remedy = _no_return(first)
    else:
        cause, remedy = _no_such_key(lookup, first, key)
    there = "" if lookup.is_own_dag else f" of DAG {quoted(lookup.links.dag.dag_id)}"
    if others:
        source = f"{listed(task.task_id for task in producers)}{there}, none of which pushes it"
    elif first is consumer:
        source = f"itself, but {cause}"
    else:
        source = f"{quoted(first.task_id)}{there}, which {cause}"
    by_key = pull.via is PullVia.ARGUMENT and key != RETURN_KEY and not first.multiple_outputs
    outcome = "fails" if by_key else "gets None"
    if pull.via is PullVia.EXPAND:
        outcome = "has nothing to expand over"
    message = f"{pulls(use)} from {source}; {quoted(consumer.task_id)} {outcome}"
    return Fault(message, remedy, (defined_here(first),), _corrections(lookup, producers, meant))


def _pushed_by_no_task(lookup: Lookup) -> Fault:
    links, key = lookup.links, lookup.use.pull.key
    tasks = list(links.dag.tasks)
    meant = _meant_key(lookup, tasks)
    dag = "the DAG" if lookup.is_own_dag else f"DAG {quoted(links.dag.dag_id)}"
    pushes = "is seen to push" if links.dag.more_tasks or links.possible_pushers(key) else "pushes"
    message = f"{pulls(lookup.use)}, which no task of {dag} {pushes}, so it gets None"
    if meant is None:
        return Fault(message, "push it in an upstream task")
    pushers = [task for task in tasks if meant in own_keys(task)]
    if pushers and (late := too_late(lookup, pushers)):
        source = listed(task.task_id for task in pushers)
        return Fault(message, f"did you mean key {quoted(meant)} of {source}{late}?")
    return Fault(message, _did_you_mean(meant), corrections=_corrections(lookup, tasks, meant))


def _meant_key(lookup: Lookup, producers: list[Task]) -> str | None:
    return misspelt_key(lookup, producers) or similar_key(lookup.use.pull.key, producers)


def _other_pusher(lookup: Lookup) -> Guess | None:
    """A task that may push the key only by computing it is no better than the one that is named."""
    guess, key = guess_by_key(lookup), lookup.use.pull.key
    return guess if guess and any(push.key == key for push in guess.tasks[0].pushes) else None


def _did_you_mean(key: str) -> str:
    return f"did you mean key {quoted(key)}?"


def _corrections(lookup: Lookup, producers: list[Task], key: str | None) -> tuple[Correction, ...]:
    """Two kinds of edit: name a task that pushes this key, or a key that this task pushes."""
    pull = lookup.use.pull
    found: tuple[Correction, ...] = ()
    if len(lookup.names) == 1 and (guess := _other_pusher(lookup)):
        found += corrected(pull.id_literals, producers[0].task_id, guess.tasks[0].task_id)
    return found + (corrected(pull.key_literals, pull.key, key) if key else ())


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


def _no_such_key(lookup: Lookup, producer: Task, key: str) -> tuple[str, str]:
    name = quoted(producer.task_id)
    keys = own_keys(producer)
    cause = f"pushes only {listed(keys)}" if keys else "never pushes that key"
    results = [push for push in producer.pushes if push.via is PushVia.RETURN]
    if guess := _other_pusher(lookup):
        other = guess.tasks[0].task_id
        return cause, f"pull from {quoted(other)}, which pushes {quoted(key)}"
    if close := _meant_key(lookup, [producer]):
        return cause, _did_you_mean(close)
    if producer.multiple_outputs and producer.do_xcom_push is False:
        return "has `do_xcom_push=False`", f"set `do_xcom_push=True` on {name}"
    if not producer.multiple_outputs and any(each.content.shape is Shape.DICT for each in results):
        remedy = f"set `multiple_outputs=True` on {name}, or pull the whole dict and index that"
        return "returns a dict without `multiple_outputs`, so its keys are not XCom keys", remedy
    push = f"push it in {name} with `ti.xcom_push(key={literal(key)}, value=...)`"
    if any(each.key == RETURN_KEY for each in producer.pushes) and not keys:
        drop = "the subscript" if lookup.use.pull.via is PullVia.ARGUMENT else "`key=`"
        return "only returns a value", f"leave out {drop} to get the return value, or {push}"
    return cause, push
