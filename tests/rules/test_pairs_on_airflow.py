"""Generated producer and reader pairs: the findings are those that go wrong on real Airflow."""

import json

import jinja2
import pytest

from tests.rules.harness import lint
from tests.rules.pairs import VALUES, sample_pairs, to_lint, to_run
from tests.support.runner import run_dags

pytestmark = pytest.mark.slow

PAIRS = sample_pairs(seed=12, count=900)
READER_CODES = {"XCM205", "XCM212", "XCM213", "XCM214", "XCM215"}


def meant_result(pair):
    """What the use gives on the value that its author had in mind, before it became text."""
    value = eval(VALUES[pair.source.value], {"json": json, "Point": lambda *fields: fields})
    value = json.loads(value) if pair.source.value == "encoded" else value
    try:
        if pair.in_jinja:
            return repr(jinja2.Template("{{ " + pair.use + " }}").render(V=value))
        return repr(eval(pair.use, {"v": value, "json": json}))
    except (TypeError, KeyError):
        return None


def is_wrong_value(pair, result):
    is_text = pair.source.way == "text" or pair.source.value == "encoded"
    return is_text and result != meant_result(pair)


def test_findings_are_the_failures(airflow, tmp_path):
    findings = lint(tmp_path / "linted", {"pairs.py": to_lint(PAIRS)}, airflow=airflow.major)
    codes = {}
    for finding in findings:
        assert finding.code in READER_CODES, finding.message
        codes.setdefault(PAIRS[int(finding.task_id.removeprefix("reader_"))], set()).add(
            finding.code
        )
    (folder := tmp_path / "dags").mkdir()
    (folder / "pairs.py").write_text(to_run(PAIRS))
    outcome = run_dags(airflow, folder)
    assert outcome.states == {"pairs": "success"}, outcome.log[-3000:]
    seen = outcome.xcom("pairs", "reader").value
    results = {pair: seen[str(number)] for number, pair in enumerate(PAIRS)}

    failed = {pair for pair, (error, _) in results.items() if error}
    right = [pair for pair in codes.keys() - failed if not is_wrong_value(pair, results[pair][1])]
    missed = sorted(failed - codes.keys())
    print(f"{len(failed) - len(missed)} of {len(failed)} failures found, {len(codes)} findings")
    assert right == []
    # Only the None of a skipped task is a second fault beside a wrong type or field.
    assert [pair for pair in codes if len(codes[pair] - {"XCM214"}) > 1] == []
    assert len(failed) > len(PAIRS) / 3
    assert len(missed) <= len(failed) / 10, missed
