"""A reader can run without its producer's value, and then fails on the `None` that it gets.

A trigger rule such as `none_failed` or `all_done` lets a task run after a branch has skipped its
producer, or after that has failed. A key that is pushed only in an `except` block or a failure
callback is missing from every good run. The rule plays such runs through, and reports a use that
no test, condition or `except` protects.

An argument such as `result["key"]` fails before the task's code starts, so there no test helps.

Bad:

```python
from airflow.exceptions import AirflowSkipException

@task
def new_files(params=None):
    if not params["files"]:
        raise AirflowSkipException("nothing new")
    return params["files"]

@task(trigger_rule="none_failed")
def report(files):
    print(len(files))

with DAG("intake", params={"files": []}):
    report(new_files())
```

Good:

```python
from airflow.exceptions import AirflowSkipException

@task
def new_files(params=None):
    if not params["files"]:
        raise AirflowSkipException("nothing new")
    return params["files"]

@task(trigger_rule="none_failed")
def report(files):
    print(len(files or []))

with DAG("intake", params={"files": []}):
    report(new_files())
```
"""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from xcomlint.model.dag import Indexes, PullVia, Task
from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.names import RETURN_KEY
from xcomlint.model.outcomes import DEFAULT_RULE
from xcomlint.model.reads import Guard, Read
from xcomlint.model.value_type import Kind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.lookups import named_tasks
from xcomlint.rules.pulls.reporting import Fault, fault_findings, is_local
from xcomlint.rules.reads.absence import Absence, absence_of
from xcomlint.rules.reads.fits import error_on, is_caught
from xcomlint.rules.reads.misfits import missing_field, wrong_type
from xcomlint.rules.reads.phrases import action
from xcomlint.rules.reads.reporting import Misread, is_for_mapping, listed_producer, read_findings
from xcomlint.rules.reads.versions import difference
from xcomlint.rules.wording import quoted, value_of

CODE = "XCM214"


def check(project: ProjectModel) -> Iterator[Finding]:
    return chain(
        fault_findings(project, CODE, _missing_argument),
        read_findings(project, CODE, partial(_judge, project)),
    )


def _judge(project: ProjectModel, use: PullUse, read: Read) -> Misread | None:
    error = error_on(read, Kind.NONE) if read.as_pulled else None
    if error is None or {Guard.NONE, Guard.CONDITION} & set(read.guards):
        return None
    # Unlike a wrong type, None comes only now and then, so a broad `except` may be meant for it.
    if read.broadly_caught or is_caught(read, error):
        return None
    producer = _producer(use, read)
    absence = producer and absence_of(use.links, use.task, producer, use.pull.key)
    if not absence or _unresolved(use) or difference(use):
        return None
    if wrong_type(project, use, read) or missing_field(project, use, read):
        return None
    in_template = use.pull.via in (PullVia.TEMPLATE, PullVia.FORMATTED)
    guard = "give it a fallback with `or`" if in_template else "test the value for None first"
    return Misread(
        f"{_runs_anyway(use, absence)} is then None, but the code {action(read)}",
        guard + _or_wait(absence),
        "may be None",
        (absence.cause,),
    )


def _producer(use: PullUse, read: Read) -> Task | None:
    """The task that the value is from, if the pull gives None when that has stored nothing."""
    pull, is_3 = use.pull, use.links.dag.airflow_major == 3
    if not is_local(use) or pull.in_callback or is_for_mapping(use):
        return None
    if pull.default is not None or pull.map_indexes in (Indexes.SEVERAL, Indexes.UNKNOWN):
        return None
    if pull.many:
        return listed_producer(use, read) if is_3 else None
    if pull.task_ids is None:
        pushers = [] if is_3 else use.links.possible_pushers(pull.key)
        return pushers[0] if len(pushers) == 1 else None
    producer = next(iter(named_tasks(use)), None)
    # Airflow 3 gives an empty sequence for a mapped task's results.
    is_empty = producer and producer.mapped and not producer.mapped_group and pull.is_argument
    return None if is_empty and use.links.dag.airflow_major != 2 else producer


def _unresolved(use: PullUse) -> Absence | None:
    """Airflow itself fails a task whose argument is a key that is missing."""
    links, task, pull = use
    if pull.via is not PullVia.ARGUMENT or pull.key == RETURN_KEY or not is_local(use):
        return None
    strict = (each for each in named_tasks(use) if each.multiple_outputs is False)
    producer = next((each for each in strict if not each.mapped), None)
    return producer and absence_of(links, task, producer, pull.key)


def _missing_argument(use: PullUse) -> Fault | None:
    if (absence := _unresolved(use)) is None:
        return None
    return Fault(
        f"{_runs_anyway(use, absence)} is then missing, and as it is an argument, the task fails "
        "with XComNotFound before its code starts",
        "pull the key inside the task and test it for None" + _or_wait(absence),
        (absence.cause,),
    )


def _runs_anyway(use: PullUse, absence: Absence) -> str:
    rule = use.task.running.trigger_rule or ""
    by_rule = f" under `{rule}`" if absence.by_trigger_rule and rule != DEFAULT_RULE else ""
    return (
        f"task {quoted(use.task.task_id)} also runs{by_rule} when {absence.cause.text}; "
        f"{value_of(use.pull.key)} of {quoted(absence.producer.task_id)}"
    )


def _or_wait(absence: Absence) -> str:
    wait = f", or let the task run only when {quoted(absence.producer.task_id)} has succeeded"
    return wait if absence.by_trigger_rule else ""
