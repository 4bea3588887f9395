"""A task pushes a collection that grows with the data.

Records gathered in a loop over rows or pages are as large as their source, and all of them end up
in one row of the metadata database. Lists of names, ids or paths, as used for `.expand`, are fine.

Bad:

```python
import requests

@task
def collect():
    tickets = []
    for page in range(1, 500):
        for ticket in requests.get(f"https://example.com/tickets?page={page}").json():
            tickets.append({"id": ticket["id"], "text": ticket["text"]})
    return tickets

with DAG("tickets"):
    collect()
```

Good:

```python
import json
import requests

@task
def collect(run_id=None):
    path = ObjectStoragePath(f"s3://aws@lake/tickets/{run_id}.jsonl")
    with path.open("w") as stream:
        for page in range(1, 500):
            for ticket in requests.get(f"https://example.com/tickets?page={page}").json():
                print(json.dumps({"id": ticket["id"], "text": ticket["text"]}), file=stream)
    return str(path)

with DAG("tickets"):
    collect()
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.model.payload import PayloadKind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pushes.payloads import payload_findings

CODE = "XCM102"


def check(project: ProjectModel) -> Iterator[Finding]:
    return payload_findings(project, CODE, PayloadKind.JSON)
