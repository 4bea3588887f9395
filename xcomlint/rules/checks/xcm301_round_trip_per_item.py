"""A task pushes or pulls once for each item of the data.

Every push and pull is a round trip to the metadata database, and every push leaves a row there. In
a loop over data that adds up, however small each value is. Loops over a fixed list are fine.

Bad:

```python
import csv

@task
def check_shipments(ti=None):
    with open("/data/shipments.csv") as lines:
        for row in csv.DictReader(lines):
            ti.xcom_push(key=f"late_{row['id']}", value=row["status"] == "late")

with DAG("shipments"):
    check_shipments()
```

Good:

```python
import csv

@task
def check_shipments(ti=None):
    with open("/data/shipments.csv") as lines:
        late = sum(row["status"] == "late" for row in csv.DictReader(lines))
    ti.xcom_push(key="late", value=late)

with DAG("shipments"):
    check_shipments()
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.names import HOLE, is_known
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.reporting import Fault, from_tasks, pull_findings, pulls
from xcomlint.rules.pushes.payloads import heavy_uses
from xcomlint.rules.pushes.reporting import push_finding, pushed, readers_of

CODE = "XCM301"

COST = "for each item of the data, which costs a database round trip each time"


def check(project: ProjectModel) -> Iterator[Finding]:
    yield from pull_findings(project, CODE, _is_for_each_item, _describe_pull)
    for site in project.push_sites.values():
        uses = [use for use in site if use.push.loop]
        if not uses or heavy_uses(project, site):
            continue
        push = uses[0].push
        assert push.loop is not None
        remedy = (
            "push once, after the loop: each push replaces the one before it"
            if is_known(push.key)
            else "push one summary after the loop, or write the items to object storage and push "
            "the path"
        )
        message = f"{pushed(uses, 'a value')} {COST}"
        finding = Finding(CODE, push.span, message, remedy, related=(push.loop,))
        yield push_finding(finding, uses, readers_of(project, uses))


def _is_for_each_item(use: PullUse) -> bool:
    """A loop whose items are task ids has no more turns than the DAG has tasks."""
    return bool(use.pull.loop) and use.pull.task_ids != (HOLE,)


def _describe_pull(use: PullUse) -> Fault:
    pull = use.pull
    assert pull.loop
    remedy = "pull once, before the loop"
    if pull.map_indexes:
        remedy += ": without `map_indexes`, one pull gives the values of all instances"
    elif not all(map(is_known, [pull.key or "", *(pull.task_ids or ())])):
        remedy = f"have the producer push the items as one value or one stored file, and {remedy}"
    return Fault(f"{pulls(use)}{from_tasks(pull)} {COST}", remedy, (pull.loop,))
