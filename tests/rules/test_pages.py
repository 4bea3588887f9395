from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.rules.examples import STORAGE_MODULE, example
from tests.rules.harness import lint
from xcomlint.cli.rule import command
from xcomlint.rules import all_rules, checks
from xcomlint.rules.pages import manual

FILE_NAMES = {"python": "dag.py", "ini": "airflow.cfg", "sh": "env.sh"}
RULES = pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.code)


def codes_for(folder, rule, heading, airflow):
    language, text = example(rule, heading)
    files = {FILE_NAMES[language]: text, "xcom_storage.py": STORAGE_MODULE}
    return [each.code for each in lint(folder, files, airflow=airflow)]


@RULES
def test_the_bad_example_gives_its_own_code_alone(tmp_path, rule):
    assert codes_for(tmp_path, rule, "Bad", airflow=3) == [rule.code]


@RULES
@pytest.mark.parametrize("airflow", [2, 3])
def test_the_good_example_is_clean(tmp_path, rule, airflow):
    assert codes_for(tmp_path, rule, "Good", airflow) == []


def test_the_manual_is_current():
    written = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    assert written == manual(), "run: xcomlint rule --all > docs/rules.md"


def test_each_rule_file_is_named_after_its_code():
    names = sorted(path.name[:6].upper() for path in Path(checks.__file__).parent.glob("xcm*.py"))
    assert names == [rule.code for rule in all_rules()]


@pytest.mark.parametrize("spelling", ["XCM201", "xcm201", "201", "unknown-task"])
def test_one_rule_prints_its_page(spelling):
    result = CliRunner().invoke(command, [spelling])
    assert result.exit_code == 0
    assert result.output.startswith("## XCM201 unknown-task\n")
    assert "Bad:" in result.output and "Good:" in result.output


@pytest.mark.parametrize(("arguments", "prefix"), [([], "XCM"), (["XCM5"], "XCM5")])
def test_no_code_or_a_prefix_lists_rules(arguments, prefix):
    lines = CliRunner().invoke(command, arguments).output.splitlines()
    assert [line[:6] for line in lines] == [
        r.code for r in all_rules() if r.code.startswith(prefix)
    ]


def test_all_prints_the_manual():
    assert CliRunner().invoke(command, ["--all"]).output == manual()


def test_an_unknown_code_is_a_usage_error():
    result = CliRunner().invoke(command, ["XCM999"])
    assert result.exit_code == 2
    assert "no rule 'XCM999'" in result.output
