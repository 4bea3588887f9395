"""After any series of edits, the server's findings are those of `xcomlint check` on that text."""

import json
import random
import shutil

import pytest
from click.testing import CliRunner

from tests.server.shop import FILES, HEAVY
from tests.support.files import write
from xcomlint.cli.main import cli

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

# Each applies in either direction, so that faults come and go.
SWAPS = [
    HEAVY,
    ("row_count", "row_total"),
    ('"daily"', '"nightly"'),
    ("daily.extract", "extract"),
    ("from steps import", "from moved import"),
    ("def extract", "def gather"),
    ("first >> second", "second >> first"),
    ("archive.sh", "other.sh"),
    ('DAG("orders")', 'DAG("orders"'),
    ('"width"]', '"depth"]'),
    ('"row_count"))', '"row_count"))  # noqa'),
    ('task_ids="daily.extract", key', "key"),
    ('"path"]', '"paht"]'),
    ('dag_id="orders"', 'dag_id="report"'),
    ("airflow==2", "airflow==3"),
    ("PICKLING=false", "PICKLING=true"),
    ("nothing", "orders"),
]
MORE_FILES = {
    "xcomlint.toml": "",
    "requirements.txt": "apache-airflow==2.0\n",
    ".env": "AIRFLOW__CORE__ENABLE_XCOM_PICKLING=false\n",
    "dags/.airflowignore": "nothing\n",
}
COPIES = {"dags/moved.py": "dags/steps.py", "dags/other.sh": "dags/archive.sh"}
COPIES |= {"dags/again.py": "dags/orders.py"}


def saved(editor):
    paths = (path for path in editor.root.rglob("*") if path.is_file())
    return sorted(path.relative_to(editor.root).as_posix() for path in paths)


def swapped(text, chance):
    ways = [(a, b) for pair in SWAPS for a, b in (pair, pair[::-1]) if a in text]
    return text.replace(*chance.choice(ways), chance.choice([1, -1])) if ways else text


async def one_step(editor, chance):
    """Returns whether the server must notice the change on the disk by itself."""
    name = chance.choice([each for each in saved(editor) if each != "xcomlint.toml"])
    step = chance.choice(
        ["type"] * 8 + ["undo"] * 3 + ["new", "complete", "close", "save", "write", "delete"]
    )
    if step == "type":
        await editor.type(name, swapped(editor.text(name), chance))
    elif step == "undo" and name in FILES | MORE_FILES:
        await editor.type(name, (FILES | MORE_FILES)[name])
    elif step == "new":
        copy, original = chance.choice(sorted(COPIES.items()))
        await editor.type(copy, editor.text(original))
    elif step == "complete":
        await editor.type("dags/steps.py", editor.text("dags/steps.py") + '    ti.xcom_pull("¦')
        await editor.completions()
        await editor.type("dags/steps.py", editor.text("dags/steps.py").rpartition("    ti.")[0])
    elif step == "close" and editor.texts:
        editor.close(chance.choice(sorted(editor.texts)))
    elif step == "save":
        editor.write(editor.texts)
    elif step == "write":
        editor.write({name: swapped(editor.text(name), chance)})
    elif step == "delete":
        (editor.root / chance.choice(sorted(COPIES))).unlink(missing_ok=True)
    return step not in ("type", "undo", "new", "complete")


def by_check(editor, folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(editor.root, folder)
    write(folder, editor.texts)
    result = CliRunner().invoke(cli, ["check", "--no-cache", "--format", "json", str(folder)])
    return sorted(
        (each["path"].removeprefix("copy/"), each["line"], each["code"], each["message"])
        for each in json.loads(result.stdout)
    )


def by_server(editor):
    return sorted(
        (editor.name(uri), each.range.start.line + 1, each.code, each.message.partition("\n")[0])
        for uri, each in editor.diagnostics
    )


@pytest.mark.parametrize("seed", range(3))
async def test_findings_equal_those_of_check(editor, tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    chance, seen = random.Random(seed), set()
    editor.write(MORE_FILES)
    await editor.type("dags/report.py")
    for _ in range(150):
        on_disk = await one_step(editor, chance)
        expected = by_check(editor, tmp_path / "copy")
        if on_disk:  # a request for quick fixes makes the server look without waiting
            await editor.type("dags/report.py", "¦" + editor.text("dags/report.py"))
            await editor.actions()
            await editor.type("dags/report.py")
        assert by_server(editor) == expected
        seen.update(code for _, _, code, _ in expected)
    assert len(seen) >= 3 and editor.messages == []
