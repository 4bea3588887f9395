"""Comments, aliases and layout change no fix."""

import re

import pytest

from tests.fix.harness import COUNT, FETCH, SIMPLE, changes_in, dag_file, fix, make_project
from tests.fix.test_placing import PLAIN, STEPS, WIRED, placed

COMMENT = "# Not sys.path or __main__. Never import dags from here.\n"
PROJECTS = {
    "own imports": {"src/a.py": f"import x\n{SIMPLE}", "src/x.py": ""},
    "package": {"dags/a.py": f"import dags.x\n{SIMPLE}", "dags/x.py": ""},
    "helper": {"dags/lib/steps.py": STEPS, "dags/a.py": WIRED.format("lib.steps", "a")},
}


def outcome(root, files, comment):
    make_project(root, files)
    for path in root.rglob("*.py"):
        path.write_text(f"{path.read_text()}\n{comment}")
    changes = changes_in(root)
    texts = {f.path: f.after.decode().replace(comment, "").rstrip() for f in changes.files}
    return texts, [finding.fix.text for finding in changes.findings]


@pytest.mark.parametrize("name", PROJECTS)
def test_a_comment_changes_nothing(tmp_path, name):
    texts, _ = plain = outcome(tmp_path, PROJECTS[name], "# A remark.\n")
    assert texts
    assert outcome(tmp_path, PROJECTS[name], COMMENT) == plain


@pytest.mark.parametrize(
    "edit",
    [
        "from sys import path\npath.append('x')",
        "import sys as system\nsystem.path[:0] = ['x']",
        "import site\nsite.addsitedir('x')",
    ],
)
def test_any_spelling_of_a_changed_import_path_counts(tmp_path, edit):
    files = {"src/a.py": f"{edit}\nimport x\n{SIMPLE}", "src/x.py": ""}
    assert placed(make_project(tmp_path, files))[1].count(f"\n    {PLAIN}\n") == 2


def test_a_package_is_seen_anywhere_in_an_import(tmp_path):
    files = {"dags/a.py": SIMPLE, "dags/b.py": "import os, dags.x", "dags/x.py": ""}
    assert "\nfrom dags import xcom_storage\n" in placed(make_project(tmp_path, files))[1]


def test_a_function_that_is_commented_out_is_not_provided(tmp_path):
    fix(make_project(tmp_path, {"dags/a.py": SIMPLE}))
    module = tmp_path / "dags/xcom_storage.py"
    module.write_text(re.sub(r"(?m)^def save\(", "# def save(\ndef keep(", module.read_text()))
    make_project(tmp_path, {"dags/a.py": SIMPLE})
    assert "has no `save`" in changes_in(tmp_path).findings[0].fix.text


def test_a_file_that_a_templated_string_includes_is_a_reader(tmp_path):
    wiring = """
    with DAG("d"):
        count(fetch()) >> BashOperator(task_id="show", bash_command="ls {% include 'show.txt' %}")
    """
    files = {
        "dags/a.py": dag_file(FETCH, COUNT, wiring),
        "dags/show.txt": "{{ ti.xcom_pull('fetch') }}",
    }
    assert not changes_in(make_project(tmp_path, files)).fixed
