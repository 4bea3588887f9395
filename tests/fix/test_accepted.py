"""Each case is rewritten, and the result holds the code that stands beside it."""

import re

import pytest

from tests.fix.harness import COUNT, FETCH, changes_in, dag_file, fix
from tests.fix.harness import make_project as project
from tests.fix.test_declines import PLAIN, WIRING, classic, producer, second_reader, taskflow
from tests.fix.test_hidden_uses import OTHER, through

CASES = {
    "beside a sensor that resumes in Airflow's code": (
        taskflow(
            'count(rows)\nWait(task_id="wait", target_time="2030-01-01")',
            """
            from airflow.sensors.date_time import DateTimeSensorAsync

            class Wait(DateTimeSensorAsync):
                def execute(self, context):
                    self.defer(trigger=None, method_name="execute_complete")
            """,
        ),
        "xcom_storage.save(",
    ),
    "light output that a command shows": (
        dag_file(
            COUNT,
            """
            @task
            def fetch() -> dict:
                out = {"rows": requests.get(URL).json(), "url": URL}
                return out

            with DAG("d"):
                out = fetch()
                count(out["rows"]) >> BashOperator(task_id="b", bash_command=f"echo {out['url']}")
            """,
        ),
        'save_values(out, keys=["rows"])',
    ),
    "arguments at unknown positions": (
        taskflow(
            "pair(*[rows for _ in NAMES])",
            "from vendor import NAMES\n@task\ndef pair(a, b): a[b]\n",
        ),
        "a = xcom_storage.load(a)\n    b = xcom_storage.load(b)",
    ),
    "query for another key": (
        classic(
            """
            from airflow.models import XCom

            def day(session):
                return session.query(XCom).filter(XCom.key == "day").first()
            """
        ),
        "xcom_storage.save(",
    ),
    "push in a callback": (
        classic('def keep(context): context["ti"].xcom_push("rows", requests.get(URL).json())\n')
        .replace('DAG("d")', 'DAG("d", default_args={"on_success_callback": keep})')
        .replace('task_ids="fetch"', 'task_ids="fetch", key="rows"')
        .replace("return requests.get(URL).json()", "pass"),
        "xcom_storage.save(requests",
    ),
    "template": (
        taskflow("rows >> BashOperator(task_id='b', bash_command='{{ ti.xcom_pull(\"fetch\") }}')"),
        'xcom_load(ti.xcom_pull("fetch"))',
    ),
    "expand": (
        taskflow("count.expand(rows=rows)"),
        "save_each(",
    ),
    "expand_kwargs": (
        taskflow("count.expand_kwargs(rows)"),
        "expand_kwargs(rows.map(xcom_storage.load))",
    ),
    "expand a group": (
        taskflow("each.expand(row=rows)", "@task_group\ndef each(row): count(row)\n"),
        "save_each(",
    ),
    "map": (
        taskflow("count(rows.map(str))"),
        "rows.map(xcom_storage.load).map(str)",
    ),
    "zip": (
        taskflow("count(rows.zip(rows))"),
        ".zip(rows.map(xcom_storage.load))",
    ),
    "nested in a list": (
        taskflow("count([rows])"),
        "rows = xcom_storage.load(rows)",
    ),
    "nested in a dict": (
        taskflow('count({"a": rows})'),
        "rows = xcom_storage.load(rows)",
    ),
    "nested in an expanded item": (
        taskflow("count.expand(rows=[[rows]])"),
        "rows = xcom_storage.load(rows)",
    ),
    "called directly": (
        second_reader("def other():\n    return len(fetch())\n"),
        "unsaved(fetch)()",
    ),
    "unwrapped": (
        taskflow("count(rows)\nother()", "@task\ndef other(): print(fetch.function())\n"),
        "unsaved(fetch.function)()",
    ),
    "looked up by name": (
        second_reader("def other(name):\n    print(globals()[name]())\n"),
        "unsaved(globals()[name])()",
    ),
    "swallowed in the producer": (
        producer(
            """
            @task
            def fetch():
                try:
                    return requests.get(URL).json()
                except Exception:
                    return []
            """
        ),
        "except xcom_storage.StorageError:\n        raise\n    except Exception:",
    ),
    "swallowed on one path": (
        second_reader(
            """
            def other(ti, strict):
                try:
                    print(ti.xcom_pull("fetch"))
                except:
                    if strict:
                        raise
            """
        ),
        "except xcom_storage.StorageError:\n        raise\n    except:",
    ),
    "turned into a skip": (
        second_reader(
            """
            def other(ti):
                try:
                    print(ti.xcom_pull("fetch"))
                except (KeyError, Exception):
                    raise AirflowSkipException()
            """
        ),
        "except xcom_storage.StorageError:\n        raise\n    except (KeyError",
    ),
    "operator whose result a subclass uses": (
        dag_file(
            COUNT,
            """
            from airflow.models import BaseOperator

            class Fetch(BaseOperator):
                def execute(self, context):
                    return requests.get(URL).json()

            class Count(Fetch):
                def execute(self, context):
                    return len(super().execute(context))

            with DAG("d"):
                count(Fetch(task_id="fetch").output)
                Count(task_id="own")
            """,
        ),
        "unsaved(super().execute)(context)",
    ),
    "table": (
        through(
            """
        STEPS = {"fetch": fetch}

        def other():
            print(len(STEPS["fetch"]()))
        """,
            'STEPS["fetch"]',
        ),
        'unsaved(STEPS["fetch"])()',
    ),
    "loop over a table": (
        through(
            """
        STEPS = {"fetch": fetch}

        def other():
            for name, step in STEPS.items():
                print(name, step())
        """,
            'STEPS["fetch"]',
        ),
        "unsaved(step)()",
    ),
    "record": (
        through(
            """
        from dataclasses import dataclass

        @dataclass
        class Step:
            run: object

        STEP = Step(fetch)

        def other():
            print(STEP.run())
        """,
            "STEP.run",
        ),
        "unsaved(STEP.run)()",
    ),
    "factory": (
        dag_file(
            PLAIN,
            """
        def build(function):
            def other():
                print(function())
            PythonOperator(task_id="other", python_callable=other)
            return PythonOperator(task_id="fetch", python_callable=function)

        with DAG("d"):
            build(fetch) >> PythonOperator(task_id="count", python_callable=count)
        """,
        ),
        "unsaved(function)()",
    ),
    "registry": (
        dag_file(
            """
        STEPS = []

        def register(function):
            STEPS.append(function)
            return function

        def other():
            print([step() for step in STEPS])
        """,
            "@register" + PLAIN,
            WIRING + OTHER,
        ),
        "unsaved(step)()",
    ),
    "task unwrapped from a table": (
        dag_file(
            FETCH,
            COUNT,
            """
        TASKS = {"orders": fetch}

        @task
        def other():
            print(TASKS["orders"].function())

        with DAG("d"):
            count(TASKS["orders"]()) >> other()
        """,
        ),
        'unsaved(TASKS["orders"].function)()',
    ),
    "method looked up by name": (
        through(
            """
        class Steps:
            def orders(self):
                return requests.get(URL).json()

        def other():
            print(getattr(Steps(), "orders")())
        """,
            "Steps().orders",
        ).replace("def fetch():\n    return requests.get(URL).json()", ""),
        'unsaved(getattr(Steps(), "orders"))()',
    ),
}

