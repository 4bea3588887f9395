"""A task pushes an array, a tensor or a fitted model.

XCom cannot serialise these as they are, so the push fails. Turned into lists or pickled text they
do pass, at several times their size in the metadata database. Scores and metrics are fine.

Bad:

```python
import numpy as np

@task
def normalise():
    vectors = np.load("/data/vectors.npy")
    return (vectors / vectors.max()).tolist()

with DAG("embeddings"):
    normalise()
```

Good:

```python
import numpy as np

@task
def normalise(run_id=None):
    vectors = np.load("/data/vectors.npy")
    path = ObjectStoragePath(f"s3://aws@lake/vectors/{run_id}.npy")
    with path.open("wb") as stream:
        np.save(stream, vectors / vectors.max())
    return str(path)

with DAG("embeddings"):
    normalise()
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.model.payload import PayloadKind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pushes.payloads import payload_findings

CODE = "XCM106"


def check(project: ProjectModel) -> Iterator[Finding]:
    return payload_findings(project, CODE, PayloadKind.ARRAY)
