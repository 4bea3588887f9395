"""The same findings on an emulated Windows file system."""

import os
from pathlib import Path

from pyfakefs.fake_filesystem import OSType
from pyfakefs.fake_filesystem_unittest import Patcher

from xcomlint.engine.findings.selection import unsuppressed_findings
from xcomlint.engine.run import analyse_paths

DAG = """\
import json, os, sys
from pathlib import Path
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

sys.path.append(os.path.join(os.path.dirname(__file__), "..", "vendor"))
from steps import read
from shared.names import THIRD

first = json.loads((Path(__file__).parent / "conf" / "first.json").read_text())
second = json.load(open("/opt/airflow/dags/conf/second.json"))
with DAG("sales", template_searchpath="/opt/airflow/dags/scripts"):
    for name in first + second + [THIRD]:
        PythonOperator(task_id=name, python_callable=read)
    BashOperator(task_id="report", bash_command="report.sh")
"""
FILES = {
    ".git/HEAD": "",
    "dags/sales.py": DAG,
    "dags/conf/first.json": '["north"]',
    "dags/conf/second.json": '["south"]',
    "dags/shared/__init__.py": "",
    "dags/shared/names.py": "from .base import THIRD",
    "dags/shared/base.py": "THIRD = 'east'",
    "dags/scripts/report.sh": "echo {{ ti.xcom_pull(task_ids='west') }}",
    "vendor/steps.py": "import pandas as pd\ndef read():\n    return pd.read_csv('a.csv')\n",
}


def outcome(root, named):
    (analysis,) = analyse_paths([os.path.join(root, *named.split("/"))])
    findings = unsuppressed_findings(analysis)
    sites = [(os.path.relpath(each.span.path, root), each.code) for each in findings]
    return sites, [task.task_id for dag in analysis.dags for task in dag.tasks]


def test_files_are_found_by_every_spelling(workspace):
    workspace.write(FILES)
    tasks = ["north", "south", "east", "report"]
    sites = [("dags/scripts/report.sh", "XCM201"), ("vendor/steps.py", "XCM101")]
    assert outcome(str(workspace.root), "dags") == (sites, tasks)  # also loads all our modules

    with Patcher() as patcher:
        patcher.fs.os = OSType.WINDOWS
        for name, text in FILES.items():
            patcher.fs.create_file(Path("D:/work/repo", name), contents=text)
        found = [outcome("D:\\work\\repo", named) for named in ("dags", "dags/shared/base.py")]
    assert found[0] == ([(path.replace("/", "\\"), code) for path, code in sites], tasks)
    assert found[1][1] == tasks
