"""A pull looks in a try or a run that cannot hold the value.

A task's rows are deleted each time it starts, so a retry, or the next poke of a sensor in
`reschedule` mode, sees none of them. Keep a checkpoint outside XCom. Reading a value from an
earlier run with `include_prior_dates=True`, in a callback, or after a deferral is fine; but
`include_prior_dates` includes the present run, so pull before you push.

A pull with `dag_id=` looks in that DAG's run with the caller's run id. A run that was triggered, or
started by assets or by another schedule, has an id of its own. From Airflow 3.2.2 this holds even
with `include_prior_dates=True`.

Bad:

```python
@task(retries=1, retry_delay=0)
def send(ti=None):
    sent = ti.xcom_pull(task_ids="send", key="sent") or 0
    print(sent)
    ti.xcom_push(key="sent", value=sent + 100)
    if sent == 0:
        raise ConnectionError("the mail server hung up")

with DAG("newsletter"):
    send()
```

Good:

```python
@task(retries=1, retry_delay=0)
def send(run_id=None):
    sent = int(Variable.get(f"sent_{run_id}", 0))
    print(sent)
    Variable.set(f"sent_{run_id}", str(sent + 100))
    if sent == 0:
        raise ConnectionError("the mail server hung up")

with DAG("newsletter"):
    send()
```
"""

from collections.abc import Iterator
from functools import partial

from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.reads import Operation
from xcomlint.model.span import Note
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.other_runs import RunIds
from xcomlint.rules.pulls.own_rows import reads_cleared_row
from xcomlint.rules.pulls.reporting import Fault, fault_findings, is_local, pull_findings, pulls
from xcomlint.rules.reads.fits import by_number
from xcomlint.rules.wording import quoted

CODE = "XCM208"

_ON_LISTS = (Operation.ITERATE, Operation.SLICE, Operation.TEST_TYPE)


def check(project: ProjectModel) -> Iterator[Finding]:
    # The first of a chain of tasks that share one function expects to find nothing.
    yield from pull_findings(project, CODE, _is_faulty, _describe, is_expected=lambda _: True)
    yield from pull_findings(project, CODE, _reads_own_push, _describe_own_push)
    yield from fault_findings(project, CODE, partial(_other_run, RunIds(project)))


def _is_faulty(use: PullUse) -> bool:
    return is_local(use) and reads_cleared_row(use)


def _describe(use: PullUse) -> Fault:
    push = next(push for push in use.task.pushes if push.key == use.pull.key)
    return Fault(
        f"{pulls(use)} from itself before pushing it; Airflow clears a task's rows before each try "
        "or rescheduled poke, so it never finds one",
        "keep the checkpoint in object storage, or in a Variable whose name holds the run id; for "
        "the value of an earlier run, pass `include_prior_dates=True`",
        (Note(push.span, "pushed here, and cleared when the task next starts"),),
    )


def _reads_own_push(use: PullUse) -> bool:
    links, task, pull = use
    is_own = pull.task_ids in (None, (task.task_id,)) and pull.dag_id is None
    # Airflow 3 gives the values of all runs as a list, which the code may be written for.
    wants_all = links.dag.airflow_major == 3 and any(
        not read.path and (read.operation in _ON_LISTS or by_number(read)) for read in pull.reads
    )
    return (
        is_own and pull.prior_dates and pull.sees_own_push and not (pull.in_callback or wants_all)
    )


def _describe_own_push(use: PullUse) -> Fault:
    push = next(push for push in use.task.pushes if push.key == use.pull.key)
    return Fault(
        f"{pulls(use)} from itself after pushing it; `include_prior_dates` includes this run, so "
        "it gets the value that it has just pushed",
        "pull the earlier run's value before the push",
        (Note(push.span, "pushed here, in this run"),),
    )


def _other_run(run_ids: RunIds, use: PullUse) -> Fault | None:
    if (reason := run_ids.why_no_run(use)) is None:
        return None
    even = ", on Airflow 3 even with `include_prior_dates`" if use.pull.prior_dates else ""
    if use.links.dag.airflow_major == 3:
        suggestion = "give the pull the other run's id as `run_id=`, or pass the value"
    else:
        suggestion = "pass the value"
    return Fault(
        f"{pulls(use)} from the run of DAG {quoted(use.pull.dag_id or '')} that has its own run's "
        f"id{even}; {reason.text}, so it gets None",
        suggestion + ' in `conf` of the trigger, or trigger with `trigger_run_id="{{ run_id }}"`',
        (reason,),
    )
