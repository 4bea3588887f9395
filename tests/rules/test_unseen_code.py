"""An unknown silences only what it can reach, and code is found wherever a DAG comes from."""

import pytest

from tests.rules.harness import check, lint
from xcomlint.dags.analyse import Analyser
from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources

BESIDE_A_CALL = """
import acme, airflow_extras

@task
def load(ti, ds):
    print(ti.xcom_pull(task_ids="copy_orders"), ti.xcom_pull(task_ids=ds, default=0))

with DAG("d") as dag:
    last = load()
    {call}
"""


@pytest.mark.parametrize(
    "call",
    [
        "name = acme.slug('East Wing')",
        "acme.Client('loft').connect()",
        "acme.validate(f'{acme.HOME}')",
        "with acme.reader() as file: names = sorted(file.read().split())",
        "acme.DbtTaskGroup(group_id='models') >> last",
        "hook = airflow_extras.WarehouseHook()",
        "EmptyOperator(task_id='e', on_failure_callback=airflow_extras.alert())",
    ],
)
def test_a_library_call_makes_no_task_without_a_reason(tmp_path, call):
    assert [each.code for each in lint(tmp_path, BESIDE_A_CALL.format(call=call))] == ["XCM201"]


@pytest.mark.parametrize(
    "call",
    [
        "acme.prepare(dag)",
        "with acme.section(): EmptyOperator(task_id='e')",
        "acme.DbtTaskGroup(group_id='models', prefix_group_id=False) >> last",
        "acme.prepare(before=last)",
        "acme.prepare(task_id=acme.NAME)",
        "acme.prepare() >> last",
        "first = acme.prepare(); print(first.output)",
        "acme.prepare(lambda: 1)",
        "acme.add_standard_tasks()",
        "airflow_extras.prepare()",
        "acme.prepare('orders')",
        "rows = acme.copy_orders()",
    ],
)
def test_a_library_call_that_may_make_tasks(tmp_path, call):
    assert lint(tmp_path, BESIDE_A_CALL.format(call=call)) == []


@pytest.mark.parametrize(
    ("hook", "expect"),
    [
        ("on_failure_callback", "# expect: XCM202"),
        ("on_success_callback", "# expect: XCM202"),
        ("post_execute", ""),
    ],
)
def test_a_librarys_callback_pushes_no_key_for_later_tasks(tmp_path, hook, expect):
    check(
        tmp_path,
        f"""
        from alerts import ring

        @task({hook}=ring)
        def brew(): ...

        @task
        def pour(ti):
            print(ti.xcom_pull(task_ids="brew", key="cups"))  {expect}

        with DAG("d"):
            brew() >> pour()
        """,
    )


@pytest.mark.parametrize(
    "edges", ["survey() >> triage() >> water()", "survey(), triage() >> water()"]
)
def test_a_task_that_is_half_followed_may_still_push(tmp_path, edges):
    findings = lint(
        tmp_path,
        f"""
        @task
        def survey(ti, params):
            ti.xcom_push(key="plants", value=[])
            ti.xcom_push("visits", ti.xcom_pull(key="visits", include_prior_dates=True))
            ti.xcom_push(key="plants", value=params["plants"])

        @task
        def triage(ti):
            if ti.xcom_pull(task_ids="survey", key="plants"):
                ti.xcom_push(key="thirsty", value=1)

        @task
        def water(ti):
            print(ti.xcom_pull(task_ids="triage", key="thirsty"))

        with DAG("d"):
            {edges}
        """,
    )
    assert "XCM202" not in [each.code for each in findings]


def test_an_earlier_run_has_been_through_all_of_the_tasks_code(tmp_path):
    check(
        tmp_path,
        """
        @task
        def survey(ti):
            ti.xcom_push(key="done", value=False)
            if ti.xcom_pull(task_ids="survey", key="done", run_id="yesterday"):
                ti.xcom_push(key="again", value=1)
            ti.xcom_push(key="done", value=True)

        @task
        def report(ti):
            print(ti.xcom_pull(task_ids="survey", key="again"))

        with DAG("d"):
            survey() >> report()
        """,
    )


