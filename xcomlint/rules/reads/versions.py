"""Pulls that Airflow 3 answers otherwise than their reader relies on."""

from xcomlint.model.choices import Choice
from xcomlint.model.dag import Indexes, PullVia, Task
from xcomlint.model.index import PullUse
from xcomlint.model.links import pushes_under
from xcomlint.model.names import RETURN_KEY, is_known
from xcomlint.model.outcomes import When
from xcomlint.model.reads import ANY_ITEM, TESTS, Guard, Need, Operation, Read
from xcomlint.model.span import Note
from xcomlint.model.value_type import Kind
from xcomlint.rules.pulls.lookups import named_tasks
from xcomlint.rules.pulls.missing_key import similar_key
from xcomlint.rules.pulls.reporting import Fault, is_local, pulls
from xcomlint.rules.reads.absence import gap_in
from xcomlint.rules.reads.fits import REFUSED_ITEMS, by_number, error_on, is_caught
from xcomlint.rules.reads.phrases import action
from xcomlint.rules.wording import literal, quoted

_ON_SEQUENCES = (Operation.ITERATE, Operation.UNPACK, Operation.SLICE)


def difference(use: PullUse) -> Fault | None:
    if use.links.dag.airflow_major != 3 or use.pull.unrendered or use.pull.task_ids is None:
        return None
    checks = (_choice_of_a_branch, _no_indexes, _bare_value, _holes, _all_runs, _ignored_default)
    return next(filter(None, (check(use) for check in checks)), None)


def _sole_producer(use: PullUse) -> Task | None:
    tasks = named_tasks(use) if is_local(use) and not use.pull.many else []
    return tasks[0] if tasks and pushes_under(tasks[0], use.pull.key) else None


def _whole_reads(use: PullUse) -> list[Read]:
    return [read for read in use.pull.reads if not read.path and not read.rendered_from]


def _does(use: PullUse, *operations: Operation) -> bool:
    return any(read.operation in operations for read in _whole_reads(use))


def _choice_of_a_branch(use: PullUse) -> Fault | None:
    branch = _sole_producer(use)
    if not branch or use.pull.key != RETURN_KEY or use.pull.ignored:
        return None
    links = use.links
    children = links.children(branch)

    def skips(choice: Choice) -> bool:
        names = [target.name for target in choice.targets]
        if not all(map(is_known, names)):
            return len(names) < len(children)
        chosen = [task for task in links.dag.tasks if task.task_id in names or task.group in names]
        return not all(
            any(task is child or links.is_upstream(task, child) for task in chosen)
            for child in children
        )

    if not any(choice.targets and skips(choice) for choice in branch.choices):
        return None
    name = literal(branch.task_id)
    return Fault(
        f"{pulls(use)} from the branch {quoted(branch.task_id)}; on Airflow 3 a branch that skips "
        "a task stores none, so the pull gives None",
        f'write `ti.xcom_pull(task_ids={name}, key="skipmixin_key")["followed"]` for the list of '
        "the tasks that it follows, or let the branch push its choice under a key",
    )


def _no_indexes(use: PullUse) -> Fault | None:
    producer = _sole_producer(use)
    if not (producer and producer.mapped and use.pull.map_indexes is Indexes.NONE):
        return None
    return Fault(
        f"{pulls(use)} from the mapped task {quoted(producer.task_id)} with `map_indexes=None`, "
        "which on Airflow 3 finds no instance and gives None",
        f"leave `map_indexes` out and write `task_ids=[{literal(producer.task_id)}]`, which gives "
        "a list of all instances' values",
    )


def _bare_value(use: PullUse) -> Fault | None:
    pull, producer = use.pull, _sole_producer(use)
    if not producer or not producer.mapped or producer.instances not in (None, 1):
        return None
    if pull.map_indexes or pull.via is PullVia.EXPAND or _does(use, Operation.TEST_TYPE):
        return None
    if pull.is_argument and not any(Kind.LIST in read.subject.kinds for read in _whole_reads(use)):
        return None  # only the result of a mapped group is unwrapped; a task's is a lazy sequence
    read = next((read for read in _whole_reads(use) if _takes_a_sequence(read, producer)), None)
    if read is None:
        return None
    name, count = quoted(producer.task_id), "has" if producer.instances else "may have"
    spelling = f"`ti.xcom_pull(task_ids=[{literal(producer.task_id)}])`"
    return Fault(
        f"{pulls(use)} from {name}, which {count} just one mapped instance; Airflow 3 then gives "
        f"the bare value, not a list, and the code {action(read)}",
        f"pull it with a list of ids, as in {spelling}, which always gives a list",
        (Note(read.span, "used as a list here"),),
    )


