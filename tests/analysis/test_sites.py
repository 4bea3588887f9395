"""Where values are pushed and pulled."""

import pytest

from tests.analysis.harness import HEADER, tasks_of

LOAD = "pd.read_csv('a')"


def heavy_lines(tmp_path, source, files=None):
    pushes = [push for task in tasks_of(tmp_path, source, files).values() for push in task.pushes]
    lines = (HEADER + source).split("\n")
    return sorted({lines[push.span.line - 1].strip() for push in pushes if push.content.payload})


@pytest.mark.parametrize(
    ("decorator", "stored"),
    [
        ("@task", True),
        ("@task.virtualenv(requirements=[])", True),
        ("@task.short_circuit", True),
        ("@task.kubernetes(do_xcom_push=True)", True),
        ("@task\n@vendor.timed", True),
        ("@task\n@passing", True),
        ("@task\n@counting", False),
        ("@task.kubernetes", False),
        ("@task.sensor", False),
        ("@task.bash", False),
        ("@task(do_xcom_push=False)", False),
        ("@task_group", False),
    ],
)
def test_returns(tmp_path, decorator, stored):
    source = f"""
import functools
def passing(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)
    return wrapper
def counting(function):
    return lambda: len(function())
{decorator}
def f():
    return {LOAD}
with DAG("d"):
    f()
"""
    assert heavy_lines(tmp_path, source) == [f"return {LOAD}"] * stored


@pytest.mark.parametrize(
    "function",
    [
        "def f(task_instance):\n    task_instance.xcom_push('k', DATA)",
        "def f(**kw):\n    kw.get('ti').xcom_push(value=DATA, key='k')",
        "def f():\n    helper()\ndef helper():\n"
        "    get_current_context()['ti'].xcom_push('k', DATA)",
        "def f(**context):\n    helper(**context)\ndef helper(ti, **_):\n"
        "    ti.xcom_push('k', DATA)",
        "def f(ti):\n    def inner():\n        ti.xcom_push('k', DATA)\n    inner()",
        "def f(ti):\n    Sink(ti).put()\nclass Sink:\n"
        "    def __init__(s, ti): s.ti = ti\n    def put(s):\n"
        "        s.ti.xcom_push('k', DATA)",
        "ALL = []\ndef fill():\n    ALL.append(DATA)\ndef f(ti):\n    fill()\n"
        "    ti.xcom_push('k', ALL)",
        "def fill(box):\n    box['a'] = DATA\ndef f(ti):\n    box = {}\n"
        "    fill(box)\n    ti.xcom_push('k', box)",
        "def f():\n    from steps import helper\n    helper()",
    ],
)
def test_pushes(tmp_path, function):
    helper = f"""
        import pandas as pd
        from airflow.sdk import get_current_context
        def helper():
            get_current_context()["ti"].xcom_push("k", {LOAD})
    """
    source = (
        function.replace("DATA", LOAD)
        + "\nwith DAG('d'):\n    PythonOperator(task_id='t', python_callable=f)"
    )
    [push] = tasks_of(tmp_path, source, {"steps.py": helper})["t"].pushes
    assert (push.key, push.content.payload.kind) == ("k", "dataframe")


def test_a_deferred_operator_returns_from_the_method_that_it_names(tmp_path):
    source = f"""
class Wait(BaseOperator):
    def execute(self, context):
        self.defer(trigger=None, method_name="resume")
    def resume(self, context, event=None):
        return {LOAD}
    def unused(self):
        return {LOAD}.T
with DAG("d"):
    Wait(task_id="t")
"""
    assert heavy_lines(tmp_path, source) == [f"return {LOAD}"]


