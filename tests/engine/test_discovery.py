import os
import random
import subprocess
from pathlib import Path

import pytest

from tests.engine.workspace import READER, dag_calling, heavy_dag
from xcomlint import limits
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.discover import discover
from xcomlint.engine.discovery.roots import find_root


def paths(workspace, *arguments):
    return [path for path, _, _ in workspace.sites(*arguments)]


def test_gitignore_applies_at_each_level_with_its_exceptions(workspace):
    names = ["build/a.py", "dags/old_b.py", "dags/old_kept.py", "dags/c.py", "old_d.py"]
    workspace.write(dict.fromkeys(names, heavy_dag()))
    workspace.write(
        {".gitignore": "\ufeffbuild/\r\n[\n", "dags/.gitignore": "old_*\n!old_kept.py\n"}
    )
    assert paths(workspace) == ["dags/c.py", "dags/old_kept.py", "old_d.py"]
    assert paths(workspace, "dags") == ["dags/c.py", "dags/old_kept.py"]


def test_naming_a_path_overrides_gitignore(workspace):
    workspace.write({".gitignore": "build/", "build/a.py": heavy_dag()})
    assert paths(workspace, "build") == paths(workspace, "build/a.py") == ["build/a.py"]


def test_environments_are_skipped_by_their_marks_and_not_by_name(workspace):
    names = ["any/lib/a.py", "conda/lib/b.py", "lib/site-packages/c.py", "env/d.py"]
    workspace.write(dict.fromkeys(names, heavy_dag()))
    workspace.write({"any/pyvenv.cfg": "", "conda/conda-meta/history": ""})
    assert paths(workspace) == ["env/d.py"]


@pytest.mark.parametrize(
    ("pin", "pattern", "left"),
    [
        ("2.10", "draft  # not ready", ["dags/a.py"]),
        ("2.10", "*_draft.py", ["dags/a.py"]),
        ("3.1", "draft", ["dags/a.py", "dags/b_draft.py"]),
        ("3.1", "*_draft.py", ["dags/a.py"]),
        (None, r".*_draft\.py", ["dags/a.py"]),
        (None, "b*", ["dags/a.py"]),
    ],
)
def test_airflowignore_has_the_syntax_of_the_version(workspace, pin, pattern, left):
    workspace.write(dict.fromkeys(["dags/a.py", "dags/b_draft.py"], heavy_dag()))
    workspace.write({"dags/.airflowignore": pattern, "requirements.txt": f"apache-airflow=={pin}"})
    assert paths(workspace) == paths(workspace, "dags/a.py", "dags/b_draft.py") == left


@pytest.mark.parametrize("ignore_file", [".gitignore", ".airflowignore"])
def test_an_ignored_module_is_reported_when_a_dag_imports_it(workspace, ignore_file):
    workspace.write({"dags/a.py": dag_calling("a"), "dags/readers.py": READER})
    workspace.write({f"dags/{ignore_file}": "readers.py"})
    for named in (".", "dags", "dags/a.py", "dags/readers.py"):
        assert paths(workspace, named) == ["dags/readers.py"]


def test_a_dag_file_that_never_says_airflow_is_found(workspace):
    factory = (
        "from airflow import DAG\nfrom airflow.operators.python import PythonOperator\n\n"
        "def build(step):\n    with DAG('a') as made:\n"
        "        PythonOperator(task_id='step', python_callable=step)\n    return made\n"
    )
    user = READER + "\nfrom house import (\n    build,\n)\ndag = build(read)\n"
    package = {
        "dags/house/__init__.py": "from .factory import build",
        "dags/house/factory.py": factory,
    }
    workspace.write({"dags/a.py": user, **package})
    assert workspace.sites() == workspace.sites("dags/a.py") == [("dags/a.py", 5, "XCM101")]


def test_only_files_that_airflow_needs_must_parse(workspace):
    workspace.write(
        {
            "dags/a.py": dag_calling("a"),
            "dags/readers.py": "def read(:\n",
            "dags/b.py": "from airflow import DAG\nprint 'old'\n",
            "dags/c.py": heavy_dag().encode("utf-16"),
            "dags/d.py": heavy_dag(),
            "scripts/old.py": "print 'old'\n",
            "scripts/older.py": "import a\nprint 'old'\n",
        }
    )
    assert [(path, code) for path, _, code in workspace.sites()] == [
        ("dags/b.py", "XCM001"),
        ("dags/c.py", "XCM001"),
        ("dags/d.py", "XCM101"),
        ("dags/readers.py", "XCM001"),
    ]


def test_only_an_airflow_file_is_refused_for_its_size(workspace):
    filler = "#" * limits.FILE_BYTES + "\n"
    workspace.write({"a.py": filler + heavy_dag(), "data.py": filler})
    assert workspace.sites() == [("a.py", 1, "XCM002")]


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_link_loops_and_pipes_are_passed_over(workspace):
    workspace.write({"dags/a.py": heavy_dag()})
    os.symlink("..", "dags/up")
    os.symlink("loop.py", "dags/loop.py")
    os.symlink("gone.py", "dags/dangling.py")
    os.mkfifo("dags/pipe.py")
    os.mkfifo("dags/.gitignore")
    os.mkfifo("dags/.env")
    assert paths(workspace) == ["dags/a.py"]


