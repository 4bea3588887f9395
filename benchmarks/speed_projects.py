"""Generated projects for the speed benchmark."""

from pathlib import Path

_SHARED = """\
from datetime import timedelta

import pandas as pd
from airflow.providers.postgres.hooks.postgres import PostgresHook

DEFAULT_ARGS = {"owner": "data", "retries": 2, "retry_delay": timedelta(minutes=5)}


def read_table(name):
    return PostgresHook("warehouse").get_pandas_df(f"SELECT * FROM {name}")


def tidy(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.dropna().rename(columns=str.lower)
"""

_DAG = '''\
"""Loads the tables of source NUMBER into the lake, and reports how many rows they held."""

import logging
from datetime import datetime

from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from airflow.utils.task_group import TaskGroup
from house.shared import DEFAULT_ARGS, read_table, tidy

log = logging.getLogger(__name__)
TABLES = ["orders_NUMBER", "customers_NUMBER", "refunds_NUMBER"]


@task
def extract(table):
    frame = tidy(read_table(table))
    log.info("Read %d rows from %s", len(frame), table)
    return RESULT


@task
def load(table, extracted):
    if extracted is None:
        log.warning("Nothing came from %s", table)
        return 0
    log.info("Loading %s", table)
    return len(extracted)


def report(ti, **context):
    total = 0
    for table in TABLES:
        rows = ti.xcom_pull(task_ids=f"{table}.load")
        total += rows or 0
    ti.xcom_push(key="total", value=total)


with DAG(
    "source_NUMBER",
    start_date=datetime(2024, 1, 1),
    schedule="@daily",
    default_args=DEFAULT_ARGS,
    catchup=False,
):
    summary = PythonOperator(task_id="report", python_callable=report)
    for name in TABLES:
        with TaskGroup(name):
            load(name, extract(name)) >> summary
    summary >> BashOperator(
        task_id="announce",
        bash_command="echo {{ ti.xcom_pull(task_ids='report', key='total') }}",
    )
'''

_LONG_DAG_HEAD = """\
from airflow import DAG
from airflow.operators.python import PythonOperator

dag = DAG("long")
task_0 = PythonOperator(task_id="step_0", python_callable=lambda: 0, dag=dag)
"""

_LONG_DAG_STEP = """

def step_{this}(ti):
    return ti.xcom_pull(task_ids="step_{last}") + 1


task_{this} = PythonOperator(task_id="step_{this}", python_callable=step_{this}, dag=dag)
task_{last} >> task_{this}
"""

_GENERATOR = """\
from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from house.shared import DEFAULT_ARGS, read_table


def report(table, ti):
    print(table, ti.xcom_pull(task_ids="count"))


for number in range(COUNT):
    with DAG(f"table_{number}", default_args=DEFAULT_ARGS) as dag:

        @task
        def count(table):
            return len(read_table(table))

        table = f"table_{number}"
        (
            count(table)
            >> PythonOperator(task_id="report", python_callable=report, op_args=[table])
            >> BashOperator(task_id="tell", bash_command="echo {{ ti.xcom_pull('count') }}")
        )
    globals()[dag.dag_id] = dag
"""


def write_project(folder: Path, files: int) -> Path:
    """DAG files of eight tasks that share one module. Every tenth has a heavy XCom."""
    (folder / "dags/house").mkdir(parents=True)
    (folder / "dags/house/shared.py").write_text(_SHARED)
    for number in range(files):
        result = "list(frame.columns)" if number % 10 else "frame"
        text = _DAG.replace("NUMBER", str(number)).replace("RESULT", result)
        (folder / f"dags/source_{number}.py").write_text(text)
    return folder


def write_long_dag(folder: Path, tasks: int) -> Path:
    """One chain in which each task has its own function and pulls from the one before."""
    (folder / "dags").mkdir(parents=True)
    steps = (_LONG_DAG_STEP.format(this=number, last=number - 1) for number in range(1, tasks))
    (folder / "dags/long.py").write_text(_LONG_DAG_HEAD + "".join(steps))
    return folder


def write_generator(folder: Path, dags: int) -> Path:
    """One loop that makes DAGs of three tasks."""
    write_project(folder, 0)
    (folder / "dags/tables.py").write_text(_GENERATOR.replace("COUNT", str(dags)))
    return folder
