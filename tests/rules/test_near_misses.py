"""XCM201 to XCM203 where part of a DAG is unknown, and for pulls from other DAGs."""

import pytest

from tests.rules.harness import check, lint
from xcomlint.model.spelling import is_near_miss


@pytest.mark.parametrize(
    "name", ["load_order", "load_ordres", "laod_orders", "Load-Orders", "loadorders", "load_ordera"]
)
def test_slips(name):
    assert is_near_miss(name, "load_orders")


@pytest.mark.parametrize(
    ("name", "known"),
    [
        ("load_de", "load_dk"),
        ("step_a", "step_b"),
        ("part_10", "part_11"),
        ("load_orders_2", "load_orders"),
        ("load_al", "load_all"),
        ("rate_cad", "rate_cap"),
        ("import_rows", "export_rows"),
        ("load_orders", "load_orders"),
        ("выгрузка", "загрузка"),
    ],
)
def test_siblings(name, known):
    assert not is_near_miss(name, known)


PARTLY_KNOWN = """
from company.pipelines import add_checks

@task
def extract(ti, params):
    ti.xcom_push(key="row_count", value=1)
    ti.xcom_push(key=params["name"], value=1)

@task
def load(ti):
    {body}

@task
def report():
    return 1

with DAG("d") as dag:
    extract() >> load() >> report()
    add_checks(dag)
"""


@pytest.mark.parametrize(
    "body",
    [
        'ti.xcom_pull(task_ids="extrakt", key="row_count")  # expect: XCM201',
        'ti.xcom_pull(task_ids="extract", key="row_counts")  # expect: XCM202',
        'ti.xcom_pull(task_ids="extract", key="return_values")  # expect: XCM202',
        'ti.xcom_pull(key="rowcount")  # expect: XCM202',
        'ti.xcom_pull(task_ids="report")  # expect: XCM203',
        'ti.xcom_pull(task_ids="extrakt", include_prior_dates=True)  # expect: XCM201',
        'ti.xcom_pull(task_ids="check_nulls")',
        'ti.xcom_pull(task_ids="extract", key="byte_count")',
        'ti.xcom_pull(task_ids=["extract", "extracts"], key="row_count")',
        'ti.xcom_pull("extract", key="row_count"), ti.xcom_pull("extract", key="row_counts")',
    ],
)
def test_only_a_near_miss_is_reported_in_a_partly_known_dag(tmp_path, body):
    check(tmp_path, PARTLY_KNOWN.format(body=body), airflow=2)


