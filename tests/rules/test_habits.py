"""XCM301 and XCM302: round trips per item, and Variables in XCom's place."""

import pytest

from tests.rules.harness import check


def test_only_loops_over_data_count(tmp_path):
    check(
        tmp_path,
        """
        import pandas as pd

        @task
        def rate():
            return 1.08

        @task
        def convert(ti):
            orders = pd.read_csv("orders.csv")
            for _, order in orders.iterrows():
                eur = order["usd"] / ti.xcom_pull(task_ids="rate")  # expect: XCM301
                ti.xcom_push(key=f"eur_{order['id']}", value=float(eur))  # expect: XCM301
            for step in pd.read_csv("steps.csv").itertuples():
                print(ti.xcom_pull(task_ids=step.task_id))
            for name in ["min", "max"]:
                ti.xcom_push(key=name, value=ti.xcom_pull(task_ids="rate"))
            for _, order in orders.head(3).iterrows():
                ti.xcom_push(key=f"sample_{order['id']}", value=1)
            for _, order in orders.iterrows():
                if order["usd"] < 0:
                    ti.xcom_push(key="first_refund", value=int(order["id"]))
                    break

        with DAG("d"):
            rate() >> convert()
        """,
    )


def test_bulk_data_pushed_in_pieces_is_one_fault(tmp_path):
    check(
        tmp_path,
        """
        import pandas as pd

        @task
        def split(ti):
            for number, chunk in enumerate(pd.read_csv("orders.csv", chunksize=50_000)):
                ti.xcom_push(key=f"chunk_{number}", value=chunk.to_json())  # expect: XCM101

        with DAG("d"):
            split()
        """,
    )


HANDOVER = """
    @task
    def stage(run_id):
        {before}
        Variable.set({name}, run_id){expect}

    @task
    def load(run_id):
        print(Variable.get({name}))

    with DAG("d"):
        {wiring}
"""


def handover(name='"staged"', before="", wiring="stage() >> load()", expect=""):
    return HANDOVER.format(name=name, before=before, wiring=wiring, expect=expect)


def test_a_handover_names_both_tasks(tmp_path):
    (finding,) = check(tmp_path, handover(expect="  # expect: XCM302"))
    assert "`stage`" in finding.message and "`load`" in finding.message
    assert 'ti.xcom_pull(task_ids="stage", key="staged")' in finding.suggestion


@pytest.mark.parametrize(
    "files",
    [
        handover(before='print(Variable.get("staged"))'),
        handover(wiring="load() >> stage()"),
        handover(name='f"staged_{run_id}"'),
        handover(name='"crm_access_token"'),
        {
            "dag.py": handover(),
            "dag2.py": 'with DAG("other"): task(lambda: Variable.get("staged"), task_id="a")()',
        },
    ],
    ids=["watermark", "read-first", "per-run-name", "secret", "other-dag"],
)
def test_variables_that_belong_where_they_are(tmp_path, files):
    check(tmp_path, files)
