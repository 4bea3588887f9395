import json
import re
from pathlib import Path

import pytest

from tests.engine.workspace import clean_dag, heavy_dag, miswired_dag
from xcomlint.cli.check_report import FORMATS
from xcomlint.cli.main import run

HOSTILE = "a\x1b[2J\n::error::b%0A<script>[x](1){0}\u202e"


@pytest.fixture
def two_faults(workspace):
    workspace.write({"dags/a, é.py": heavy_dag(), "dags/stock.py": miswired_dag()})
    return workspace


def test_a_clean_project_exits_0(workspace):
    workspace.write({"a.py": clean_dag()})
    version = "Airflow version: unknown (set `airflow-version`).\n"
    assert workspace.check() == (0, "No findings in 1 DAG.\n" + version, "")
    assert workspace.check("--format", "json") == (0, "[]\n", "No findings in 1 DAG.\n" + version)


def test_text_shows_origin_site_and_reader(two_faults):
    status, out, err = two_faults.check()
    assert (status, err) == (1, "")
    assert out.startswith("warning[XCM101]: ")
    assert "--> dags/a, é.py:8:5\n" in out
    assert ' 7 |     frame = pd.read_csv("orders.csv")\n   |             ------' in out
    assert " 8 |     return frame\n   |     ^^^^^^^^^^^^ " in out
    assert "18 |     load(extract())\n" in out
    assert "= help: " in out
    assert "= fix: available with --fix: writes `return xcom_storage.save(frame)`\n" in out
    assert "Found 1 error and 1 warning in 2 DAGs.\n" in out
    assert "\x1b" not in out


