"""Completion, on lines that are whole and on lines that are not."""

import pytest
from lsprotocol import types as lsp

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

STEPS, ORDERS, REPORT, SCRIPT = (
    "dags/steps.py",
    "dags/orders.py",
    "dags/report.py",
    "dags/archive.sh",
)
FOR_LOAD = ["daily.extract", "start", "tell", "archive", "load"]
KEYS = ["row_count", "return_value"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('print("😀", ti.xcom_pull(task_ids="¦"))', FOR_LOAD),
        ('print("😀", ti.xcom_pull("da¦', FOR_LOAD),
        ("if ti.xcom_pull(task_ids=['start', '¦", FOR_LOAD),
        ('x = ti.xcom_pull(\n        task_ids="¦\n    )', FOR_LOAD),
        ('x = ti.xcom_pull(\n        task_ids="¦', FOR_LOAD),
        ('ti.xcom_pull(task_ids="daily.extract", key="¦', KEYS),
        ('ti.xcom_pull(key="¦", task_ids="daily.extract")', KEYS),
        ('ti.xcom_pull(dag_id="report", task_ids="¦', ["measure", "count", "show"]),
        ('ti.xcom_pull(task_ids="count", dag_id="¦', ["orders", "report"]),
        ('ti.xcom_pull(task_ids="start", default="¦', []),
        ('print("😀", batch["¦', ["path", "day"]),
        ("print(f\"in {batch['¦", ["path", "day"]),
        ("if batch.get('d¦')", ["path", "day"]),
        ('print("¦', []),
    ],
)
async def test_in_python(editor, line, expected):
    await editor.type(STEPS, f"{editor.text(STEPS)}    {line}\n")
    assert list(await editor.completions()) == expected


@pytest.mark.parametrize(
    ("name", "old", "new", "first"),
    [
        (ORDERS, "'start') }}\",", "'¦') }}\",", "load"),
        (ORDERS, "'start') }}\",", "'¦\",", "load"),
        (ORDERS, "'start') }}\",", "'daily.extract', key='¦", "row_count"),
        (ORDERS, "'start') }}\",", '\\"¦', "load"),
        (SCRIPT, "'daily.extract', key='row_count') }}", "'¦", "tell"),
        (SCRIPT, "'row_count') }}", "'r¦", "row_count"),
        (SCRIPT, ", key='row_count') }}", ")['¦", "path"),
        (SCRIPT, ", key='row_count') }}", ").¦", "path"),
        (ORDERS, "'start') }}", "'daily.extract').¦ }} t.x", "path"),
        (REPORT, '()["width"]', '()["¦"]', "return_value"),
    ],
)
async def test_in_templates_and_results(editor, name, old, new, first):
    await editor.type(name, editor.text(name).replace(old, new))
    assert next(iter(await editor.completions())) == first


async def test_an_item_replaces_the_whole_string(editor):
    before = editor.text(STEPS)
    await editor.type(STEPS, before.replace('"daily.extract", key', '"daily.e¦xx", key'))
    edit = (await editor.completions())["daily.extract"].text_edit
    await editor.apply(lsp.WorkspaceEdit({editor.uri(STEPS): [edit]}))
    assert editor.text(STEPS) == before
