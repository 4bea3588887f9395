"""A pull asks for a key that the task never pushes.

The pull gives `None`. The producer may return nothing, have `do_xcom_push=False`, or use another
key. `result["k"]` on a task's result asks for the XCom key `k`, which exists only with
`multiple_outputs`; without it the consumer fails. A result that is passed only to order two tasks,
and never read, is fine.

Bad:

```python
@task
def pick_channel(ti=None):
    ti.xcom_push(key="channel", value="stable")

@task
def publish(ti=None):
    print(ti.xcom_pull(task_ids="pick_channel"))

with DAG("release"):
    pick_channel() >> publish()
```

Good:

```python
@task
def pick_channel(ti=None):
    ti.xcom_push(key="channel", value="stable")

@task
def publish(ti=None):
    print(ti.xcom_pull(task_ids="pick_channel", key="channel"))

with DAG("release"):
    pick_channel() >> publish()
```
"""

from collections.abc import Iterator
from itertools import chain

from xcomlint.model.dag import Task
from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.links import may_push
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.missing_key import describe_missing_key, similar_key
from xcomlint.rules.pulls.reporting import (
    ids_tried,
    is_local,
    named_tasks,
    pull_findings,
    searches_dag,
)

CODE = "XCM202"


def check(project: ProjectModel) -> Iterator[Finding]:
    return pull_findings(project, CODE, _is_faulty, describe_missing_key)


def _is_faulty(use: PullUse) -> bool:
    links, _, pull = use
    if pull.ignored or not is_local(use):
        return False
    if searches_dag(use):
        if links.possible_pushers(pull.key):
            return False
        producers = list(links.dag.tasks)
    else:
        producers = named_tasks(use)
        # Of several tasks, as after a branch, only one has to have the key.
        tried = (task for name in ids_tried(use) for task in links.tasks_named(name))
        if not producers or any(may_push(t, pull.key) for t in chain(producers, tried)):
            return False
        if pull.tested and all(map(_is_placeholder, producers)):
            return False
    # A default says that the key may be absent, but it does not excuse a misspelling.
    return not pull.has_default or similar_key(pull.key, producers) is not None


def _is_placeholder(task: Task) -> bool:
    """As the empty arm of a branch is."""
    return task.operator in ("EmptyOperator", "DummyOperator")