@pytest.mark.parametrize(
    ("use", "is_reported"),
    [
        ("print(batch or 0)", False),
        ("print(0 if batch is None else batch)", False),
        ("print(counted(batch))", False),
        ("print(batch['count'] if isinstance(batch, dict) else batch + 1)", True),
        ("print(batch > 3)", True),
    ],
)
def test_what_allows_for_an_absent_task_in_a_shared_helper(tmp_path, use, is_reported):
    findings = lint(
        tmp_path,
        f"""
        def counted(value):
            return value if value else 0

        @task
        def wrap(ti, params):
            for _ in params["boxes"]:
                batch = ti.xcom_pull(task_ids="cut")
                {use}

        with DAG("soap"):
            PythonOperator(task_id="cut", python_callable=lambda params: params["n"]) >> wrap()

        with DAG("candles"):
            wrap()
        """,
    )
    assert [each.code for each in findings] == ["XCM201"] * is_reported


@pytest.mark.parametrize(
    ("decorator", "expect"), [("timed", "# expect: XCM202"), ("acme.traced", "")]
)
def test_only_a_decorator_that_cannot_be_seen_may_push_more(tmp_path, decorator, expect):
    check(
        tmp_path,
        f"""
        import acme, functools

        def timed(function):
            @functools.wraps(function)
            def wrapper(**context):
                context["ti"].xcom_push(key="seconds", value=1)
                return function(**context)
            return wrapper

        @task
        @{decorator}
        def brew(**context): ...

        @task
        def pour(ti):
            print(ti.xcom_pull(task_ids="brew", key="seconds"))
            print(ti.xcom_pull(task_ids="brew", key="cups"))  {expect}

        with DAG("d"):
            brew() >> pour()
        """,
    )


@pytest.mark.parametrize(
    ("options", "defaults", "expect"),
    [
        ("**acme.pod()", "{}", ""),
        ("image='i'", "acme.DEFAULTS", ""),
        ("image='i'", "{'retries': 1}", "# expect: XCM202"),
    ],
)
def test_unseen_options_may_turn_a_push_on(tmp_path, options, defaults, expect):
    check(
        tmp_path,
        f"""
        import acme

        @task.kubernetes(task_id="count", {options})
        def count():
            return 1

        @task
        def tell(total):
            print(total)

        with DAG("d", default_args={defaults}):
            tell(count())  {expect}
        """,
    )


def test_the_context_reaches_a_parameter_after_star_args(tmp_path):
    check(
        tmp_path,
        """
        @task
        def decide(*results, ti=None):
            ti.xcom_push(key="summary", value=len(results))

        @task
        def tell(ti):
            print(ti.xcom_pull(task_ids="decide", key="summary"))

        with DAG("d"):
            decide(1, 2) >> tell()
        """,
    )


def test_a_librarys_dag_leaves_the_other_dags_of_the_file_whole(tmp_path):
    theirs = "EmptyOperator(task_id='copy_orders', dag=acme.Pipeline('other'))"
    findings = lint(tmp_path, BESIDE_A_CALL.format(call="") + theirs)
    assert [each.code for each in findings] == ["XCM201"]


@pytest.mark.parametrize(
    ("ids", "expect"), [('["cut", "wrap"]', ""), ('["cut", "dip"]', "# expect: XCM201")]
)
def test_a_dag_answers_for_its_own_list_of_ids(tmp_path, ids, expect):
    check(
        tmp_path,
        f"""
        @task
        def total(ids, ti):
            print([int(ti.xcom_pull(task_ids=each) or 0) for each in ids])  {expect}

        def steps(*names):
            return [BashOperator(task_id=name, bash_command="echo 1") for name in names]

        with DAG("soap"):
            steps("cut", "wrap") >> total(["cut", "wrap"])

        with DAG("candles"):
            steps("dip", "wrap") >> total({ids})
        """,
    )