def _takes_a_sequence(read: Read, producer: Task) -> bool:
    """Whether the read is written for the list of all instances' values."""
    if read.caught or not {Kind.LIST, Kind.LAZY} & set(read.subject.kinds):
        return False
    item = read.subject.item
    if producer.instances == 1 and item and {Kind.LIST, Kind.TUPLE} & set(item.kinds):
        return False  # it may be written for the one list that it gets
    by_position = read.operation is Operation.SUBSCRIPT and by_number(read)
    return (
        by_position or read.operation in _ON_SEQUENCES or read.need in (Need.SIZED, *REFUSED_ITEMS)
    )


def _holes(use: PullUse) -> Fault | None:
    pull, producers = use.pull, named_tasks(use)
    fills_holes = pull.default and pull.map_indexes
    if len(producers) < 2 or not is_local(use) or fills_holes or _counts_on_places(use):
        return None
    if any(len(read.path) == 1 and read.operation in TESTS for read in pull.reads):
        return None
    for read in pull.reads:
        tasks = (each for each in _tripped_by(read, producers) if not each.mapped)
        if absence := next(filter(None, (gap_in(use, each) for each in tasks)), None):
            return Fault(
                f"{pulls(use)} from a list of tasks; when {absence.cause.text}, Airflow 3 leaves "
                f"None in the place of {quoted(absence.producer.task_id)}, where Airflow 2 left "
                "no hole",
                "drop the holes first: `[value for value in values if value is not None]`",
                (absence.cause, Note(read.span, "this relies on a list without holes")),
            )
    return None


def _counts_on_places(use: PullUse) -> bool:
    """Whether the code reads the list by position. A None in it is then XCM214."""
    positions = {read.name for read in _whole_reads(use) if read.operation is Operation.SUBSCRIPT}
    return _does(use, Operation.UNPACK) or not positions <= {"0", "-1"}


def _tripped_by(read: Read, producers: list[Task]) -> list[Task]:
    """The tasks whose None in the list the read would take for a value."""
    if Guard.CONDITION in read.guards or len(read.path) > 1 or read.rendered_from:
        return []
    if read.path:
        error = error_on(read, Kind.NONE)
        if error is None or is_caught(read, error):
            return []
        if read.path == (ANY_ITEM,):
            return producers
        return [producers[int(read.path[0])]] if read.as_pulled else []
    if read.operation is Operation.SUBSCRIPT and not read.caught:
        return [producers[int(read.name or 0)]]
    return producers if read.need in REFUSED_ITEMS and not read.caught else []


def _all_runs(use: PullUse) -> Fault | None:
    """A pull that finds nothing in another DAG, or its own new row, is left to XCM208."""
    pull = use.pull
    if not pull.prior_dates or pull.many or pull.map_indexes or pull.sees_own_push:
        return None
    producers = named_tasks(use) if pull.dag_id is None else []
    if not producers or producers[0].mapped or not pushes_under(producers[0], pull.key):
        return None
    takes_the_last = any(read.name == "-1" or read.need is Need.COMPARABLE for read in pull.reads)
    if takes_the_last or _does(use, Operation.TEST_TYPE):
        return None
    return Fault(
        f"{pulls(use)} from {quoted(producers[0].task_id)} with `include_prior_dates=True`; once "
        "two runs have stored it, Airflow 3 gives a list of all their values, not the newest",
        "add `map_indexes=-1`, which gives the newest value",
    )


def _ignored_default(use: PullUse) -> Fault | None:
    pull = use.pull
    if pull.default is None or pull.map_indexes or pull.many:
        return None
    untested = (read for read in _whole_reads(use) if Guard.NONE not in read.guards)
    if _does(use, *TESTS) and not any(error_on(read, Kind.NONE) for read in untested):
        return None
    producers = named_tasks(use) if is_local(use) else []
    if is_local(use) and (not producers or _is_always_there(use, producers[0])):
        return None
    if similar_key(pull.key, producers) and not pushes_under(producers[0], pull.key):
        return None  # a misspelt key, which XCM202 reports
    absence = gap_in(use, producers[0]) if producers else None
    when = f"when {absence.cause.text}" if absence else "when nothing is stored"
    mapped = any(each.mapped for each in producers)
    return Fault(
        f"{pulls(use)} with `default={pull.default}`, which Airflow 3 ignores: {when}, "
        "the pull gives None",
        "test the result for None"
        + ", or add `map_indexes=-1`, with which `default` counts" * (not mapped),
        (absence.cause,) if absence else (),
    )


def _is_always_there(use: PullUse, producer: Task) -> bool:
    pushes = pushes_under(producer, use.pull.key)
    sure = len(pushes) > 1 or any(each.when is not When.ON_FAILURE for each in pushes)
    return sure and gap_in(use, producer) is None
