"""What a finding says about its fix."""

import pytest

from tests.fix.harness import SIMPLE, changes_in, fix, heavy, make_project

FETCHED = "rows = requests.get(URL).json()\n    "


def with_return(code, decorator="@task"):
    source = SIMPLE.replace("return requests.get(URL).json()", FETCHED + code)
    return source.replace("@task", decorator, 1)


@pytest.mark.parametrize(
    ("source", "change"),
    [
        (with_return("return rows  # all"), "return xcom_storage.save(rows)"),
        (with_return("return rows, 1"), "return xcom_storage.save((rows, 1))"),
        (with_return("return (rows), (1)"), "return xcom_storage.save(((rows), (1)))"),
        (with_return("return (rows, 1)"), "return xcom_storage.save((rows, 1))"),
        (
            with_return('return {"a": rows, "n": 1, "b": rows}', "@task(multiple_outputs=True)"),
            'return {"a": xcom_storage.save(rows), "n": 1, "b": xcom_storage.save(rows)}',
        ),
        (
            with_return("return rows").replace("count(fetch())", "count.expand(rows=fetch())"),
            "return xcom_storage.save_each(rows)",
        ),
    ],
)
def test_the_change_shown_is_the_line_that_the_fix_writes(tmp_path, source, change):
    (finding,) = fix(make_project(tmp_path, {"dags/d.py": source})).fixed
    assert finding.fix.change == change
    assert f"    {change}" in (tmp_path / "dags/d.py").read_text()


@pytest.mark.parametrize("value", ["[\n        rows,\n    ]", f"[rows, {'1, ' * 40}]"])
def test_a_long_value_is_left_out(tmp_path, value):
    make_project(tmp_path, {"dags/d.py": with_return(f"return {value}")})
    assert heavy(changes_in(tmp_path))[0].fix.change == "return xcom_storage.save(...)"


def test_a_password_is_not_shown(tmp_path):
    source = SIMPLE.replace("get(URL)", 'get("https://me:hunter2@example.com/a")')
    (finding,) = heavy(changes_in(make_project(tmp_path, {"dags/d.py": source})))
    assert "me:*******@" in finding.fix.change


def test_a_list_that_is_expanded_over_is_not_told_to_become_a_path(tmp_path):
    source = SIMPLE.replace("count(fetch())", "count.expand(rows=fetch())")
    (finding,) = heavy(changes_in(make_project(tmp_path, {"dags/d.py": source})))
    assert finding.suggestion.startswith("keep it a list")
