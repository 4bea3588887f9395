"""Static task graphs against those that Airflow builds."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.runner import run_python
from xcomlint.dags.analyse import Analyser
from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent


def compare(airflow, folder, scratch):
    """The DAG ids that are exact, incomplete and wrong, and Airflow's import errors."""
    output = scratch / "graphs.json"
    run_python(airflow, [HERE / "true_graphs.py", folder, output], f"sqlite:///{scratch}/a.db")
    truth = json.loads(output.read_text())
    analyser = Analyser(Sources(str(folder), Disk()))
    exact, incomplete, wrong = [], [], {}
    for real in truth["graphs"]:
        dags = analyser.analyse(real["path"], None).dags
        dag = next((each for each in dags if each.dag_id == real["dag_id"]), None)
        if dag is None or not dag.complete:
            incomplete.append(real["dag_id"])
            continue
        ours = {task.task_id: list(task.upstream) for task in dag.tasks}
        names = ours.keys() | real["tasks"].keys()
        pairs = {name: (ours.get(name), real["tasks"].get(name)) for name in names}
        if differences := {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}:
            wrong[dag.dag_id] = differences
        else:
            exact.append(dag.dag_id)
    return exact, incomplete, wrong, truth["errors"]


def test_every_form_of_wiring(airflow, tmp_path):
    folder = shutil.copytree(HERE.parent / "fixtures" / "graphs", tmp_path / "dags")
    exact, incomplete, wrong, errors = compare(airflow, folder, tmp_path)
    assert (errors, wrong, incomplete) == ({}, {}, [])
    assert len(exact) == 13


def test_airflows_own_examples(airflow, tmp_path):
    [folder] = airflow.python.parent.parent.glob("lib/*/site-packages/airflow/example_dags")
    exact, incomplete, wrong, _ = compare(airflow, folder, tmp_path)
    assert wrong == {}
    assert len(exact) >= 0.95 * (len(exact) + len(incomplete)) > 50, incomplete
