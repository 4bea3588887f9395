import gc
import json
import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from tests.engine.workspace import READER, clean_dag, dag_calling, heavy_dag, miswired_dag
from xcomlint import __main__ as entry
from xcomlint.engine import workers
from xcomlint.engine.cache.store import Store

CACHE = Path(".xcomlint_cache")
LIGHT_READER = "def read():\n    return 1\n"
CHOICES = {
    "dags/a.py": [dag_calling("a"), heavy_dag("a"), "import airflow\n("],
    "dags/b.py": [dag_calling("b"), miswired_dag("b"), miswired_dag("b") + "# flake8: noqa\n"],
    "dags/team/c.py": [dag_calling("c"), miswired_dag("c").replace("task_ids='cuont'", "")],
    "dags/readers.py": [READER, LIGHT_READER],
    "dags/team/readers.py": [READER, LIGHT_READER],
    "readers/__init__.py": [READER],
    "requirements.txt": ["apache-airflow==2.10", "apache-airflow==3.1"],
    ".gitignore": ["team/", "a.py"],
    "dags/.airflowignore": ["b.py"],
    "xcomlint.toml": ['ignore = ["XCM1"]', "max-items = 1"],
    ".env": ["AIRFLOW__CORE__ENABLE_XCOM_PICKLING=true", "A=1"],
}


@pytest.fixture
def main(workspace, monkeypatch, capsys):
    """The whole program, shortcut included, in this process."""
    monkeypatch.setattr(gc, "freeze", gc.enable)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["xcomlint", "check", *arguments])
        return entry.main(), *capsys.readouterr()

    return run


@pytest.fixture
def analysed(monkeypatch):
    """The names of the files that the analyser was given."""
    names = []
    run = workers.Worker.run

    def counting(worker, job):
        names.append(os.path.basename(job[0]))
        return run(worker, job)

    monkeypatch.setattr(workers.Worker, "run", counting)
    return names


@pytest.mark.parametrize(("edits", "jobs"), [(25, 1), pytest.param(200, 2, marks=pytest.mark.slow)])
def test_cache_and_jobs_never_change_the_output(workspace, main, monkeypatch, edits, jobs):
    monkeypatch.setattr(workers, "_FILES_PER_PROCESS", 1)
    monkeypatch.setenv("PYTHONSAFEPATH", "")  # so that it is restored once processes have set it
    chance = random.Random(jobs)
    workspace.write({name: texts[0] for name, texts in CHOICES.items() if name.endswith(".py")})
    outputs = set()
    for _ in range(edits):
        name = chance.choice(list(CHOICES))
        if Path(name).exists() and chance.random() < 0.4:
            Path(name).unlink()
        else:
            workspace.write({name: chance.choice(CHOICES[name])})
            os.utime(name, (0, 0))  # time stamps must not matter
        paths = chance.choice([[], [], ["dags/team"]])
        expected = main("--no-cache", "--jobs=1", *paths)
        for cache in (["--no-cache"], [], []):
            assert main(f"--jobs={jobs}", *cache, *paths) == expected
        outputs.add(expected)
    assert len(outputs) > 5


def test_only_what_a_change_touches_is_analysed_again(workspace, main, analysed):
    workspace.write({"a.py": dag_calling("a"), "b.py": heavy_dag(), "readers.py": READER})
    main()
    workspace.write({"readers.py": LIGHT_READER})
    main()
    assert analysed == ["a.py", "b.py", "a.py"]


def test_an_unchanged_project_needs_no_heavy_import(workspace):
    workspace.write({"a.py": heavy_dag(), ".gitignore": "build/", "xcomlint.toml": ""})
    first = workspace.execute("xcomlint", "check")
    again = workspace.execute(
        "xcomlint", "check", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert first[:2] == again[:2]
    imported = {line.rpartition("|")[2].strip() for line in again.err.splitlines()}
    assert "xcomlint.engine.cache.replay" in imported
    assert not imported & {"click", "astroid", "pathspec", "tomllib", "xcomlint.rules"}


def test_a_damaged_cache_is_ignored(workspace, main):
    workspace.write({"a.py": heavy_dag()})
    expected = main()
    for damage in (lambda data: data[:-20], lambda data: data.replace(b"extract", b"exhaust")):
        for path in CACHE.glob("*-*"):
            path.write_bytes(damage(path.read_bytes()))
        assert main() == expected
    for path in CACHE.glob("*-*"):
        path.unlink()
        path.mkdir()
    assert main() == expected
    assert not list(CACHE.glob("*.tmp"))


def test_a_cache_that_cannot_be_written_is_no_failure(workspace, main, monkeypatch):
    workspace.write({"a.py": heavy_dag()})
    monkeypatch.setenv("XCOMLINT_CACHE_DIR", "a.py/cache")
    assert main() == main("--no-cache")


def test_where_the_cache_lives(workspace, main, monkeypatch):
    workspace.write({"a.py": clean_dag()})
    main("--no-cache")
    main("--diff")
    assert not CACHE.exists()
    main()
    assert (CACHE / ".gitignore").read_text() == "*\n"
    monkeypatch.setenv("XCOMLINT_CACHE_DIR", str(workspace.root))
    main()
    assert list(Path().glob("facts-*"))
    assert not Path(".gitignore").exists()


def test_a_changed_baseline_is_noticed(workspace, main):
    workspace.write({"a.py": heavy_dag(), "baseline.json": ""})
    assert main("--baseline", "baseline.json")[0] == 1
    main("--write-baseline", "baseline.json")
    assert main("--baseline", "baseline.json")[0] == 0


def test_dropping_trees_to_save_memory_changes_nothing(workspace, main, monkeypatch):
    workspace.write({"a.py": dag_calling("a"), "b.py": dag_calling("b"), "readers.py": READER})
    expected = main("--no-cache")
    monkeypatch.setattr(workers, "_OBJECTS_KEPT", 0)
    assert main("--no-cache") == expected


def test_a_link_that_now_leads_elsewhere_is_checked_again(workspace, tmp_path):
    workspace.write({"dags/sales.py": heavy_dag()})
    (tmp_path / "other" / "dags").mkdir(parents=True)
    link = tmp_path / "current"
    for target, status in ((workspace.root, 1), (tmp_path / "other", 0)):
        link.unlink(missing_ok=True)
        link.symlink_to(target)
        assert workspace.execute("xcomlint", "check", str(link / "dags")).status == status


def test_a_cache_that_came_with_the_checkout_is_not_trusted(workspace, main, tmp_path):
    workspace.write({"dags/a.py": heavy_dag()})
    assert main()[0] == 1
    store = Store(str(workspace.root))
    (entry,) = CACHE.glob("run-*")
    command, answers, _ = json.loads(store.read(entry.name))
    store.write(entry.name, json.dumps([command, answers, ["forged", "", 0]]).encode())
    assert main()[:2] == (0, "forged")  # the forgery works where it was made

    CACHE.rename(tmp_path / "committed")
    shutil.copytree(tmp_path / "committed", CACHE)
    assert main()[0] == 1
