import subprocess
from pathlib import Path

import pytest

from tests.engine.workspace import heavy_dag

ROOT = ("--storage-root", "s3://conn@bucket/xcom")
GROUPED = """\
from airflow import DAG
from airflow.operators.python import PythonOperator
from airflow.utils.task_group import TaskGroup

with DAG("a"), TaskGroup("stock"):
    count = PythonOperator(task_id="count", python_callable=lambda: 1)
    count >> PythonOperator(task_id="show", python_callable=lambda ti: print(ti.xcom_pull("count")))
"""


@pytest.fixture(autouse=True)
def one_heavy_dag(workspace):
    workspace.write({"dags/sales.py": heavy_dag()})


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*.py")}


def test_a_fix_exits_1_and_a_second_changes_nothing(workspace):
    status, out, _ = workspace.check("--fix", *ROOT)
    assert (status, "Fixed 1 finding in 2 files" in out, "No findings" in out) == (1, True, True)
    fixed = files()
    assert b"xcom_storage.save(frame)" in fixed[str(Path("dags/sales.py"))]
    assert workspace.check("--fix", *ROOT).status == 0
    assert files() == fixed


def test_a_diff_writes_nothing_and_git_applies_it(workspace):
    before = files()
    status, patch, err = workspace.check("--diff", *ROOT)
    assert (status, "Would fix 1 finding" in err, files()) == (1, True, before)
    subprocess.run(["git", "apply"], input=patch.encode(), check=True)
    assert workspace.sites() == []


def test_without_a_root_the_output_says_how_to_give_one(workspace):
    before = files()
    status, out, _ = workspace.check("--fix")
    assert (status, "--storage-root" in out, files()) == (1, True, before)


def test_the_config_gives_the_root_and_the_folder(workspace):
    Path("dags").rename("flows")
    workspace.write({"xcomlint.toml": 'storage-root = "gs://bucket/x"\ndags-folder = "flows"'})
    assert workspace.findings("--fix") == []
    assert "gs://bucket/x" in Path("flows/xcom_storage.py").read_text()


def test_dags_folder_overrides_the_inferred_one(workspace):
    workspace.check("--fix", *ROOT, "--dags-folder", ".")
    assert Path("xcom_storage.py").exists()


@pytest.mark.parametrize("way", ["noqa", "ignore", "baseline", "path"])
def test_a_finding_that_is_not_reported_starts_no_fix(workspace, way):
    workspace.write({"dags/other.py": ""})
    workspace.check("--write-baseline", "baseline.json")
    if way == "noqa":
        workspace.write({"dags/sales.py": heavy_dag().replace("n frame", "n frame  # noqa")})
    arguments = {"ignore": "--ignore XCM1", "baseline": "--baseline baseline.json"}
    arguments["path"] = "dags/other.py"
    before = files()
    assert workspace.check("--fix", *ROOT, *arguments.get(way, "").split()).status == 0
    assert files() == before


def test_a_reader_in_an_excluded_dag_is_not_left_behind(workspace):
    reader = GROUPED.replace('"count")))', '"extract", dag_id="sales")))')
    workspace.write({"dags/old.py": reader, "xcomlint.toml": 'exclude = ["old.py"]'})
    assert workspace.findings("--fix", *ROOT, "dags/sales.py") == []
    assert "xcom_storage.load(" in Path("dags/old.py").read_text()


def test_repairs_need_unsafe_fixes(workspace):
    workspace.write({"dags/a.py": GROUPED})
    assert "--fix --unsafe-fixes" in workspace.check("--fix", "dags/a.py").out
    assert Path("dags/a.py").read_text() == GROUPED
    assert workspace.check("--fix", "--unsafe-fixes", "dags/a.py").status == 1
    assert 'xcom_pull("stock.count")' in Path("dags/a.py").read_text()


def test_a_patch_goes_into_a_new_folder(workspace):
    patch = workspace.check("--diff", *ROOT).out
    assert workspace.check("--diff", *ROOT, "-o", "out/xcom.patch")[:2] == (1, "")
    assert Path("out/xcom.patch").read_text() == patch != ""


def test_text_gives_the_settings_of_the_backend_once(workspace):
    reader = """
from airflow.operators.bash import BashOperator

with DAG("shell"):
    BashOperator(task_id="show", bash_command=extract())
"""
    workspace.write({f"dags/{name}.py": heavy_dag(name) + reader for name in ("stock", "staff")})
    setting = "XComObjectStorageBackend"
    assert workspace.check().out.count(setting) == 1
    workspace.check("-o", "report.txt")
    assert Path("report.txt").read_text().count(setting) == 1
