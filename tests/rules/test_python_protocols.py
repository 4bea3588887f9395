"""Correct DAGs whose pushes, edges and ids depend on Python's less plain constructs."""

from tests.rules.harness import check


def test_the_block_of_a_with_runs_at_the_yield(tmp_path):
    check(
        tmp_path,
        """
        from contextlib import contextmanager

        @contextmanager
        def stage(name):
            steps = []
            with TaskGroup(name):
                yield steps
            steps[0] >> steps[1]

        @contextmanager
        def outputs(ti):
            values = {}
            try:
                yield values
            finally:
                for key, value in values.items():
                    ti.xcom_push(key, value)

        @task
        def count(ti=None):
            with outputs(ti) as first, outputs(ti) as second:
                first["rows"], second["files"] = 1, 2
                return 3

        @task
        def report(ti=None):
            print(ti.xcom_pull(task_ids="outer.inner.count"))
            print(ti.xcom_pull(task_ids="outer.inner.count", key="rows"))
            print(ti.xcom_pull(task_ids="outer.inner.count", key="files"))
            print(ti.xcom_pull(task_ids="outer.inner.count", key="bytes"))  # expect: XCM202
            print(ti.xcom_pull(task_ids="count"))  # expect: XCM201

        with DAG("d"), stage("outer") as outer:
            with stage("inner") as inner:
                inner += [count(), BashOperator(task_id="done", bash_command="true")]
            outer += [inner[1], report()]
        """,
    )


def test_special_methods_push_and_wire(tmp_path):
    check(
        tmp_path,
        """
        class Outputs:
            def __init__(self, ti):
                self.ti = ti
            def __enter__(self):
                return self
            def __exit__(self, *error):
                self.ti.xcom_push("on_exit", 1)
            def __setitem__(self, key, value):
                self.ti.xcom_push(key, value)
            @property
            def rows(self):
                return 0
            @rows.setter
            def rows(self, value):
                self.ti.xcom_push("rows", value)

        class Step:
            def __init__(self, result):
                self.result = result
            def __or__(self, other):
                self.result >> other.result
                return other

        @task
        def count(ti=None):
            class Attributes:
                def __setattr__(self, key, value):
                    ti.xcom_push(key, value)

            Attributes().attribute = 1
            with Outputs(ti) as outputs:
                outputs["item"] = outputs.rows = 1

        @task
        def report(ti=None):
            for key in ("on_exit", "item", "rows", "attribute"):
                print(ti.xcom_pull(task_ids="count", key=key))
            print(ti.xcom_pull(task_ids="count", key="bytes"))  # expect: XCM202

        with DAG("d"):
            Step(count()) | Step(report())
        """,
    )


def test_a_branch_does_not_return_what_it_has_ruled_out(tmp_path):
    check(
        tmp_path,
        """
        SKIP = "skip"

        @task.branch
        def pick(params=None, dag=None):
            way = {"a": "load", "b": "skip", "c": ""}[params["kind"]]
            if params["choice"] == 1:
                return way if way not in (SKIP, "") else None
            if params["choice"] == 2 and way != SKIP:
                return way or None
            if params["choice"] == 3:
                return sorted({"load", "old"} - {"old"})
            if params["choice"] == 4:
                return list({"load", "old"}.intersection(dag.task_ids))
            if params["choice"] == 5:
                return [each for each in ("load", "old") if dag.has_task(each)]
            if params["choice"] == 6:
                return sorted({"load", "old"} - {"load"})  # expect: XCM216
            if params["choice"] == 7 and way:
                return way  # expect: XCM216
            if not way or way == SKIP:
                raise ValueError(way)
            return way

        with DAG("d"):
            pick() >> BashOperator(task_id="load", bash_command="true")
        """,
    )


def test_fields_are_tested_as_a_set(tmp_path):
    check(
        tmp_path,
        """
        @task
        def locate():
            return {"path": "a"}

        @task
        def show(place):
            if {"bucket", "key"} <= set(place) or {"bucket"}.issubset(place):
                print(place["bucket"])
            if place.keys() >= {"path"}:
                print(place["name"])  # expect: XCM213

        with DAG("d"):
            show(locate())
        """,
    )


def test_a_task_reads_the_global_that_it_set_on_the_same_line(tmp_path):
    check(
        tmp_path,
        """
        @task
        def first():
            global rows
            rows = [1]; print(rows)

        @task
        def second():
            global rows
            rows = [2]; print(rows)

        with DAG("d"):
            first() >> second()
        """,
    )
