"""XCM208: pulls that look in a run which cannot hold the value."""

import pytest

from tests.rules.harness import check

DAGS = """
    from airflow.datasets import Dataset
    from airflow.operators.trigger_dagrun import TriggerDagRunOperator

    @task
    def make():
        return 1

    @task
    def read(ti=None):
        print(ti.xcom_pull(dag_id="maker", task_ids="make", {pull})){expect}

    with DAG("maker", schedule={maker}):
        made = make()
        {trigger}

    with DAG("reader", schedule={reader}):
        read()
"""
TRIGGER = "made >> TriggerDagRunOperator(task_id='go', trigger_dag_id='reader', {})"
PRIOR = "include_prior_dates=True, map_indexes=-1"


@pytest.mark.parametrize(
    ("airflow", "maker", "reader", "trigger", "pull", "is_faulty"),
    [
        (2, "'@daily'", "[Dataset('a')]", None, "", True),
        (2, "'@daily'", "[Dataset('a')]", None, PRIOR, False),
        (3, "'@daily'", "[Dataset('a')]", None, PRIOR, True),
        (3, "'@daily'", "None", "", "run_id='other'", False),
        (2, "'0 1 * * *'", "'0 2 * * *'", None, "", True),
        (2, "'@hourly'", "'@daily'", None, "", False),
        (3, "'@daily'", "'@hourly'", None, PRIOR, True),
        (2, "None", "None", None, "", False),
        (2, "None", "None", "logical_date='{{ logical_date }}'", "", False),
        (2, "'@daily'", "None", "logical_date='{{ logical_date }}'", "", True),
        (2, "'@daily'", "None", "**unseen()", "", False),
    ],
)
def test_the_run_of_another_dag(tmp_path, airflow, maker, reader, trigger, pull, is_faulty):
    text = DAGS.format(
        maker=maker,
        reader=reader,
        trigger="" if trigger is None else TRIGGER.format(trigger),
        pull=pull,
        expect="  # expect: XCM208" * is_faulty,
    )
    check(tmp_path, text, airflow=airflow)


def test_before_3_2_2_earlier_runs_are_found_by_date(tmp_path):
    text = DAGS.format(maker="'@daily'", reader="[Dataset('a')]", trigger="", pull=PRIOR, expect="")
    check(tmp_path, text, airflow=(3, 2, 1))


def test_earlier_runs_include_this_one(tmp_path):
    check(
        tmp_path,
        """
        @task
        def sync(ti=None, params=None):
            if params["reset"]:
                ti.xcom_push("mark", 0)
            print(ti.xcom_pull("sync", key="mark", include_prior_dates=True))
            ti.xcom_push("mark", 1)
            print(ti.xcom_pull("sync", key="mark", include_prior_dates=True))  # expect: XCM208

        with DAG("d"):
            sync()
        """,
    )
