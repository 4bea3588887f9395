"""A "did you mean" comes as an edit, and applying it clears the finding."""

from pathlib import Path

import pytest

from tests.rules.harness import lint

DAG = """
@task
def extract(ti=None):
    ti.xcom_push(key="row_count", value=1)
    return 1

@task(multiple_outputs=True)
def sizes():
    return {{"width": 1}}

@task
def load(given=None, ti=None):
    print(given, "é😀", {pull})

with DAG("d"):
    [extract(), found := sizes()] >> load({argument})
    found >> BashOperator(task_id="show", bash_command={command})
"""


def corrections(folder, pull="1", argument="", command="'true'", **files):
    text = DAG.format(pull=pull, argument=argument, command=command)
    (finding,) = lint(folder, {"dag.py": text} | {f"{k}.sh": v for k, v in files.items()})
    for (span, old), _ in finding.corrections:
        line = Path(span.path).read_text(encoding="utf-8").split("\n")[span.line - 1]
        assert line[span.column - 2 : span.end_column].strip("\\'\"") == old
    return [(each.literal.text, each.text) for each in finding.corrections]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"pull": "ti.xcom_pull('extrct')"}, ("extrct", "extract")),
        ({"pull": "ti.xcom_pull(task_ids=['sizes', 'extrct'])"}, ("extrct", "extract")),
        ({"pull": "ti.xcom_pull('extract', key='row_cont')"}, ("row_cont", "row_count")),
        ({"pull": "ti.xcom_pull('sizes', key='row_count')"}, ("sizes", "extract")),
        ({"argument": "found['widht']"}, ("widht", "width")),
        ({"command": r'"é {{ ti.xcom_pull(task_ids=\"sises\") }}"'}, ("sises", "sizes")),
        (
            {"command": """("{{ ti.xcom_pull('sizes', "\n "key='widht') }}")"""},
            ("widht", "width"),
        ),
        (
            {"command": "'run.sh'", "run": "# é\necho {{ ti.xcom_pull(\n'sizes', key='widht') }}"},
            ("widht", "width"),
        ),
    ],
)
def test_correction_names_the_literal(tmp_path, given, expected):
    assert corrections(tmp_path, **given) == [expected]


def test_only_the_wrong_pull_of_a_template_is_corrected(tmp_path):
    both = "{{ ti.xcom_pull('sizes', key='width') }} {{ ti.xcom_pull('sizes', key='widht') }}"
    assert corrections(tmp_path, command=repr(both)) == [("widht", "width")]


def test_a_field_is_corrected_in_the_tag_and_not_in_the_text_around_it(tmp_path):
    command = "'select t.widths, {{ ti.xcom_pull(\"sizes\").widths }}'"
    (finding,) = lint(tmp_path, DAG.format(pull="1", argument="", command=command))
    (((span, _), _),) = finding.corrections
    line = (tmp_path / "dag.py").read_text(encoding="utf-8").split("\n")[span.line - 1]
    assert line[span.column - 3 :].startswith(").widths }}")


def test_literal_that_another_dag_relies_on_stays(tmp_path):
    (finding,) = lint(
        tmp_path,
        """
        def read(ti):
            print(ti.xcom_pull("extract"))

        for name in ("extract", "extracts"):
            with DAG(name):
                first = PythonOperator(task_id=name, python_callable=lambda: 1)
                first >> PythonOperator(task_id="read", python_callable=read)
        """,
    )
    assert "did you mean" in finding.message and finding.corrections == ()
