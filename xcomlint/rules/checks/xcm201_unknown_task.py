"""A pull names a task that the DAG does not have.

Airflow raises no error: the pull gives `None`, and the run goes on with it. The usual causes are a
typo, a renamed task, a function's name in place of the task's id, and a missing group prefix, which
is needed even inside the group.

Bad:

```python
@task
def choose():
    return "day=2025-03-01"

@task
def compact(ti=None):
    print(ti.xcom_pull(task_ids="choose"))

with DAG("compaction"), TaskGroup("daily"):
    choose() >> compact()
```

Good:

```python
@task
def choose():
    return "day=2025-03-01"

@task
def compact(ti=None):
    print(ti.xcom_pull(task_ids="daily.choose"))

with DAG("compaction"), TaskGroup("daily"):
    choose() >> compact()
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.guesses import guess_by_key, guess_by_name
from xcomlint.rules.pulls.reporting import (
    Fault,
    corrected,
    defined_here,
    is_local,
    pull_findings,
    pulls,
)
from xcomlint.rules.wording import listed, quoted

CODE = "XCM201"


def check(project: ProjectModel) -> Iterator[Finding]:
    return pull_findings(project, CODE, _is_faulty, _describe)


def _is_faulty(use: PullUse) -> bool:
    if use.links.dag.more_tasks or not is_local(use) or not (missing := _missing(use)):
        return False
    # A default says that the task may be absent, but it does not excuse a misspelling.
    return not use.pull.has_default or guess_by_name(use, missing[0]) is not None


def _missing(use: PullUse) -> list[str]:
    return [name for name in use.pull.task_ids or () if not use.links.tasks_named(name)]


def _describe(use: PullUse) -> Fault:
    links, consumer, pull = use
    missing = _missing(use)
    message = (
        f"{pulls(use)} from {listed(missing)}, but DAG {quoted(links.dag.dag_id)} has no such "
        f"task, so it gets {'no value for it' if pull.many else 'None'}"
    )
    if guess := guess_by_name(use, missing[0]) or guess_by_key(use):
        meant = listed((task.task_id for task in guess.tasks), "or")
        remedy = f"pull from {meant}" + (f": {guess.reason}" if guess.reason else "")
        edits = corrected(pull.id_literals, missing[0], *(task.task_id for task in guess.tasks))
        related = (defined_here(guess.tasks[0]),)
        return Fault(f"{message}; did you mean {meant}?", remedy, related, edits)
    upstream = f"; directly upstream: {listed(consumer.upstream)}" if consumer.upstream else ""
    return Fault(message, f"name a task of this DAG, or give `dag_id=` for another's{upstream}")
