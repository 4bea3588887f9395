"""Readers and callers that the analysis does not follow, and that the fix must find by itself."""

import pytest

from tests.fix.harness import changes_in, dag_file, fix, heavy
from tests.fix.harness import make_project as project
from tests.fix.test_declines import PLAIN, WIRING, assert_declined, classic, producer, second_reader
from xcomlint import limits

OTHER = '    PythonOperator(task_id="other", python_callable=other)\n'


def through(code, callable_):
    return dag_file(PLAIN, code, WIRING.replace("=fetch", f"={callable_}") + OTHER)


DECLINED = {
    "computed method of ti": second_reader(
        """
        def other(ti, params):
            print(getattr(ti, f"xcom_{params['verb']}")(task_ids="fetch"))  # why
        """
    ),
    "changed by a context manager": producer(
        """
        from contextlib import contextmanager

        @contextmanager
        def trimmed(rows):
            yield rows
            del rows[10:]

        @task
        def fetch():
            rows = requests.get(URL).json()
            with trimmed(rows):  # why
                return rows
        """
    ),
}


@pytest.mark.parametrize("case", DECLINED)
def test_declines(tmp_path, case):
    assert_declined(project(tmp_path, {"dags/d.py": DECLINED[case]}))


def test_a_table_that_only_makes_tasks_is_fixed(tmp_path):
    code = """
        STEP = {"id": "Fetch", "run": fetch}

        def other():
            print(STEP["id"].lower())
        """
    assert fix(project(tmp_path, {"dags/d.py": through(code, 'STEP["run"]')})).fixed


@pytest.mark.parametrize("helper", ["def pull(ti, name): return", "pull = lambda ti, name:"])
def test_a_helper_loads_for_calls_that_were_not_followed(tmp_path, helper):
    code = f"""
        {helper} ti.xcom_pull(task_ids=name)

        def other(ti):
            print(pull(ti, "count"))
            if False:
                print(pull(ti, "fetch"))
        """
    fix(project(tmp_path, {"dags/d.py": second_reader(code)}))
    assert "load(ti.xcom_pull(task_ids=name))" in (tmp_path / "dags/d.py").read_text()


def test_a_module_imported_by_a_computed_name_loads(tmp_path):
    code = """
        from importlib import import_module

        def other(params):
            import_module("checks." + params["check"]).run()
        """
    reader = """
        from airflow.operators.python import get_current_context

        def run():
            print(get_current_context()["ti"].xcom_pull(task_ids="fetch"))
        """
    files = {"dags/checks/audit.py": reader, "dags/apart/audit.py": reader}
    fix(project(tmp_path, {"dags/d.py": second_reader(code), **files}))
    assert ["xcom_storage.load" in (tmp_path / name).read_text() for name in files] == [True, False]


@pytest.mark.parametrize(
    ("outer", "arguments"), [("outer.sh", ""), ("outer.tpl", ", templates_exts=['.tpl']")]
)
def test_declines_for_an_included_template(tmp_path, outer, arguments):
    given = f"templates_dict={{'t': '{outer}'}}{arguments}"
    files = {
        "dags/d.py": classic("", f"PythonOperator(task_id='b', python_callable=count, {given})"),
        f"dags/{outer}": "{% include 'parts/inner.txt' %}\n",
        "dags/parts/inner.txt": "echo {{ ti.xcom_pull(task_ids='fetch') }}  # why\n",
    }
    assert_declined(project(tmp_path, files), "template")


@pytest.mark.parametrize("name", ["dags/report.py", "dags/load.sh"])
def test_declines_for_a_file_over_the_size_limit(tmp_path, name):
    project(tmp_path, {"dags/d.py": classic("SCRIPT = 'load.sh'\n"), name: ""})
    assert changes_in(tmp_path).fixed
    assert_declined(project(tmp_path, {name: "# why\n" + "#" * limits.FILE_BYTES}), "larger than")


def test_declines_for_a_file_that_cannot_be_read(tmp_path):
    project(tmp_path, {"dags/d.py": classic("")})
    (tmp_path / "dags/report.py").symlink_to("report.py")  # unreadable even for root
    (finding,) = heavy(changes_in(tmp_path))
    assert "cannot be read" in finding.fix.text


def test_large_data_and_a_dangling_link_block_nothing(tmp_path):
    data = " " * (limits.FILE_BYTES + 1)
    project(tmp_path, {"dags/d.py": classic("DATA = 'rows.json'\n"), "dags/rows.json": data})
    (tmp_path / "dags/gone.py").symlink_to("missing.py")
    assert changes_in(tmp_path).fixed
