"""The paths choose what is reported, not what is read."""

from textwrap import dedent

import pytest

from tests.engine.workspace import READER, dag_calling, heavy_dag, miswired_dag
from xcomlint.engine.buffer import Session
from xcomlint.engine.findings import selection
from xcomlint.engine.run import analyse_paths

RUNS_SCRIPT = (
    "from airflow import DAG\nfrom airflow.operators.bash import BashOperator\n"
    "with DAG('orders'):\n    BashOperator(task_id='order', bash_command='order.sh')\n"
)
HEAVY_EXTRA = """
import pandas as pd
with DAG("extra"):
    PythonOperator(task_id="extra", python_callable=lambda: pd.read_csv("x"))
"""


@pytest.mark.parametrize(
    "statement",
    [
        "from house.readers import read",
        "from house import readers; read = readers.read",
        "import house.readers as r; read = r.read",
        "from house import read",
        "from house.readers import *",
        "from house import (  # a (short) list\n    readers,\n)\nread = readers.read",
        "import os; from house.readers import read",
        "from house.readers \\\n    import read",
        "try: from house.readers import read\nexcept ImportError: raise",
    ],
)
def test_naming_a_helper_reports_the_pushes_in_it(workspace, statement):
    dag = dag_calling("a", "IMPORT").replace("IMPORT", statement)
    workspace.write({"dags/a.py": dag + HEAVY_EXTRA, "dags/house/readers.py": READER})
    workspace.write({"dags/house/__init__.py": "from .readers import read"})
    assert workspace.sites("dags/house/readers.py") == [("dags/house/readers.py", 5, "XCM101")]


def test_a_helper_may_have_import_in_its_name(workspace):
    workspace.write(
        {"a.py": dag_calling("a", "from csv_import import read"), "csv_import.py": READER}
    )
    assert workspace.sites("csv_import.py") == [("csv_import.py", 5, "XCM101")]


def test_the_status_of_a_fix_does_not_depend_on_the_paths(workspace):
    workspace.write({"team/a.py": heavy_dag("a"), "b.py": miswired_dag("b", "count")})
    (finding,) = workspace.findings()
    assert (finding["fixable"], workspace.findings("team/a.py")) == (True, [finding])


def test_unrelated_files_are_not_analysed(workspace):
    workspace.write({"a.py": dag_calling("a"), "readers.py": READER, "b.py": heavy_dag()})
    (analysis,) = analyse_paths(["readers.py"])
    assert list(analysis.facts) == [str(workspace.root / "a.py")]


def test_a_dag_does_not_answer_for_a_helper_that_only_another_uses(workspace):
    workspace.write({"readers.py": READER + "\ndef count():\n    return 1\n"})
    workspace.write({"a.py": dag_calling("a", "from readers import count as read")})
    workspace.write({"b.py": dag_calling("b")})
    assert workspace.sites("a.py") == []
    assert workspace.sites("b.py") == [("readers.py", 5, "XCM101")]


def test_a_shared_site_reads_the_same_whichever_dag_is_named(workspace):
    workspace.write({"a.py": dag_calling("a"), "b.py": dag_calling("b"), "readers.py": READER})
    assert workspace.findings("b.py") == workspace.findings("a.py") == workspace.findings() != []


def test_a_changed_constant_reports_what_it_breaks_and_no_more(workspace):
    dag = miswired_dag().replace("'cuont'", "names.COUNT") + "import names\n" + HEAVY_EXTRA
    workspace.write({"stock.py": dag, "names.py": "COUNT = 'counted'\n"})
    assert len(workspace.sites()) == 2
    assert workspace.sites("names.py") == [("stock.py", 6, "XCM201")]


def test_a_changed_query_reports_what_it_breaks(workspace):
    dag = (
        "from airflow import DAG\n"
        "from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator\n"
        "with DAG('a'):\n"
        "    for name in ['orders']:\n"
        "        SQLExecuteQueryOperator(task_id=name, conn_id='db', sql=f'sql/{name}.sql')\n"
    )
    workspace.write({"dags/a.py": dag, "dags/sql/orders.sql": "SELECT * FROM orders LIMIT 5"})
    workspace.write({"dags/sql/unused.sql": "SELECT * FROM orders"})
    assert workspace.sites("dags/sql/orders.sql") == []
    workspace.write({"dags/sql/orders.sql": "SELECT * FROM orders"})
    for named in ("dags/sql/orders.sql", "dags/sql"):
        assert workspace.sites(named) == [("dags/a.py", 5, "XCM107")]
    assert workspace.sites("dags/sql/unused.sql") == []


def test_a_reader_in_another_dag_is_seen_without_being_named(workspace):
    reader = miswired_dag().replace("'cuont'", "'read_a', dag_id='a'")
    workspace.write({"a.py": dag_calling("a"), "readers.py": READER, "z.py": reader})
    (finding,) = workspace.findings("a.py")
    assert "z.py" in [note["path"] for note in finding["related"]]
    assert [finding] == workspace.findings()


