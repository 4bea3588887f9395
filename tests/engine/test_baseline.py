import json
import os
from pathlib import Path

import pytest

from tests.engine.workspace import READER, clean_dag, dag_calling, heavy_dag, miswired_dag

USE = ("--baseline", "baseline.json")
VERSION_1 = Path(__file__).with_name("baseline_v1.json")
SECOND_TASK = """

@task
def extract_more():
    frame = pd.read_csv("orders.csv")
    return frame


@dag("""


@pytest.fixture(autouse=True)
def recorded(workspace):
    workspace.write({"dags/sales.py": heavy_dag(), "dags/stock.py": miswired_dag()})
    assert workspace.check("--write-baseline", "baseline.json").status == 0


def entries():
    return json.loads(Path("baseline.json").read_text())["findings"]


def with_second_task(dag):
    return dag.replace("\n\n@dag(", SECOND_TASK).replace("extract())", "extract()); extract_more()")


def test_only_new_findings_fail(workspace):
    status, out, _ = workspace.check(*USE)
    assert (status, out.splitlines(True)[0]) == (
        0,
        "No new findings in 2 DAGs (2 in the baseline).\n",
    )
    workspace.write({"dags/copy.py": heavy_dag(), "xcomlint.toml": 'baseline = "baseline.json"'})
    assert workspace.sites() == [("dags/copy.py", 8, "XCM101")]


def test_a_file_of_version_1_still_opens(workspace):
    workspace.write({"baseline.json": VERSION_1.read_bytes()})
    assert workspace.check(*USE).out.startswith("No new findings in 2 DAGs (2 in the baseline).\n")


def test_it_survives_moved_lines_and_reformatting(workspace):
    pull = 'ti.xcom_pull(  # the count\n\t\ttask_ids = u"cuont",\n\t)'
    stock = "\n\n" + miswired_dag().replace("ti.xcom_pull(task_ids='cuont')", pull)
    sales = heavy_dag().replace("return frame", "return (\n        frame\n    )")
    workspace.write({"dags/stock.py": stock, "dags/sales.py": sales.replace("\n", "\r\n")})
    assert workspace.check(*USE).out.startswith("No new findings in 2 DAGs (2 in the baseline).\n")


@pytest.mark.parametrize("dag_id", ["sales", "orders"])
def test_it_survives_a_renamed_file(workspace, dag_id):
    Path("dags/sales.py").unlink()
    workspace.write({"dags/team/orders.py": heavy_dag(dag_id)})
    assert workspace.check(*USE).out.startswith("No new findings in 2 DAGs (2 in the baseline).\n")
    assert workspace.sites(*USE, "dags/team/orders.py") == []


def test_a_deleted_file_does_not_excuse_another_dag(workspace):
    Path("dags/sales.py").unlink()
    workspace.write({"dags/orders.py": heavy_dag("returns")})
    assert workspace.sites(*USE) == [("dags/orders.py", 8, "XCM101")]


def share_reader(workspace):
    workspace.write({"dags/b.py": dag_calling("b"), "dags/readers.py": READER})
    workspace.check("--write-baseline", "baseline.json")


def dags_for(regions):
    return (
        "import vendor\nfrom airflow import DAG\nfrom readers import read\n"
        "from airflow.operators.python import PythonOperator\n"
        f"for region in {regions}:\n"
        "    with DAG(f'sales_{region}'):\n"
        "        PythonOperator(task_id='read', python_callable=read)\n"
    )


def test_an_entry_for_an_unknown_id_excuses_the_ids_that_it_turns_out_to_be(workspace):
    workspace.write({"dags/b.py": dags_for("vendor.REGIONS"), "dags/readers.py": READER})
    workspace.check("--write-baseline", "baseline.json")
    workspace.write({"dags/b.py": dags_for(["eu", "us"])})
    assert workspace.sites(*USE) == []
    workspace.write({"dags/new.py": dag_calling("stock_eu")})
    assert [each["dag_id"] for each in workspace.findings(*USE)] == ["stock_eu"]


@pytest.mark.parametrize("named", [".", "dags/new.py"])
def test_an_entry_for_an_id_that_is_still_unknown_excuses_no_other(workspace, named):
    workspace.write({"dags/b.py": dags_for("vendor.REGIONS"), "dags/readers.py": READER})
    workspace.check("--write-baseline", "baseline.json")
    workspace.write({"dags/new.py": dags_for(["asia"])})
    assert [each["dag_id"] for each in workspace.findings(*USE, named)] == ["sales_asia"]


@pytest.mark.parametrize("dag_id", ["a", "c"])
def test_it_does_not_excuse_a_new_user_of_shared_code(workspace, dag_id):
    share_reader(workspace)
    workspace.write({"dags/new.py": dag_calling(dag_id)})
    for named in (".", "dags/new.py"):
        (finding,) = workspace.findings(*USE, named)
        assert (finding["path"], finding["dag_id"]) == ("dags/readers.py", dag_id)
        assert finding["notes"][0].startswith(f"new in `{dag_id}.read_{dag_id}`")
    workspace.check("--write-baseline", "baseline.json")
    assert workspace.sites(*USE) == []


