"""Run the DAGs of a folder on a real Airflow."""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tests.support.cache import cached_folder
from tests.support.programs import run_checked

DRIVER = Path(__file__).with_name("driver.py")
TIMEOUT_SECONDS = 900


class TaskState(NamedTuple):
    dag_id: str
    task_id: str
    map_index: int
    state: str | None


class XComRow(NamedTuple):
    dag_id: str
    task_id: str
    map_index: int
    key: str
    text: str  # the stored JSON

    @property
    def size(self):
        return len(self.text.encode())

    @property
    def value(self):
        return json.loads(self.text)


class Outcome(NamedTuple):
    import_errors: dict[str, str]  # by path, relative to the folder
    states: dict[str, str]  # by DAG id: "success", "failed", "not run"
    tasks: list[TaskState]
    xcoms: list[XComRow]  # of these runs only
    log: str

    def xcom(self, dag_id, task_id, key="return_value", map_index=-1):
        wanted = (dag_id, task_id, map_index, key)
        return next((row for row in self.xcoms if row[:4] == wanted), None)


def run_dags(airflow, folder, *, only=None, database=None, env=None):
    """Run each DAG of `folder`, or those with an id in `only`, once with `dag.test()`.

    `database` is the URL of a migrated database; by default the runs go to a throw-away one.
    """
    folder = str(Path(folder).resolve())
    with tempfile.TemporaryDirectory(prefix="airflow-") as home:
        database = database or sqlite_database(airflow, Path(home, "airflow.db"))
        report = Path(home, "outcome.json")
        selection = json.dumps(None if only is None else list(only))
        arguments = ["-P", DRIVER, folder, report, selection]
        settings = {"AIRFLOW__CORE__DAGS_FOLDER": folder, **(env or {})}
        log = run_python(airflow, arguments, database, settings)
        errors, states, tasks, xcoms = json.loads(report.read_text())
    tasks, xcoms = [TaskState(*each) for each in tasks], [XComRow(*each) for each in xcoms]
    return Outcome(errors, states, tasks, xcoms, log)


def sqlite_database(airflow, path):
    """Put an empty database that this Airflow migrated at `path`, and return its URL."""

    def build(folder):
        migrate(airflow, f"sqlite:///{folder}/migrated.db")
        # One file, without the write-ahead log that Airflow leaves beside it.
        with closing(sqlite3.connect(folder / "migrated.db")) as connection:
            connection.execute("VACUUM INTO ?", [str(folder / "airflow.db")])

    template = cached_folder(f"sqlite-{airflow.version}", airflow.version, build)
    shutil.copy(template / "airflow.db", path)
    return f"sqlite:///{Path(path).absolute()}"


def migrate(airflow, database):
    return run_python(airflow, ["-m", "airflow", "db", "migrate"], database)


def run_python(airflow, arguments, database, env=None):
    with tempfile.TemporaryDirectory(prefix="airflow-home-") as home:
        return run_checked(
            [airflow.python, *arguments],
            env=environment(airflow, home, database) | (env or {}),
            cwd=home,
            timeout=TIMEOUT_SECONDS,
        )


def environment(airflow, home, database):
    """Apart from any Airflow or cloud account on this machine, and with no metadata look-ups."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AIRFLOW", "AWS_", "AZURE_", "GOOGLE_", "PYTHON"))
    }
    return inherited | {
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": database,
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "300",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_GCE_CHECK": "true",
        "SCARF_ANALYTICS": "false",
        "DO_NOT_TRACK": "1",
        "PATH": f"{airflow.python.parent}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "127.0.0.1,localhost",
    }