@pytest.mark.parametrize("named", ["stock.py", "orders.py"])
def test_a_pull_from_another_dag_is_checked_whichever_is_named(workspace, named):
    pull = "{{ ti.xcom_pull('cuont', dag_id='stock') }}"
    reader = f"""
        from airflow import DAG
        from airflow.operators.bash import BashOperator

        with DAG("orders"):
            BashOperator(task_id="order", bash_command="{pull}")
        """
    workspace.write({"stock.py": miswired_dag("stock", "count"), "orders.py": dedent(reader)})
    assert workspace.sites(named) == [("orders.py", 6, "XCM201")]


@pytest.mark.parametrize("names", ["stock", "names"])
def test_a_pull_from_another_dag_may_take_its_id_from_an_import(workspace, names):
    reader = miswired_dag("orders").replace("'cuont'", "'cuont', dag_id=SOURCE")
    stock = miswired_dag("stock", "count").replace("'stock'", "SOURCE")
    files = {"stock.py": f"SOURCE = 'stock'\n{stock}"}
    if names == "names":
        files = {"names.py": "SOURCE = 'stock'", "stock.py": f"from names import SOURCE\n{stock}"}
    workspace.write(files | {"orders.py": f"from {names} import SOURCE\n{reader}"})
    assert workspace.sites("stock.py") == workspace.sites() == [("orders.py", 7, "XCM201")]


@pytest.mark.parametrize(
    "pull",
    [
        "ti.xcom_pull(task_ids='cuont', dag_id='eu,stock'.split(',')[1])",
        "ti.xcom_pull(task_ids='cuont', dag_id=f'{\"sto\"}ck')",
        "ti.xcom_pull('cuont', 'STOCK'.lower(), include_prior_dates=True)",
        "ti.xcom_pull(task_ids='cuont',  # )\n dag_id='sto' + 'ck')",
        "ti.xcom_pull(**{'task_ids': 'cuont', 'dag_' + 'id': 'sto' + 'ck'})",
        "(lambda pull: pull('cuont', dag_id='sto' + 'ck'))(ti.xcom_pull)",
    ],
)
def test_a_pull_from_another_dag_may_compute_its_id(workspace, pull):
    reader = miswired_dag("orders").replace("ti.xcom_pull(task_ids='cuont')", pull)
    workspace.write({"stock.py": miswired_dag("stock", "count"), "orders.py": reader})
    assert workspace.sites("stock.py") == workspace.sites() == [("orders.py", 6, "XCM201")]


@pytest.mark.parametrize(
    "command",
    [
        """f"{{{{ ti.xcom_pull(task_ids='cuont', dag_id='sto{END}') }}}}" """,
        """"{{ ti.xcom_pull(task_ids='cuont', " + "dag_id='sto" + END + "') }}" """,
    ],
)
def test_a_template_may_compute_the_id_of_another_dag(workspace, command):
    reader = f"""
        from airflow import DAG
        from airflow.operators.bash import BashOperator
        END = "ck"
        with DAG("orders"):
            BashOperator(task_id="order", bash_command={command})
        """
    workspace.write({"stock.py": miswired_dag("stock", "count"), "orders.py": dedent(reader)})
    assert workspace.sites("stock.py") == workspace.sites() == [("orders.py", 6, "XCM201")]


def test_a_pull_from_another_dag_may_stand_in_a_template_file(workspace):
    workspace.write({"stock.py": miswired_dag("stock", "count"), "orders.py": RUNS_SCRIPT})
    workspace.write({"order.sh": "echo {{ ti.xcom_pull(task_ids='cuont', dag_id='stock') }}"})
    assert workspace.sites("stock.py") == workspace.sites() == [("order.sh", 1, "XCM201")]


def test_a_dags_pull_from_another_dag_may_stand_in_a_helper(workspace):
    helper = "def get(ti):\n    print(ti.xcom_pull(task_ids='cuont', dag_id='stock'))\n"
    reader = dag_calling("orders", "from readers import get as read")
    workspace.write({"stock.py": miswired_dag("stock", "count"), "orders.py": reader})
    workspace.write({"readers.py": helper})
    assert workspace.sites("orders.py") == workspace.sites() == [("readers.py", 2, "XCM201")]


def test_an_included_template_is_checked_through_the_dags_of_its_includer(workspace):
    workspace.write({"orders.py": RUNS_SCRIPT, "order.sh": "{% include 'part.jinja' %}"})
    workspace.write({"part.jinja": "echo {{ ti.xcom_pull(task_ids='cuont') }}"})
    assert workspace.sites("part.jinja") == workspace.sites() == [("part.jinja", 1, "XCM201")]


