"""What code means decides a finding, and not the words or the quotes that it is written with."""

import pytest

from tests.rules.examples import STORAGE_MODULE
from tests.rules.harness import check, lint


@pytest.mark.parametrize(
    ("package", "is_missing"),
    [
        ("# xcom_storage is written by the fix", True),
        ("import vendor as xcom_storage", False),
        ("from vendor import *", False),
    ],
)
def test_a_package_has_the_storage_module_only_if_it_binds_the_name(tmp_path, package, is_missing):
    dag = f"from lib import xcom_storage{'  # expect: XCM211' * is_missing}\ndag = DAG('d')"
    check(tmp_path, {"dag.py": dag, "lib/__init__.py": package})


@pytest.mark.parametrize(
    ("module", "codes"),
    [
        (STORAGE_MODULE, []),
        ("# Unlike xcom-storage: paths\ndef save(x):\n    return x", ["XCM101"]),
    ],
    ids=["ours", "theirs"],
)
def test_a_module_of_the_same_name_is_not_ours_for_a_comment(tmp_path, module, codes):
    dag = """
        import pandas, xcom_storage

        with DAG("d"):
            task(lambda: xcom_storage.save(pandas.read_csv("a")), task_id="a")()
        """
    found = lint(tmp_path, {"dag.py": dag, "xcom_storage.py": module})
    assert [each.code for each in found if each.span.path.endswith("dag.py")] == codes


@pytest.mark.parametrize(
    "annotation", ["list[pd.DataFrame]", "'list[pd.DataFrame]'", "'None | pd.DataFrame'"]
)
def test_an_annotation_means_the_same_in_quotes(tmp_path, annotation):
    dag = f"""
        import pandas as pd, vendor

        @task
        def tables() -> {annotation}:
            return vendor.tables()  # expect: XCM101

        with DAG("d"):
            tables()
        """
    check(tmp_path, dag)


def test_an_annotation_means_the_same_under_an_alias(tmp_path):
    dag = """
        from typing import Annotated as With, Literal as One

        @task
        def first() -> With[dict, "some rows"]:
            return [1]  # expect: XCM210

        @task
        def second() -> "dict[str, One['missing']]":
            return [1]  # expect: XCM210

        with DAG("d"):
            first(), second()
        """
    check(tmp_path, dag)


@pytest.mark.parametrize(
    ("template", "may_push"),
    [
        ("{{ report(ti) }}", True),
        ("{# {{ report(ti) }} #}", False),
        ("{{ report([ti]) }}", True),
        ("{% set own = ti %}{{ report(own) }}", True),
        ("{{ ti . xcom_push('rows', 1) }}", True),
        ("{{ report('(ti)', 'xcom_push') }}", False),
        ("{{ report(ti.try_number, ti['task_id']) }}", False),
    ],
)
def test_a_template_may_push_if_it_hands_on_the_task_instance(tmp_path, template, may_push):
    dag = f"""
        @task
        def use(ti=None):
            ti.xcom_pull("a", key="rows"){"  # expect: XCM202" * (not may_push)}

        with DAG("d"):
            BashOperator(task_id="a", bash_command="ls {template}") >> use()
        """
    check(tmp_path, dag)


@pytest.mark.parametrize(
    ("template", "reads"),
    [
        ("{{ var.value['rows'] }}", True),
        ("{{ var.json.get(key='rows') }}", True),
        ("{% if var . value . rows %}1{% endif %}", True),
        ("{{ 'var.value.rows' }}", False),
    ],
)
def test_a_template_reads_a_variable_however_it_spells_it(tmp_path, template, reads):
    dag = f"""
        @task
        def count():
            Variable.set("rows", 3){"  # expect: XCM302" * reads}

        with DAG("d"):
            count() >> BashOperator(task_id="a", bash_command="ls {template}")
        """
    check(tmp_path, dag)


@pytest.mark.parametrize(
    "command",
    ["{% include 'old.sh' %} ", "{% include ['new.sh', 'old.sh'] %}", "{%include('old.sh')%}"],
)
def test_a_string_includes_a_file_however_it_spells_it(tmp_path, command):
    dag = f'with DAG("d"):\n    BashOperator(task_id="a", bash_command="{command}")'
    check(tmp_path, {"dag.py": dag, "old.sh": "{{ ti.xcom_pull('gone') }}  # expect: XCM201"})
