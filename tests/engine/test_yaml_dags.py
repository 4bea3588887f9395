"""DAGs from YAML through the command and its cache, and builders that cannot be followed."""

import pytest

from xcomlint import limits

LOADER = "from dagfactory import load_yaml_dags\n\nload_yaml_dags(globals_dict=globals())\n"
STOCK = """\
stock:  # Lagerbestände
  tasks:
    - task_id: count
      operator: airflow.operators.python.PythonOperator
      python_callable: steps.count
    - task_id: report
      operator: airflow.operators.bash.BashOperator
      dependencies: [count]
      bash_command: |
        echo {{ ti.xcom_pull(task_ids='cuont') }}
"""
STEPS = "def count():\n    return 1\n"
PLAIN = "from airflow import DAG\ndag = DAG('sales')\n"
SITE = ("dags/stock.yml", 9, "XCM201")


@pytest.fixture
def project(workspace):
    workspace.write({"dags/load.py": LOADER, "dags/stock.yml": STOCK, "dags/steps.py": STEPS})
    return workspace


def test_a_named_yaml_file_is_checked_however_it_is_saved(project):
    (plain,) = project.findings("dags/stock.yml")
    assert (plain["path"], plain["line"], plain["code"]) == SITE
    project.write({"dags/stock.yml": "\ufeff" + STOCK.replace("\n", "\r\n")})
    assert project.findings("dags/stock.yml") == [plain]


def test_the_cache_notices_edits_new_files_and_noqa(project):
    assert project.sites() == [SITE]
    project.write({"dags/stock.yml": STOCK.replace("|", "|  # noqa: XCM201")})
    assert project.sites() == []
    project.write({"dags/more/stock.yaml": STOCK.replace("stock:", "more:")})
    assert project.sites() == [("dags/more/stock.yaml", *SITE[1:])]


def test_a_file_over_the_size_limit_is_reported(project):
    project.write({"dags/huge.yml": STOCK + "#" * limits.FILE_BYTES})
    assert project.sites() == [("dags/huge.yml", 1, "XCM002"), SITE]


def test_a_named_callable_is_checked_in_its_dag_and_can_be_fixed(project):
    steps = "import requests\n\ndef count():\n    return requests.get('https://a.example').json()\n"
    steps += "\ndef show(ti):\n    print(len(ti.xcom_pull(task_ids='count')))\n"
    shown = "bash.BashOperator", "python.PythonOperator\n      python_callable: steps.show"
    stock = STOCK.replace(*shown).partition("      bash_command")[0]
    project.write({"dags/steps.py": steps, "dags/stock.yml": stock})
    assert project.sites("dags/steps.py") == [("dags/steps.py", 4, "XCM103")]
    project.check("--fix", "--storage-root", "s3://conn@bucket/xcom")
    assert "xcom_storage.load(" in (project.root / "dags/steps.py").read_text()
    assert project.sites() == []


@pytest.mark.parametrize(
    ("code", "builder"),
    [
        ("from gusty import create_dag\ndag = create_dag('x')", "`gusty.create_dag`"),
        ("import ours\nglobals()['d'] = ours.pipeline('x')", "`ours.pipeline`"),
        ("import ours\nours.Loader('x').publish(globals())", "`publish`"),
        (LOADER.replace("\n\n", "\n"), "`dagfactory.load_yaml_dags`"),
    ],
)
def test_a_builder_that_cannot_be_followed_is_named(workspace, code, builder):
    workspace.write({"dags/build.py": f"{code}  # airflow\n", "dags/sales.py": PLAIN})
    status, out, _ = workspace.check()
    assert status == 0
    assert f"Not followed: dags/build.py:2 calls {builder}" in out
    assert "Not followed" not in workspace.check("dags/sales.py").out


def test_a_run_without_a_dag_says_so(workspace):
    workspace.write({"dags/names.py": "import airflow\nNAME = 'x'\n"})
    assert workspace.check() == (0, "No findings. No DAG was found.\n", "")
