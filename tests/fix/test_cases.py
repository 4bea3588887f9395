"""The folder of cases, fixed in one run. Each heavy push says what must become of it."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.fix.harness import FIXTURES, changes_in, fix, heavy, line_at
from tests.support.runner import run_dags

MARK = re.compile(r"# (fixed|declined)(?:: (.*))?$")


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    home = tmp_path_factory.mktemp("cases")
    before = shutil.copytree(FIXTURES / "dags", home / "before" / "dags")
    after = shutil.copytree(FIXTURES / "dags", home / "after" / "dags")
    (after.parent / ".git").mkdir()
    return before, after, fix(after, storage_root=(home / "storage").as_uri())


def marks(folder):
    return {
        (path.relative_to(folder), number): found.groups()
        for path in folder.rglob("*.py")
        for number, line in enumerate(path.read_text().split("\n"), 1)
        if (found := MARK.search(line))
    }


def test_each_push_is_fixed_or_declined_as_marked(folders):
    before, after, changes = folders
    due = marks(before)
    found = {(Path(e.span.path).relative_to(after), e.span.line): e for e in heavy(changes)}
    assert found.keys() == due.keys()
    for place, (verdict, reason) in due.items():
        assert (found[place] in changes.fixed) == (verdict == "fixed"), found[place]
        assert (reason or "") in found[place].fix.text


def test_only_the_declined_findings_remain(folders):
    _, after, changes = folders
    remaining = changes_in(after).findings
    assert len(remaining) == len(changes.findings) - len(changes.fixed)
    assert all("# declined" in line_at(each.span) for each in remaining if each.code < "XCM2")


def run_cases(airflow, folder, env, out, database):
    out.mkdir()
    outcome = run_dags(airflow, folder, database=database, env={**env, "CASE_OUT": str(out)})
    assert outcome.import_errors == {}
    return outcome, {path.name: path.read_text() for path in out.iterdir()}


def large_rows(outcome):
    return {(row.dag_id, row.task_id) for row in outcome.xcoms if row.size > 1024}


@pytest.mark.slow
def test_fixed_dags_compute_the_same(airflow, folders, shop, tmp_path, request):
    """Airflow 3 runs on Postgres, whose jsonb changes the order of keys, and numbers."""
    before, after, changes = folders
    new_database = request.getfixturevalue("new_postgres") if airflow.major == 3 else lambda: None
    with ThreadPoolExecutor() as pool:
        runs = [
            pool.submit(
                run_cases, airflow, folder, shop, tmp_path / folder.parent.name, new_database()
            )
            for folder in (before, after)
        ]
    (old, old_results), (new, new_results) = (run.result() for run in runs)
    assert set(old.states.values()) == {"success"}, old.states
    assert sorted(new.tasks) == sorted(old.tasks)
    assert len(old_results) > len(old.states)
    assert new_results == old_results
    declined = {(each.dag_id, each.task_id) for each in heavy(changes) if each not in changes.fixed}
    assert large_rows(new) <= declined
    assert {(each.dag_id, each.task_id) for each in changes.fixed} <= large_rows(old)
