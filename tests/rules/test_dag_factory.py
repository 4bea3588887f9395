"""Findings in DAGs that dag-factory builds, for each way of loading and writing them."""

from textwrap import dedent

import pytest

from tests.rules.harness import check, lint

BASH = "airflow.operators.bash.BashOperator"
PYTHON = "airflow.operators.python.PythonOperator"
MISWIRED = f"""\
stock:
  tasks:
    count: {{operator: {BASH}, bash_command: wc}}
    report:
      operator: {BASH}
      bash_command: echo {{{{ ti.xcom_pull(task_ids='cuont') }}}}  # expect: XCM201
      dependencies: [count]
"""
IMPORTS = "import glob, os, pathlib, dagfactory\nHERE = pathlib.Path(__file__).parent\n"
SCAN = "dagfactory.load_yaml_dags(globals())"


def project(yaml, call=SCAN, **others):
    python = {f"dags/{name}.py": text for name, text in others.items()}
    return {"dags/load.py": IMPORTS + dedent(call), "dags/conf/stock.yml": yaml, **python}


@pytest.mark.parametrize(
    "call",
    [
        SCAN,
        "dagfactory.load_yaml_dags(globals(), str(HERE / 'conf'), suffix=['k.yml'])",
        "dagfactory.load_yaml_dags(globals(), os.getenv('FOLDER'))",
        "dagfactory.load_yaml_dags(globals(), config_filepath=f'{HERE}/conf/stock.yml')",
        "dagfactory.DagFactory('/home/gcs/dags/conf/stock.yml').generate_dags(globals())",
        "dagfactory.DagFactory(pathlib.Path.cwd() / 'dags/conf/stock.yml').generate_dags({})",
        "for path in HERE.rglob('*.yml'):\n    dagfactory.DagFactory(path).generate_dags({})",
        "for path in glob.glob(f'{HERE}/conf/*'):\n    dagfactory.DagFactory(path).build_dags()",
        "class Own(dagfactory.DagFactory): pass\nOwn(HERE / 'conf/stock.yml').generate_dags({})",
    ],
)
def test_each_way_of_loading(tmp_path, call):
    (finding,) = check(tmp_path, project(MISWIRED, call))
    assert [(use.dag_id, use.task_id) for use in finding.uses] == [("stock", "report")]
    assert [(each.literal.text, each.text) for each in finding.corrections] == [("cuont", "count")]


@pytest.mark.parametrize(
    "call",
    [
        "dagfactory.load_yaml_dags(globals(), suffix=['.yaml'])",
        "dagfactory.DagFactory(HERE / 'conf/stock.yml').clean_dags(globals())",
    ],
)
def test_a_file_that_is_not_loaded_has_no_findings(tmp_path, call):
    assert lint(tmp_path, project(MISWIRED, call)) == []


def test_a_dict_is_judged_where_it_is_written(tmp_path):
    call = f"""
        dagfactory.load_yaml_dags(globals(), config_dict={{"d": {{"tasks": [
            {{"task_id": "a", "operator": "{BASH}",
              "bash_command": "{{{{ ti.xcom_pull('b') }}}}"}},  # expect: XCM201
        ]}}}})
    """
    check(tmp_path, project("", call))


def test_code_that_the_yaml_names_is_followed(tmp_path):
    steps = """
        import pandas as pd

        def read():
            return pd.read_csv("orders.csv")  # expect: XCM101

        def unused():
            return pd.read_csv("orders.csv")

        def show(orders):
            print(orders)

        def alert(context, channel):
            print(context["ti"].xcom_pull(task_ids="raed"))  # expect: XCM201
    """
    yaml = f"""
        orders:
          default_args:
            on_failure_callback: {{callback: steps.alert, channel: ops}}
          tasks:
            read:
              operator: {PYTHON}
              python_callable: !!python/name:steps.read
            again:
              decorator: airflow.decorators.python.python_task
              python_callable_name: read
              python_callable_file: $HOME/steps.py
            show:
              decorator: airflow.decorators.task
              python_callable: steps.show
              orders: +again['rows']  # expect: XCM202
    """
    findings = check(tmp_path, project(yaml, steps=steps))
    assert {use.task_id for e in findings if e.code == "XCM101" for use in e.uses} == {
        "read",
        "again",
    }


def test_the_advice_can_be_followed_in_yaml(tmp_path):
    steps = "def ids():\n    return [1]\n\ndef show(ids):\n    ids.append(2)"
    yaml = f"""
        d:
          tasks:
            ids: {{operator: {PYTHON}, python_callable: steps.ids}}
            show:
              operator: {PYTHON}
              python_callable: steps.show
              op_args: ["{{{{ ti.xcom_pull('ids') }}}}"]
    """
    advice = {each.code: each.suggestion for each in lint(tmp_path, project(yaml, steps=steps))}
    assert "under `dependencies`" in advice["XCM203"]
    assert "`render_template_as_native_obj: true`" in advice["XCM205"]


def test_joined_texts_template_files_and_anchors(tmp_path):
    yaml = f"""
        default:
          tasks:
            base: &base
              operator: {BASH}
              bash_command: "{{{{ ti.xcom_pull('größe') }}}}"  # expect: XCM201
        d:
          tasks:
            copy: *base
            old:
              <<: *base
              bash_command: !join
                - "echo "
                - "{{{{ ti.xcom_pull('x') }}}}"  # expect: XCM201
            script: {{<<: *base, bash_command: run.sh}}
    """
    script = "echo {{ ti.xcom_pull('y') }}  # expect: XCM201"
    check(tmp_path, project(yaml) | {"dags/run.sh": script})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("'other'", "'${WANTED}'"),
        ("    count: ", "    o${REST}: "),
        ("  tasks:\n", "  tasks:\n    $NAME: {operator: x.Y}\n"),
    ],
)
def test_a_variable_from_the_environment_may_be_anything(tmp_path, old, new):
    yaml = MISWIRED.replace("cuont", "other").replace(old, new)
    assert "XCM201" not in [finding.code for finding in lint(tmp_path, project(yaml))]


def test_a_broken_file_is_reported_and_the_others_are_checked(tmp_path):
    others = {
        "dags/broken.yml": "d:\n  operator: x\n tasks: [  # expect: XCM001\n",
        "dags/chart.yaml": "{{ if .Values }}: {{",
        "dags/taskfile.yml": "version: 3\nbuild:\n  tasks: {lint: {cmds: [make]}}",
        "dags/deep.yml": "operator: " + "[" * 150 + "]" * 150 + "  # expect: XCM002",
        "dags/loop.yml": "a: &a {tasks: [*a, 1, null], task_groups: 3}\n? [x]\n: y",
    }
    check(tmp_path, project(MISWIRED) | others)


def test_aliases_that_stand_for_a_huge_value_end_quickly(tmp_path):
    levels = "".join(f"  l{n + 1}: &l{n + 1} [{f'*l{n}, ' * 9}*l{n}]\n" for n in range(12))
    yaml = f"default:\n  l0: &l0 [x]\n{levels}{MISWIRED}    huge: {{operator: {BASH}, env: *l12}}\n"
    check(tmp_path, project(yaml))
