"""A task pulls a value that was stored with `xcom_storage.save`, and does not load it.

After `--fix`, the producer pushes a path and each reader calls `xcom_storage.load`. A reader that
is added later without it gets the path as a string, and may well run green on that.

Bad:

```python
import xcom_storage

@task
def extract():
    return xcom_storage.save([{"id": 1}, {"id": 2}])

@task
def count(orders):
    print(len(orders))

with DAG("orders"):
    count(extract())
```

Good:

```python
import xcom_storage

@task
def extract():
    return xcom_storage.save([{"id": 1}, {"id": 2}])

@task
def count(orders):
    orders = xcom_storage.load(orders)
    print(len(orders))

with DAG("orders"):
    count(extract())
```
"""

from collections.abc import Iterator

from xcomlint.model.dag import PullVia
from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.links import Link
from xcomlint.model.names import is_known
from xcomlint.model.span import Note
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.reporting import Fault, pull_findings, pulls
from xcomlint.rules.wording import quoted

CODE = "XCM211"


def check(project: ProjectModel) -> Iterator[Finding]:
    return pull_findings(project, CODE, lambda use: bool(_unloaded(use)), _describe)


def _unloaded(use: PullUse) -> list[Link]:
    links, consumer, pull = use
    if pull.loaded or pull.ignored or not any(map(is_known, pull.task_ids or ())):
        return []
    return [
        link for link in links.sources(consumer, pull) if link.push.content.saved and link.certain
    ]


def _describe(use: PullUse) -> Fault:
    link = _unloaded(use)[0]
    return Fault(
        f"{pulls(use)} from {quoted(link.producer.task_id)} and does not load it, so it gets the "
        "path from `xcom_storage.save` instead of the data",
        _remedy(link),
        (Note(link.push.span, "saved here"),),
    )


def _remedy(link: Link) -> str:
    pull, load = link.pull, "xcom_storage.load"
    if pull.via is PullVia.CALL:
        return f"wrap the pull in `{load}(...)`"
    if pull.via is PullVia.ARGUMENT and pull.parameter and not (pull.nested or pull.transformed):
        return f"start the function with `{pull.parameter} = {load}({pull.parameter})`"
    return f"only Python code can call `{load}`: read the value in a task, and push what is needed"
