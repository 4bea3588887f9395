"""What the user must know before deploying a fix."""

import os
from collections.abc import Iterator, Sequence

from xcomlint.fix.inputs import FixInputs
from xcomlint.fix.module import Origin, StorageModule
from xcomlint.fix.storage import Rewrite

_PROVIDERS = {
    "s3": "apache-airflow-providers-amazon[s3fs]",
    "gs": "apache-airflow-providers-google",
    "gcs": "apache-airflow-providers-google",
    "abfs": "apache-airflow-providers-microsoft-azure",
}


def no_root(count: int) -> str:
    return (
        f"{count} heavy XCom{'s' * (count != 1)} can be moved to storage once you say where: "
        "give --storage-root s3://conn_id@bucket/xcom, or set storage-root in the configuration."
    )


def deployment_points(rewrites: Sequence[Rewrite], project: FixInputs, root: str) -> Iterator[str]:
    modules = dict.fromkeys(module for rewrite in rewrites for module in rewrite.modules)
    for module in modules:
        yield from _module_points(module, os.path.relpath(module.path, project.root), root)
    scheme = root.partition(":")[0]
    if scheme == "file":
        yield f"Storage: every worker must see the same folder at {root}."
    elif scheme in _PROVIDERS:
        yield f"Storage: workers need {_PROVIDERS[scheme]} and write access to {root}."
    yield "Rolling back: old code cannot read the paths that fixed tasks push. Let runs end first."
    yield "Clean-up: stored files are never deleted. Expire them once their runs won't be cleared."
    yield "Readers outside this project, such as REST API clients, now get a path."
    if any(rewrite.may_reorder_dicts for rewrite in rewrites):
        yield (
            "Dict order: on Airflow 3 with Postgres, XCom sorted dict keys; they now keep the "
            "producer's order. Check code that relies on it, such as pd.DataFrame(records)."
        )


def _module_points(module: StorageModule, shown: str, root: str) -> Iterator[str]:
    yield f"Deploying: ship {shown} with the DAGs, at the top of the DAGs folder."
    if module.origin is Origin.EDITED:
        yield f"{shown} has your edits, so it was left as it is, storage root included."
    elif module.root not in (None, root):
        yield (
            f"The root in {shown} changed from {module.root}: "
            "copy its files over, or tasks of earlier runs will not find them."
        )
