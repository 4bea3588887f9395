"""Each quick fix is applied as an editor would, and must clear its finding."""

import pytest

from tests.server.shop import HEAVY

pytestmark = pytest.mark.asyncio(loop_scope="session")

STEPS, ORDERS, SCRIPT = "dags/steps.py", "dags/orders.py", "dags/archive.sh"


async def actions_after(editor, name, old, new):
    await editor.type(name, editor.text(name).replace(old, new, 1))
    assert editor.codes
    return await editor.actions()


@pytest.mark.parametrize(
    ("name", "old", "new", "title"),
    [
        (STEPS, '"daily.extract"', '"extract¦"', 'Change "extract" to "daily.extract"'),
        (STEPS, '"row_count"))', '"¦row_cont"))', 'Change "row_cont" to "row_count"'),
        (ORDERS, "'start'", "'sta¦rts'", 'Change "starts" to "start"'),
        (STEPS, 'batch["path"]', 'batch["pa¦ths"]', 'Change "paths" to "path"'),
        (SCRIPT, "row_count", "rowcount¦", 'Change "rowcount" to "row_count"'),
    ],
)
async def test_did_you_mean(editor, name, old, new, title):
    before = editor.text(name)
    first, *_ = await actions_after(editor, name, old, new)
    assert first.title == title
    await editor.apply(first.edit)
    assert (editor.text(name), editor.codes) == (before, [])


@pytest.mark.parametrize(
    ("name", "old", "new", "written"),
    [
        (STEPS, '"row_count"))', '"zz¦"))', '"zz"))  # noqa: XCM202\n'),
        (STEPS, '"row_count"))', '"zz¦"))  # noqa: E501 - why', "# noqa: E501, XCM202 - why\n"),
        (ORDERS, "\"echo 😀 {{ ti.xcom_pull(task_ids='start') }}\"",
         "'''¦echo\n{{ ti.xcom_pull('zz') }}'''", "}}''',  # noqa: XCM201\n"),
        (SCRIPT, "row_count", "zz¦", "echo 😀 {# noqa: XCM202 #}{{ ti"),
        (".env", "", "AIRFLOW__CORE__ENABLE_XCOM_PICKLING=true¦\n", "# noqa: XCM502\nAIRFLOW"),
    ],
)  # fmt: skip
async def test_noqa(editor, name, old, new, written):
    editor.write({".env": ""})
    *_, last = await actions_after(editor, name, old, new)
    await editor.apply(last.edit)
    assert (written in editor.text(name), editor.codes) == (True, [])


@pytest.mark.slow
async def test_the_storage_fix_is_one_edit_across_files(editor):
    reader = "def read(ti):\n    print(len(ti.xcom_pull(task_ids='daily.extract')))\n"
    editor.write({"dags/reader.py": reader.replace("\n", "\r\n").encode(), SCRIPT: ""})
    orders = editor.text(ORDERS).replace("extract, load", "extract, load\nfrom reader import read")
    editor.write(
        {ORDERS: orders + "    first >> PythonOperator(task_id='r', python_callable=read)"}
    )
    fix, _ = await actions_after(editor, STEPS, HEAVY[0], HEAVY[1] + "¦")
    await editor.apply(fix.edit)
    assert editor.codes == []
    assert editor.texts.keys() == {STEPS, "dags/reader.py", "dags/xcom_storage.py"}
    assert "s3://conn@bucket/xcom" in editor.text("dags/xcom_storage.py")
    reader = editor.text("dags/reader.py")
    assert "xcom_storage.load(" in reader and reader.count("\n") == reader.count("\r\n")
    await editor.run(fix.command)
    assert "xcom_storage.py" in editor.messages[0]


@pytest.mark.slow
async def test_without_a_storage_root_the_action_says_what_to_set(editor):
    editor.write({"xcomlint.toml": "", SCRIPT: ""})
    why, _ = await actions_after(editor, STEPS, HEAVY[0], HEAVY[1] + "¦")
    await editor.run(why.command)
    assert why.edit is None and "storage-root" in editor.messages[0]
