"""A task pulls from a task that is not upstream of it.

A pull never waits. Without a dependency it gives the value when the scheduler happens to have run
the producer first, and `None` otherwise. Passing a task's result or `.output` as an argument adds
the dependency; `xcom_pull`, a Jinja pull and `f"{task.output}"` do not. Callbacks and sensors that
poll for a value are fine.

Bad:

```python
@task
def exchange_rate():
    return 1.08

@task
def convert(ti=None):
    print(ti.xcom_pull(task_ids="exchange_rate"))

with DAG("sales"):
    convert() >> exchange_rate()
```

Good:

```python
@task
def exchange_rate():
    return 1.08

@task
def convert(ti=None):
    print(ti.xcom_pull(task_ids="exchange_rate"))

with DAG("sales"):
    exchange_rate() >> convert()
```
"""

from collections.abc import Iterator

from xcomlint.model.dag import PullVia
from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.names import is_known
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.ordering import late_producers
from xcomlint.rules.pulls.reporting import Fault, defined_here, is_local, pull_findings, pulls
from xcomlint.rules.wording import quoted

CODE = "XCM203"


def check(project: ProjectModel) -> Iterator[Finding]:
    return pull_findings(project, CODE, _is_faulty, _describe)


def _is_faulty(use: PullUse) -> bool:
    _, consumer, pull = use
    if pull.in_callback or pull.has_default or not is_local(use):
        return False
    return is_known(consumer.task_id) and bool(late_producers(use))


def _describe(use: PullUse) -> Fault:
    links, consumer, pull = use
    producer = late_producers(use)[0]
    first, then = quoted(producer.task_id), quoted(consumer.task_id)
    if links.is_upstream(consumer, producer):
        outcome = "which runs after it, so it always gets None"
        remedy = f"reorder the tasks so that {first} runs before {then}"
    else:
        outcome = f"which is not upstream of it, so it gets None unless {first} happens to be done"
        how = "with `>>`" if consumer.span.path.endswith(".py") else "under `dependencies`"
        remedy = f"make {then} wait for {first}: add the dependency {how}"
    if pull.via is PullVia.FORMATTED:
        remedy += "; an output that is formatted into a string adds none"
    return Fault(f"{pulls(use)} from {first}, {outcome}", remedy, (defined_here(producer),))
