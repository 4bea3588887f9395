"""Each case has one heavy push, which must be left alone because of the line marked `# why`."""

import pytest

from tests.fix.harness import COUNT, FETCH, SIMPLE, changes_in, dag_file, heavy, line_at
from tests.fix.harness import make_project as project

PLAIN = """
def fetch():
    return requests.get(URL).json()

def count(ti):
    return len(ti.xcom_pull(task_ids="fetch"))
"""
WIRING = """
with DAG("d") as dag:
    first = PythonOperator(task_id="fetch", python_callable=fetch)
    first >> PythonOperator(task_id="count", python_callable=count)
"""


def taskflow(wiring, *functions):
    lines = "".join(f"    {line}\n" for line in wiring.split("\n"))
    return dag_file(FETCH, COUNT, *functions, f'\nwith DAG("d"):\n    rows = fetch()\n{lines}')


def classic(code, wiring=""):
    return dag_file(PLAIN, code, WIRING + (f"    {wiring}\n" if wiring else ""))


def producer(code):
    return dag_file(code, COUNT, '\nwith DAG("d"):\n    count(fetch())\n')


def second_reader(body):
    task = 'first >> PythonOperator(task_id="other", python_callable=other)'
    return classic(body, task)


CASES = {
    "an output key for each record": (
        producer(
            """
            @task
            def fetch() -> dict:
                return {row["id"]: row for row in requests.get(URL).json()}  # why
            """
        ),
        "number of its keys",
    ),
    "f-string": (taskflow('rows >> count(f"{rows}")  # why'), "would get the reference"),
    "library operator": (
        taskflow('BashOperator(task_id="b", bash_command=rows)  # why'),
        "no place for `load`",
    ),
    "expand over a task of a mapped group": (
        dag_file(
            FETCH,
            COUNT,
            """
            @task_group
            def each(city):
                return fetch()

            with DAG("d"):
                count.expand(rows=each.expand(city=["a", "b"]))  # why
            """,
        ),
        "expands over it",
    ),
    "isolated consumer": (
        taskflow("far(rows)  # why", "@task.virtualenv\ndef far(rows): return len(rows)\n"),
        "separate environment",
    ),
    "isolated branch": (
        taskflow("far(rows)  # why", "@task.branch_virtualenv\ndef far(rows): return []\n"),
        "separate environment",
    ),
    "consumer that is isolated elsewhere": (
        taskflow(
            "task(size)(rows)\ntask.virtualenv(size)([1])  # why",
            "def size(rows): return len(rows)\n",
        ),
        "separate environment",
    ),
    "isolated producer": (
        dag_file(
            FETCH.replace("@task", "@task.virtualenv"),
            COUNT,
            'with DAG("d"):\n    count(fetch())  # why\n',
        ),
        "separate environment",
    ),
    "short circuit": (
        dag_file(
            FETCH.replace("@task", "@task.short_circuit"),
            COUNT,
            'with DAG("d"):\n    count(fetch())  # why\n',
        ),
        "uses the result itself",
    ),
    "shared with a sensor": (
        classic(
            "from airflow.sensors.python import PythonSensor\n",
            'PythonSensor(task_id="wait", python_callable=fetch)  # why',
        ),
        "uses the result itself",
    ),
    "unknown decorator": (
        producer(
            """
            from cachetools import cached

            @task
            @cached({})  # why
            def fetch():
                return requests.get(URL).json()
            """
        ),
        "wrapped",
    ),
    "handed to a thread": (
        second_reader("def other(pool):\n    pool.submit(fetch)  # why\n"),
        "not as a task",
    ),
    "used as a macro": (
        classic('DAG("m", user_defined_macros={"orders": fetch})  # why\n'),
        "not as a task",
    ),
    "context given to unseen code": (
        second_reader("import vendor\ndef other(**context):\n    vendor.run(context)  # why\n"),
        "unseen",
    ),
    "pull that is not called here": (
        second_reader("def other(ti, pool):\n    pool.map(ti.xcom_pull, ['fetch'])  # why\n"),
        "",
    ),
    "template that no task was seen to render": (
        classic("""LATER = "{{ ti.xcom_pull(task_ids='fetch') }}"  # why\n"""),
        "template",
    ),
    "query of the table": (
        classic(
            """
            from airflow.models import XCom

            def dump(session):
                return session.query(XCom).all()  # why
            """
        ),
        "cannot wrap",
    ),
    "f-string that prints the pull": (
        second_reader("def other(ti):\n    print(f\"{ti.xcom_pull('fetch')=}\")  # why\n"),
        "f-string",
    ),
    "swallowed by a caller": (
        second_reader(
            """
            from contextlib import suppress

            def pulled(ti):
                return ti.xcom_pull("fetch")

            def other(ti):
                with suppress(Exception):  # why
                    print(pulled(ti))
            """
        ),
        "swallowed",
    ),
    "changed after the return": (
        producer(
            """
            @task
            def fetch():
                rows = requests.get(URL).json()
                try:
                    return rows
                finally:
                    rows.sort()  # why
            """
        ),
        "`finally`",
    ),
    "post_execute hook": (
        taskflow("count(rows)\nfetch.override(post_execute=print)()  # why"),
        "post_execute",
    ),
    "subclass of PythonOperator": (
        classic(
            """
            class Logged(PythonOperator):
                def execute_callable(self):  # why
                    return super().execute_callable()[:500]
            """
        ).replace('PythonOperator(task_id="fetch"', 'Logged(task_id="fetch"'),
        "may use the value itself",
    ),
    "callable taken from its operator": (
        second_reader("def other():\n    return len(first.python_callable())  # why\n"),
        "used here directly",
    ),
    "argument read from the context": (
        taskflow(
            "size(rows=rows)",
            """
            from airflow.operators.python import get_current_context

            @task
            def size(rows):
                return len(get_current_context()["rows"])  # why
            """,
        ),
        "from the context",
    ),
    "closure that is also handed out for other use": (
        dag_file(
            """
            def getter(url):
                def get():
                    return requests.get(url).json()
                return get

            atexit.register(getter(URL + "/rates"))  # why

            def count(ti):
                return len(ti.xcom_pull(task_ids="fetch"))
            """,
            WIRING.replace("=fetch", "=getter(URL)"),
        ),
        "not as a task",
    ),
    "name taken": (classic("xcom_storage = {}  # why\n"), "is taken"),
    "name taken by a parameter": (classic("def f(xcom_storage): pass  # why\n"), "is taken"),
    "cannot be serialised": (
        producer(
            """
            import polars

            @task
            def fetch():
                return polars.read_csv("orders.csv")  # why
            """
        ),
        "cannot serialise",
    ),
    "lambda that uses its argument twice": (
        classic(
            "",
            'PythonOperator(task_id="l", op_args=[first.output], '
            "python_callable=lambda r: r[0] == r[1])  # why",
        ),
        "exactly once",
    ),
    "pushing helper that a callback shares": (
        dag_file(
            """
            def publish(ti):
                ti.xcom_push("rows", requests.get(URL).json())

            def fetch(ti):
                publish(ti)

            def count(ti):
                return len(ti.xcom_pull(task_ids="fetch", key="rows"))

            hooks.register(lambda context: publish(context["ti"]))  # why
            """,
            WIRING,
        ),
        "no task that is known",
    ),
}

