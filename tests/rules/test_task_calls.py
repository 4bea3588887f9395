"""XCM218: calls that do not fit the function of a task."""

import pytest

from tests.rules.harness import check


def test_decorated_tasks(tmp_path):
    check(
        tmp_path,
        """
        import functools

        @task
        def pair(first, second, ti=None): ...

        @task
        def settings(params): ...

        @task_group
        def group(table): ...

        @task.pyspark(conn_id="spark")
        def crunch(spark, sc): ...

        def logged(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                return function(*args, **kwargs)
            return wrapper

        @task
        @logged
        def behind(table): ...

        with DAG("d"):
            behind()  # expect: XCM218
            behind("orders")
            pair(1, first=2)  # expect: XCM218
            pair(1, 2, 3, 4)  # expect: XCM218
            pair.expand(first=[1])  # expect: XCM218
            pair.partial(second=1, ti=None).expand(first=[1])  # expect: XCM218
            pair.expand_kwargs([{"first": 1, "secnd": 2}])  # expect: XCM218
            settings({"a": 1})  # expect: XCM218
            group()  # expect: XCM218
            EmptyOperator(task_id="start") >> settings  # expect: XCM218
            settings(params={"a": 1})
            pair(*unseen())
            pair(**unseen())
            pair.partial(second=1).expand(first=[1])
            pair.expand_kwargs(unseen())
            task(functools.partial(pair.function, 1), task_id="bound")(2)
            crunch()
        """,
    )


def test_python_operators(tmp_path):
    findings = check(
        tmp_path,
        """
        def load(table, ds): ...
        def report(context): ...

        class Steps:
            def load(self, table): ...

        class Filling(PythonOperator):
            def execute(self, context):
                self.op_kwargs["table"] = "orders"
                return super().execute(context)

        with DAG("d"):
            PythonOperator(  # expect: XCM218
                task_id="a", python_callable=load, op_kwargs={"tabe": 1}
            )
            PythonOperator(task_id="b", python_callable=report)  # expect: XCM218
            PythonOperator(task_id="c", python_callable=load, op_args=[1, 2])  # expect: XCM218
            PythonOperator(task_id="e", python_callable=Steps().load)  # expect: XCM218
            PythonOperator(task_id="f", python_callable=lambda: 1, op_args=[1])  # expect: XCM218
            PythonOperator(task_id="n", python_callable=report(1))  # expect: XCM218
            PythonOperator(task_id="o", python_callable=unseen(1))
            PythonOperator(task_id="g", python_callable=Steps().load, op_args=[1])
            PythonOperator(task_id="h", python_callable=load, op_kwargs=unseen())
            PythonOperator(task_id="i", python_callable=load, **unseen())
            PythonOperator(task_id="j", python_callable=load, default_args={"op_args": [1]})
            PythonOperator(task_id="k", python_callable=load).op_kwargs["table"] = 1
            PythonOperator.partial(task_id="l", python_callable=load).expand(op_args=[[1], [2]])
            Filling(task_id="m", python_callable=load)
        """,
    )
    assert [(each.literal.text, each.text) for each in findings[0].corrections] == [
        ("tabe", "table")
    ]
    assert "`**context`" in findings[1].suggestion


def test_other_interpreters(tmp_path):
    check(
        tmp_path,
        """
        @task.virtualenv
        def by_default(ti=None):
            ti.xcom_push("a", 1)

        @task.virtualenv
        def by_keywords(**context):
            context["ti"].xcom_push("a", 1)

        @task.virtualenv
        def careful(ds, ti=None, **context):
            if ti:
                ti.xcom_push("a", context["run_id"])
            if context["flag"]:
                from airflow.operators.python import get_current_context
                get_current_context()

        with DAG("d"):
            by_default()  # expect: XCM218
            by_keywords()  # expect: XCM218
            careful()
        """,
    )


@pytest.mark.parametrize("airflow", [None, 2, 3])
def test_the_context_differs_between_versions(tmp_path, airflow):
    on_2, on_3 = ("  # expect: XCM218" if airflow == major else "" for major in (2, 3))
    check(
        tmp_path,
        f"""
        @task
        def early(ds, target): ...

        @task
        def dated(execution_date): ...

        @task
        def defaulted(conf="x"): ...

        with DAG("d"):
            early(target=1){on_2}
            dated(){on_3}
            defaulted(){on_2}
        """,
        airflow=airflow,
    )
