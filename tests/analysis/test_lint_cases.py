"""Small projects, each with `# expect: CODE` on the lines where a finding is due."""

import re
import shutil
from pathlib import Path

import pytest

from xcomlint.engine.findings.selection import findings_of
from xcomlint.engine.run import analyse_paths

CASES = sorted((Path(__file__).parents[1] / "fixtures" / "lint").glob("[a-z]*"))


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)
def test_case(case, tmp_path, monkeypatch):
    if case.is_dir():
        shutil.copytree(case, tmp_path, dirs_exist_ok=True)
    else:
        shutil.copy(case, tmp_path)
    monkeypatch.chdir(tmp_path)
    expected = [
        (str(file), number, code)
        for file in sorted(filter(Path.is_file, tmp_path.rglob("*")))
        for number, line in enumerate(file.read_text().split("\n"), 1)
        for code in re.findall(r"# expect: (XCM\d+)", line)
    ]
    [analysis] = analyse_paths(["."])
    found = sorted((each.span.path, each.span.line, each.code) for each in findings_of(analysis))
    assert [mark[:2] for mark in found] == [mark[:2] for mark in expected]
    assert all(ours[2].startswith(due[2]) for ours, due in zip(found, expected, strict=True))
    assert bool(found) != case.name.startswith("ok_")
