import sys

import pytest

from tests.engine.workspace import clean_dag

RUNNING = "{}.{}".format(*sys.version_info)


@pytest.mark.parametrize(
    ("line", "version"),
    [
        ("type Day = str", (3, 12)),
        ("def first[T](items: list[T]) -> T: ...", (3, 12)),
        ('name = f"{row["name"]}"', (3, 12)),
        ("""text = f"{'\\n'.join(rows)}" """, (3, 12)),
        ('text = f"{\n  rows}"', (3, 12)),
        ('query = t"select {name}"', (3, 14)),
        ("try: pass\nexcept KeyError, OSError: pass", (3, 14)),
    ],
)
def test_newer_syntax_is_checked_or_names_its_python(workspace, line, version):
    workspace.write({"dags/a.py": f"{clean_dag()}\n{line}\n"})
    findings = workspace.findings()
    assert len(findings) == (sys.version_info < version)
    for finding in findings:
        assert f"by Python {RUNNING}" in finding["message"]
        assert "run xcomlint on Python {}.{}".format(*version) in finding["suggestion"]
        assert "correct the file" not in finding["suggestion"]


def test_a_plain_syntax_error_is_to_be_corrected(workspace):
    workspace.write({"dags/a.py": clean_dag() + "if x print(1)\n"})
    (finding,) = workspace.findings()
    assert finding["suggestion"].startswith("correct the file")
