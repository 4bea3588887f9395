"""Findings follow the editor's text and the disk, and the server outlives what goes wrong."""

import pytest

from tests.server.shop import HEAVY
from tests.support.programs import program, run_checked

pytestmark = pytest.mark.asyncio(loop_scope="session")

STEPS, ORDERS, SCRIPT = "dags/steps.py", "dags/orders.py", "dags/archive.sh"


async def replace(editor, name, old, new):
    await editor.type(name, editor.text(name).replace(old, new, 1))


async def test_an_unsaved_rename_breaks_the_readers_in_closed_files(editor):
    await editor.type(STEPS)
    assert editor.codes == []
    await replace(editor, STEPS, "row_count", "rows")
    assert {(SCRIPT, "XCM202"), (STEPS, "XCM202")} <= set(editor.codes)
    uri, found = editor.diagnostics[-1]
    call = 'ti.xcom_pull(task_ids="daily.extract", key="row_count")'
    assert editor.excerpt(uri, found.range) == (STEPS, call)
    assert editor.name(found.related_information[0].location.uri) == ORDERS
    editor.close(STEPS)
    await editor.until(lambda: editor.codes == [])


async def test_a_template_is_checked_as_it_is_typed(editor):
    await replace(editor, SCRIPT, "daily.extract", "extract")
    assert editor.codes == [(SCRIPT, "XCM201")]


async def test_a_file_that_was_never_saved_is_checked(editor):
    await editor.type("dags/new.py", editor.text(ORDERS).replace("='start'", "='strat'"))
    assert editor.codes == [("dags/new.py", "XCM201")]


async def test_a_form_feed_and_crlf_move_no_finding(editor):
    text = editor.text(ORDERS).replace("='start'", "='strat'")
    await editor.type(ORDERS, "# \f \u2028\r\n" + text.replace("\n", "\r\n"))
    ((uri, found),) = editor.diagnostics
    assert editor.excerpt(uri, found.range)[1].startswith('"echo 😀')


async def test_a_half_typed_file_gets_one_finding(editor):
    await replace(editor, ORDERS, '"date")', '"date"')
    assert (editor.codes, editor.messages) == ([(ORDERS, "XCM001")], [])
    await replace(editor, ORDERS, '"date"', '"date")')
    assert editor.codes == []


@pytest.mark.slow
async def test_changes_on_disk_are_noticed(editor):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        run_checked(["git", *identity, *arguments], cwd=editor.root)

    for command in (["init", "-b", "main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "A"]):
        git(*command)
    git("checkout", "-b", "broken")
    editor.write({"dags/more/copy.py": editor.text(ORDERS).replace("='start'", "='strat'")})
    git("add", ".")
    git("commit", "--no-gpg-sign", "-m", "B")
    git("checkout", "main")
    await editor.type(STEPS)
    assert editor.codes == []
    git("checkout", "broken")
    await editor.until(lambda: editor.codes == [("dags/more/copy.py", "XCM201")])
    git("checkout", "main")
    await editor.until(lambda: editor.codes == [])


@pytest.mark.slow
async def test_a_bad_config_gives_one_message_until_it_is_mended(editor):
    editor.write({"xcomlint.toml": "selct = 1"})
    await replace(editor, STEPS, *HEAVY)
    await replace(editor, STEPS, "\n", "\n\n")
    await editor.point(STEPS, "batch = ti.xcom¦_pull")
    assert await editor.hover() is None
    (message,) = editor.messages
    assert "xcomlint.toml: unknown key `selct`; did you mean `select`?" in message
    editor.write({"xcomlint.toml": 'select = ["XCM1"]'})
    await editor.until(lambda: editor.codes == [(STEPS, "XCM101")])


@pytest.mark.slow
async def test_the_baseline_excuses_only_what_it_holds(editor):
    editor.write({STEPS: editor.text(STEPS).replace(*HEAVY)})
    run_checked([program("xcomlint"), "check", "--write-baseline", "known.json"], cwd=editor.root)
    editor.write({"xcomlint.toml": 'baseline = "known.json"'})
    await replace(editor, ORDERS, "='start'", "='strat'")
    assert editor.codes == [(ORDERS, "XCM201")]
