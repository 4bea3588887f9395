"""XCM217: templates that cannot give the value of their pull."""

import pytest

from tests.rules.harness import check

PULL = "ti.xcom_pull(task_ids=\\'a\\')"
BROKEN = {
    "{{ PULL }} ${#names}": "Missing end of comment tag",
    "{{ PULL | to_json }}": "did you mean `tojson`?",
    "{{ macros.table_for(PULL) }}": "`macros.<plugin>.table_for`",
    "{{ PULL[] }}": "`[]` is empty",
    "{{ len(PULL) }}": "`| length`",
    "{{ context['ti'].xcom_pull(task_ids='a') }}": "write `ti.xcom_pull(...)`",
    "{{ xcom_pull(task_ids='a') }}": "write `ti.xcom_pull(...)`",
    "{{ ti.xcom_pul(task_ids='a') }}": "did you mean `xcom_pull`?",
    "{% for name in PULL %}{{ nme }}{% endfor %}": "`nme` is undefined",
    "{% if PULL %}{{ try_number }}{% endif %}": "`try_number` is undefined",
    "{{ PULL }} | join(',')": "`| join` stands outside",
    "echo {{ PULL }} | tojson > file": "`| tojson` stands outside",
    "{{ PULL }}['rows']": "`['rows']` stands outside",
    "echo {{ PULL }} | first | upper": "`| first` stands outside",
    "{{ PULL }} | int": "`| int` stands outside",
}
SOUND = [
    "{{ PULL }} | sort",
    "rows: {{ PULL }} | count: 3 | title",
    "{% if params.debug %}{{ missing | unknown }}{% endif %}{{ PULL }}",
    "{{ PULL | default(missing) }} {{ other | default('x') }}",
    "{% macro show(value) %}{{ value }}{{ varargs }}{% endmacro %}{{ show(PULL) }}",
    "{% set all = [] %}{% do all.append(PULL) %}{% with n = 1 %}{{ n }}{% endwith %}",
    "{{ PULL }} {{ execution_date }} {{ triggering_asset_events }} {{ macros.plugin.name() }}",
    "{{ unrelated }} has no pull",
]


def dag_with(templates, settings="", expect=""):
    tasks = (
        f"    a >> BashOperator(task_id='b{n}', bash_command={text!r}){expect}\n"
        for n, text in enumerate(templates)
    )
    first = "    a = PythonOperator(task_id='a', python_callable=unseen)\n"
    return f"import jinja2\nwith DAG('d', {settings}) as dag:\n{first}{''.join(tasks)}".replace(
        "PULL", PULL
    )


def test_broken_templates(tmp_path):

    findings = check(tmp_path, dag_with(BROKEN, expect="  # expect: XCM217"))
    for finding, said in zip(findings, BROKEN.values(), strict=True):
        assert said in finding.message + finding.suggestion


def test_sound_templates(tmp_path):
    check(tmp_path, dag_with(SOUND))


@pytest.mark.parametrize(
    "settings",
    [
        "user_defined_macros={'schema': 'raw'}",
        "user_defined_macros=unseen()",
        "template_undefined=jinja2.Undefined",
        "jinja_environment_kwargs={'variable_start_string': '[['}",
        "**unseen()",
    ],
)
def test_a_dag_can_define_names(tmp_path, settings):
    check(tmp_path, dag_with(["{{ schema }}.{{ PULL }}"], settings))


def test_unknown_parts_files_and_commands(tmp_path):
    dag = """
        import os
        INDEX = os.environ["INDEX"]
        UNCLOSED = INDEX + " {{ ti.xcom_pull('a') }"  # expect: XCM217

        @task.bash
        def show(table):
            return "echo {{ table }} {{ ti.xcom_pull(task_ids='a') }}"

        with DAG("d"):
            BashOperator(task_id="a", bash_command="echo 1") >> [
                show(table="orders"),
                BashOperator(task_id="b", bash_command="{{ ti.xcom_pull('a')[" + INDEX + "] }}"),
                BashOperator(task_id="c", bash_command="{{ ti.xcom_pull('a') " + INDEX + " }}"),
                BashOperator(task_id="e", bash_command=UNCLOSED),
                BashOperator(task_id="f", bash_command="run.sh"),
            ]
        """
    script = """
        {% set name = 1 %}{% include "part.sh" %}
        echo {{ ti.xcom_pull('a') }} {{ nam }}  # expect: XCM217
        """
    check(
        tmp_path, {"dag.py": dag, "run.sh": script, "part.sh": "{{ ti.xcom_pull('a') }}{{ name }}"}
    )


@pytest.mark.parametrize("airflow", [2, 3])
def test_on_airflow_3_a_run_that_assets_started_has_no_date(tmp_path, airflow):
    expect = "  # expect: XCM217" * (airflow == 3)
    text = dag_with(["{{ PULL }}/{{ ds }}"], "schedule=[unseen()]", expect)
    check(tmp_path, text, airflow=airflow)


def test_notifiers_and_templates_used_while_parsing(tmp_path):
    check(
        tmp_path,
        """
        from airflow.providers.slack.notifications.slack import send_slack_notification as send

        done = send(text="{{ ti.xcom_pull('a'), key='rows' }}")  # expect: XCM217
        failed = send(text="{{ ti.xcom_pull('a') }} {{ exception }}")

        with DAG("d", on_success_callback=done):
            BashOperator(task_id="a", bash_command="echo 1", on_failure_callback=failed)
            for name in "{{ ti.xcom_pull('a') }}".split(","):  # expect: XCM207
                print(int("{{ ti.xcom_pull('a') }}"))  # expect: XCM207
        """,
    )


def test_a_misspelt_instance_is_one_in_any_dag(tmp_path):
    text = dag_with(['{{ task_instanc.xcom_pull("a") }}'], "**unseen()", "  # expect: XCM217")
    (finding,) = check(tmp_path, text)
    assert finding.suggestion == "did you mean `task_instance`?"
