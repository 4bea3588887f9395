"""A task pulls its own value from an earlier try or poke, which Airflow has cleared.

A task's rows are deleted each time it starts, so a retry, or the next poke of a sensor in
`reschedule` mode, sees none of them. Keep a checkpoint outside XCom. Reading a value from an
earlier run with `include_prior_dates=True`, in a callback, or after a deferral is fine.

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

from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.span import Note
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.own_rows import reads_cleared_row
from xcomlint.rules.pulls.reporting import Fault, is_local, pull_findings, pulls

CODE = "XCM208"


def check(project: ProjectModel) -> Iterator[Finding]:
    # The first of a chain of tasks that share one function expects to find nothing.
    return pull_findings(project, CODE, _is_faulty, _describe, is_expected=lambda _: True)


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
