"""Paths as DAG code sees them. Airflow runs on POSIX, whatever xcomlint runs on."""

import os
from collections.abc import Sequence
from typing import NamedTuple, Self

_AIRFLOW_HOME = "/airflow/"  # as in /opt/airflow/dags/tables.yaml


class DagPath(NamedTuple):
    text: str

    @classmethod
    def of_file(cls, path: str) -> Self:
        r"""What `__file__` holds: `C:\repo\a.py` is `/C:/repo/a.py`."""
        spelled = path.replace(os.sep, "/")
        return cls(spelled if spelled.startswith("/") else "/" + spelled)

    def on_disk(self, root: str, folders: Sequence[str]) -> list[str]:
        """The files of this machine that it may mean. A relative path starts in `folders`."""
        inside = self.text
        home = DagPath.of_file(root).text.rstrip("/") + "/"
        if (inside + "/").startswith(home):
            inside, folders = inside[len(home) :], [root]
        elif inside.startswith("/"):
            _, on_workers, inside = inside.rpartition(_AIRFLOW_HOME)
            folders = folders if on_workers else []
        return [os.path.normpath(os.path.join(each, *inside.split("/"))) for each in folders]
