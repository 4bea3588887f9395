"""Where the module goes, and that each file still loads wherever it did."""

import os
import subprocess
import sys

import pytest

from tests.fix.harness import SIMPLE, changes_in, fix, heavy, make_project
from tests.support.runner import run_python, sqlite_database

OTHER = SIMPLE.replace('"simple"', '"other"')
PLAIN = "import xcom_storage"
EITHER = "try:\n    import xcom_storage\nexcept ImportError:\n    from dags import xcom_storage"
STEPS = """
    import json

    def fetch():
        with open("orders.json") as file:
            return json.load(file)

    def count(rows):
        return len(rows)
"""
WIRED = """
    from airflow import DAG
    from airflow.decorators import task
    from {} import count, fetch

    with DAG("{}") as dag:
        task(count)(task(fetch)())
"""


def importing(module):
    return {"a.py": f"import {module}\n{SIMPLE}"}


def inside(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def placed(root, **settings):
    """The new files, and the text of the first DAG file."""
    files = changes_in(root, **settings).files
    new = [file.path.removeprefix(f"{root}/") for file in files if file.before is None]
    return new, next((file.after.decode() for file in files if file.path.endswith("/a.py")), "")


@pytest.mark.parametrize(
    ("files", "folders", "statement"),
    [
        ({"dags/team/a.py": SIMPLE}, ["dags/"], PLAIN),
        ({"one/dags/a.py": SIMPLE, "two/DAGs/b.py": OTHER}, ["one/dags/", "two/DAGs/"], PLAIN),
        ({"a.py": SIMPLE, "team/b.py": OTHER}, [""], PLAIN),
        ({"sales/a.py": SIMPLE, "team/b.py": OTHER}, [""], PLAIN),
        ({"team/a.py": SIMPLE, ".airflowignore": ""}, [""], PLAIN),
        (inside("team", importing("common.names")) | {"common/names.py": ""}, [""], PLAIN),
        (inside("flows", importing("names") | {"names.py": ""}), ["flows/"], PLAIN),
        (inside("dags", importing("include.x")) | {"include/x.py": ""}, ["dags/"], PLAIN),
        # The DAGs folder may be the root or `dags`.
        (inside("dags", importing("common.x")) | {"common/x.py": ""}, ["dags/"], EITHER),
        ({"dags/a.py": SIMPLE, "tests/test_a.py": "import dags.a"}, ["dags/"], EITHER),
        ({"dags/a.py": SIMPLE, "tests/test_a.py": "import a"}, ["dags/"], PLAIN),
        (
            {"dags/a.py": SIMPLE, "dags/b.py": "import dags.x", "dags/x.py": ""},
            ["dags/"],
            "from dags import xcom_storage",
        ),
        (
            inside("shop", inside("dags", importing("shop.x")) | {"x.py": ""}),
            ["shop/dags/"],
            "from shop.dags import xcom_storage",
        ),
        (
            inside("src/shop", inside("flows", importing("shop.x")) | {"x.py": ""}),
            ["src/shop/"],
            "from shop import xcom_storage",
        ),
        (
            inside("flows", importing("project.x")) | {"x.py": ""},
            [""],
            "from project import xcom_storage",
        ),
        (
            inside("flows", importing("include.x")) | {"include/x.py": ""},
            ["include/"],
            "from include import xcom_storage",
        ),
    ],
)
def test_the_module_is_placed_and_imported_as_the_projects_own(tmp_path, files, folders, statement):
    new, text = placed(make_project(tmp_path / "project", files))
    assert new == [f"{folder}xcom_storage.py" for folder in folders]
    assert f"\n\n{statement}\n\n" in text


def test_a_folder_that_nothing_shows_is_asked_for(tmp_path):
    (finding,) = changes_in(make_project(tmp_path, {"flows/a.py": SIMPLE})).findings
    assert (finding.fix.available, "--dags-folder" in finding.fix.step) == (False, True)


def test_a_given_dags_folder_wins(tmp_path):
    make_project(tmp_path, {"flows/dags/a.py": SIMPLE, "dags/b.py": OTHER})
    assert placed(tmp_path, dags_folder=str(tmp_path / "flows"))[0] == ["flows/xcom_storage.py"]


@pytest.mark.parametrize(
    "files",
    [
        {"src/a.py": f"import sys\nsys.path.append('x')\nimport x\n{SIMPLE}", "src/x.py": ""},
        {"dags/a.py": SIMPLE, "tests/test_a.py": "DagBag(dag_folder='dags')"},
    ],
)
def test_the_import_is_in_the_tasks_where_loading_the_file_could_fail(tmp_path, files):
    text = placed(make_project(tmp_path, files))[1]
    assert (text.count(f"\n    {PLAIN}\n"), text.count(PLAIN)) == (2, 2)


@pytest.mark.parametrize("folder", ["tests", "tests/dags"])
def test_a_tests_dag_takes_the_module_of_the_code_that_it_shares(tmp_path, folder):
    files = {"dags/steps.py": STEPS, "dags/a.py": WIRED.format("steps", "a")}
    make_project(tmp_path, files | {f"{folder}/test_a.py": WIRED.format("steps", "t")})
    assert placed(tmp_path)[0] == ["dags/xcom_storage.py"]


def test_a_plugin_whose_tests_lack_the_dags_folder_gets_the_module_beside_it(tmp_path):
    files = {"plugins/steps.py": STEPS, "dags/a.py": WIRED.format("steps", "a")}
    assert placed(make_project(tmp_path, files))[0] == ["dags/xcom_storage.py"]
    make_project(tmp_path, {"tests/test_steps.py": "import steps"})
    assert placed(tmp_path)[0] == ["plugins/xcom_storage.py"]
    fix(tmp_path)
    make_project(tmp_path, {"dags/b.py": OTHER})
    assert [file.path for file in fix(tmp_path).files] == [str(tmp_path / "dags/b.py")]


def test_other_code_whose_tests_lack_the_dags_folder_is_declined(tmp_path):
    files = {"src/steps.py": STEPS, "dags/a.py": WIRED.format("steps", "a")}
    make_project(tmp_path, files | {"tests/test_steps.py": "import steps"})
    (finding,) = heavy(changes_in(tmp_path))
    assert "a test loads this code" in finding.fix.text
    assert changes_in(tmp_path, import_roots=(str(tmp_path / "dags"),)).fixed


@pytest.mark.parametrize(("folder", "package"), [("dags", "dags"), ("include", "include")])
def test_a_unit_test_passes_without_airflow(tmp_path, folder, package):
    test = f"from {package}.steps import count, fetch\nassert count(fetch()) == 500"
    files = {f"{folder}/steps.py": STEPS, "tests/test_steps.py": test}
    files["dags/a.py"] = WIRED.format("steps" if folder == "dags" else "include.steps", "a")
    assert fix(make_project(tmp_path, files | {"orders.json": str(list(range(500)))})).fixed
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "tests/test_steps.py"], cwd=tmp_path, env=env, check=True)


