"""Hover, go to definition and find references."""

import pytest

from tests.server.shop import HEAVY

pytestmark = pytest.mark.asyncio(loop_scope="session")

STEPS, ORDERS, REPORT, SCRIPT = (
    "dags/steps.py",
    "dags/orders.py",
    "dags/report.py",
    "dags/archive.sh",
)
EXTRACT = (ORDERS, 'PythonOperator(task_id="extract", python_callable=extract)')


async def test_definitions(editor):
    places = [
        (STEPS, '"daily.ex¦tract", key', EXTRACT),
        (STEPS, '"row_count¦"))', (STEPS, "row_count")),
        (ORDERS, "'¦start'", (ORDERS, 'BashOperator(task_id="start", bash_command="date")')),
        (STEPS, 'batch["pa¦th"]', (STEPS, "path")),
        (SCRIPT, "row_¦count", (STEPS, "row_count")),
        (REPORT, "daily.¦extract", EXTRACT),
        (REPORT, '["wi¦dth"]', (REPORT, "width")),
        (REPORT, "(size, tot¦al):", (REPORT, editor.text(REPORT).split("\n")[5].strip())),
    ]
    for name, marked, expected in places:
        await editor.point(name, marked)
        assert await editor.definitions() == [expected], marked


async def test_references_cross_files_and_dags(editor):
    await editor.point(STEPS, '"row¦_count", value')
    keys = [(SCRIPT, "row_count"), (REPORT, "row_count"), (STEPS, "row_count")]
    assert await editor.references() == keys
    assert await editor.references(declarations=True) == [*keys, keys[-1]]
    for name, marked in [(ORDERS, '"ex¦tract"'), (STEPS, "def ex¦tract"), (SCRIPT, "da¦ily")]:
        await editor.point(name, marked)
        files = [SCRIPT, REPORT, STEPS, STEPS]
        assert await editor.references() == [(each, "daily.extract") for each in files], marked


async def test_a_field_leads_to_its_readers_and_tells_its_type(editor):
    await editor.type(SCRIPT, "{{ ti.xcom_pull('daily.extract')['path'] }}")
    await editor.point(STEPS, '{"pa¦th"')
    assert await editor.references() == [(SCRIPT, "path"), (STEPS, "path")]
    await editor.point(STEPS, 'batch["pa¦th"]')
    assert await editor.hover() == "Field `path: str`, pushed by `daily.extract`"
    await editor.point(STEPS, "batch = t¦i")
    assert "Arrives as `dict`\n\n- `path: str`\n- `day: str`" in await editor.hover()


async def test_a_branch_leads_to_the_task_that_it_chooses(editor):
    branch = (
        "    BranchPythonOperator(task_id='b', python_callable=lambda: 'daily.ex¦tract') >> first"
    )
    text = editor.text(ORDERS).replace("import Python", "import BranchPythonOperator, Python")
    await editor.type(ORDERS, text + branch)
    assert await editor.definitions() == [EXTRACT]
    assert (ORDERS, "daily.extract") in await editor.references()


async def test_hover_tells_who_pushes_and_who_reads(editor):
    await editor.point(STEPS, '"😀 é", ti.xcom¦_pull')
    assert "Key `row_count`, pushed by `daily.extract` at `steps.py:5`" in await editor.hover()
    await editor.point(STEPS, "ti.xcom¦_push")
    text = await editor.hover()
    assert "`load` at `steps.py:10`" in text and "`count` of DAG `report`" in text
    await editor.point(REPORT, "def show(si¦ze")
    assert "Key `width`, pushed by `measure`" in await editor.hover()
    await editor.point(REPORT, '"hei¦ght"')
    assert "No task reads it" in await editor.hover()
    await editor.point(STEPS, "import pan¦das")
    assert await editor.hover() is None


async def test_a_name_stays_text_in_a_hover(editor):
    await editor.type(STEPS, editor.text(STEPS).replace('"row_count", v', '"`![a](b)¦", v'))
    assert (await editor.hover()).startswith("Key `'![a](b)` of")


async def test_hover_tells_what_is_heavy_even_in_a_half_typed_file(editor):
    text = editor.text(STEPS).replace(*HEAVY).replace("batch = ti.", "batch = t¦i.")
    await editor.type(STEPS, text + "    print(batch[\n")
    assert "**Heavy:** a pandas DataFrame" in await editor.hover()
