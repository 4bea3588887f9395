"""What the user must know before deploying a fix."""

import os
from collections.abc import Iterator, Sequence

from xcomlint.fix.inputs import FixInputs
from xcomlint.fix.module import REVISION, ModuleState, StorageModule
from xcomlint.fix.root import root_fault
from xcomlint.fix.upgrade import Upgrade

_PROVIDERS = {
    "s3": "apache-airflow-providers-amazon[s3fs]",
    "gs": "apache-airflow-providers-google",
    "gcs": "apache-airflow-providers-google",
    "abfs": "apache-airflow-providers-microsoft-azure",
}


def no_root(count: int) -> str:
    return (
        f"{count} finding{'s' * (count != 1)} can be fixed once you say where the data goes: "
        "give --storage-root s3://conn_id@bucket/xcom, or set storage-root in the configuration."
    )


def upgrade_points(upgrade: Upgrade, project: FixInputs) -> Iterator[str]:
    for module in upgrade.modules:
        yield (
            f"Updated {os.path.relpath(module.path, project.root)} to revision {REVISION}: deploy "
            "it together with the DAGs. The pushed reference has changed. A reader outside this "
            'project now gets {"xcom-storage:": PATH, "n": 1e16} where it got the text PATH, '
            "and gets a value under 512 bytes as it is."
        )
    for module, error in upgrade.held_back.items():
        caller = os.path.relpath(error.span.path if error.span else module.path, project.root)
        yield (
            f"{os.path.relpath(module.path, project.root)} was not updated, because {caller} "
            f"may call load_each, load_values or save(mappable=), and {error.reason}."
        )


def deployment_points(
    modules: Sequence[StorageModule], project: FixInputs, root: str
) -> Iterator[str]:
    for module in modules:
        yield from _module_points(module, os.path.relpath(module.path, project.root), root)
    scheme = root.partition(":")[0]
    if scheme == "file":
        yield f"Storage: every worker must see the same folder at {root}."
    elif scheme in _PROVIDERS:
        yield f"Storage: workers need {_PROVIDERS[scheme]} and write access to {root}."
    yield "Rolling back: old code cannot read what fixed tasks push. Let runs end first."
    yield "Clean-up: stored files are never deleted. Expire them once their runs won't be cleared."
    yield "Readers outside this project, such as REST API clients, now get a reference."


def _module_points(module: StorageModule, shown: str, root: str) -> Iterator[str]:
    yield f"Deploying: ship {shown} with the DAGs."
    if module.state is ModuleState.EDITED:
        yield f"{shown} has your edits, so it was left as it is, storage root included."
    elif module.root not in (None, root):
        earlier = "" if root_fault(module.root or "") else f" from {module.root}"
        yield (
            f"The root in {shown} changed{earlier}: "
            "copy its files over, or tasks of earlier runs will not find them."
        )
