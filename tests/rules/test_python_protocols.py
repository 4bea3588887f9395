"""Pushes, edges, ids and fields that depend on Python's less plain constructs."""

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
        SKIP, WAYS = "skip", {"load"}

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
            if params["choice"] == 8 and way in WAYS:
                return way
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


def test_groups_that_code_enters_and_leaves_itself(tmp_path):
    check(
        tmp_path,
        """
        from contextlib import ExitStack

        @task
        def count(ti=None):
            with ExitStack() as stack:
                stack.callback(ti.xcom_push, "rows", 1)

        class Wrapper:
            def __enter__(self):
                self.group = TaskGroup("wrapped")
                return self.group.__enter__()
            def __exit__(self, *error):
                return self.group.__exit__(*error)

        class Counted(TaskGroup):
            def __exit__(self, *error):
                self.last = count()
                super().__exit__(*error)

        class Line:
            def __init__(self, first):
                self.last = first
            def __iadd__(self, step):
                self.last = self.last >> step
                return self

        @task
        def report(ti=None):
            for name in ("wrapped.count", "counted.count", "stacked.count", "count"):
                print(ti.xcom_pull(task_ids=name, key="rows"))
            print(ti.xcom_pull(task_ids="stacked.counted.count", key="rows"))  # expect: XCM201

        with DAG("d"):
            with Wrapper():
                line = Line(count())
            with Counted("counted") as counted:
                pass
            line += counted.last
            with ExitStack() as stack:
                stack.enter_context(TaskGroup("stacked"))
                line += count()
            line += count()
            line += report()
        """,
    )


def test_a_handler_around_the_yield_covers_the_block(tmp_path):
    check(
        tmp_path,
        """
        from contextlib import contextmanager

        @contextmanager
        def optional():
            try:
                yield
            except KeyError:
                pass

        @task
        def locate():
            return {"path": "a"}

        @task
        def show(place):
            with optional():
                print(place["bucket"])
            print(place["name"])  # expect: XCM213

        with DAG("d"):
            show(locate())
        """,
    )


def test_format_takes_the_fields_of_a_pulled_dict(tmp_path):
    check(
        tmp_path,
        """
        @task
        def locate():
            return {"table": "orders"}

        @task
        def query(place, params=None):
            print("{table} {day} {0} {{other}}".format(1, day=2, **place))
            print("{table} {schema}".format(**place, **params))
            print("{table} {schema}".format(**{"schema": "shop", **place}))
            print("{name}".format(**place))  # expect: XCM213
            print("{schema}".format_map(place))  # expect: XCM213

        with DAG("d"):
            query(locate())
        """,
    )


def test_a_module_makes_up_the_names_that_it_lacks(tmp_path):
    steps = """
        from airflow.operators.bash import BashOperator

        def __getattr__(name):
            return lambda: BashOperator(task_id=name, bash_command="date")
        """
    dag = """
        import steps
        from steps import clean

        @task
        def report(ti=None):
            ti.xcom_pull(task_ids=["extract", "clean"])
            ti.xcom_pull(task_ids="publish")  # expect: XCM201

        with DAG("made_up"):
            [steps.extract(), clean()] >> report()
        """
    check(tmp_path, {"steps.py": steps, "dag.py": dag})