def test_it_survives_a_renamed_dag_and_task(workspace):
    share_reader(workspace)
    workspace.write({"dags/b.py": dag_calling("c")})
    assert workspace.sites(*USE) == []


def test_a_task_that_left_shared_code_makes_no_room_for_another(workspace):
    share_reader(workspace)
    workspace.write({"dags/b.py": dag_calling("b", "read = print"), "dags/c.py": dag_calling("c")})
    assert workspace.sites(*USE) == workspace.sites(*USE, "dags/c.py") != []


def test_unused_code_is_not_excused_for_its_first_dag(workspace):
    operator = "import pandas as pd\nfrom airflow.models import BaseOperator\n"
    operator += "class Read(BaseOperator):\n    def execute(self, context):\n"
    workspace.write({"plugins/ops.py": operator + "        return pd.read_csv('a.csv')\n"})
    workspace.check("--write-baseline", "baseline.json")
    dag = "from airflow import DAG\nfrom ops import Read\nwith DAG('d'):\n    Read(task_id='r')\n"
    workspace.write({"dags/d.py": dag})
    assert workspace.sites(*USE) == [("plugins/ops.py", 5, "XCM101")]


def test_version_1_excuses_every_user_until_it_is_upgraded(workspace):
    share_reader(workspace)
    first = json.loads(Path("baseline.json").read_text()) | {"xcomlint-baseline": 1}
    workspace.write({"baseline.json": json.dumps(first), "dags/a.py": dag_calling("a")})
    assert workspace.sites(*USE) == []
    workspace.check("--write-baseline", "baseline.json", "dags/stock.py")
    assert json.loads(Path("baseline.json").read_text())["xcomlint-baseline"] == 2
    assert workspace.sites(*USE) == []
    workspace.check("--write-baseline", "baseline.json")
    assert [each["dag"] for each in entries() if each["path"] == "dags/readers.py"] == ["a", "b"]
    workspace.write({"dags/c.py": dag_calling("c")})
    assert workspace.sites(*USE) == [("dags/readers.py", 5, "XCM101")]


def test_a_second_fault_of_the_same_kind_shows(workspace):
    twice = heavy_dag().replace(
        "    return frame", "    if frame.size:\n        return frame\n" * 2
    )
    workspace.write({"dags/sales.py": twice})
    assert [code for _, _, code in workspace.sites(*USE)] == ["XCM101"]
    workspace.write({"dags/sales.py": with_second_task(heavy_dag())})
    assert [each["task_id"] for each in workspace.findings(*USE)] == ["extract_more"]


def test_a_mended_fault_does_not_excuse_a_new_one(workspace):
    workspace.write({"dags/sales.py": with_second_task(clean_dag())})
    workspace.write({"dags/stock.py": miswired_dag(wanted="conut")})
    assert [code for _, _, code in workspace.sites(*USE)] == ["XCM101", "XCM201"]


def test_stale_entries_are_reported_only_where_the_run_looked(workspace):
    workspace.write({"dags/sales.py": clean_dag()})
    status, out, _ = workspace.check(*USE)
    assert status == 0
    assert "1 stale baseline entry" in out
    assert "dags/sales.py: XCM101 extract" in out
    assert "stale" not in workspace.check(*USE, "dags/stock.py").out
    assert "stale" not in workspace.check(*USE, "--select", "XCM2").out


def test_a_partial_run_keeps_the_other_entries(workspace):
    workspace.write({"dags/sales.py": clean_dag(), "dags/a.py": heavy_dag("a")})
    workspace.check("--write-baseline", "baseline.json", "dags/sales.py", "dags/a.py")
    assert [entry["path"] for entry in entries()] == ["dags/a.py", "dags/stock.py"]


def test_it_holds_from_another_folder(workspace, monkeypatch):
    monkeypatch.chdir("dags")
    assert workspace.sites("--baseline", "../baseline.json") == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<<<<<<< HEAD", "not valid JSON"),
        ('{"name": "package"}', "not a baseline"),
        ('{"xcomlint-baseline": 3}', "upgrade xcomlint"),
        ('{"xcomlint-baseline": 1, "findings": [{"path": 1}]}', "entry 1 has no text for `path`"),
    ],
)
@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_another_file_is_refused_and_left_alone(workspace, option, text, words):
    workspace.write({"baseline.json": text})
    status, _, err = workspace.check(option, "baseline.json")
    assert (status, words in err) == (2, True)
    assert Path("baseline.json").read_text() == text


def test_the_null_device_sets_the_configured_one_aside(workspace):
    every_site = workspace.sites()
    workspace.write({"xcomlint.toml": 'baseline = "baseline.json"'})
    assert workspace.sites() == []
    assert workspace.sites("--baseline", os.devnull) == every_site != []


def test_the_working_directory_may_be_spelled_through_a_link(workspace, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(workspace.root)
    assert workspace.sites(str(link / "dags"), "dags") == workspace.sites() != []
    assert workspace.sites("--baseline", str(link / "baseline.json")) == []
