"""A provider operator pushes a result that its arguments show to be bulk data.

Many operators push their whole result by default: every row of a `SELECT`, the text of an object,
every name under a prefix. Nothing in the DAG file shows that this happens. The body of a `GET`
counts when a reader parses it, or when a `response_filter` keeps the collection. Names that an
`.expand` maps over are fine, and so are those under a computed prefix, such as one day's.

Bad:

```python
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

with DAG("visits"):
    SQLExecuteQueryOperator(task_id="warm_up", conn_id="site", sql="SELECT * FROM visits")
```

Good:

```python
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

with DAG("visits"):
    SQLExecuteQueryOperator(
        task_id="warm_up", conn_id="site", sql="SELECT * FROM visits", do_xcom_push=False
    )
```
"""

from collections.abc import Iterator

from xcomlint.model.dag import PushVia
from xcomlint.model.finding import Finding
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pushes.payloads import heavy_uses, site_finding

CODE = "XCM107"


def check(project: ProjectModel) -> Iterator[Finding]:
    for site in project.push_sites.values():
        uses = heavy_uses(project, site)
        if uses and uses[0].push.via is PushVia.OPERATOR:
            yield site_finding(project, CODE, site, uses)
