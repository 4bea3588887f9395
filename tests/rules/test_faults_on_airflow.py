"""Faults that show only when a task runs are reported, and are real on Airflow 2 and 3."""

import re
from pathlib import Path

import pytest

from tests.rules.harness import lint
from tests.support.runner import run_dags

FOLDER = Path(__file__).parents[1] / "fixtures" / "wiring"
TEXT = (FOLDER / "faults.py").read_text()
BAD = set(re.findall(r'TaskGroup\("(bad_\w+)', TEXT))


@pytest.mark.parametrize("airflow", [None, 2, 3])
def test_each_bad_case_is_reported(tmp_path, airflow):
    findings = lint(tmp_path, {"faults.py": TEXT}, airflow=airflow)
    cases = {use.task_id.partition(".")[0] for each in findings for use in each.uses}
    assert cases == BAD


@pytest.mark.slow
def test_each_bad_case_fails(airflow):
    outcome = run_dags(airflow, FOLDER)
    assert {
        each.task_id.partition(".")[0] for each in outcome.tasks if each.state == "failed"
    } == BAD
