"""A pull names no task, so on Airflow 3 it reads only the calling task.

Airflow 2 searched every task of the run for the key. Airflow 3 looks at the caller's own rows and
gives `None`. The rule is silent unless the Airflow version is known to be 3; run
`xcomlint check --airflow-version 3` on an Airflow 2 repository to find these before an upgrade.

Bad:

```python
@task
def open_batch(ti=None):
    ti.xcom_push(key="batch_id", value="batch-17")

@task
def close_batch(ti=None):
    print(ti.xcom_pull(key="batch_id"))

with DAG("batches"):
    open_batch() >> close_batch()
```

Good:

```python
@task
def open_batch(ti=None):
    ti.xcom_push(key="batch_id", value="batch-17")

@task
def close_batch(ti=None):
    print(ti.xcom_pull(task_ids="open_batch", key="batch_id"))

with DAG("batches"):
    open_batch() >> close_batch()
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.guesses import too_late
from xcomlint.rules.pulls.lookups import Lookup
from xcomlint.rules.pulls.own_rows import may_read_itself, reads_cleared_row
from xcomlint.rules.pulls.reporting import Fault, defined_here, is_local, pull_findings, pulls
from xcomlint.rules.wording import listed, literal

CODE = "XCM204"


def check(project: ProjectModel) -> Iterator[Finding]:
    return pull_findings(project, CODE, _is_faulty, _describe)


def _is_faulty(use: PullUse) -> bool:
    links, _, pull = use
    if pull.task_ids is not None or links.dag.airflow_major != 3 or not is_local(use):
        return False
    # A DAG's callback may be handed any task's `ti`.
    return not (pull.in_callback or may_read_itself(use) or reads_cleared_row(use))


def _describe(use: PullUse) -> Fault:
    links, consumer, pull = use
    message = f"{pulls(use)} without `task_ids`, which on Airflow 3 reads only its own rows"
    others = [task for task in links.seen_pushers(pull.key) if task is not consumer]
    pushers = [task for task in others if links.is_upstream(task, consumer)] or others
    if not pushers:
        return Fault(f"{message}, so it gets None", "name the task that pushes it in `task_ids=`")
    names = [task.task_id for task in pushers]
    late = too_late(Lookup(use, links), pushers[-1:])
    return Fault(
        f"{message}, so it gets None instead of the value from {listed(names, 'or')}",
        f"name the producer: `task_ids={literal(names[-1])}`{late}",
        (defined_here(pushers[-1]),),
    )
