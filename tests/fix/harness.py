"""Runs the fix on small projects, through the same pipeline as the command."""

from pathlib import Path
from textwrap import dedent

from tests.support.files import write
from xcomlint.engine.findings.fixing import changes_for
from xcomlint.engine.findings.verdict import judge
from xcomlint.engine.run import analyse_paths
from xcomlint.fix.write import write_changes

FIXTURES = Path(__file__).parents[1] / "fixtures" / "fix"
ROOT = "s3://lake@bucket/xcom"
HEADER = """\
import requests
from airflow import DAG
from airflow.decorators import task, task_group
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator

URL = "https://example.com/orders"
"""
FETCH = """
@task
def fetch():
    return requests.get(URL).json()
"""
COUNT = """
@task
def count(rows):
    return len(rows)
"""


def dag_file(*parts):
    return HEADER + "".join(map(dedent, parts))


SIMPLE = dag_file(FETCH, COUNT, '\nwith DAG("simple"):\n    count(fetch())\n')


def make_project(root, files):
    (root / ".git").mkdir(parents=True, exist_ok=True)
    write(root, files)
    return root


def changes_in(*paths, unsafe=False, **settings):
    (analysis,) = analyse_paths(paths, {"storage_root": ROOT, **settings})
    assert not analysis.failures
    return changes_for(analysis, judge(analysis).findings, unsafe=unsafe)


def fix(*paths, **options):
    """Write the fix, and check that a second one finds nothing more to do."""
    changes = changes_in(*paths, **options)
    write_changes(changes.steps)
    assert changes_in(*paths, **options).files == ()
    return changes


def heavy(changes):
    return [finding for finding in changes.findings if finding.code.startswith("XCM1")]


def line_at(span):
    return Path(span.path).read_text().split("\n")[span.line - 1]
