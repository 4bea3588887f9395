"""What is redone after an edit, what is dropped, and what an internal failure costs."""

import gc
import subprocess
import sys

import pytest
from pygls.workspace import PositionCodec

from tests.server.shop import FILES
from tests.support.files import write
from xcomlint.dags.analyse import Analyser
from xcomlint.engine.live.project import LiveProject
from xcomlint.server.documents import Document, Editor
from xcomlint.server.projects import Projects
from xcomlint.source.tree import SourceFile


@pytest.fixture
def analysed(tmp_path, monkeypatch):
    """The names of the entry files that were analysed. One that says `boom` fails."""
    write(tmp_path, FILES)
    names, analyse = [], Analyser.analyse

    def spy(self, path, *rest):
        names.append(path.removeprefix(f"{tmp_path}/dags/"))
        if b"boom" in self._sources.disk.read(path):
            raise KeyError("boom")
        return analyse(self, path, *rest)

    monkeypatch.setattr(Analyser, "analyse", spy)
    return names


def edited(folder, name):
    path = folder / "dags" / name
    return {str(path): path.read_bytes() + b"\n"}


@pytest.mark.parametrize(
    ("name", "redone"),
    [
        ("report.py", ["report.py"]),
        ("archive.sh", ["orders.py"]),
        ("steps.py", ["orders.py", "steps.py"]),
    ],
)
def test_only_what_an_edit_touches_is_redone(tmp_path, analysed, name, redone):
    project = LiveProject(str(tmp_path))
    project.verdict()
    analysed.clear()
    project.lay_over(edited(tmp_path, name))
    assert not project.look_at_disk()
    project.verdict()
    assert analysed == redone


@pytest.mark.slow
def test_old_versions_of_an_edited_file_do_not_pile_up(tmp_path):
    """Its function is handed to a shared one, whose calls are kept."""
    shared = "def run(step):\n" + "".join(f"    a{n} = [{n}] * 2\n" for n in range(200))
    dag = "from airflow.sdk import dag, task\nfrom shared import run\n"
    dag += "def own(): pass\n@task\ndef a(): run(own)\n@dag\ndef d(): a()\nd()\n"
    write(tmp_path, {"shared.py": shared, "dag.py": dag})
    project, path = LiveProject(str(tmp_path)), str(tmp_path / "dag.py")
    for number in range(150):
        project.lay_over({path: f"{dag}x = {number}".encode()})
        project.verdict()
    gc.collect()
    alive = [each for each in gc.get_objects() if type(each) is SourceFile and each.path == path]
    assert len(alive) < 100


def test_a_files_findings_can_come_before_the_rest(tmp_path, analysed):
    steps = tmp_path / "dags/steps.py"
    write(tmp_path, {"dags/apart.py": "import airflow", "dags/report.py": ""})
    project = LiveProject(str(tmp_path))
    project.lay_over({str(steps): steps.read_bytes().replace(b'"row_count"))', b'"rows"))')})
    early = project.findings_in(str(steps))
    assert "apart.py" not in analysed
    assert early == project.verdict().findings != []


def test_a_check_that_is_dropped_keeps_the_files_that_it_finished(tmp_path, analysed):
    def stop_once(done, total):
        if analysed == ["orders.py"]:
            raise InterruptedError

    project = LiveProject(str(tmp_path), stop_once)
    with pytest.raises(InterruptedError):
        project.verdict()
    project.lay_over(edited(tmp_path, "report.py"))
    assert project.verdict().findings == []
    assert analysed == ["orders.py", "report.py", "steps.py"]


def test_an_internal_failure_costs_only_its_own_file(tmp_path, analysed):
    orders, report = tmp_path / "dags/orders.py", tmp_path / "dags/report.py"
    orders.write_bytes(orders.read_bytes().replace(b"='start'", b"='strat'"))
    projects = Projects(lambda done, total: None)

    def reported(ending):
        document = Document(report.as_uri(), 1, report.read_text() + ending)
        editor = Editor({str(report): document}, (str(tmp_path),), PositionCodec(), True)
        projects.follow(editor)
        diagnostics, errors = projects.report(editor)
        assert [each.code for each in diagnostics[str(orders)]] == ["XCM201"]
        return errors

    (error,) = reported("boom")
    assert str(report) in error and "KeyError" in error
    assert reported("") == []


@pytest.mark.parametrize(
    ("name", "text", "starts"),
    [
        ("dag.py", "import airflow", True),
        (".bashrc", "alias l=ls", False),
        ("env/lib/site-packages/airflow/models.py", "import airflow", False),
    ],
)
def test_a_stray_file_starts_no_search_of_its_folder(tmp_path, name, text, starts):
    write(tmp_path, {name: text})
    path, projects = tmp_path / name, Projects(lambda done, total: None)
    documents = {str(path): Document(path.as_uri(), 1, text)}
    projects.follow(Editor(documents, (str(tmp_path),), PositionCodec(), True))
    assert bool(projects.project_of(str(path))) == starts


@pytest.mark.slow
def test_other_commands_do_not_import_pygls():
    program = (
        "import sys, xcomlint.cli.main as m; m.run(['--help']); sys.exit('pygls' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, "server" in done.stdout) == (0, True)
