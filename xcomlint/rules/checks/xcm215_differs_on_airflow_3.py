"""Airflow 3 answers a pull otherwise than the code relies on.

The rule applies when the project is on Airflow 3, or is checked with `--airflow-version 3`.

| Pull | Airflow 2 | Airflow 3 | Write |
|---|---|---|---|
| From a mapped task with one instance | A sequence of one | The bare value | `task_ids=["id"]` |
| `map_indexes=None` | All instances | `None` | `task_ids=["id"]` |
| `default=` with nothing stored | The default | `None` | Add `map_indexes=-1`, or test for `None` |
| A list of ids, one without a value | It is left out | `None` in its place | Filter the list |
| `include_prior_dates=True` | The newest value | A list, from two runs on | Add `map_indexes=-1` |
| From a branch that skips a task | What it returned | `None` | `key="skipmixin_key"` |

A reader that tests the value for its type or for `None` allows for both, and is not reported.

Bad:

```python
@task
def convert(name):
    return f"{name}.pq"

@task
def merge(ti=None):
    print([path for path in ti.xcom_pull(task_ids="convert")])

with DAG("convert"):
    convert.expand(name=["a"]) >> merge()
```

Good:

```python
@task
def convert(name):
    return f"{name}.pq"

@task
def merge(ti=None):
    print([path for path in ti.xcom_pull(task_ids=["convert"])])

with DAG("convert"):
    convert.expand(name=["a"]) >> merge()
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.reporting import fault_findings
from xcomlint.rules.reads.versions import difference

CODE = "XCM215"


def check(project: ProjectModel) -> Iterator[Finding]:
    return fault_findings(project, CODE, difference, is_expected=lambda _: False)
