"""A task pushes the contents of a file or stored object.

The data already has a home and an address. Pushing it makes a second copy in the metadata database;
pass the address and let the next task read it.

Bad:

```python
from airflow.providers.amazon.aws.hooks.s3 import S3Hook

@task
def fetch(ds=None):
    return S3Hook().read_key(f"logs/{ds}.txt", bucket_name="lake")

@task
def scan(log):
    print(log.count("ERROR"))

with DAG("logs"):
    scan(fetch())
```

Good:

```python
from airflow.providers.amazon.aws.hooks.s3 import S3Hook

@task
def locate(ds=None):
    return f"logs/{ds}.txt"

@task
def scan(key):
    print(S3Hook().read_key(key, bucket_name="lake").count("ERROR"))

with DAG("logs"):
    scan(locate())
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.model.payload import PayloadKind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pushes.payloads import payload_findings

CODE = "XCM104"


def check(project: ProjectModel) -> Iterator[Finding]:
    return payload_findings(project, CODE, PayloadKind.FILE)
