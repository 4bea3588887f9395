"""What a template or a shell command only mentions, in a comment or a string, decides nothing."""

import pytest

from tests.rules.harness import check

SCRIPT = """
    with DAG("d"):
        BashOperator(task_id="a", bash_command="ls") >> BashOperator(
            task_id="b", bash_command="run.sh"
        )
"""


@pytest.mark.parametrize(
    ("script", "is_included"),
    [
        ("{% include 'old.sh' %}", True),
        ("echo {{ '{#' }} {% include 'old.sh' %} #}", True),
        ("{# {% include 'old.sh' %} #}", False),
        ("{#\n{% include 'old.sh' %}\n#}", False),
        ("{% raw %}{% include 'old.sh' %}{% endraw %}", False),
    ],
)
def test_an_include_counts_only_where_jinja_runs_it(tmp_path, script, is_included):
    old = "echo {{ ti.xcom_pull(task_ids='gone') }}" + "  # expect: XCM201" * is_included
    check(tmp_path, {"dag.py": SCRIPT, "run.sh": script, "old.sh": old})


@pytest.mark.parametrize(
    ("expression", "is_ready"),
    [
        ("ti.xcom_pull('a', key='rows')", False),
        ("ti.xcom_pull('a', key='rows') ~ ' or default'", False),
        ("ti.xcom_pull('a', key='rows') or ''", True),
        ("ti.xcom_pull('a', key='rows') | d('', true)", True),
    ],
)
def test_a_fallback_is_one_that_the_template_has(tmp_path, expression, is_ready):
    dag = f"""
        COMMAND = "echo {{{{ {expression} }}}}"{"" if is_ready else "  # expect: XCM201"}

        @task
        def a(ti=None):
            ti.xcom_push("rows", "1")

        with DAG("whole"):
            a() >> BashOperator(task_id="b", bash_command=COMMAND)
        with DAG("part"):
            BashOperator(task_id="b", bash_command=COMMAND)
        """
    check(tmp_path, dag)


@pytest.mark.parametrize(
    ("command", "skips"),
    [("test $# = 1 || exit 99", True), ("ls  # was: exit 99", False), ("# exit 99\\nls", False)],
)
def test_an_exit_in_a_shell_comment_skips_nothing(tmp_path, command, skips):
    dag = f"""
        @task
        def make():
            return {{"a": 1}}

        @task(trigger_rule="none_failed")
        def use(ti=None):
            ti.xcom_pull("make")["a"]{"  # expect: XCM214" * skips}

        with DAG("d"):
            BashOperator(task_id="s", bash_command="{command}") >> make() >> use()
        """
    check(tmp_path, dag)