def test_colour_follows_the_environment(two_faults, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in two_faults.check().out
    two_faults.check("-o", "report.txt")
    assert "\x1b" not in Path("report.txt").read_text(encoding="utf-8")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in two_faults.check().out


def test_marks_line_up_under_tabs_and_wide_characters(workspace):
    workspace.write({"a.py": heavy_dag().replace("return frame", "名前 = 1; return frame")})
    workspace.write({"a.py": Path("a.py").read_text("utf-8").replace("    ", "\t")})
    assert workspace.findings()[0]["column"] == 10
    assert f"|     名前 = 1; return frame\n   | {' ' * 14}{'^' * 12} " in workspace.check().out


def test_concise_and_statistics(two_faults):
    _, out, err = two_faults.check("--format", "concise", "--statistics")
    assert [line.split(" XCM")[0] for line in out.splitlines()] == [
        "dags/a, é.py:8:5:",
        "dags/stock.py:6:11:",
    ]
    assert re.match(r"1  XCM101  \S+\n1  XCM201  \S+\nFound ", err)


def test_json(two_faults):
    heavy, miswired = two_faults.findings()
    assert (heavy["severity"], heavy["line"], heavy["column"]) == ("warning", 8, 5)
    assert (miswired["severity"], miswired["task_id"]) == ("error", "report")
    assert [(note["kind"], note["line"]) for note in heavy["related"]] == [
        ("trail", 7),
        ("related", 18),
    ]
    assert "pass the path" in heavy["suggestion"]
    assert heavy["fixable"] is heavy["fix"]["available"] is True


def test_github_puts_errors_first_and_escapes_properties(two_faults):
    first, second = two_faults.check("--format", "github").out.splitlines()
    assert first.startswith("::error file=dags/stock.py,line=6,col=11,")
    assert second.startswith("::warning file=dags/a%2C é.py,line=8,col=5,")


def test_gitlab_fingerprints_are_distinct_and_outlast_moved_lines(workspace):
    def issues():
        return json.loads(workspace.check("--format", "gitlab").out)

    twice = heavy_dag().replace(
        "    return frame", "    if frame.size:\n        return frame\n" * 2
    )
    workspace.write({"a.py": twice})
    before = issues()
    assert before[0]["location"] == {"path": "a.py", "lines": {"begin": 9, "end": 9}}
    assert (before[0]["check_name"], before[0]["severity"]) == ("XCM101", "minor")
    assert before[0]["fingerprint"] != before[1]["fingerprint"]
    workspace.write({"a.py": "\n\n" + twice})
    assert [each["fingerprint"] for each in issues()] == [each["fingerprint"] for each in before]


def test_sarif_has_the_trail_as_a_code_flow(two_faults):
    status, out, err = two_faults.check("--format", "sarif", "-o", "reports/xcom.sarif")
    assert (status, out, err.startswith("Found ")) == (1, "", True)
    (run,) = json.loads(Path("reports/xcom.sarif").read_text())["runs"]
    result = run["results"][0]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "XCM101"
    steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
    places = [step["location"]["physicalLocation"] for step in steps]
    assert [place["region"]["startLine"] for place in places] == [7, 8, 18]
    assert places[0]["artifactLocation"]["uri"] == "dags/a%2C%20%C3%A9.py"
    assert result["message"]["text"].endswith("](1)")


@pytest.mark.slow
def test_a_sarif_library_reads_the_whole_log(two_faults):
    from sarif_pydantic import Sarif

    log = json.loads(two_faults.check("--format", "sarif").out)
    read = Sarif.model_validate(log).model_dump(mode="json", by_alias=True, exclude_unset=True)
    assert read["runs"] == log["runs"]


@pytest.mark.parametrize("form", FORMATS)
def test_users_text_stays_text(workspace, form):
    dag = miswired_dag(wanted=HOSTILE).replace("\n\n\nwith", "  # \x1b[2J\u202e\n\n\nwith")
    named = miswired_dag(HOSTILE, HOSTILE + "x").replace('"count"', repr(HOSTILE))
    heavy = heavy_dag().replace("@task\n", f"@task(task_id={HOSTILE!r})\n")
    workspace.write({"a\x1b.py": dag, "b.py": named, "c.py": heavy})
    status, out, err = workspace.check("--format", form)
    assert (status, "XCM201" in out) == (1, True)
    assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", out + err)
    assert not re.search(r"(?m)^\s*::error::", out)
    if form in ("concise", "github"):
        assert out.count("\n") == 3
    if form == "github":
        assert "b%250A" in out
    if form == "sarif":
        assert r"\[x\](1){{0}}" in json.loads(out)["runs"][0]["results"][0]["message"]["text"]


def test_nothing_but_the_faulty_setting_leaves_a_settings_file(workspace):
    line = "export KEY=hunter1 AIRFLOW__CORE__ENABLE_XCOM_PICKLING=true TOKEN=hunter2 # hunter3"
    workspace.write({"env.sh": f"A=hunter4\n{line}\nB=hunter5\n"})
    results = [workspace.execute("xcomlint", "check")]
    results += [workspace.check("--format", form) for form in FORMATS]
    assert all("XCM502" in result.out for result in results)
    assert "AIRFLOW__CORE__ENABLE_XCOM_PICKLING=true\n" in results[0].out
    workspace.check("--write-baseline", "baseline.json")
    stored = [
        path.read_text() for path in [Path("baseline.json"), *Path().glob(".xcomlint_cache/*")]
    ]
    assert len(stored) > 2
    assert "hunter" not in repr(results) + repr(stored)


@pytest.mark.parametrize("form", FORMATS)
def test_a_file_with_a_false_coding_line_is_still_reported(workspace, form):
    workspace.write(
        {f"{name}.py": f"# coding: {name}\nimport airflow\n" for name in ("rot13", "utf-16")}
    )
    status, out, _ = workspace.check("--format", form)
    assert (status, "rot13.py" in out, "utf-16.py" in out) == (1, True, True)


@pytest.mark.parametrize(
    ("arguments", "form"),
    [
        (["a.json"], "json"),
        (["a.sarif"], "sarif"),
        (["a.html"], "text"),
        (["a.json", "--format", "gitlab"], "gitlab"),
    ],
)
def test_the_ending_of_the_output_file_is_the_default_format(two_faults, arguments, form):
    two_faults.check("-o", *arguments)
    written = (two_faults.root / arguments[0]).read_text()
    assert written
    assert two_faults.check("--format", form, "-o", "-").out.startswith(written)


@pytest.mark.parametrize("command", ["check", "graph", "audit"])
def test_output_never_replaces_a_dag(workspace, capsys, command):
    workspace.write({"dags/sales.py": heavy_dag()})
    assert run([command, "-o", "dags/sales.py"]) == 2
    assert "is Python source" in capsys.readouterr().err
    assert (workspace.root / "dags/sales.py").read_text() == heavy_dag()


def test_help_cuts_no_summary_short(capsys):
    assert run(["--help"]) == 0
    assert "..." not in capsys.readouterr().out.partition("Commands:")[2]
