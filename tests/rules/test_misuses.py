"""XCM207 and XCM210: code that goes wrong on the spot."""

import pytest

from tests.rules.harness import check

WIRING = """
    @task
    def count():
        return [1]

    @task
    def use(value):
        print(value)

    with DAG("d"):
        result = count()
        {}
"""


@pytest.mark.parametrize(
    ("line", "consequence"),
    [
        ("if result: use(1)", "the same whatever"),
        ("use(1 if result == [] else 2)", "the same whatever"),
        ("use(len(result))", "cannot load"),
        ("use(result[0])", "cannot load"),
        ("use(result.get('a'))", "cannot load"),
        ("for each in result: use(each)", "cannot load"),
        ("first, second = result", "cannot load"),
    ],
)
def test_a_result_used_while_parsing(tmp_path, line, consequence):
    (finding,) = check(tmp_path, WIRING.format(line + "  # expect: XCM207"))
    assert "`count`" in finding.message and consequence in finding.message


@pytest.mark.parametrize(
    "line",
    [
        "if result is not None: result >> use(1)",
        "if result != None: result >> use(1)",
        "use.expand(value=result.map(str))",
        "use(result.operator.task_id)",
    ],
)
def test_a_result_used_for_wiring(tmp_path, line):
    check(tmp_path, WIRING.format(line))


def test_chaining_through_a_variable_that_starts_as_none(tmp_path):
    check(
        tmp_path,
        """
        @task
        def step(name):
            print(name)

        with DAG("d"):
            previous = None
            for name in ["a", "b", "c"]:
                current = step(name)
                if previous:
                    previous >> current
                previous = current
        """,
    )


CALLS = """
    class CountOperator(BaseOperator):
        def execute(self, context):
            self.xcom_push(context, key="n", value=1){on_3}

    @task
    def use(ti):
        ti.xcom_pull(task_id="count", key="n")  # expect: XCM210
        ti.xcom_pull("count", "n")  # expect: XCM210
        ti.xcom_pull("count", "d", "n")
        ti.xcom_pull("count", key=None){on_3}
        ti.xcom_push("no value")  # expect: XCM210

    with DAG("d"):
        CountOperator(task_id="count") >> use()
"""


@pytest.mark.parametrize("airflow", [None, 2, 3])
def test_calls_that_cannot_work(tmp_path, airflow):
    on_3 = "  # expect: XCM210" if airflow == 3 else ""
    check(tmp_path, CALLS.format(on_3=on_3), airflow=airflow)


def test_calls_on_what_is_no_task_instance(tmp_path):
    check(
        tmp_path,
        """
        from airflow.models import TaskInstance

        @task
        def use(**context):
            context.xcom_push(key="a", value=1)  # expect: XCM210
            TaskInstance.xcom_pull(task_ids="use")  # expect: XCM210
            TaskInstance.xcom_push(context["ti"], key="a", value=1)
            context["ti"].xcom_push([1], key="a")  # expect: XCM210
            context["task"].xcom_push(key="a", value=1)  # expect: XCM210
            unseen().xcom_push(unseen(), key="a", value=1)

        with DAG("d"):
            use()
        """,
    )


def test_an_operator_that_no_dag_uses_is_checked_too(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        class Counting(BaseOperator):
            def execute(self, context):
                self.xcom_push(context, key="n", value=1)  # expect: XCM210
                if AIRFLOW_VERSION < 3:
                    self.xcom_push(context, key="m", value=1)
        """,
        airflow=3,
    )
    assert finding.dag_id is None


def test_provide_context_is_reported_once_for_a_file(tmp_path):
    text = """
        with DAG("d", default_args={"xcom_push": True}):
            PythonOperator(task_id="a", python_callable=f, provide_context=True)  # expect: XCM210
            PythonOperator(task_id="b", python_callable=f, provide_context=True)
        """
    (finding,) = check(tmp_path, text, airflow=3)
    assert [use.task_id for use in finding.uses] == ["a", "b"] and len(finding.related) == 1
