"""Writing all or nothing, and the patch that `--diff` prints."""

import os
import signal
import subprocess

import pytest

from xcomlint.fix.patch import unified_patch
from xcomlint.fix.write import FileChange, WriteError, remove_drafts, write_changes


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def changes(tmp_path):
    for name in ("a.py", "c.py"):
        (tmp_path / name).write_bytes(b"old\n")
    befores = {"a.py": b"old\n", "b.py": None, "c.py": b"old\n"}
    return [FileChange(str(tmp_path / name), old, b"new\n") for name, old in befores.items()]


def test_keeps_modes_and_links(tmp_path, changes):
    (tmp_path / "a.py").chmod(0o750)
    (tmp_path / "link.py").symlink_to("c.py")
    write_changes([*changes, changes[2]._replace(path=str(tmp_path / "link.py"))])
    assert contents(tmp_path) == dict.fromkeys(["a.py", "b.py", "c.py", "link.py"], b"new\n")
    assert (tmp_path / "a.py").stat().st_mode & 0o777 == 0o750
    assert (tmp_path / "link.py").is_symlink()


def before_the_last_file(monkeypatch, action):
    replace = os.replace

    def disturbed(source, target):
        if target.endswith("c.py"):
            action()
        replace(source, target)

    monkeypatch.setattr(os, "replace", disturbed)


def fill_the_disk():
    raise OSError(28, "No space left")


def test_a_failure_at_the_last_file_undoes_the_others(tmp_path, changes, monkeypatch):
    before_the_last_file(monkeypatch, fill_the_disk)
    with pytest.raises(WriteError, match="No space left; no file was changed"):
        write_changes(changes)
    assert contents(tmp_path) == {"a.py": b"old\n", "c.py": b"old\n"}


def test_undoing_keeps_a_newer_edit_and_what_it_relies_on(tmp_path, changes, monkeypatch):
    before_the_last_file(
        monkeypatch, lambda: (tmp_path / "b.py").write_bytes(b"mine\n") and fill_the_disk()
    )
    with pytest.raises(WriteError, match=r"b\.py cannot be put back"):
        write_changes(changes)
    assert contents(tmp_path) == {"a.py": b"new\n", "b.py": b"mine\n", "c.py": b"old\n"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_waits_for_the_last_file(tmp_path, changes, monkeypatch, request, stop):
    usual = signal.signal(stop, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(stop, usual))
    before_the_last_file(monkeypatch, lambda: signal.raise_signal(stop))
    with pytest.raises(KeyboardInterrupt):
        write_changes(changes)
    assert contents(tmp_path) == dict.fromkeys(["a.py", "b.py", "c.py"], b"new\n")


def test_only_drafts_are_removed(tmp_path):
    for name in ("a.py", ".xcomlint-" + "0" * 32, ".xcomlint-baseline.json"):
        (tmp_path / name).touch()
    remove_drafts([str(tmp_path / "a.py")])
    assert contents(tmp_path).keys() == {"a.py", ".xcomlint-baseline.json"}


def test_a_file_saved_meanwhile_is_not_overwritten(tmp_path, changes):
    (tmp_path / "c.py").write_bytes(b"mine\n")
    with pytest.raises(WriteError, match=r"c\.py: it changed while xcomlint ran"):
        write_changes(changes)
    assert contents(tmp_path) == {"a.py": b"old\n", "c.py": b"mine\n"}


def test_a_missing_folder_changes_nothing(tmp_path, changes):
    with pytest.raises(WriteError, match="no file was changed"):
        write_changes([*changes, FileChange(str(tmp_path / "gone" / "d.py"), None, b"new\n")])
    assert contents(tmp_path) == {"a.py": b"old\n", "c.py": b"old\n"}


def test_git_applies_the_patch_from_a_subfolder(tmp_path):
    folder = tmp_path / "dags"
    folder.mkdir()
    versions = {
        "new.py": (None, b"x = 1\n"),
        "crlf.py": (b"a\r\nb\r\n", b"a\r\nc\r\nb\r\n"),
        "no end.py": (b"a\nb", b"a\nc"),
        'läuft "so".py': (b"# \xe9\x0c\rx\nb\n", b"# \xe9\x0c\rx\nc\n"),
    }
    for name, (before, _) in versions.items():
        if before is not None:
            (folder / name).write_bytes(before)
    files = [FileChange(str(folder / name), *pair) for name, pair in versions.items()]
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    subprocess.run(
        ["git", "apply"], input=unified_patch(files, str(folder)), cwd=folder, check=True
    )
    assert contents(folder) == {name: after for name, (_, after) in versions.items()}


def test_a_patch_never_leaves_its_base(tmp_path):
    change = FileChange(str(tmp_path / "dags" / "new.py"), None, b"x\n")
    assert b"+++ b/new.py\n" in unified_patch([change], str(tmp_path / "dags" / "team"))
