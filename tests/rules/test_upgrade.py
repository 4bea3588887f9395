"""The upgrade check, run as the docs give it, and held to what Airflow 2 and 3 really do."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.runner import run_dags, run_python
from xcomlint.catalog.interfaces import interfaces
from xcomlint.cli.check import command

ROOT = Path(__file__).parents[2]
PROJECT = ROOT / "tests" / "fixtures" / "upgrade"
BREAKING = set(re.findall(r"breaks_\w+", (PROJECT / "upgrade.py").read_text()))
ALREADY_BROKEN = """
from airflow import DAG
from airflow.operators.python import PythonOperator

with DAG("broken"):
    PythonOperator(task_id="old_fault", python_callable=lambda ti: ti.xcom_pull("nobody"))
"""
DESCRIBE = """
import inspect, json, sys
if sys.argv[1] == "3":
    from airflow.sdk import BaseOperator
    from airflow.sdk.definitions.context import KNOWN_CONTEXT_KEYS
    from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance as TaskInstance
    from airflow.sdk.execution_time.xcom import XCom
else:
    from airflow.models import BaseOperator, TaskInstance, XCom
    from airflow.utils.context import KNOWN_CONTEXT_KEYS

owners, found = {"ti": TaskInstance, "operator": BaseOperator, "XCom": XCom}, {}
for method in sys.argv[2:]:
    owner, name = method.split(".")
    if function := getattr(owners[owner], name, None):
        taken = inspect.signature(function).parameters.values()
        taken = [each for each in taken if each.name != "self" and each.name[0] != "_"]
        found[method] = [
            [each.name for each in taken if each.kind is each.POSITIONAL_OR_KEYWORD],
            [each.name for each in taken],
            [each.name for each in taken if each.default is each.empty and each.name != "session"],
        ]
print("found:", json.dumps([sorted(KNOWN_CONTEXT_KEYS), found]))
"""


def recipes():
    """The arguments of each command, for each block of the docs' section."""
    page = (ROOT / "docs" / "upgrading.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```console\n(.*?)```", page, re.S)
    return [
        list(map(shlex.split, re.findall(r"^\$ xcomlint check (.*)", each, re.M)))
        for each in blocks
    ]


@pytest.mark.parametrize(("recipe", "also"), [(0, {"old_fault"}), (1, set())])
def test_the_recipes_list_what_breaks(tmp_path, monkeypatch, recipe, also):
    shutil.copytree(PROJECT, tmp_path, dirs_exist_ok=True)
    (tmp_path / "broken.py").write_text(ALREADY_BROKEN)
    (tmp_path / "requirements.txt").write_text("apache-airflow==2.11.2\n")
    monkeypatch.chdir(tmp_path)
    *before, last = recipes()[recipe]
    for arguments in before:
        assert CliRunner().invoke(command, arguments).exit_code == 0
    result = CliRunner().invoke(command, [*last, "--format", "json"])
    assert sorted(each["task_id"] for each in json.loads(result.stdout)) == sorted(BREAKING | also)


@pytest.mark.slow
def test_those_tasks_really_break(airflow):
    outcome = run_dags(airflow, PROJECT)
    unsuccessful = {each.task_id for each in outcome.tasks if each.state != "success"}
    assert unsuccessful == {"other"} | (BREAKING if airflow.major == 3 else set())


@pytest.mark.slow
def test_the_catalogue_has_the_real_context_and_signatures(airflow):
    methods = sorted({name for each in interfaces(None) for name in each.methods})
    log = run_python(airflow, ["-c", DESCRIBE, str(airflow.major), *methods], "sqlite:////none.db")
    context, found = json.loads(re.search(r"^found: (.*)", log, re.M)[1])
    (interface,) = interfaces(airflow.major)
    assert context == sorted(interface.context)
    assert found == {name: list(taken[:3]) for name, taken in interface.methods.items()}
