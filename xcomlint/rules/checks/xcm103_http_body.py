"""A task pushes the body of an HTTP response.

The server decides how large a body is, and the metadata database has to hold it, whether as text,
bytes or parsed JSON. One field of a response, or the reply to a write request, is fine.

Bad:

```python
import requests

@task
def download():
    return requests.get("https://example.com/prices.csv").text

@task
def count(prices):
    print(len(prices.splitlines()))

with DAG("prices"):
    count(download())
```

Good:

```python
import requests

@task
def download(run_id=None):
    path = ObjectStoragePath(f"s3://aws@lake/prices/{run_id}.csv")
    path.write_bytes(requests.get("https://example.com/prices.csv").content)
    return str(path)

@task
def count(path):
    print(len(ObjectStoragePath(path).read_text().splitlines()))

with DAG("prices"):
    count(download())
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.model.payload import PayloadKind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pushes.payloads import payload_findings

CODE = "XCM103"


def check(project: ProjectModel) -> Iterator[Finding]:
    return payload_findings(project, CODE, PayloadKind.HTTP)
