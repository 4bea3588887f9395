"""The text report of a long run can be triaged."""

import pytest

from tests.engine.workspace import heavy_dag, miswired_dag

RELAYS = """\
import pandas as pd
from airflow.sdk import DAG, task

@task
def last(frame):
    return frame

@task
def extract():
    return pd.read_csv("orders.csv")

@task
def check(frame):
    assert len(frame)
    return frame

@task
def other(frame):
    return pd.read_csv("stock.csv")

with DAG("sales"):
    other(last(check(extract())))
"""
TEMPLATE = '''\
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("reports"):
    BashOperator(task_id="build", bash_command=PREFIX"""
        FILLER
        echo "{{ ti.xcom_pull(task_ids='WANTED') }}"
    """)
'''.replace("FILLER", "\n".join(["echo"] * 40))


def test_a_long_run_ends_with_the_errors_the_counts_and_the_next_step(workspace):
    workspace.write({f"dags/{name}.py": heavy_dag(name) for name in "bcde"})
    workspace.write({"dags/a.py": miswired_dag()})
    lines = workspace.check().out.splitlines()
    assert [line[:4] for line in lines if "[XCM" in line] == ["warn"] * 4 + ["erro"]
    assert len(lines) <= 15 * 5
    closing = lines[lines.index("Errors:") :]
    assert closing[1].startswith("  dags/a.py:6:11: XCM201 task `report` pulls")
    assert closing[3:6] == [
        "  4  XCM101  dataframe",
        "  1  XCM201  unknown-task",
        "Found 1 error and 4 warnings in 5 DAGs.",
    ]
    assert (
        closing[-1] == "Next: `xcomlint check --fix --storage-root s3://CONN@BUCKET/xcom` fixes 4."
    )


def test_with_nothing_to_fix_the_next_step_is_a_baseline(workspace):
    workspace.write({f"dags/{name}.py": miswired_dag(name) for name in "abcd"})
    command = workspace.check().out.splitlines()[-1].split("`")[1].split()
    assert workspace.check(*command[2:]).status == 0
    assert workspace.check("--baseline", command[-1]).status == 0


def test_relays_stand_under_their_origin(workspace):
    workspace.write({"dags/a.py": RELAYS})
    out = workspace.check().out
    assert [line.split("`")[1] for line in out.splitlines() if "[XCM" in line] == [
        "extract",
        "other",
    ]
    assert [line.partition("then: ")[2] for line in out.splitlines() if "= then" in line] == [
        "task `check` passes it on: XCM101 at dags/a.py:15:5",
        "task `last` passes it on: XCM101 at dags/a.py:6:5",
    ]
    assert [line for _, line, _ in workspace.sites()] == [6, 10, 15, 19]


@pytest.mark.parametrize(
    "source",
    [
        TEMPLATE.replace("PREFIX", ""),
        TEMPLATE.replace("PREFIX", "f")
        .replace("{{", "{{{{")
        .replace("}}", "}}}}")
        .replace("WANTED", "{__name__}"),
    ],
)
def test_a_pull_deep_in_a_template_shows_its_own_line(workspace, source):
    workspace.write({"dags/a.py": source})
    out = workspace.check().out
    assert "--> dags/a.py:5:" in out
    assert '46 |         echo "{{' in out
