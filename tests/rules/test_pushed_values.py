"""XCM1xx, XCM206 and XCM401: what a push stores."""

import pytest

from tests.rules.harness import check, lint

FRAME = """
    import pandas as pd

    @task
    def extract():
        orders = pd.read_csv("orders.csv")
        return orders  # expect: XCM101

    @task
    def other(ti):
        {body}

    with DAG("d") as dag:
        extract() >> other()
        {more}
"""


def test_a_value_that_nobody_reads(tmp_path):
    (finding,) = check(tmp_path, FRAME.format(body="pass", more=""))
    assert finding.message.endswith("no task reads it")
    assert "stop returning `orders`" in finding.suggestion


@pytest.mark.parametrize(
    ("body", "more"),
    [
        ("import vendor; vendor.run(ti)", ""),
        ("print(ti.xcom_pull(task_ids=ti.run_id))", ""),
        ("pass", "import vendor; vendor.add_tasks(dag)"),
    ],
)
def test_a_value_that_unseen_code_may_read(tmp_path, body, more):
    (finding,) = check(tmp_path, FRAME.format(body=body, more=more))
    assert "no task reads it" not in finding.message
    assert "pass the path" in finding.suggestion


def test_a_reader_in_another_dag_is_named(tmp_path):
    far = """
        with DAG("far"):
            BashOperator(task_id="peek", bash_command="echo {{ ti.xcom_pull('extract', 'd') }}")
    """
    (finding,) = check(tmp_path, {"dag.py": FRAME.format(body="pass", more=""), "dag2.py": far})
    assert finding.message.endswith("read by `peek`")


def test_a_shared_function_is_one_finding_with_all_its_readers(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        import pandas as pd

        def extract():
            return pd.read_csv("orders.csv")  # expect: XCM101

        @task
        def show(orders):
            print(orders)

        for name in ["eu", "us"]:
            with DAG(name):
                made = PythonOperator(task_id=f"extract_{name}", python_callable=extract)
                show.override(task_id=f"show_{name}")(made.output)
        """,
    )
    assert finding.message.startswith("tasks `extract_eu` and `extract_us` return")
    assert [note.text for note in finding.related] == ["pulled by `show_eu` and `show_us`"]


def test_the_reader_of_a_light_use_is_not_said_to_read_bulk(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        import pandas as pd

        @task
        def extract(whole):
            return pd.read_csv("orders.csv") if whole else "orders.csv"  # expect: XCM101

        @task
        def show(orders):
            print(orders)

        for name in ["frame", "path"]:
            with DAG(name):
                show.override(task_id=f"show_{name}")(extract(name == "frame"))
        """,
    )
    assert finding.message.endswith("and read by `show_frame`")
    assert [note.text for note in finding.related] == ["pulled by `show_frame`"]


def test_multiple_outputs_is_one_finding_that_says_twice(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        import pandas as pd

        @task
        def split() -> dict:
            frame = pd.read_csv("orders.csv")
            return {"train": frame, "rows": len(frame)}  # expect: XCM101

        @task
        def fit(train):
            print(train)

        with DAG("d"):
            fit(split()["train"])
        """,
    )
    assert "twice" in finding.message and "`fit`" in finding.message
    assert finding.suggestion.startswith("keep it a dict: write `train` to")


def test_names_are_fine_only_when_a_task_maps_over_them(tmp_path):
    check(
        tmp_path,
        """
        from airflow.providers.amazon.aws.operators.s3 import S3ListOperator

        @task
        def copy(key):
            print(key)

        with DAG("d"):
            copy.expand(key=S3ListOperator(task_id="a", bucket="lake", prefix="in/").output)
            copy(S3ListOperator(task_id="b", bucket="lake", prefix="in/").output)  # expect: XCM107
        """,
    )


VALUES = """
    import numpy as np
    import pandas as pd
    import requests

    @task
    def frame():
        return pd.read_csv("orders.csv")

    @task
    def array():
        return np.load("vectors.npy")

    @task
    def response():
        return requests.post("https://example.com/start")

    with DAG("d"):
        frame(), array(), response()
"""
PICKLING = {".env": "AIRFLOW__CORE__ENABLE_XCOM_PICKLING=True"}
OWN_BACKEND = {".env": "AIRFLOW__CORE__XCOM_BACKEND=plugins.backend.S3Backend"}


@pytest.mark.parametrize(
    ("settings", "options", "codes", "failing"),
    [
        ({}, {}, "XCM101 XCM106 XCM206", 2),
        ({}, {"object_storage": True}, "XCM106 XCM206", 2),
        (PICKLING, {"airflow": 2}, "XCM502 XCM101 XCM106", 0),
        (PICKLING, {"airflow": 3}, "XCM502 XCM101 XCM106 XCM206", 2),
        (OWN_BACKEND, {}, "XCM101 XCM106", 0),
    ],
)
def test_the_deployment_decides_what_fails(tmp_path, settings, options, codes, failing):
    findings = lint(tmp_path, {"dag.py": VALUES, **settings}, **options)
    assert [each.code for each in findings] == codes.split()
    assert sum("cannot serialise" in each.message for each in findings) == failing


ONE_PUSH = """
    import requests
    from pathlib import Path
    from airflow.hooks.base import BaseHook
    from airflow.providers.postgres.hooks.postgres import PostgresHook

    @task
    def make():
        return {}

    with DAG("d"):
        make()
"""


@pytest.mark.parametrize(
    ("value", "remedy"),
    [
        ('requests.post("https://example.com")', ".status_code"),
        ('PostgresHook("shop").get_conn()', "connection id"),
        ('BaseHook.get_connection("shop")', "connection id"),
        ('(name for name in "ab")', "list(...)"),
        ('{"a": 1}.keys()', "list(...)"),
        ('{"error": ValueError("no rows")}', "str(...)"),
        ('Path("/data") / "a.csv"', "str(...)"),
        ('BashOperator(task_id="b", bash_command="date")', "outside any task"),
    ],
)
def test_unserialisable_values_get_a_fitting_remedy(tmp_path, value, remedy):
    (finding,) = check(tmp_path, ONE_PUSH.format(value + "  # expect: XCM206"), airflow=2)
    assert remedy in finding.suggestion


@pytest.mark.parametrize(
    "value",
    [
        'BaseHook.get_connection("shop").password',
        'PostgresHook("shop").get_uri()',
        'Variable.get("api_token")',
        'requests.post("https://example.com/oauth").json()["access_token"]',
        '{"Authorization": "Bearer " + BaseHook.get_connection("api").password}',
    ],
)
def test_secrets(tmp_path, value):
    check(tmp_path, ONE_PUSH.format(value + "  # expect: XCM401"))


@pytest.mark.parametrize(
    "value",
    [
        'BaseHook.get_connection("shop").host',
        'bool(BaseHook.get_connection("shop").password)',
        'Variable.get("token_url")',
        '{"secret_name": "prod/shop"}',
        'requests.get("https://example.com/items").json()["next_page_token"]',
        'requests.get("https://example.com", auth=("me", Variable.get("password"))).status_code',
    ],
)
def test_values_that_only_sound_secret(tmp_path, value):
    check(tmp_path, ONE_PUSH.format(value))
