"""`--task` and `--key`, and what an edge says of its value."""

import json

import pytest

SHOP = """\
from airflow.sdk import DAG, task
from vendor import settings

@task(multiple_outputs=True)
def stats():
    return {"total": 3, "day": "monday", "spare": 0}

@task
def rows():
    return [{"sku": "a", "price": 1}]

@task(multiple_outputs=True)
def options():
    return settings()

@task
def report(figures, items):
    print(figures["total"], [item["sku"] for item in items])

@task
def archive(day, everything):
    print(day, everything)

@task.branch
def choose():
    return "report"

with DAG("shop"):
    figures = stats()
    choose() >> report(figures, rows())
    archive(figures["day"], options())
"""
AUDIT = """\
from airflow.sdk import DAG, task

@task
def compare(ti=None):
    print(ti.xcom_pull(dag_id="shop", task_ids="stats", key="total", run_id="r"))

with DAG("audit"):
    compare()
"""
OTHER = (
    'from airflow.sdk import DAG, task\nwith DAG("other"):\n    task(lambda: 1, task_id="one")()\n'
)


@pytest.fixture
def ask(graph):
    return lambda *arguments: graph(*arguments, shop=SHOP, audit=AUDIT, other=OTHER)


def dags(result):
    return {dag["dag_id"]: dag for dag in json.loads(result.stdout)["dags"]}


def edges(dag):
    return {(each["producer"], each["consumer"], each["key"]): each for each in dag["xcoms"]}


def test_who_reads_a_key_has_a_short_answer_across_dags(ask):
    assert ask("--key", "total").stdout.splitlines() == [
        "audit in audit.py",
        "  stats -> compare  total  number",
        "    pushed at shop.py:6; read at audit.py:5",
        "",
        "shop in shop.py",
        "  stats -> report                 total  number; taken from the whole dict",
        "    pushed at shop.py:6; read at shop.py:30",
        "  stats -> (read in another DAG)  total  number",
        "    pushed at shop.py:6",
        "    read by `compare` in DAG `audit` (audit.py:5)",
    ]


def test_a_field_of_a_plain_value_is_a_key_too(ask):
    (edge,) = dags(ask("--key", "sku", "--format", "json"))["shop"]["xcoms"]
    assert (edge["type"], edge["fields"], edge["fields_read"]) == (
        "list[dict]",
        ["sku", "price"],
        ["sku"],
    )


def test_a_task_has_its_edges_and_the_branches_that_name_it(ask):
    found = dags(ask("--task", "report", "--format", "json"))
    assert list(found) == ["shop"]
    assert {task["task_id"] for task in found["shop"]["tasks"]} == {
        "stats",
        "rows",
        "report",
        "choose",
    }
    assert {consumer for _, consumer, _ in edges(found["shop"])} == {"report"}
    assert [each["line"] for each in found["shop"]["mentions"]] == [26]
    assert list(dags(ask("--task", "stats", "--format", "json"))) == ["audit", "shop"]


@pytest.mark.parametrize("form", ["text", "json", "mermaid", "dot", "svg"])
def test_every_format_is_narrowed(ask, form):
    output = ask("--key", "day", "--format", form).stdout
    assert [name in output for name in ("archive", "report", "other")] == [True, False, False]


@pytest.mark.slow
def test_the_page_is_narrowed(ask, open_page):
    page = open_page(ask("--task", "rows", "--format", "html").stdout)
    assert page.locator("#canvas .node > title").all_text_contents() == ["rows", "report"]
    assert "list[dict] {sku, price}; reads sku" in page.inner_text("#panel")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--task", "reprot"], "no task has the id `reprot`; did you mean `report`?"),
        (["--key", "totl"], "no task pushes or reads `totl`; did you mean `total`?"),
        (["--task", "rows", "--key", "total"], "no task `rows` pushes or reads `total`"),
    ],
)
def test_a_name_that_is_not_there_is_an_error(ask, arguments, words):
    result = ask(*arguments)
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_only_an_unused_key_has_no_reader(ask):
    found = edges(dags(ask("--format", "json"))["shop"])
    unread = [
        key
        for (producer, consumer, key), edge in found.items()
        if producer == "stats" and not (consumer or edge["read_elsewhere"])
    ]
    assert unread == ["spare"]


def test_an_unknown_dict_gives_no_phantom_edge(graph):
    shop = dags(graph("--format", "json", shop=SHOP))["shop"]
    assert [end for end in edges(shop) if end[0] == "options"] == [
        ("options", "archive", "return_value")
    ]
    assert shop["gaps"] == []

    keyed = dags(graph("--format", "json", shop=SHOP.replace("options())", "options()['k'])")))
    reason = edges(keyed["shop"])["options", "archive", "k"]["doubt"]
    assert reason == "the keys of the dict that the producer returns are not known"


@pytest.mark.parametrize("form", ["text", "json", "html"])
def test_a_builder_that_is_not_understood_is_named(graph, form):
    source = "import airflow\nfrom gusty import create_dag\n\nmade = create_dag('jobs')\n"
    output = graph("--format", form, builder=source).stdout
    assert "gusty.create_dag" in output
    assert "builder.py:4" in output or '"line": 4' in output
