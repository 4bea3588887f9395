import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.graph.builders import QUIET, SALES
from tests.support.pages import unpacked
from xcomlint.cli.graph import FORMATS

MEASURED = {
    "dag_id": "sales",
    "task_id": "extract",
    "key": "return_value",
    "rows": 2,
    "total_bytes": 30_000_000,
    "max_bytes": 19_600_000,
    "path": None,
    "line": None,
}


def dags_of(result):
    assert result.exit_code == 0
    return json.loads(result.stdout)["dags"]


def error_of(result):
    assert (result.exit_code, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    return line


def test_json(graph):
    [sales] = dags_of(graph("--format", "json", "--latency-ms", "40", sales=SALES))
    assert (sales["dag_id"], sales["path"], sales["complete"]) == ("sales", "sales.py", True)
    upstream = {task["task_id"]: task["upstream"] for task in sales["tasks"]}
    assert upstream == {"extract": [], "total": ["extract"], "notify": ["total"]}
    assert [(xcom["producer"], xcom["consumer"], xcom["status"]) for xcom in sales["xcoms"]] == [
        ("extract", "total", "heavy"),
        ("totl", "notify", "broken"),
        ("total", None, "plain"),
    ]
    assert sales["xcoms"][0]["pushes"] == [{"path": "sales.py", "line": 10}]
    [trips] = sales["round_trips"]
    assert (trips["airflow"], trips["total"]["fixed"], trips["total"]["fixed_ms"]) == (3, 4, 160)


def test_the_version_option_sets_the_costs(graph):
    [sales] = dags_of(graph("--format", "json", "--airflow-version", "2.10", sales=SALES))
    assert [trips["total"]["fixed"] for trips in sales["round_trips"]] == [8]


def test_piped_text_has_no_colour(graph, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    result = graph(sales=SALES)
    assert result.stdout.startswith("sales in sales.py: 3 tasks, 1 broken, 1 heavy\n")
    assert "\x1b" not in result.stdout


def test_a_piped_picture_is_utf_8_in_any_locale(graph):
    graph(sales=SALES)
    piped = subprocess.run(
        [sys.executable, "-m", "xcomlint", "graph", "--no-cache", "--format", "svg"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "extract → total" in piped.stdout.decode()
    assert piped.stderr == b""


def test_task_code_outside_any_dag_is_not_shown(graph):
    unused = "from airflow.sdk import task\n\n@task\ndef unused():\n    return open('f').read()\n"
    assert [dag["dag_id"] for dag in dags_of(graph("--format", "json", a=unused, b=QUIET))] == [
        "a_quiet_one"
    ]


def test_one_dag(graph):
    shown = dags_of(graph("--format", "json", "--dag", "sales", sales=SALES, quiet=QUIET))
    assert [dag["dag_id"] for dag in shown] == ["sales"]


def test_a_dag_whose_id_is_partly_known_can_be_chosen(graph):
    source = "import os\n" + QUIET.replace('"a_quiet_one"', "f\"etl_{os.environ['STAGE']}\"")
    shown = dags_of(graph("--format", "json", "--dag", "etl_prod", etl=source))
    assert [dag["dag_id"] for dag in shown] == ["etl_*"]


def test_an_unknown_dag_names_the_nearest(graph):
    line = error_of(graph("--dag", "slaes", sales=SALES, quiet=QUIET))
    assert line == "Error: no DAG has the id `slaes`; did you mean `sales`?"


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_project_without_dags(graph, format_name):
    result = graph("--format", format_name)
    assert (result.exit_code, result.stderr) == (0, "No DAG was found.\n")


def test_a_file_that_does_not_parse_is_named_and_the_rest_is_shown(graph):
    result = graph("--format", "json", sales=SALES, bad="from airflow import DAG\ndef (\n")
    assert len(dags_of(result)) == 1
    assert result.stderr.startswith("bad.py:2: not analysed: ")


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        (["-o", "out.html"], "<!doctype html>"),
        (["-o", "out.SVG"], "<svg"),
        (["-o", "out.mmd"], "flowchart"),
        (["-o", "out.txt"], "sales in"),
        (["-o", "svg"], "sales in"),
        (["-o", "out.html", "--format", "dot"], "digraph"),
    ],
)
def test_output_file(graph, arguments, start):
    result = graph(*arguments, sales=SALES)
    assert (result.exit_code, result.output) == (0, "")
    assert Path(arguments[1]).read_text(encoding="utf-8").startswith(start)


@pytest.mark.parametrize("format_name", ["svg", "html"])
def test_a_missing_extra_is_one_line(graph, monkeypatch, format_name):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    for module in ("layout", f"formats.{format_name}"):
        monkeypatch.delitem(sys.modules, f"xcomlint.graph.{module}", raising=False)
    assert "extra `html`" in error_of(graph("--format", format_name, sales=SALES))
    assert graph("--format", "dot").exit_code == 0


@pytest.mark.parametrize("latency", ["-1", "nan", "inf", "slow"])
def test_a_bad_latency_is_a_usage_error(graph, latency):
    result = graph("--latency-ms", latency)
    assert result.exit_code == 2
    assert "--latency-ms" in result.stderr


@pytest.mark.parametrize("format_name", FORMATS)
def test_measured_sizes_are_shown(graph, format_name):
    Path("audit.json").write_text(json.dumps({"xcoms": [MEASURED]}))
    result = graph("--format", format_name, "--audit", "audit.json", sales=SALES)
    assert ('"max_bytes": 19600000' if format_name == "json" else "19.6 MB") in unpacked(
        result.stdout
    )
    assert result.stderr == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_audit_file_as_powershell_saves_it(graph, encoding):
    Path("audit.json").write_text(json.dumps({"xcoms": [MEASURED]}), encoding=encoding)
    assert "19.6 MB" in graph("--audit", "audit.json", sales=SALES).stdout


def test_an_audit_of_other_dags_is_mentioned(graph):
    Path("audit.json").write_text(json.dumps({"xcoms": [MEASURED]}))
    assert "has no size" in graph("--audit", "audit.json", quiet=QUIET).stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read audit.json"),
        (b"", "line 1 column 1"),
        (b"\xff\xff\xff", "can't decode"),
        pytest.param(b"[" * 100_000, "not the output of", id="nested"),
        (b"[]", "no list `xcoms`"),
        (b'{"xcoms": [1]}', "xcoms[0] has no valid `dag_id`"),
        (json.dumps({"xcoms": [MEASURED | {"max_bytes": "9"}]}).encode(), "`max_bytes`"),
        (json.dumps({"xcoms": [MEASURED | {"rows": -1}]}).encode(), "`rows`"),
    ],
)
def test_a_bad_audit_file_is_one_line(graph, content, cause):
    if content is not None:
        Path("audit.json").write_bytes(content)
    assert cause in error_of(graph("--audit", "audit.json", sales=SALES))


@pytest.mark.parametrize("name", ["dag.png", "dag.PDF"])
def test_text_is_not_passed_off_as_a_picture(graph, tmp_path, name):
    result = graph("-o", name)
    assert (result.exit_code, ".svg" in result.stderr) == (2, True)
    assert not (tmp_path / "project" / name).exists()
