"""XCM202 and XCM211: what a pull finds under its key."""

import pytest

from tests.rules.harness import check

PAIR = """
    @task({options})
    def make(ti):
        {make}

    @task
    def use(ti):
        print(ti.xcom_pull({pull})){expect}

    with DAG("d"):
        make() >> use()
"""


@pytest.mark.parametrize(
    ("options", "make", "pull", "cause", "remedy"),
    [
        ("", "print(1)", '"make"', "returns nothing", "return the value from `make`"),
        ("", 'ti.xcom_push("n", 1)', '"make"', "pushes only `n`", 'key="n"'),
        ("", "return 1", '"make", key="n"', "only returns a value", "leave out `key=`"),
        ("", 'return {"n": 1}', '"make", key="n"', "without `multiple", "multiple_outputs=True"),
        ("", 'ti.xcom_push("count", 1)', '"make", key="counts"', "only `count`", "key `count`?"),
        ("", 'ti.xcom_push("count", 1)', 'key="counts"', "no task of the DAG", "key `count`?"),
        ("", 'ti.xcom_push("count", 1)', '"make", key="cuont", default=0', "only", "key `count`?"),
        ("do_xcom_push=False", "return 1", '"make"', "do_xcom_push=False", "do_xcom_push=True"),
        ("multiple_outputs=True", 'return {"a": 1}', '"make", key="n"', "only `a`", "`make`"),
    ],
)
def test_the_cause_and_the_remedy(tmp_path, options, make, pull, cause, remedy):
    text = PAIR.format(options=options, make=make, pull=pull, expect="  # expect: XCM202")
    (finding,) = check(tmp_path, text)
    assert cause in finding.message and remedy in finding.suggestion


@pytest.mark.parametrize(
    ("options", "make", "pull"),
    [
        ("", "import vendor; vendor.run(ti)", '"make", key="job"'),
        ("", "import vendor; return vendor.run()", '"make"'),
        ("", 'ti.xcom_push(f"rows_{ti.run_id}", 1)', '"make", key="rows_7"'),
        ("", 'ti.xcom_push("n", 1)', '"make", key=ti.run_id'),
        ("", "return 1", '"make", key="warning", default=None'),
        ("", "return 1", '"make", key="n", dag_id="other"'),
        ("", "return 1", '"make", key="n", run_id="by_hand"'),
        ("do_xcom_push=False", 'ti.xcom_push("n", 1)', '"make", key="n"'),
        ("multiple_outputs=True", "import vendor; return vendor.run()", '"make", key="n"'),
        ("multiple_outputs=True", 'return {"n": 1}', '"make"'),
    ],
)
def test_a_key_that_may_be_there(tmp_path, options, make, pull):
    check(tmp_path, PAIR.format(options=options, make=make, pull=pull, expect=""))


def test_the_wrong_task_for_a_key_points_to_the_right_one(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        @task
        def count(ti):
            ti.xcom_push(key="rows", value=1)

        @task
        def clean():
            print("cleaning")

        @task
        def report(ti):
            print(ti.xcom_pull(task_ids="clean", key="rows"))  # expect: XCM202

        with DAG("d"):
            count() >> clean() >> report()
        """,
    )
    assert finding.suggestion.startswith("pull from `count`")


def test_a_result_that_only_orders_tasks_needs_no_value(tmp_path):
    check(
        tmp_path,
        """
        @task
        def create_table():
            print("created")

        @task
        def fill(_created):
            print("filling")

        @task
        def describe(table):
            print(table.upper())

        with DAG("d"):
            created = create_table()
            fill(created)
            describe(created)  # expect: XCM202
        """,
    )


def test_after_a_branch_only_one_task_needs_the_key(tmp_path):
    check(
        tmp_path,
        """
        @task.branch
        def pick():
            return "full"

        @task
        def full(ti):
            ti.xcom_push(key="rows", value=1)

        @task(trigger_rule="none_failed")
        def join(ti):
            print(ti.xcom_pull(task_ids=["full", "skip"], key="rows"))
            print(ti.xcom_pull(task_ids="pick", key="skipmixin_key"))
            print(ti.xcom_pull(task_ids=["full", "skip"], key="total"))  # expect: XCM202

        with DAG("d"):
            pick() >> [full(), EmptyOperator(task_id="skip")] >> join()
        """,
    )


def test_an_unknown_operator_may_push_any_key(tmp_path):
    check(
        tmp_path,
        """
        from vendor.operators import JobOperator

        with DAG("d"):
            JobOperator(task_id="job") >> BashOperator(
                task_id="show", bash_command="echo {{ ti.xcom_pull('job', key='job_id') }}"
            )
        """,
    )


def test_a_shared_callback_reads_a_key_that_only_some_tasks_push(tmp_path):
    check(
        tmp_path,
        """
        def alert(context):
            ti = context["ti"]
            print(ti.xcom_pull(task_ids=ti.task_id, key="error"))

        @task
        def risky(ti):
            ti.xcom_push(key="error", value="no rows")

        with DAG("d", default_args={"on_failure_callback": alert}):
            risky() >> BashOperator(task_id="done", bash_command="true")
        """,
    )