ELSEWHERE = {
    "listener": (
        "@hookimpl\ndef on_task_instance_success(ti):\n    send(ti.xcom_pull(ti.task_id))\n",
        "send(xcom_storage.load(ti.xcom_pull(",
    ),
    "template in another DAG": (
        dag_file(
            """
            with DAG("other"):
                BashOperator(task_id="b", bash_command="{{ ti.xcom_pull('fetch', 'd') }}")
            """
        ),
        'DAG("other", user_defined_macros={"xcom_load": xcom_storage.load})',
    ),
    "alias": ("from d import fetch as get\n\ndef total(): get()\n", "unsaved(get)()"),
    "star import": ("from d import *\n\ndef total(): fetch()\n", "unsaved(fetch)()"),
    "getattr": ("import d\n\ndef run(n): getattr(d, n)()\n", "unsaved(getattr(d, n))()"),
    "imported by string": (
        "from importlib import import_module\n\ndef run(): import_module('d').fetch()\n",
        "unsaved(import_module('d').fetch)()",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_is_rewritten(tmp_path, case):
    source, expected = CASES[case]
    assert fix(project(tmp_path, {"dags/d.py": source})).fixed
    assert expected in (tmp_path / "dags/d.py").read_text()
    assert {each.code for each in changes_in(tmp_path).findings} <= {"XCM218"}


@pytest.mark.parametrize("case", ELSEWHERE)
def test_another_file_is_rewritten_too(tmp_path, case):
    source, expected = ELSEWHERE[case]
    assert fix(project(tmp_path, {"dags/d.py": classic(""), "dags/other.py": source})).fixed
    assert expected in (tmp_path / "dags/other.py").read_text()


def test_a_fault_in_a_template_is_still_found_after_the_fix(tmp_path):
    reader = "@task\ndef each(rows):\n    return [row['id'] for row in rows]\n"
    source = taskflow("""rows >> each("{{ ti.xcom_pull('fetch') }}")""", reader)
    before = {each.code for each in fix(project(tmp_path, {"dags/d.py": source})).findings}
    assert "XCM205" in before & {each.code for each in changes_in(tmp_path).findings}


def test_a_template_that_loads_one_pull_is_told_of_the_other(tmp_path):
    source, _ = CASES["template"]
    fix(project(tmp_path, {"dags/d.py": source}))
    text = (tmp_path / "dags/d.py").read_text().replace(" }}", ' }} {{ ti.xcom_pull(["fetch"]) }}')
    findings = changes_in(project(tmp_path, {"dags/d.py": text})).findings
    assert "XCM211" in [each.code for each in findings]


def test_a_relay_passes_the_reference_on(tmp_path):
    relay = "@task\ndef relay(rows):\n    return rows\n"
    fix(project(tmp_path, {"dags/d.py": taskflow("count(relay(rows))", relay)}))
    assert (tmp_path / "dags/d.py").read_text().count(".load(") == 1
    assert changes_in(tmp_path).findings == []


@pytest.mark.parametrize(
    ("body", "load"),
    [
        ('return result["rows"], result.get("n")', 'load(result, keys=["n", "rows"])'),
        ('return result["n"], len(result)', "load(result)"),
        ('return result["n"]', None),
    ],
)
def test_a_reader_loads_only_the_keys_that_it_uses(tmp_path, body, load):
    code = f"""
        @task
        def fetch() -> dict:
            return {{"rows": requests.get(URL).json(), "all": requests.get(URL).text, "n": 1}}

        @task
        def use(result):
            {body}

        with DAG("d"):
            use(fetch())
        """
    fix(project(tmp_path, {"dags/d.py": dag_file(code)}))
    loads = re.findall(r"result = xcom_storage\.(.*)", (tmp_path / "dags/d.py").read_text())
    assert loads == ([load] if load else [])
    assert "XCM211" not in [each.code for each in changes_in(tmp_path).findings]


def test_a_test_that_runs_the_dag_is_a_reader(tmp_path):
    test = """
        from d import dag

        def test_rows():
            ti = dag.test().get_task_instance("fetch")
            assert ti.xcom_pull("fetch")
        """
    fix(project(tmp_path, {"dags/d.py": classic(""), "tests/test_d.py": test}))
    assert "assert xcom_storage.load(ti" in (tmp_path / "tests/test_d.py").read_text()


@pytest.mark.parametrize(
    ("value", "is_fixed"), [("text", True), ("json()", True), ("json(), 1", False)]
)
def test_with_pickling_on_only_what_json_keeps_is_stored(tmp_path, value, is_fixed):
    source = taskflow("count(rows)").replace("json()", value)
    files = {"dags/d.py": source, ".env": "AIRFLOW__CORE__ENABLE_XCOM_PICKLING=true\n"}
    assert bool(fix(project(tmp_path, files)).fixed) == is_fixed


@pytest.mark.parametrize(
    ("command", "is_fixed"), [("date", True), ("{{ ti.xcom_pull('fetch') }}", False)]
)
def test_a_template_file_is_found_by_its_name(tmp_path, command, is_fixed):
    source = classic("from vendor import HOME\n", 'BashOperator(task_id="b", bash_command="a.sh")')
    source = source.replace('DAG("d")', 'DAG("d", template_searchpath=HOME)')
    assert not changes_in(project(tmp_path, {"dags/d.py": source})).fixed
    assert bool(changes_in(project(tmp_path, {"include/a.sh": command})).fixed) == is_fixed


def test_an_operator_may_have_the_name_of_its_imported_function(tmp_path):
    wiring = WIRING.replace("first", "fetch")
    files = {"dags/d.py": dag_file("from steps import count, fetch\n", wiring)}
    assert fix(project(tmp_path, {**files, "dags/steps.py": "import requests" + PLAIN})).fixed
