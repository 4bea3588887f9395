"""Updating what revision 1 wrote, and the order of writes that makes a kill harmless."""

import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.fix.harness import FIXTURES, ROOT, SIMPLE, changes_in, dag_file, fix, make_project
from xcomlint.cli.main import cli
from xcomlint.fix.rewrite.old_calls import with_new_calls
from xcomlint.fix.write import write_changes

OLD_MODULE = (FIXTURES / "revision_1" / "xcom_storage.py").read_bytes()
NEW_MODULE = (FIXTURES / "revision_2" / "xcom_storage.py").read_bytes()
OLD_CALLER = "import xcom_storage\n\ndef rows(parts):\n    return xcom_storage.load_each(parts)\n"
NEW_CALLER = OLD_CALLER.replace("load_each", "load")


@pytest.fixture
def dags(tmp_path):
    make_project(tmp_path, {"dags/xcom_storage.py": OLD_MODULE, "dags/steps.py": OLD_CALLER})
    return tmp_path / "dags"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("xcom_storage.load_values(outputs=x)", "xcom_storage.load(x)"),
        ("map(xcom_storage.load_each, x)  # all", "map(xcom_storage.load, x)  # all"),
        ("xcom_storage.save(x, mappable=True)", "xcom_storage.save(x)"),
        ("xcom_storage.save(mappable=True, value=x)", "xcom_storage.save(value=x)"),
        (
            "xcom_storage.save(\n    x,  # why\n    mappable=True,\n)",
            "xcom_storage.save(\n    x,  # why\n)",
        ),
        ("import xcom_storage as s\ns.load_each(x)", "import xcom_storage as s\ns.load(x)"),
        ("from xcom_storage import load_each", "from xcom_storage import load as load_each"),
        ("db.load_each(db.save(x, mappable=1))", "db.load_each(db.save(x, mappable=1))"),
    ],
)
def test_old_calls_are_rewritten(old, new):
    def as_saved(code):
        return f"\ufeffimport xcom_storage\n{code}\n\n".replace("\n", "\r\n").encode()

    assert with_new_calls("a.py", as_saved(old)) == as_saved(new)


def test_the_command_updates_with_no_finding_and_no_root(dags):
    draft = dags / f".xcomlint-{'0' * 32}"
    draft.touch()
    result = CliRunner().invoke(cli, ["check", "--fix", "--no-cache", str(dags)])
    assert result.exit_code == 1
    assert "The pushed reference has changed" in result.output
    assert (dags / "xcom_storage.py").read_bytes() == NEW_MODULE
    assert (dags / "steps.py").read_text() == NEW_CALLER
    assert not draft.exists()


@pytest.mark.parametrize("taken", range(5))
def test_an_update_that_is_killed_works_and_is_finished_later(dags, taken):
    (dags / "a.py").write_text(SIMPLE)
    steps = changes_in(dags).steps
    assert len(steps) == 4
    write_changes(steps[:taken])
    module = runpy.run_path(str(dags / "xcom_storage.py"))
    has_old_call = (dags / "steps.py").read_text() == OLD_CALLER
    assert ("load_each" if has_old_call else "save_each") in module
    fix(dags)
    assert (dags / "xcom_storage.py").read_bytes() == NEW_MODULE
    assert (dags / "steps.py").read_text() == NEW_CALLER
    assert (dags / "a.py").read_text().count("xcom_storage") == 3


def test_old_calls_that_arrive_later_are_rewritten_too(dags):
    (dags / "xcom_storage.py").write_bytes(NEW_MODULE)
    assert [Path(each.path).name for each in fix(dags).steps] == ["steps.py"]


def test_an_edited_old_module_keeps_its_calls_and_gets_no_new_ones(dags):
    make_project(dags.parent, {"dags/xcom_storage.py": OLD_MODULE + b"#\n", "dags/a.py": SIMPLE})
    changes = changes_in(dags)
    assert changes.files == ()
    assert "older revision" in changes.findings[0].fix.text


def test_each_dags_folder_is_updated_by_itself(tmp_path):
    for team, module in (("one", OLD_MODULE), ("two", OLD_MODULE + b"#\n")):
        files = {"dags/xcom_storage.py": module, "plugins/steps.py": OLD_CALLER}
        make_project(tmp_path, {f"{team}/{name}": text for name, text in files.items()})
    changed = [each.path.removeprefix(f"{tmp_path}/") for each in fix(tmp_path).files]
    assert changed == ["one/dags/xcom_storage.py", "one/plugins/steps.py"]


@pytest.mark.parametrize("text", [OLD_CALLER + "def (", "from xcom_storage import *\nload_each(1)"])
def test_a_caller_that_cannot_change_holds_the_update_back(dags, text):
    make_project(dags.parent, {"dags/odd.py": text, "dags/a.py": SIMPLE})
    changes = changes_in(dags)
    assert changes.files == ()
    assert "was not updated, because dags/odd.py" in changes.notices[0]


def test_files_that_read_from_each_other_load_before_either_saves(tmp_path):
    steps = """
        def fetch():
            return requests.get(URL).json()

        def count(rows):
            print(len(rows))
    """
    wiring = """
        import a, b
        with DAG("d"):
            task(b.count)(task(a.fetch)())
            task(a.count)(task(b.fetch)())
    """
    files = {"a": dag_file(steps), "b": dag_file(steps), "d": dag_file(wiring)}
    make_project(tmp_path, {f"dags/{name}.py": text for name, text in files.items()})
    module, *others = changes_in(tmp_path, storage_root=ROOT).steps
    assert module.path.endswith("xcom_storage.py")
    calls = [(b".load(" in each.after, b".save(" in each.after) for each in others]
    assert calls == [(True, False)] * 2 + [(True, True)] * 2
    write_changes([module, *others[:3]])
    fix(tmp_path)
    assert all(Path(each.path).read_bytes() == each.after for each in others[2:])