@pytest.mark.parametrize(
    ("files", "folder"),
    [
        ({"dags/a.py": SIMPLE}, "dags"),
        ({"dags/a.py": SIMPLE, "tests/test_a.py": "import dags.a"}, "dags"),
        (inside("shop", importing("shop.x") | {"x.py": ""}), "shop"),
    ],
)
def test_a_missing_module_is_written_again(tmp_path, files, folder):
    fix(make_project(tmp_path, files))
    module = tmp_path / folder / "xcom_storage.py"
    written = module.read_bytes()
    module.unlink()
    assert [finding.code for finding in fix(tmp_path).fixed] == ["XCM211"]
    assert module.read_bytes() == written


@pytest.mark.slow
def test_a_dag_test_sees_the_data_and_leaves_the_root_alone(tmp_path, airflow):
    test = """
        import unittest
        from dags.a import dag

        class Run(unittest.TestCase):
            def test_pull(self):
                fetched = dag.test().get_task_instance("fetch")
                self.assertEqual(len(fetched.xcom_pull(task_ids="fetch")), 500)
    """
    steps = STEPS.replace("orders.json", str(tmp_path / "orders.json"))
    files = {"dags/steps.py": steps, "dags/a.py": WIRED.format("dags.steps", "a")}
    files |= {"tests/test_a.py": test, "orders.json": str(list(range(500)))}
    assert fix(make_project(tmp_path, files), storage_root=(tmp_path / "real").as_uri()).fixed
    env = {"PYTHONPATH": str(tmp_path), "AIRFLOW__CORE__DAGS_FOLDER": str(tmp_path / "dags")}
    command = ["-m", "unittest", "discover", "-s", tmp_path / "tests"]
    log = run_python(airflow, command, sqlite_database(airflow, tmp_path / "airflow.db"), env)
    assert "Ran 1 test" in log
    assert not (tmp_path / "real").exists()
