"""A scratch project to run the command line in, and small DAGs to fill it with."""

import json
import subprocess
from textwrap import dedent
from typing import NamedTuple

import pytest

from tests.support.programs import program
from xcomlint.cli.main import run


def heavy_dag(dag_id="sales"):
    """XCM101 on line 8."""
    return dedent(f"""\
        import pandas as pd
        from airflow.decorators import dag, task


        @task
        def extract():
            frame = pd.read_csv("orders.csv")
            return frame


        @task
        def load(frame):
            print(len(frame))


        @dag(dag_id={dag_id!r})
        def pipeline():
            load(extract())


        pipeline()
        """)


def clean_dag(dag_id="sales"):
    return heavy_dag(dag_id).replace("return frame", "return frame.shape")


def miswired_dag(dag_id="stock", wanted="cuont"):
    """XCM201 on line 6."""
    return dedent(f"""\
        from airflow import DAG
        from airflow.operators.python import PythonOperator


        def report(ti):
            print(ti.xcom_pull(task_ids={wanted!r}))


        with DAG({dag_id!r}):
            count = PythonOperator(task_id="count", python_callable=lambda: 1)
            count >> PythonOperator(task_id="report", python_callable=report)
        """)


READER = 'import pandas as pd\n\n\ndef read():\n    return pd.read_csv("orders.csv")\n'
"""A module that never says Airflow. As a task's callable it has XCM101 on line 5."""


def dag_calling(dag_id, statement="from readers import read"):
    return dedent(f"""\
        from airflow import DAG
        from airflow.operators.python import PythonOperator
        {statement}

        with DAG({dag_id!r}):
            PythonOperator(task_id="read_{dag_id}", python_callable=read)
        """)


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Workspace:
    def __init__(self, root, capsys):
        self.root = root
        self._capsys = capsys

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def check(self, *arguments):
        status = run(["check", *arguments])
        return Result(status, *self._capsys.readouterr())

    def findings(self, *arguments):
        result = self.check("--format", "json", *arguments)
        assert result.status in (0, 1), result.err
        return json.loads(result.out)

    def sites(self, *arguments):
        return [(each["path"], each["line"], each["code"]) for each in self.findings(*arguments)]

    def execute(self, name, *arguments, **options):
        """Run a real program of the test environment in the working directory."""
        command = [program(name), *arguments]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        return Result(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def workspace(tmp_path, monkeypatch, capsys):
    root = tmp_path / "project"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    for name in ("XCOMLINT_CACHE_DIR", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return Workspace(root, capsys)
