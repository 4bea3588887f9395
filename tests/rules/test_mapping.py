"""XCM219, and XCM207 for the arguments of a mapped group."""

import pytest

from tests.rules.harness import check, lint


def test_mapping_calls(tmp_path):
    check(
        tmp_path,
        """
        class Own(BaseOperator):
            def execute(self, context): ...

        @task
        def use(item, ds=None): ...

        @task_group
        def inner(item):
            use(item)

        @task_group
        def outer(items):
            inner.expand(item=items)  # expect: XCM219
            BashOperator.partial(task_id="b").expand(bash_command=["true"])  # expect: XCM219

        with DAG("d"):
            names = PythonOperator(task_id="names", python_callable=lambda: ["a"])
            use.expand(item="abc")  # expect: XCM219
            use.expand(item="{{ params.items }}")  # expect: XCM219
            use.expand(item={"a"})  # expect: XCM219
            use.expand(item={"a": 1}.keys())  # expect: XCM219
            use.expand(item=names)  # expect: XCM219
            use.expand([1])  # expect: XCM219
            use.partial(item=1).expand(ds=["a"])  # expect: XCM219
            use.expand_kwargs({"item": 1})  # expect: XCM219
            use.expand_kwargs(["a"])  # expect: XCM219
            use().expand(item=[1])  # expect: XCM219
            use.expand(item=names.output.map(use))  # expect: XCM219
            Own.expand(task_id="own")  # expect: XCM219
            Own(task_id="made").expand_kwargs([{}])  # expect: XCM219
            outer.expand(items=[[1]])
            use.expand(item=range(2000))
            use.expand(item=("a", "b"))
            use.expand(item=names.output.zip(names.output))
        """,
    )


PUSHED = {
    "return {'a', 'b'}": "pushes a set",
    "return json.dumps([1])": "pushes JSON text",
    "return 3": "pushes `3`",
    "return [f'part-{n}' for n in range(1025)]": "1,025 items",
    "found = []\n    for n in range(1100):\n        found.append(n)\n    return found": "1,100",
    "return list(range(1024))": None,
    "return [n for n in range(1100) if unseen(n)]": None,
    "found = list(range(1100))\n    found.pop()\n    return found": None,
    "return unseen() or 'none'": None,
}


def mapped_over(body, expect):
    return (
        f"import json\n@task\ndef source():\n    {body}\n@task\ndef use(item): ...\n"
        f"with DAG('d'):\n    use.expand(item=source()){'  # expect: XCM219' * expect}\n"
    )


@pytest.mark.parametrize(("body", "said"), PUSHED.items())
def test_what_is_pushed(tmp_path, body, said):
    findings = [each for each in lint(tmp_path, mapped_over(body, False)) if each.code == "XCM219"]
    assert [said in each.message for each in findings] == [True] * bool(said)


@pytest.mark.parametrize(("setting", "expect"), [("4", True), ("5", False), ("${MOST}", False)])
def test_the_deployment_sets_the_limit(tmp_path, setting, expect):
    files = {
        "dag.py": mapped_over("return [1, 2, 3, 4, 5]", expect),
        ".env": f"AIRFLOW__CORE__MAX_MAP_LENGTH={setting}\n",
    }
    check(tmp_path, files)


def test_the_argument_of_a_mapped_group(tmp_path):
    check(
        tmp_path,
        """
        @task
        def use(item): ...

        @task_group
        def group(table, fixed):
            @task
            def enclosed():
                print(f"{table}")  # expect: XCM207

            enclosed()
            use(table["name"])  # expect: XCM207
            use("raw_" + table)  # expect: XCM207
            use("{}.csv".format(table))  # expect: XCM207
            if table == "orders":  # expect: XCM207
                use(1)
            print(f"building {table}")
            use({"table": table, "where": f"{fixed}"})
            BashOperator(task_id="b", bash_command="true", env={"TABLE": table})

        with DAG("d"):
            group.partial(fixed="x").expand(table=["orders"])
        """,
    )
