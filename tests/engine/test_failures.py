from pathlib import Path

import pytest

from tests.engine.workspace import heavy_dag
from xcomlint.dags.analyse import Analyser
from xcomlint.engine import buffer
from xcomlint.flake8_plugin import Plugin


@pytest.fixture(autouse=True)
def analyser_breaks_on_b(workspace, monkeypatch):
    workspace.write({f"{name}.py": heavy_dag(name) for name in "abc"})
    analyse = Analyser.analyse

    def breaking(analyser, path, *job):
        if path.endswith("b.py"):
            raise KeyError("oops")
        return analyse(analyser, path, *job)

    monkeypatch.setattr(Analyser, "analyse", breaking)
    Plugin.parse_options(None)


def test_the_file_is_named_and_the_rest_are_checked(workspace):
    for _ in ("cold", "cached"):
        status, out, err = workspace.check("--format", "concise")
        assert status == 2
        assert [line[:4] for line in out.splitlines()] == ["a.py", "c.py"]
        assert "internal failure on b.py" in err
        assert "KeyError: 'oops'" in err


def test_nothing_is_fixed_while_a_file_is_unread(workspace):
    status, _, err = workspace.check("--fix", "--storage-root", "s3://conn@bucket/x", "a.py")
    assert (status, "nothing was fixed" in err) == (2, True)
    assert Path("a.py").read_text() == heavy_dag("a")


def test_under_flake8_it_is_one_more_line(workspace, monkeypatch):
    def codes(name):
        lines = Path(name).read_text().splitlines(keepends=True)
        return [text.split()[0] for _, _, text, _ in Plugin(None, name, lines).run()]

    assert [codes(name) for name in ("a.py", "b.py", "c.py")] == [
        ["XCM101"],
        ["XCM000"],
        ["XCM101"],
    ]
    monkeypatch.setattr(buffer, "findings_in_paths", None)
    Plugin.parse_options(None)  # the next run
    assert codes("a.py") == ["XCM000"]
