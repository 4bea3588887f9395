"""Hostile and enormous input ends with a gap or a problem."""

import pytest

from tests.analysis.harness import analyse, only_dag, tasks_of
from xcomlint import limits
from xcomlint.model.names import HOLE


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(limits, "PARSE_STEPS", 5_000)
    monkeypatch.setattr(limits, "TASK_STEPS", 500)


@pytest.mark.parametrize(
    "value",
    [
        "'x' * 10**11",
        "9**9**9",
        "1 << 10**12",
        "doubled('x', 80)",
        "endless(0)",
        "f'{1:>99999999999}'",
        "'%99999999999d' % 1 + os.getenv('A')",
        "'x'.zfill(10**11)",
        "('x' * 10**5).replace('x', 'y' * 10**5)",
        "len([0] * 10**11)",
        "len(list(range(10**12)))",
        "len(range(10**30))",
    ],
)
def test_a_huge_value_is_unknown(tmp_path, value):
    source = f"""
def doubled(text, times):
    for _ in range(times):
        text += text
    return text
def endless(n):
    return endless(n + 1)
name = str({value})
with DAG("d"):
    EmptyOperator(task_id=name)
"""
    dag = only_dag(tmp_path, source)
    assert not dag.complete and HOLE in dag.tasks[0].task_id


@pytest.mark.parametrize(
    "loop",
    [
        "while True:\n        pass",
        "n = 0\n    while True:\n        n += 1\n        EmptyOperator(task_id=f't{n}')",
        "def twice(n):\n        return twice(n + 1), twice(n + 1)\n    twice(0)",
        "for n in range(10**12):\n        EmptyOperator(task_id=f't{n}')",
    ],
)
def test_an_endless_dag_is_incomplete(tmp_path, few_steps, loop):
    assert not only_dag(tmp_path, f"with DAG('d'):\n    {loop}").complete


def test_an_endless_file_is_a_problem(tmp_path, few_steps):
    assert [each.kind for each in analyse(tmp_path, "while True: pass").problems] == ["over-limit"]


def test_an_endless_task_leaves_the_others_checked(tmp_path, few_steps):
    source = (
        "@task\ndef long():\n"
        + "    a = 1\n" * 600
        + "    return a\n@task\ndef short():\n    return 1\nwith DAG('d'):\n    long() >> short()"
    )
    tasks = tasks_of(tmp_path, source)
    assert tasks["long"].unseen_pushes and len(tasks["short"].pushes) == 1


def test_recursion_over_unknown_data_ends_at_once(tmp_path, few_steps):
    source = """
def clean(value):
    if isinstance(value, dict):
        return {k: clean(v) for k, v in value.items()}
    return [clean(v) for v in value] if isinstance(value, list) else value
clean(vendor.config())
DAG("d")
"""
    assert only_dag(tmp_path, source).complete


def test_a_chain_of_2500_tasks_is_exact(tmp_path):
    chain = " >> ".join(f"EmptyOperator(task_id='t{n}')" for n in range(2_500))
    dag = only_dag(tmp_path, f"with DAG('d'):\n    {chain}")
    assert dag.complete and dag.tasks[-1].upstream == ("t2498",)


@pytest.mark.parametrize(
    "source",
    [
        "a = " + "1 + " * 4_000 + "1",
        "a = b" + ".c" * 20_000,
        "a = " + "-" * 20_000 + "1",
        "#" * limits.FILE_BYTES,
    ],
    ids=["sum", "attributes", "signs", "size"],
)
def test_a_file_past_a_limit_is_refused(tmp_path, source):
    assert [each.kind for each in analyse(tmp_path, source).problems] == ["over-limit"]


def test_containers_and_iterators_that_hold_themselves(tmp_path):
    source = """
class Loop:
    def __iter__(self): return self
    def __next__(self): return 1
@task
def f():
    box = [n for n in Loop()]
    box.append(box)
    return {"box": box, "text": str(box)}
with DAG("d"):
    f()
"""
    task = tasks_of(tmp_path, source)["f"]
    assert len(task.pushes) == 1 and not task.unseen_pushes


def test_yaml_aliases_cannot_blow_up(tmp_path):
    levels = ["l0: &l0 [a, a]"] + [f"l{n}: &l{n} [*l{n - 1}, *l{n - 1}]" for n in range(1, 60)]
    source = """
import yaml
with DAG("d"):
    [EmptyOperator(task_id=name) for name in yaml.safe_load(open("a.yaml"))]
"""
    assert not only_dag(tmp_path, source, {"a.yaml": "\n".join(levels)}).complete


def test_a_tuple_doubled_200_times(tmp_path):
    source = """
nest = (1,)
for _ in range(200):
    nest = (nest, nest)
keyed = {nest: nest == nest}
@task
def f():
    return [{"a": nest, "b": n} for n in requests.get(URL).json()]
with DAG("d"):
    f()
"""
    assert only_dag(tmp_path, source).tasks[0].pushes[0].content.payload


LONG_HELPER = (
    """
def endless(n):
    return [vendor.work(each) for each in range(99)]
def report():
"""
    + "    endless(1)\n" * 150
)


@pytest.mark.parametrize(
    ("imports", "complete"),
    [("from airflow.decorators import task", True),
     ("from airflow.sdk import get_current_context as context", False)],
)  # fmt: skip
def test_a_task_is_followed_past_a_helper_that_is_too_long(tmp_path, imports, complete):
    flow = """
from airflow import DAG
from airflow.decorators import task
from helpers import report
@task
def step(ti=None):
    report()
    ti.xcom_push("done", True)
with DAG("d"):
    step(), step()
"""
    files = {"flow.py": flow, "helpers.py": f"import vendor\n{imports}{LONG_HELPER}"}
    tasks = tasks_of(tmp_path, "", files).values()
    assert [[push.key for push in task.pushes] for task in tasks] == [["done"], ["done"]]
    assert [task.unseen_pushes is None for task in tasks] == [complete, complete]


@pytest.mark.parametrize(
    ("traffic", "pushed", "pulled"),
    [
        ("ti.xcom_pull('t0')", [], [("t0",)]),
        ("ti.xcom_pull(ti.task_id)", [], [("t3",)]),
        ("ti.xcom_push('k', 1)", ["k"], []),
    ],
)
def test_a_costly_callback_counts_for_every_task(tmp_path, traffic, pushed, pulled):
    source = f"""
    def alert(ti):
        for _ in range(2):
            {"[vendor.send(each) for each in range(99)]; " * 6}
        {traffic}
    with DAG("d", default_args={{"on_failure_callback": alert}}):
        [EmptyOperator(task_id=f"t{{number}}") for number in range(4)]
    """
    last = tasks_of(tmp_path, source)["t3"]
    assert [push.key for push in last.pushes] == pushed
    assert [pull.task_ids for pull in last.pulls] == pulled
