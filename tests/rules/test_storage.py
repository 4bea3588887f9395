"""Code that uses the module which `--fix` writes."""

from pathlib import Path
from textwrap import dedent

import pytest

from tests.rules.examples import IMPORTS, STORAGE_MODULE
from tests.rules.harness import check

OLD_MODULE = (Path(__file__).parents[1] / "fixtures/fix/revision_1/xcom_storage.py").read_text()
READERS = """
    import pandas as pd

    @task
    def extract():
        return xcom_storage.save(pd.read_csv("orders.csv"))

    @task
    def relay(orders):
        return orders

    @task
    def good(orders, ti):
        orders = xcom_storage.load(orders)
        print(orders, xcom_storage.load(ti.xcom_pull(task_ids="extract")))

    @task
    def bad(orders, ti):
        print(len(orders), len(ti.xcom_pull(task_ids="extract")))  # expect: XCM211

    with DAG("d"):
        orders = extract()
        good(relay(orders))
        bad(orders)  # expect: XCM211
        BashOperator(task_id="s", bash_command="echo $A", env={"A": orders})  # expect: XCM211
"""


def check_dag(folder, *parts, module=STORAGE_MODULE, others=None):
    files = {"dags/d.py": IMPORTS + "\n".join(map(dedent, parts)), **(others or {})}
    return check(folder, files | ({"dags/xcom_storage.py": module} if module else {}))


@pytest.mark.parametrize(
    "statement",
    ["import xcom_storage", "from dags import xcom_storage", "from . import xcom_storage"],
)
def test_every_reader_of_a_saved_value_has_to_load_it(tmp_path, statement):
    findings = check_dag(tmp_path, statement, READERS)
    assert "wrap the pull" in findings[0].suggestion
    assert "`orders = xcom_storage.load(orders)`" in findings[1].suggestion


def test_items_and_values_are_loaded_one_by_one(tmp_path):
    code = """
        import requests, xcom_storage

        @task
        def pages():
            return xcom_storage.save_each(requests.get("https://example.com").json())

        @task
        def outputs() -> dict:
            rows = requests.get("https://example.com").json()
            return xcom_storage.save_values({"rows": rows, "n": len(rows)})

        @task
        def good(page):
            print(xcom_storage.load(page))

        @task
        def bad(page):
            print(page + page)

        @task
        def again():
            return xcom_storage.unsaved(pages.function)()  # expect: XCM103

        with DAG("d"):
            listed, named = pages(), outputs()
            good.expand(page=listed)
            bad.expand(page=listed)  # expect: XCM211
            good(named["rows"])
            good(named)
            bad(named["n"])
            bad(named["rows"])  # expect: XCM211
            good(again())
    """
    check_dag(tmp_path, code)


@pytest.mark.parametrize(
    "code",
    [
        "import xcom_storage  # expect: XCM211",
        "from dags import xcom_storage  # expect: XCM211",
        "from .xcom_storage import load  # expect: XCM211",
        "def unused():\n    import xcom_storage  # expect: XCM211",
        "from some_library import xcom_storage",
        "from names import xcom_storage",
        "try:\n    import xcom_storage\nexcept ImportError:\n    pass",
    ],
)
def test_a_missing_module_is_an_error(tmp_path, code):
    others = {"dags/names.py": "xcom_storage = 1"}
    check_dag(tmp_path, code, 'dag = DAG("d")', module=None, others=others)


@pytest.mark.parametrize("module", [STORAGE_MODULE, OLD_MODULE], ids=["new", "old"])
def test_calls_must_be_of_the_modules_revision(tmp_path, module):
    old, new = ("", "  # expect: XCM211") if module is OLD_MODULE else ("  # expect: XCM211", "")
    code = f"""
        import xcom_storage
        dag = DAG("d")
        xcom_storage.load_each([]){old}
        xcom_storage.save([], mappable=True){old}
        xcom_storage.save_each([]){new}
    """
    check_dag(tmp_path, code, module=module)
