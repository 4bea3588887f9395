"""Graphs from YAML against those that dag-factory itself builds."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.environments import AIRFLOW_2, AIRFLOW_3, airflow_environment
from tests.support.runner import run_python
from xcomlint.dags.analyse import Analyser
from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources

HERE = Path(__file__).parent


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "library", "parts", "count"),
    [(AIRFLOW_2, "0.23.0", ["both"], 2), (AIRFLOW_3, "1.1.0", ["both", "new"], 4)],
)
def test_tasks_and_edges_are_the_librarys(tmp_path, version, library, parts, count):
    folder, output = tmp_path / "dags", tmp_path / "graphs.json"
    for part in parts:
        shutil.copytree(HERE.parent / "fixtures" / "factory" / part, folder, dirs_exist_ok=True)
    log = run_python(
        airflow_environment(version, f"dag-factory=={library}"),
        [HERE / "true_graphs.py", folder, output],
        f"sqlite:///{tmp_path}/a.db",
        {"AIRFLOW__CORE__DAGS_FOLDER": str(folder)},
    )
    graphs = json.loads(output.read_text())["graphs"]
    real = {each["dag_id"]: each["tasks"] for each in graphs if each["tasks"]}
    assert len(real) >= count, log
    dags = Analyser(Sources(str(tmp_path), Disk())).analyse(str(folder / "load.py"), None).dags
    assert [dag.gaps for dag in dags] == [()] * count
    assert {d.dag_id: {t.task_id: list(t.upstream) for t in d.tasks} for d in dags} == real
