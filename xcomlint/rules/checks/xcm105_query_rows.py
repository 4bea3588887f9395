"""A task pushes the rows of a query that has no bound.

The rows leave one database only to be written into Airflow's own. `WHERE` and `GROUP BY` set no
bound. One row, an aggregate, or a `LIMIT` of at most `max-items` (100) is fine.

Bad:

```python
from airflow.providers.postgres.hooks.postgres import PostgresHook

@task
def find_overdue():
    return PostgresHook("shop").get_records("SELECT * FROM invoices WHERE overdue")

with DAG("reminders"):
    find_overdue()
```

Good:

```python
from airflow.providers.postgres.hooks.postgres import PostgresHook

@task
def find_overdue(ds_nodash=None):
    table = f"overdue_{ds_nodash}"
    PostgresHook("shop").run(f"CREATE TABLE {table} AS SELECT * FROM invoices WHERE overdue")
    return table

with DAG("reminders"):
    find_overdue()
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.model.payload import PayloadKind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pushes.payloads import payload_findings

CODE = "XCM105"


def check(project: ProjectModel) -> Iterator[Finding]:
    return payload_findings(project, CODE, PayloadKind.ROWS)
