"""Finding task code in other files, with no configuration."""

import pytest

from tests.analysis.harness import analyse, kind_pushed, tasks_of
from xcomlint.dags.analyse import Analyser
from xcomlint.model.facts import merge
from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources

HEAVY = "import pandas\ndef load():\n    return pandas.read_csv('a')\n"
LIGHT = "def load():\n    return 1\n"
DAG = "\nwith DAG('d'):\n    PythonOperator(task_id='t', python_callable=load)\n"


@pytest.mark.parametrize(
    ("statement", "files"),
    [
        ("from steps import load", {"dags/team/steps.py": HEAVY, "dags/steps.py": LIGHT}),
        ("from steps import load", {"plugins/steps.py": HEAVY}),
        ("from include.steps import load", {"include/steps.py": HEAVY}),
        ("from lib.steps import load", {"src/lib/steps.py": HEAVY}),
        ("from shop.lib.steps import load", {"lib/steps.py": HEAVY}),
        ("from ..steps import load", {"dags/steps.py": HEAVY}),
        ("from lib import *", {"lib/__init__.py": "from .steps import *", "lib/steps.py": HEAVY}),
        ("import lib.steps\nload = lib.steps.load", {"lib/steps.py": HEAVY}),
        (
            "from lib import steps\nload = steps.load",
            {"lib/__init__.py": "from . import steps", "lib/steps.py": HEAVY},
        ),
        (
            "from a import load",
            {"a.py": "from b import load\nX = 1", "b.py": "from a import X\n" + HEAVY},
        ),
        (
            "import sys\nsys.path.append(str(Path(__file__).parents[2] / 'x'))\n"
            "from steps import load",
            {"x/steps.py": HEAVY},
        ),
        (
            "import sys\nsys.path.insert(0, '/opt/airflow/x')\nfrom steps import load",
            {"x/steps.py": HEAVY},
        ),
        ("from steps import load", {"steps.py": HEAVY, "dags/airflow.py": "", "pandas/a.txt": ""}),
    ],
)
def test_layouts(tmp_path, statement, files):
    tasks = tasks_of(tmp_path / "shop", statement + DAG, files, entry="dags/team/my-flow.v2.py")
    assert kind_pushed(tasks["t"]) == "dataframe"


def test_a_broken_module_is_a_problem_and_the_dag_is_still_read(tmp_path):
    facts = analyse(tmp_path, "from steps import load" + DAG, {"steps.py": "def load(:"})
    assert [(each.span.path, each.kind) for each in facts.problems] == [
        (str(tmp_path / "steps.py"), "unparsable")
    ]
    assert facts.dags[0].tasks[0].unseen_pushes


def test_an_imported_module_runs_in_order(tmp_path):
    files = {"names.py": "A = ['a']\nB = list(A)\nA.append('b')\n"}
    source = "from names import B\nwith DAG('d'):\n    [EmptyOperator(task_id=n) for n in B]"
    assert list(tasks_of(tmp_path, source, files)) == ["a"]


def test_no_file_outside_the_project_is_read(tmp_path):
    (tmp_path / "outside.json").write_text('["a"]')
    source = """
with DAG("d"):
    for name in json.load(open(Path(__file__).parents[1] / "outside.json")):
        EmptyOperator(task_id=name)
"""
    facts = analyse(tmp_path / "project", source)
    assert not facts.dags[0].complete
    assert facts.files == (str(tmp_path / "project" / "flow.py"),)


@pytest.mark.parametrize(("options", "pushes"), [("", 1), (", do_xcom_push=False", 0)])
def test_an_operator_is_unused_only_while_no_dag_uses_it(tmp_path, options, pushes):
    plugin = """
        import pandas
        from airflow.models import BaseOperator
        class Load(BaseOperator):
            def execute(self, context):
                return pandas.read_csv("a")
    """
    user = analyse(
        tmp_path,
        f"from ops import Load\nwith DAG('d'):\n    Load(task_id='t'{options})",
        {"ops.py": plugin},
    )
    alone = Analyser(Sources(str(tmp_path), Disk())).analyse(str(tmp_path / "ops.py"), None)
    assert [kind_pushed(dag.tasks[0]) for dag in merge([alone]).dags] == ["dataframe"]
    assert [len(dag.tasks[0].pushes) for dag in merge([alone, user]).dags] == [pushes]
