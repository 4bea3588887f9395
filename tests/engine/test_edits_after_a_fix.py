"""What a check says when fixed code is edited afterwards."""

TWO_FRAMES = """\
import pandas as pd
from airflow.sdk import DAG, task

@task(multiple_outputs=True)
def extract():
    return {"orders": pd.read_csv("o.csv"), "stock": pd.read_csv("s.csv"), "day": "monday"}

@task
def count(tables):
    print(len(tables["orders"]), tables["day"])

with DAG("sales"):
    count(extract())
"""


def test_a_new_key_that_load_is_not_given_is_reported(workspace):
    workspace.write({"dags/a.py": TWO_FRAMES})
    workspace.check("--fix", "--storage-root", "s3://conn@bucket/xcom")
    fixed = (workspace.root / "dags/a.py").read_text()
    assert "keys=[" in fixed
    assert workspace.sites() == []

    workspace.write({"dags/a.py": fixed.replace('tables["day"])', 'len(tables["stock"]))')})
    (finding,) = workspace.findings()
    assert finding["code"] == "XCM211"
    assert finding["suggestion"] == "add `stock` to the `keys` of `xcom_storage.load`"
