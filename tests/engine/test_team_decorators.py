"""Under a team's own decorator, a finding belongs to the task's own `return`."""

from pathlib import Path

import pytest

TEAM = """\
import functools
from airflow.decorators import task

def team_task(function):
    @functools.wraps(function)
    def logged(*args, **kwargs):
        print("start")
        return function(*args, **kwargs)
    return task(logged)
"""
WITH_OPTIONS = """\
from airflow.decorators import task

def options(**settings):
    def decorate(function):
        @task(task_id=function.__name__, **settings)
        def run(**context):
            result = function()
            print("done")
            return result
        return run
    return decorate

team_task = options(retries=2)
"""
STACKED = TEAM.replace("def team_task", "def log").replace("task(logged)", "logged") + (
    "def team_task(function):\n    return task(log(log(function)))\n"
)
DAG = """\
import pandas as pd
from airflow import DAG
from team import team_task

@team_task
def extract():
    return pd.read_csv("sales.csv")

@team_task
def text():
    return open("sales.csv").read()

@team_task
def count():
    return 1

with DAG("sales"):
    extract(), text(), count()
"""
BOTH = [("dags/a.py", 7, "XCM101"), ("dags/a.py", 11, "XCM104")]


@pytest.mark.parametrize("team", [TEAM, WITH_OPTIONS, STACKED])
def test_each_task_has_its_own_finding_and_noqa(workspace, team):
    workspace.write({"dags/team.py": team, "dags/a.py": DAG})
    assert workspace.sites() == BOTH
    workspace.write({"dags/a.py": DAG.replace('.csv")\n', '.csv")  # noqa: XCM101\n')})
    assert workspace.sites() == BOTH[1:]


def test_a_noqa_on_the_wrapper_counts_for_its_tasks(workspace):
    team = TEAM.replace("**kwargs)\n", "**kwargs)  # noqa: XCM101\n")
    workspace.write({"dags/team.py": team, "dags/a.py": DAG})
    assert workspace.sites() == BOTH[1:]
    report = workspace.execute("flake8", "--select", "XCM", "dags/a.py").out
    assert ("XCM101" in report, "XCM104" in report) == (False, True)


def test_a_version_1_entry_on_the_wrapper_excuses_its_tasks(workspace):
    released = Path(__file__).with_name("baseline_v1_wrapper.json").read_bytes()
    workspace.write({"dags/team.py": TEAM, "dags/a.py": DAG, "known.json": released})
    result = workspace.check("--baseline", "known.json")
    assert (result.status, "stale" in result.out) == (0, False)
    workspace.check("--write-baseline", "known.json")
    assert "team.py" not in Path("known.json").read_text()
    assert workspace.sites("--baseline", "known.json") == []
