"""Calls that look alike, but differ in something that a replay could overlook."""

import pytest

from tests.analysis.test_sharing import facts_of
from tests.support.files import write
from xcomlint.interp.sharing import calls

IMPORTS = """
from airflow import DAG
from airflow.decorators import task
from airflow.models import BaseOperator, Variable
from airflow.utils.trigger_rule import TriggerRule
"""

CASES = {
    "an argument that a helper also gives": """
def env():
    return "prod"
def name_of(prefix):
    return f"{prefix}_{env()}"
name_of(env() + env())
with DAG("d"):
    [BaseOperator(task_id=name_of(each)) for each in (env(), "a", "b")]
""",
    "an argument that a helper joins": """
def env():
    return "prod"
def both(prefix):
    return f"{prefix}_{env()}"
def name_of(prefix):
    return both("x") + prefix
name_of(both(env() + env()))
with DAG("d"):
    [BaseOperator(task_id=name_of(each)) for each in (env(), "a", "b")]
""",
    "an argument that is a library's constant": """
def name_of(prefix):
    return f"{prefix}_{TriggerRule.ALL_DONE}"
name_of("first")
with DAG("d"):
    [BaseOperator(task_id=name_of(each)) for each in (TriggerRule.ALL_DONE, "a", "b")]
""",
    "an argument that a closure joins": """
def name_of(prefix, parts):
    def joined():
        return f"{prefix}_{parts}"
    return [joined(), joined(), joined()][2]
with DAG("d"):
    [BaseOperator(task_id=name_of(each, [1])) for each in "abcd"]
""",
    "keys that are written as strings, or not": """
def copied(row):
    return {**row}
@task
def make():
    [copied(dict(id=1)) for _ in "abc"]
    return copied({"id": 1})
with DAG("d"):
    make()
""",
    "a key that is written again": """
def reset(row):
    row.update({"id": None})
    return row
@task
def make():
    row = {"id": None}
    [reset(row) for _ in "abc"]
    return reset({"id": None})
with DAG("d"):
    make()
""",
    "a key that was a number": """
@task
def read(row):
    return row[1]
@task
def make(key):
    return {key: 0}
with DAG("d"):
    [read(make(key)) for key in ("1", "1", "1", 1)]
""",
    "a change of a global that is only now sure": """
with DAG("d"):
    if Variable.get("on"):
        options = {}
        def switch():
            options["fast"] = None
        for _ in "abcd":
            if Variable.get("fast"):
                switch()
        switch()
        BaseOperator(task_id="fast" if "fast" in options else "slow")
""",
    "two arguments that were made under different conditions": """
def put(groups, key, group):
    groups[key] = group
@task
def make(key):
    for _ in "abc":
        groups, group = {}, []
        if key:
            put(groups, key, group)
    groups = {}
    if key:
        group = []
        if key:
            put(groups, key, group)
        group.append(1)
        return group
with DAG("d"):
    make(Variable.get("key"))
""",
    "a call that some turns of a loop leave out": """
def add(items):
    items.append(1)
@task
def make(flag):
    first, second, third = [], [], []
    for _ in range(2000):
        add(first), add(second)
        if flag:
            add(third)
    return third
with DAG("d"):
    task(print).expand(value=make(Variable.get("flag")))
""",
}


@pytest.mark.parametrize("case", CASES)
def test_sharing_tells_the_calls_apart(tmp_path, monkeypatch, case):
    monkeypatch.setattr(calls, "_SHARE_FOR_TRYING", 1000)  # compare even the shortest calls
    write(tmp_path, {"flow.py": IMPORTS + CASES[case]})
    expected = facts_of(tmp_path, ["flow.py"], sharing=False)
    assert expected[0].dags[0].tasks
    assert facts_of(tmp_path, ["flow.py"]) == expected
