"""A returned Connection: Airflow 2 refuses it, and Airflow 3 stores it with its password."""

import pytest

from tests.rules.harness import lint
from tests.support.runner import run_dags

SOURCE = """
from airflow import DAG
from airflow.decorators import task
from airflow.hooks.base import BaseHook

@task
def details():
    return BaseHook.get_connection("partner")

with DAG("partner", schedule=None):
    details()
"""


@pytest.mark.parametrize(("major", "code"), [(2, "XCM206"), (3, "XCM401"), (None, "XCM401")])
def test_the_finding_follows_the_version(tmp_path, major, code):
    assert [each.code for each in lint(tmp_path, {"a.py": SOURCE}, airflow=major)] == [code]


def test_one_field_of_it_is_no_secret(tmp_path):
    assert lint(tmp_path, {"a.py": SOURCE.replace('"partner")', '"partner").host')}) == []


@pytest.mark.slow
def test_what_airflow_does(tmp_path, airflow):
    (tmp_path / "a.py").write_text(SOURCE)
    outcome = run_dags(airflow, tmp_path, env={"AIRFLOW_CONN_PARTNER": "http://ann:hunter2@host"})
    if airflow.major == 3:
        assert "hunter2" in outcome.xcom("partner", "details").text
    else:
        assert outcome.states == {"partner": "failed"} and "serializable" in outcome.log