ELSEWHERE = {
    "imported under another name": (
        "tools/report.py",
        "from d import fetch as get\n\ndef total():\n    return len(get())  # why\n",
    ),
    "module attribute": (
        "tools/report.py",
        "import d as m\n\nthreading.Thread(target=m.fetch)  # why\n",
    ),
    "user that does not parse": ("dags/report.py", "from d import fetch\nprint fetch()  # why\n"),
    "foreign module": ("dags/xcom_storage.py", "def save(x): pass  # why\n"),
    "foreign plugin": ("plugins/xcom_storage.py", "def save(x): pass  # why\n"),
    "own backend": (".env", "AIRFLOW__CORE__XCOM_BACKEND=house.Backend  # why\n"),
}


def assert_declined(root, reason=""):
    changes = changes_in(root)
    (finding,) = heavy(changes)
    assert changes.files == ()
    assert not finding.fix.available
    assert reason in finding.fix.text
    assert line_at(finding.fix.span).endswith("# why"), finding.fix
    assert finding.fix.step


@pytest.mark.parametrize("case", CASES)
def test_declines(tmp_path, case):
    source, reason = CASES[case]
    assert_declined(project(tmp_path, {"dags/d.py": source}), reason)


@pytest.mark.parametrize("case", ELSEWHERE)
def test_declines_because_of_another_file(tmp_path, case):
    name, content = ELSEWHERE[case]
    assert changes_in(project(tmp_path, {"dags/d.py": classic("")})).fixed
    assert_declined(project(tmp_path, {name: content}))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dags/flows.yml", "python_callable_file: steps.py\npython_callable_name: fetch  # why\n"),
        ("dags/jobs.py", "JOBS = ['steps.fetch']  # why\nimport_string(JOBS[0])\n"),
    ],
)
def test_declines_for_a_function_that_configuration_names(tmp_path, name, content):
    wiring = dag_file("from steps import count, fetch\n", WIRING)
    project(tmp_path, {"dags/d.py": wiring, "dags/steps.py": "import requests\n" + PLAIN})
    assert changes_in(tmp_path).fixed
    assert_declined(project(tmp_path, {name: content}), "loaded by its name")


def test_declines_for_a_template_file_that_is_found_only_at_run_time(tmp_path):
    wiring = 'first >> BashOperator(task_id="b", bash_command=open(f"{HOME}/load.sh").read())'
    files = {
        "dags/d.py": classic("from vendor import HOME\n", wiring),
        "include/load.sh": "set -e\necho {{ ti.xcom_pull(task_ids='fetch') }}  # why\n",
    }
    assert_declined(project(tmp_path, files), "template")


@pytest.mark.parametrize(
    ("version", "is_fixed"), [((2, 7, 3), False), ((2, 8), True), ((2,), True)]
)
def test_needs_airflow_2_8(tmp_path, version, is_fixed):
    changes = changes_in(project(tmp_path, {"dags/d.py": SIMPLE}), airflow_version=version)
    assert bool(changes.files) == is_fixed
    assert ("2.8 or later" in changes.findings[0].fix.text) != is_fixed


def test_a_declined_dag_blocks_no_other(tmp_path):
    files = {f"dags/d{n}.py": source for n, (source, _) in enumerate(CASES.values())}
    changes = changes_in(project(tmp_path, {**files, "dags/simple.py": SIMPLE}))
    assert [finding.dag_id for finding in changes.fixed] == ["simple"]
