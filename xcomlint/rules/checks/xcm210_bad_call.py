"""A push or pull call cannot work as written.

`xcom_pull` takes `task_ids`, not `task_id`, and its second positional parameter is `dag_id`, so a
key in that place silently gives `None`. Airflow 3 also has no `self.xcom_push` or `self.xcom_pull`
on operators and refuses `key=None`; those two are reported only when the version is known to be 3.

Bad:

```python
@task
def stamp(ti=None):
    ti.xcom_push(key="batch", value="batch-17")

@task
def report(ti=None):
    print(ti.xcom_pull("stamp", "batch"))

with DAG("stock"):
    stamp() >> report()
```

Good:

```python
@task
def stamp(ti=None):
    ti.xcom_push(key="batch", value="batch-17")

@task
def report(ti=None):
    print(ti.xcom_pull(task_ids="stamp", key="batch"))

with DAG("stock"):
    stamp() >> report()
```
"""

from collections.abc import Iterator

from xcomlint.model.facts import MisuseKind
from xcomlint.model.finding import Finding
from xcomlint.rules.misuses import misuse_findings
from xcomlint.rules.project import ProjectModel

CODE = "XCM210"

TEXTS = {
    MisuseKind.BAD_ARGUMENTS: (
        "this call raises TypeError and fails {task}: {detail}",
        'write `ti.xcom_pull(task_ids="...", key="...")` or `ti.xcom_push(key="...", value=...)`',
    ),
    MisuseKind.KEY_AS_DAG_ID: (
        "this pull gives {task} None: {detail}",
        "pass the key by name, as `key=...`; the second positional parameter is `dag_id`",
    ),
    MisuseKind.OPERATOR_METHOD: (
        "this call raises AttributeError and fails {task}: {detail}",
        'call `context["ti"].xcom_push(...)` or `context["ti"].xcom_pull(...)`, without the '
        "`context` argument; that works on Airflow 2 and 3",
    ),
    MisuseKind.KEY_NONE: (
        "this pull raises and fails {task}: {detail}",
        "name the key, or leave `key=` out to get the return value",
    ),
}


def check(project: ProjectModel) -> Iterator[Finding]:
    return misuse_findings(project, CODE, TEXTS)
