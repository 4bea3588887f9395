"""A pull asks for a key that the task never pushes.

The pull gives `None`. The producer may return nothing, have `do_xcom_push=False`, or use another
key. `result["k"]` on a task's result asks for the XCom key `k`, which exists only with
`multiple_outputs`; without it the consumer fails. A result that is passed only to order two tasks,
and never read, is fine.

A pull with `dag_id=` is held to that DAG, if the project has it. Where the producer may push keys
that cannot be seen, only a near miss of a known key is reported.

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

from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.links import may_push
from xcomlint.model.names import HOLE
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.guesses import is_slip
from xcomlint.rules.pulls.lookups import Lookup, fails_everywhere, lookups_of
from xcomlint.rules.pulls.missing_key import describe_missing_key, misspelt_key, similar_key
from xcomlint.rules.pulls.reporting import Fault, allows_none, ids_tried, pull_findings

CODE = "XCM202"


def check(project: ProjectModel) -> Iterator[Finding]:
    def is_faulty(use: PullUse) -> bool:
        return not use.pull.ignored and fails_everywhere(project, use, _finds_no_key)

    def describe(use: PullUse) -> Fault:
        return describe_missing_key(lookups_of(project, use)[0])

    def has_producer(use: PullUse) -> bool:
        return not fails_everywhere(project, use, _names_only_absent_tasks)

    return pull_findings(project, CODE, is_faulty, describe, may_work=has_producer)


def _names_only_absent_tasks(lookup: Lookup) -> bool:
    return bool(lookup.names) and all(map(lookup.is_absent, lookup.names))


def _finds_no_key(lookup: Lookup) -> bool:
    pull, dag = lookup.use.pull, lookup.links.dag
    if pull.task_ids is None:
        if lookup.use.links.dag.airflow_major == 3:
            return False  # it reads only its own task, which is XCM204
        producers = list(dag.tasks)
        is_certain = not dag.more_tasks and not lookup.links.possible_pushers(pull.key)
    elif not _is_pushed(lookup) and _has_known_producers(lookup):
        # Of several tasks, as after a branch, only one has to have the key.
        tried = (lookup.links.tasks_named(name) for name in ids_tried(lookup.use))
        producers = lookup.producers + [task for tasks in tried for task in tasks]
        is_certain = not any(may_push(task, pull.key) for task in producers)
        if allows_none(pull) and all(task.running.is_empty for task in lookup.producers):
            return False
    else:
        return False
    if not is_certain or lookup.may_look_elsewhere:
        return misspelt_key(lookup, producers) is not None
    # A default says that the key may be absent, but it does not excuse a misspelling.
    return not pull.has_default or similar_key(pull.key, producers) is not None


def _is_pushed(lookup: Lookup) -> bool:
    """Whether a task that the pull names is seen to push that very key, as nearly always."""
    key, named = lookup.use.pull.key, map(lookup.links.tasks_named, lookup.names)
    return any(push.key == key for tasks in named for task in tasks for push in task.pushes)


def _has_known_producers(lookup: Lookup) -> bool:
    if not lookup.names or (HOLE in lookup.names and lookup.use.pull.key == HOLE):
        return False  # the call's arguments are unknown, and so may name another DAG
    return all(lookup.is_all_seen(name) and not is_slip(lookup, name) for name in lookup.names)