@pytest.mark.parametrize("given", ["", ", dag_id='sales'"])
def test_a_dag_that_cannot_read_the_named_one_is_not_analysed(workspace, given):
    reader = miswired_dag("orders").replace("'cuont'", f"str('count'){given}")
    workspace.write({"stock.py": miswired_dag("stock", "count"), "orders.py": reader})
    (analysis,) = analyse_paths([workspace.root / "stock.py"])
    assert list(analysis.facts) == [str(workspace.root / "stock.py")]


def test_a_task_library_is_judged_by_the_dags_that_use_it(workspace):
    library, _, _ = heavy_dag().partition("@dag")
    dag = (
        "from airflow import DAG\nfrom steps import extract\n"
        "with DAG('a'):\n    extract.override(do_xcom_push=False)()\n"
    )
    workspace.write({"steps.py": library})
    assert workspace.sites("steps.py") == [("steps.py", 8, "XCM101")]
    workspace.write({"a.py": dag})
    assert workspace.sites("steps.py") == workspace.sites() == []


def test_a_setting_in_an_unnamed_file_still_counts(workspace):
    backend = "airflow.providers.common.io.xcom.backend.XComObjectStorageBackend"
    workspace.write({"airflow.cfg": f"[core]\nxcom_backend = {backend}\n"})
    assert [code for _, _, code in workspace.sites("airflow.cfg")] == ["XCM501"]
    rest = (
        "AIRFLOW__COMMON_IO__XCOM_OBJECTSTORAGE_THRESHOLD=0\n"
        "AIRFLOW__COMMON_IO__XCOM_OBJECTSTORAGE_PATH=s3://conn@bucket/xcom\n"
    )
    workspace.write({".env": rest})
    assert workspace.sites("airflow.cfg") == []


def test_the_summary_counts_only_real_dags_of_the_paths(workspace):
    vague = miswired_dag("vague", "count") + "    import house\n    house.add_tasks(count)\n"
    library, _, _ = heavy_dag().partition("@dag")
    workspace.write({"a.py": heavy_dag(), "b.py": vague, "steps.py": library})
    assert "in 2 DAGs." in workspace.check().out
    assert "1 DAG was only partly understood" in workspace.check().out
    assert "partly" not in workspace.check("a.py").out


BY_NAME = """\
import importlib, pathlib, yaml
from importlib import import_module as fetch
from airflow import DAG
from airflow.decorators import task

spec = yaml.safe_load((pathlib.Path(__file__).parent / "jobs.yaml").read_text())
with DAG("jobs"):
    task({loaded}.read)()
"""


@pytest.mark.parametrize(
    "dag",
    [
        dag_calling("a").replace("from readers", "from lib.\\\n    readers"),
        dag_calling("a", "X\n        read = r.read").replace(
            "X", "from lib import (  # (all)\nreaders as r)"
        ),
        dag_calling("a", "if True: import os; from lib . readers import read"),
        dag_calling("a", "from lib.\uff52eaders import read"),
        BY_NAME.format(loaded="importlib.import_module(spec['module'])"),
        BY_NAME.format(loaded="fetch(spec['module'])"),
        BY_NAME.format(loaded="fetch(f\"lib.{spec['name']}\")"),
        BY_NAME.format(loaded="fetch('lib.readers')"),
    ],
)
def test_a_module_gives_the_same_alone_however_it_is_imported(workspace, dag):
    spec = "module: lib.readers\nname: readers\n"
    workspace.write({"dags/a.py": dag, "dags/jobs.yaml": spec, "dags/lib/readers.py": READER})
    expected = [("dags/lib/readers.py", 5, "XCM101")]
    assert workspace.sites("dags/lib/readers.py") == workspace.sites() == expected


def test_an_import_in_a_comment_makes_no_starting_file(workspace):
    script = "# from sales import extract\nimport os\n"
    workspace.write({"dags/sales.py": heavy_dag(), "dags/script.py": script})
    (analysis,) = analyse_paths(["."])
    assert analysis.index.entries == {str(workspace.root / "dags/sales.py")}


def test_flake8_judges_a_project_once_however_many_modules_it_has(workspace, monkeypatch):
    helpers = {f"helper{number}.py": READER for number in range(6)}
    imports = "; ".join(f"import {name[:-3]}" for name in helpers) + "; read = helper5.read"
    files = {**helpers, "a.py": dag_calling("a", imports), "b.py": dag_calling("b", imports)}
    workspace.write(files)
    runs, run_rules = [], selection.run_rules
    monkeypatch.setattr(
        selection, "run_rules", lambda *a, **k: runs.append(a) or run_rules(*a, **k)
    )
    session = Session()
    texts = {name: (workspace.root / name).read_text() for name in files}
    found = {name: session.check(str(workspace.root / name), [texts[name]])[0] for name in files}
    assert [name for name in files if found[name]] == ["helper5.py"]
    assert len(runs) == 2
