"""XCM216: what a branch returns."""

from tests.rules.harness import check


def test_each_way_to_choose(tmp_path):
    check(
        tmp_path,
        """
        from airflow.operators.branch import BaseBranchOperator
        from airflow.operators.python import BranchPythonOperator
        from airflow.operators.weekday import BranchDayOfWeekOperator

        ROUTES = {"a": "left", "b": "rihgt"}

        class Chooser(BaseBranchOperator):
            def choose_branch(self, context):
                return ("left", "nowhere")  # expect: XCM216

        class Skipper(BaseOperator):
            def execute(self, context):
                self.skip_all_except(context["ti"], "nowhere")  # expect: XCM216

        def route(params):
            if params["flag"]:
                return True  # expect: XCM216
            if params["test"]:
                return params["rows"] > 3  # expect: XCM216
            if params["empty"]:
                return ""  # expect: XCM216
            if params["object"]:
                return left  # expect: XCM216
            if params["pattern"]:
                return f"load_{params['table']}"  # expect: XCM216
            if params["fine"]:
                return [f"le{params['rest']}", "group", params["any"]]
            if params["none"]:
                return None
            return ROUTES[params["kind"]]  # expect: XCM216

        with DAG("d"):
            left, right = EmptyOperator(task_id="left"), EmptyOperator(task_id="right")
            with TaskGroup("group"):
                EmptyOperator(task_id="inside")
            Chooser(task_id="a") >> left
            Skipper(task_id="b") >> left
            BranchPythonOperator(task_id="c", python_callable=route) >> [left, right]
            BranchDayOfWeekOperator(
                task_id="e",
                follow_task_ids_if_true="left",
                follow_task_ids_if_false=["inside"],  # expect: XCM216
            )
        """,
    )


def test_the_guess_is_an_edit(tmp_path):
    (finding,) = check(
        tmp_path,
        """
        with DAG("d"), TaskGroup("g"):
            @task.branch
            def pick():
                return "load"  # expect: XCM216
            pick() >> EmptyOperator(task_id="load")
        """,
    )
    (correction,) = finding.corrections
    assert (correction.literal.text, correction.text) == ("load", "g.load")
    assert finding.uses[0].dag is not None


def test_a_shared_way_may_lead_somewhere_in_only_one_dag(tmp_path):
    check(
        tmp_path,
        """
        @task.branch
        def pick(params=None):
            return "extra" if params["extra"] else "usual"

        with DAG("a"):
            pick() >> [EmptyOperator(task_id="extra"), EmptyOperator(task_id="usual")]
        with DAG("b"):
            pick() >> EmptyOperator(task_id="usual")
        """,
    )


def test_beside_unseen_tasks_only_a_slip_is_reported(tmp_path):
    check(
        tmp_path,
        """
        from vendor import add_tasks

        @task.branch
        def pick(params=None):
            if params["fast"]:
                return "fast_lnae"  # expect: XCM216
            return "made_by_the_vendor"

        with DAG("d") as dag:
            pick() >> EmptyOperator(task_id="fast_lane")
            add_tasks(dag)
        """,
    )