def test_a_task_of_unknown_id_does_not_hide_a_slip(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        @task
        def load(ti):
            print(ti.xcom_pull(task_ids="extrakt"))  # expect: XCM201

        with DAG("d"):
            EmptyOperator(task_id=Variable.get("gate"))
            BashOperator(task_id="extract", bash_command="date") >> load()
        """,
    )
    assert "is not seen to have" in finding.message


def test_ids_that_are_patterns_are_checked_for_keys(tmp_path):
    check(
        tmp_path,
        """
        def count(ti):
            ti.xcom_push(key="rows", value=1)

        def load(market, ti):
            ti.xcom_pull(task_ids=f"count_{market}", key="rows")
            ti.xcom_pull(task_ids=f"count_{market}", key="total")  # expect: XCM202
            ti.xcom_pull(task_ids="count_de", key="total")  # expect: XCM202

        with DAG("d"):
            for market in Variable.get("markets").split(","):
                PythonOperator(task_id=f"count_{market}", python_callable=count) >> PythonOperator(
                    task_id=f"load_{market}", python_callable=load, op_args=[market]
                )
        """,
    )


def test_slips_in_a_pattern_and_behind_a_missing_prefix(tmp_path):
    check(
        tmp_path,
        """
        import acme

        def load(market, ti):
            ti.xcom_pull(task_ids=f"cuont_{market}")  # expect: XCM201
            ti.xcom_pull(task_ids=f"check_{market}")
            ti.xcom_pull(task_ids="begun")  # expect: XCM201

        with DAG("d") as dag:
            acme.extend(dag)
            with TaskGroup("first"):
                BashOperator(task_id="begin", bash_command="date")
            for market in acme.MARKETS:
                BashOperator(task_id=f"count_{market}", bash_command="date") >> PythonOperator(
                    task_id=f"load_{market}", python_callable=load, op_args=[market]
                )
        """,
    )


def test_earlier_runs_have_the_same_tasks_and_keys(tmp_path):
    check(
        tmp_path,
        """
        @task
        def load(ti):
            ti.xcom_pull(task_ids="gone", include_prior_dates=True)  # expect: XCM201
            ti.xcom_pull(task_ids="load", key="mark", include_prior_dates=True)  # expect: XCM202
            ti.xcom_pull(task_ids="load", key="day", include_prior_dates=True)
            ti.xcom_push(key="day", value=1)

        with DAG("d"):
            load()
        """,
    )


def test_a_shared_pull_that_works_nowhere_is_not_optional(tmp_path):
    check(
        tmp_path,
        """
        @task
        def begin(ti):
            ti.xcom_push(key="week", value=1)

        @task
        def end(ti):
            print(ti.xcom_pull(task_ids="begin", key="period") or 0)  # expect: XCM202

        with DAG("with_it"):
            begin() >> end()

        with DAG("without_it"):
            end()
        """,
    )


@pytest.mark.parametrize(("name", "expect"), [("beginn", "# expect: XCM201"), ("check", "")])
def test_a_partly_known_dag_does_not_excuse_a_slip_in_shared_code(tmp_path, name, expect):
    check(
        tmp_path,
        f"""
        import acme

        @task
        def end(ti):
            print(ti.xcom_pull(task_ids="{name}") or 0)  {expect}

        with DAG("whole"):
            BashOperator(task_id="begin", bash_command="date") >> end()

        with DAG("partly_known"):
            acme.prepare() >> end()
        """,
    )


RATES = """
    @task
    def publish(ti):
        ti.xcom_push(key="table", value="rates")

    with DAG("rates"):
        publish()
"""


def test_pulls_from_another_dag_of_the_project(tmp_path):
    unknown_task, unknown_key = check(
        tmp_path,
        {
            "dag_rates.py": RATES,
            "dag_sales.py": """
            @task
            def convert(ti):
                ti.xcom_pull("publish", dag_id="rates", key="table")
                ti.xcom_pull("convert", dag_id="rates", key="table")  # expect: XCM201
                ti.xcom_pull("publish", dag_id="rates", key="view")  # expect: XCM202
                ti.xcom_pull("anything", dag_id="of_another_team")

            with DAG("sales"):
                convert()
            """,
        },
    )
    assert "DAG `rates` has no such task" in unknown_task.message
    assert unknown_task.message.endswith("did you mean `publish`?")
    assert "`publish` of DAG `rates`" in unknown_key.message


def test_a_pull_has_to_fit_only_one_of_the_dags_that_share_an_id(tmp_path):
    check(
        tmp_path,
        {
            "dag_live.py": RATES,
            "dag_staging.py": RATES.replace("publish", "fake"),
            "dag_sales.py": """
            with DAG("sales"):
                BashOperator(
                    task_id="convert",
                    bash_command="echo {{ ti.xcom_pull('fake', dag_id='rates', key='table') }}",
                )
            """,
        },
    )


def test_a_guess_says_when_its_task_runs_too_late(tmp_path):
    (finding,) = lint(
        tmp_path,
        """
        @task
        def load(ti):
            print(ti.xcom_pull(task_ids="reprot"))

        with DAG("d"):
            load() >> BashOperator(task_id="report", bash_command="date")
        """,
    )
    assert finding.message.endswith("did you mean `report`, which runs after `load`?")
    assert "reorder" in finding.suggestion and not finding.corrections