def test_an_id_that_names_a_function_without_a_task(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        def extract():
            return 1

        @task
        def load(ti):
            print(ti.xcom_pull(task_ids="extract"))  # expect: XCM201

        with DAG("d"):
            BashOperator(task_id="begin", bash_command="date") >> load()
        """,
    )
    assert finding.message.endswith("`extract` is a function that no task of it runs")


REPORT = """
    with DAG("d") as dag:
        report = BashOperator(task_id="report", bash_command="echo {{ ti.xcom_pull('count') }}")
"""
COUNT = """
    from dag_base import dag, report

    BashOperator(task_id="count", bash_command="date", dag=dag) >> report
"""


def test_a_dag_that_another_file_adds_to(tmp_path):
    assert len(lint(tmp_path, {"dag_base.py": REPORT})) == 1
    check(tmp_path, {"dag_base.py": REPORT, "dag_more.py": COUNT})


def test_a_dag_that_two_files_add_to(tmp_path):
    other = "from dag_base import dag\nEmptyOperator(task_id='end', dag=dag)"
    check(tmp_path, {"dag_base.py": REPORT, "dag_more.py": COUNT, "dag_other.py": other})


def test_an_added_task_is_held_to_the_whole_dag(tmp_path):
    (finding,) = lint(
        tmp_path, {"dag_base.py": REPORT, "dag_more.py": COUNT.replace('"count"', '"total"')}
    )
    assert finding.message.endswith("did you mean `total`?")


FACTORY = """
    def build(settings):
        with DAG(settings.name) as dag:
            BashOperator(task_id="report", bash_command="echo {{ ti.xcom_pull('count') }}")
            MORE
        return dag
"""
BUILDS_ON_IT = """
    def build_whole(settings):
        dag = build(settings)
        BashOperator(task_id="count", bash_command="date", dag=dag) >> dag.get_task("report")
        return dag
"""


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({"dag.py": FACTORY.replace("MORE", "")}, 1),
        ({"dag.py": FACTORY.replace("MORE", "settings.add_more(dag)")}, 0),
        ({"dag.py": FACTORY.replace("MORE", "") + BUILDS_ON_IT}, 0),
        ({"dag.py": FACTORY.replace("MORE", "").replace("return dag", "assert dag.tasks")}, 0),
    ],
)
def test_a_factory_that_only_a_loader_calls(tmp_path, files, count):
    assert [each.code for each in lint(tmp_path, files)] == ["XCM201"] * count


def test_a_factory_that_an_unused_one_in_another_file_builds_on(tmp_path):
    imported = "    from dag import build as base_dag\n"
    whole = imported + BUILDS_ON_IT.replace("= build(", "= base_dag(")
    check(tmp_path, {"dag.py": FACTORY.replace("MORE", ""), "dag_whole.py": whole})


@pytest.mark.parametrize(("row", "is_complete"), [("", True), (", adds_tasks = true", False)])
def test_a_teams_dag_class_in_the_catalogue(tmp_path, row, is_complete):
    (tmp_path / "acme.toml").write_text(f'["acme.Pipeline"]\nmakes_dag = {{ id = "1 name"{row} }}')
    (tmp_path / "dag.py").write_text(
        "from acme.flows import Pipeline\n"
        "from airflow.operators.empty import EmptyOperator\n"
        "with Pipeline('finance', name='ledger'):\n"
        "    EmptyOperator(task_id='close')\n"
    )
    analyser = Analyser(Sources(str(tmp_path), Disk()), catalog_files=[str(tmp_path / "acme.toml")])
    (dag,) = analyser.analyse(str(tmp_path / "dag.py"), None).dags
    assert (dag.dag_id, [task.task_id for task in dag.tasks]) == ("ledger", ["close"])
    assert dag.complete == is_complete
