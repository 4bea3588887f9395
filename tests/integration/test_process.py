"""The real program: what it imports, how it uses processes, and how it ends."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.engine.workspace import READER, dag_calling, heavy_dag, miswired_dag
from tests.support.programs import program

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and terminals")

TRAP = "open(__file__ + '.ran', 'w').close()\n"
WATCHED_RUN = """
import os, sys

project = os.getcwd()

def watch(event, arguments):
    if event == "exec":
        name = arguments[0].co_filename
        offence = os.path.abspath(name).startswith(project) and not name.startswith("<")
        offence |= "CANARY" in repr(arguments[0].co_names)
    elif event == "import":
        offence = arguments[0].partition(".")[0] in ("airflow", "pandas", "readers", "sales")
    else:
        offence = event.startswith(("subprocess.", "socket.", "os.system", "os.exec", "pickle."))
    if offence:
        print("OFFENCE", event, file=sys.stderr)

sys.addaudithook(watch)
"""
CHECK = "from xcomlint.__main__ import main\nsys.exit(main())"
COMPOSE = "environment:\n  AIRFLOW__CORE__ENABLE_XCOM_PICKLING: 'true'\n"
QUERY_DAG = """\
from airflow import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

with DAG("q"):
    SQLExecuteQueryOperator(task_id="first", conn_id="db", sql="SELECT * FROM t")
    sql = "DELETE FROM t WHERE a = {{ CANARY() }} + {{ ti.xcom_pull(task_ids='gone') }}"
    SQLExecuteQueryOperator(task_id="last", conn_id="db", sql=sql)
"""


@pytest.fixture
def trapped(workspace):
    """A project in which every module leaves a mark if it runs, and that wakes every library."""
    files = {"dags/sales.py": dag_calling("a"), "dags/readers.py": READER, "dags/q.py": QUERY_DAG}
    workspace.write({name: text + "CANARY = 1\n" + TRAP for name, text in files.items()})
    workspace.write(
        {"compose.yml": COMPOSE, ".gitignore": "*.log", "xcomlint.toml": "max-items = 9"}
    )
    shadows = (
        "click",
        "yaml",
        "astroid",
        "jinja2",
        "sqlglot",
        "pathspec",
        "libcst",
        "re2",
        "tomllib",
    )
    workspace.write({f"{name}.py": TRAP for name in shadows})
    return workspace


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)


def assert_checked_and_nothing_ran(done):
    assert all(code in done.stdout for code in ("XCM101", "XCM107", "XCM201", "XCM502")), (
        done.stderr
    )
    assert not list(Path().rglob("*.ran"))


def test_a_check_imports_and_executes_nothing_from_the_project(trapped):
    done = python("-P", "-c", WATCHED_RUN + CHECK, "check")
    assert_checked_and_nothing_ran(done)
    assert "OFFENCE" not in done.stderr


def test_the_audit_hook_would_notice(trapped):
    done = python("-P", "-c", WATCHED_RUN + "import runpy; runpy.run_path('click.py')")
    assert "OFFENCE exec" in done.stderr


@pytest.mark.slow
def test_python_dash_m_ignores_modules_in_the_working_directory(trapped):
    trapped.write({f"{name}.py": TRAP for name in ("json", "hashlib", "typing", "gc", "signal")})
    assert_checked_and_nothing_ran(python("-m", "xcomlint", "check"))


@pytest.mark.slow
def test_a_project_on_pythonpath_shadows_nothing(trapped):
    environment = os.environ | {"PYTHONPATH": f".{os.pathsep}dags"}
    assert_checked_and_nothing_ran(python(program("xcomlint"), "check", env=environment))


@pytest.mark.slow
def test_the_plugin_too_ignores_modules_in_the_working_directory(trapped):
    Path("tomllib.py").unlink()  # flake8 may import that before it loads us
    assert "XCM107" in python("-m", "flake8", "--select", "XCM").stdout
    assert not list(Path().rglob("*.ran"))


def write_many(workspace, number):
    for index in range(number):
        make = (heavy_dag, miswired_dag, dag_calling)[index % 3]
        workspace.write({f"dags/d{index}.py": make(f"d{index}")})
    workspace.write({"dags/readers.py": READER})


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.Popen([program("xcomlint"), "check", *arguments], **options)


@pytest.mark.slow
def test_jobs_and_concurrent_runs_never_change_the_output(workspace):
    write_many(workspace, 330)
    expected = workspace.execute("xcomlint", "check", "--no-cache", "--jobs", "1")
    assert expected.out.count("[XCM") == 221
    for _ in ("cold", "cached"):
        runs = [start("--jobs", jobs, encoding="utf-8") for jobs in "2331"]
        assert [run.communicate() for run in runs] == [expected[1:]] * 4
    workspace.write({"dags/readers.py": "def read():\n    return 1\n"})
    changed = workspace.execute("xcomlint", "check", "--jobs", "2")
    assert changed == workspace.execute("xcomlint", "check", "--no-cache") != expected


def heed_ctrl_c():
    """A shell starts background jobs with it ignored, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def long_run(workspace, jobs):
    """A check on a terminal, from the moment its progress bar shows, and a reader of the rest."""
    import pty

    padding = "".join(f"    load.override(task_id='t{index}')(1)\n" for index in range(100))
    dag = heavy_dag().replace("    load(extract())\n", padding)
    workspace.write({f"d{index}.py": dag for index in range(1500)})
    screen, terminal = pty.openpty()
    with (
        open(screen, "rb", buffering=0) as shown,
        start(
            "--jobs", jobs, stderr=terminal, start_new_session=True, preexec_fn=heed_ctrl_c
        ) as run,
    ):
        os.close(terminal)
        assert shown.read(200).startswith(b"\rAnalysing [")
        yield run, shown


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_long_run_shows_progress_and_ctrl_c_ends_it_quietly(workspace, jobs):
    with long_run(workspace, jobs) as (run, shown):
        os.killpg(run.pid, signal.SIGINT)
        assert (run.wait(60), run.stdout.read()) == (130, b"")
        assert b"\n" not in shown.read(100_000)


@posix_only
@pytest.mark.slow
def test_workers_do_not_outlive_a_killed_run(workspace):
    with long_run(workspace, "3") as (run, _):
        run.kill()
        assert run.communicate(timeout=60)[0] == b""  # the pipe ends when the last one does


@posix_only
@pytest.mark.slow
def test_a_closed_pipe_ends_quietly(workspace):
    write_many(workspace, 3)
    for _ in ("cold", "cached"):
        reading, writing = os.pipe()
        os.close(reading)
        with start(stdout=writing) as run:
            os.close(writing)
            assert (run.stderr.read(), run.wait()) == (b"", 141)


@pytest.mark.slow
def test_a_terminal_that_lacks_a_character_still_gets_the_report(workspace):
    workspace.write({"売上.py": heavy_dag()})
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    status, out, _ = workspace.execute("xcomlint", "check", env=environment)
    assert (status, r"\u58f2\u4e0a.py:8:5" in out) == (1, True)