def test_the_root_is_found_from_a_folder_below_it(workspace, monkeypatch):
    workspace.write({"dags/team/a.py": dag_calling("a", "from include.readers import read")})
    workspace.write({"include/readers.py": READER})
    monkeypatch.chdir("dags/team")
    assert paths(workspace) == ["../../include/readers.py"]


def test_a_path_outside_has_its_own_root_and_config(workspace):
    workspace.write({"../other/dags/a.py": heavy_dag(), "xcomlint.toml": 'ignore = ["XCM1"]'})
    assert paths(workspace, "../other/dags/a.py") == ["../other/dags/a.py"]
    workspace.write({"../other/xcomlint.toml": 'exclude = ["dags"]'})
    assert paths(workspace, "../other/dags/a.py") == []


def test_a_nested_project_keeps_its_config_however_it_is_reached(workspace):
    workspace.write(dict.fromkeys(["a.py", "team/b.py", "team/c.py"], heavy_dag()))
    workspace.write({"team/xcomlint.toml": 'exclude = ["c.py"]'})
    expected = ["a.py", "team/b.py"]
    assert paths(workspace) == paths(workspace, "a.py", "team/b.py", "team/c.py") == expected


def test_a_nested_project_honours_the_repositorys_gitignore(workspace):
    workspace.write(dict.fromkeys(["team/a.py", "team/build/b.py"], heavy_dag()))
    workspace.write({"team/xcomlint.toml": "", ".gitignore": "build/"})
    assert paths(workspace) == paths(workspace, "team") == ["team/a.py"]


def test_a_broken_nested_config_matters_only_when_that_project_is_checked(workspace):
    workspace.write({"dags/a.py": heavy_dag(), "team/xcomlint.toml": "["})
    assert paths(workspace, "dags") == ["dags/a.py"]
    assert workspace.check().status == 2


@pytest.mark.slow
def test_monstrous_lines_do_not_stop_the_search_for_imports_and_pins(workspace):
    name = "dags/" + "a" * 60 + ".py"
    workspace.write(
        {
            name: heavy_dag(),
            "dags/.airflowignore": "(a*)*b$",
            "long.py": "import " + "a." * 900_000,
            "requirements.txt": "apache-airflow" + " ,1" * 600_000,
            "Dockerfile": "apache-airflow[" * 120_000,
        }
    )
    assert paths(workspace) == paths(workspace, name) == [name]


def test_without_a_mark_the_root_is_the_working_directory_but_never_home(workspace, monkeypatch):
    home = workspace.root.parent / "home"
    workspace.write({"../home/airflow/dags/team/a.py": ""})
    monkeypatch.chdir(home)
    path = str(home / "airflow/dags/team/a.py")
    assert find_root(path, RecordingDisk()) == str(home)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    assert find_root(path, RecordingDisk()) == str(home / "airflow")


@pytest.mark.slow
def test_discovery_ignores_what_git_ignores(workspace):
    names = [f"{folder}{name}.py" for folder in ("", "a/", "a/b/", "b/", "b/a/") for name in "xy"]
    workspace.write(dict.fromkeys(names, ""))
    subprocess.run(["git", "init", "--quiet"], check=True)
    globs = ["*", "/*", "*/", "a", "a/", "/b", "a/*", "a/**", "**/a", "a/**/x.py", "*.py", "x.py"]
    globs += ["a/b", "/y.py", "[xz].py", "b/*/", "**/b/**", "**", "a/**/"]
    chance = random.Random(1)
    for _ in range(300):
        ignores = {
            name: "\n".join(chance.choice(["", "!"]) + glob for glob in chance.sample(globs, size))
            for name, size in ((".gitignore", 3), ("a/.gitignore", chance.randrange(2)))
        }
        workspace.write(ignores)
        listing = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore", "*.py"]
        by_git = {
            workspace.root / name for name in subprocess.check_output(listing, text=True).split()
        }
        assert set(map(Path, discover(str(workspace.root), RecordingDisk()).python)) == by_git, (
            ignores
        )


@pytest.mark.parametrize(
    "settings",
    [
        {"airflow.cfg": "[core]\ndag_ignore_file_syntax = glob\n"},
        {"compose.yaml": "a:\n  environment:\n  - AIRFLOW__CORE__DAG_IGNORE_FILE_SYNTAX=glob\n"},
        {
            "airflow.cfg": "[core]\ndag_ignore_file_syntax = regexp\n",
            "Dockerfile": "ENV AIRFLOW__CORE__DAG_IGNORE_FILE_SYNTAX=glob\n",
        },
    ],
)
def test_airflowignore_has_the_syntax_that_the_project_sets(workspace, settings):
    workspace.write(dict.fromkeys(["dags/latest_sales.py", "dags/test_a.py"], heavy_dag()))
    workspace.write({"dags/.airflowignore": "test_*", "requirements.txt": "apache-airflow==2.9"})
    assert paths(workspace) == []
    workspace.write(settings)
    assert paths(workspace) == ["dags/latest_sales.py"]


def test_a_tracked_file_is_checked_though_gitignore_names_its_folder(workspace):
    workspace.write(dict.fromkeys(["demo/dags/a.py", "demo/dags/b.py"], heavy_dag()))
    workspace.write({".gitignore": "dags\n"})
    subprocess.run(["git", "init", "-q"], check=True)
    assert workspace.execute("xcomlint", "check").status == 0
    subprocess.run(["git", "add", "-f", "demo/dags/a.py"], check=True)
    assert paths(workspace) == ["demo/dags/a.py"]
    assert workspace.execute("xcomlint", "check").status == 1