@pytest.mark.parametrize(
    ("call", "heavy"),
    [
        ("SQLExecuteQueryOperator(sql='SELECT * FROM t')", True),
        ("SQLExecuteQueryOperator(sql='all.sql')", True),
        ("SQLExecuteQueryOperator(sql=['DELETE FROM t', 'SELECT * FROM u'])", True),
        ("SQLExecuteQueryOperator(sql='missing.sql')", False),
        ("SQLExecuteQueryOperator(sql=vendor.sql())", False),
        ("SQLExecuteQueryOperator(sql='SELECT * FROM t', handler=lambda c: c.fetchone())", False),
        ("HttpOperator(method='GET')", False),
        ("HttpOperator(method='GET', response_filter=lambda r: r.text)", False),
        ("HttpOperator(method='GET', response_filter=lambda r: r.text.splitlines())", True),
        ("HttpOperator(response_filter=lambda r: [each for each in r.json()['made']])", False),
        ("S3ListOperator(prefix='raw/')", True),
        ("S3ListOperator(prefix='raw/{{ ds }}/')", False),
        ("HttpOperator()", False),
        ("HttpOperator(method='GET', response_filter=lambda r: r.json()['results'])", True),
        ("HttpOperator(method='GET', response_filter=lambda r: r.json()['id'])", False),
        ("BigQueryGetDataOperator()", False),
        ("BigQueryGetDataOperator(max_results=50_000)", True),
        ("S3ReadObjectOperator(s3_key='a.csv')", True),
    ],
)
def test_provider_operators(tmp_path, call, heavy):
    call = call.replace("(", "(task_id='t', ", 1)
    source = f"import airflow.providers.a.operators.b as p\nwith DAG('d'):\n    p.{call}"
    task = tasks_of(tmp_path, source, {"all.sql": "SELECT * FROM t"})["t"]
    assert any(push.content.payload for push in task.pushes) == heavy


def test_pulls_in_a_template_file_and_what_it_includes(tmp_path):
    files = {"sql/a.sql": "{% include 'b.sql' %}", "sql/b.sql": "SELECT\n  {{ ti.xcom_pull('x') }}"}
    source = """
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
with DAG("d", template_searchpath="/opt/airflow/sql"):
    SQLExecuteQueryOperator(task_id="t", sql="a.sql")
"""
    [pull] = tasks_of(tmp_path, source, files)["t"].pulls
    assert (pull.task_ids, pull.span[:3]) == (("x",), (str(tmp_path / "sql/b.sql"), 2, 6))


def test_ti_handed_to_unseen_code_may_push_and_pull(tmp_path):
    source = "@task\ndef f(**context):\n    vendor.run(context)\nwith DAG('d'):\n    f()"
    task = tasks_of(tmp_path, source)["f"]
    assert "vendor.run" in task.unseen_pushes.text and task.unseen_pulls


def test_tasks_that_share_a_function_and_read_each_other(tmp_path):
    source = """
@task
def f(ti):
    ti.xcom_pull(key="k")
    ti.xcom_push("k", 1)
with DAG("d"):
    f() >> f() >> f()
"""
    assert [(len(t.pushes), len(t.pulls)) for t in tasks_of(tmp_path, source).values()] == [
        (1, 1)
    ] * 3


READER_DAG = """
import importlib
@task
def make():
    return 1
class Job:
    template_fields = ("rows",)
    def __init__(self, rows, note=None):
        self.rows, self.note, self.itself = rows, note, self
SETTINGS = {{"verbose": False}}
def switch():
    SETTINGS.update(vendor.settings())
def pull(ti, name):
    return ti.xcom_pull(task_ids=name)
def read(job=None, **context):
    {body}
with DAG("d"):
    made = make()
    reader = PythonOperator(task_id="read", python_callable=read)
    {wiring}
"""


@pytest.mark.parametrize(
    ("body", "wiring", "pulls"),
    [
        ("print(job.rows)", "reader.op_args = [Job(made)]", 1),
        ("print(job.note)", "reader.op_args = [Job(1, made)]", 0),
        ("print(job)", "reader.op_kwargs['job'] = made", 1),
        ("switch()\n    if SETTINGS['verbose']:\n        pull(context['ti'], 'make')", "", 1),
    ],
)
def test_roundabout_pulls(tmp_path, body, wiring, pulls):
    task = tasks_of(tmp_path, READER_DAG.format(body=body, wiring=wiring))["read"]
    assert [pull.task_ids for pull in task.pulls] == [("make",)] * pulls


@pytest.mark.parametrize(
    "body",
    [
        "print(context['task'].render_template(made, context))",
        "print(getattr(context['ti'], os.environ['VERB'])('make'))",
        "importlib.import_module('jobs.' + os.environ['JOB']).run(context)",
    ],
)
def test_pulls_that_cannot_be_followed(tmp_path, body):
    assert tasks_of(tmp_path, READER_DAG.format(body=body, wiring=""))["read"].unseen_pulls
