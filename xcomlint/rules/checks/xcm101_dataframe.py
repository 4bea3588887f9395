"""A task pushes a DataFrame.

XCom values are rows in Airflow's metadata database. A frame is encoded, sent there, kept until
somebody cleans the table, and fetched again by every reader. This covers pandas, polars, Spark,
Arrow, GeoPandas and Dask frames, also as JSON, CSV, records, a pickle or base64. Counts, single
cells and frames under a visible bound, such as `head(10)`, are fine.

Bad:

```python
import pandas as pd

@task
def extract():
    orders = pd.read_csv("/data/orders.csv")
    return orders

@task
def report(orders):
    print(orders["amount"].sum())

with DAG("orders"):
    report(extract())
```

Good:

```python
import pandas as pd

@task
def extract(run_id=None):
    orders = pd.read_csv("/data/orders.csv")
    path = ObjectStoragePath(f"s3://aws@lake/orders/{run_id}.parquet")
    with path.open("wb") as stream:
        orders.to_parquet(stream)
    return str(path)

@task
def report(path):
    with ObjectStoragePath(path).open("rb") as stream:
        print(pd.read_parquet(stream)["amount"].sum())

with DAG("orders"):
    report(extract())
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.model.payload import PayloadKind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pushes.payloads import payload_findings

CODE = "XCM101"


def check(project: ProjectModel) -> Iterator[Finding]:
    return payload_findings(project, CODE, PayloadKind.FRAME)
