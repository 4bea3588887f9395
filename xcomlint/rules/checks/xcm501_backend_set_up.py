"""The object-storage backend is set up so that it offloads nothing, or fails.

Its threshold defaults to -1, which keeps every value in the database; 0 sends everything to
storage, and N sends values of N bytes or more. It also needs a path with a scheme, and compression
takes a codec's name (`gzip`), not a file suffix (`gz`); `snappy` fails too. The rule reads
`airflow.cfg`, `.env` files, shell scripts, Dockerfiles, Compose files and Helm values together, and
is silent when another file or a value such as `${THRESHOLD}` may put the setting right.

Bad:

```ini
[core]
xcom_backend = airflow.providers.common.io.xcom.backend.XComObjectStorageBackend

[common.io]
xcom_objectstorage_path = s3://aws_default@lake/xcom
xcom_objectstorage_threshold = -1
```

Good:

```ini
[core]
xcom_backend = airflow.providers.common.io.xcom.backend.XComObjectStorageBackend

[common.io]
xcom_objectstorage_path = s3://aws_default@lake/xcom
xcom_objectstorage_threshold = 0
```
"""

from collections.abc import Iterator

from xcomlint.model.deployment import (
    BACKEND,
    UNSEEN,
    Deployment,
    is_object_storage,
    may_be,
)
from xcomlint.model.facts import Setting
from xcomlint.model.finding import Finding
from xcomlint.rules.deployment.storage_options import REQUIREMENTS, spelled
from xcomlint.rules.project import ProjectModel

CODE = "XCM501"


def check(project: ProjectModel) -> Iterator[Finding]:
    deployment = project.deployment
    for backend in deployment.settings(BACKEND):
        if backend.value and is_object_storage(backend.value):
            yield from _faults(deployment, backend)


def _faults(deployment: Deployment, backend: Setting) -> Iterator[Finding]:
    unseen = any(each.span.path == backend.span.path for each in deployment.settings(UNSEEN))
    for need in REQUIREMENTS:
        settings = deployment.beside(backend, need.option)
        if may_be(settings, need.accepts):
            continue
        for setting in settings:
            remedy = f"set {spelled(setting, need.option)} to {need.wanted}"
            yield Finding(CODE, setting.span, need.fault(setting.value or ""), remedy)
        if not settings and not unseen and not need.accepts(need.default):
            remedy = f"set it to {need.wanted}"
            message = f"{spelled(backend, need.option)} is not set, so {need.consequence}"
            yield Finding(CODE, backend.span, message, remedy)
