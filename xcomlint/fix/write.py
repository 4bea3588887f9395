"""Writes all changed files, or none."""

import os
import re
import shutil
import signal
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_DRAFT = re.compile(r"\.xcomlint-[0-9a-f]{32}")
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class FileChange(NamedTuple):
    path: str
    before: bytes | None  # None for a new file
    after: bytes


class WriteError(Exception):
    """Its message says what became of the files."""


class _Staged(NamedTuple):
    change: FileChange
    old: Path | None
    new: Path


def write_changes(steps: Iterable[FileChange]) -> None:
    """Stage each new and old text beside its file, so that writing and undoing are renames.

    The steps are taken in order, so a process that is killed leaves only the first ones.
    """
    # Resolved, so a symbolic link stays one.
    changes = dict.fromkeys(step._replace(path=os.path.realpath(step.path)) for step in steps)
    staged: list[_Staged] = []
    done: list[_Staged] = []
    with _signals_delayed(), ExitStack() as cleanup:
        try:
            for change in changes:
                path, before, after = change
                old = None if before is None else _stage(path, before, cleanup)
                staged.append(_Staged(change, old, _stage(path, after, cleanup)))
            for each in staged:
                path = each.change.path
                _check_replaceable(path, each.change.before)
                os.replace(each.new, path)
                done.append(each)
        except OSError as error:
            cause = error.strerror or error
            raise WriteError(f"cannot write {path}: {cause}; {_undo(done)}") from error


def remove_drafts(paths: Iterable[str]) -> None:
    """Delete what a killed process staged beside these files."""
    for folder in {os.path.dirname(os.path.realpath(path)) for path in paths}:
        with suppress(OSError):
            for name in filter(_DRAFT.fullmatch, os.listdir(folder)):
                os.unlink(os.path.join(folder, name))


@contextmanager
def _signals_delayed() -> Iterator[None]:
    """Ctrl-C and the like take effect when the block has ended."""
    caught: list[int] = []
    in_main_thread = threading.current_thread() is threading.main_thread()
    handlers = {
        each: signal.signal(each, lambda number, _: caught.append(number))
        for each in (_STOP_SIGNALS if in_main_thread else ())
    }
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        for number in caught:
            signal.raise_signal(number)


def _undo(done: list[_Staged]) -> str:
    """Stops at a file that someone has saved since, as that may rely on the steps before it."""
    for (path, _, after), old, _ in reversed(done):
        try:
            _check_replaceable(path, after)
            if old is None:
                os.unlink(path)
            else:
                os.replace(old, path)
        except OSError as error:
            return (
                f"{path} cannot be put back: {error.strerror or error}. "
                "The files written up to it stay, and work; run the command again to finish"
            )
    return "no file was changed"


def _check_replaceable(path: str, before: bytes | None) -> None:
    if (Path(path).read_bytes() if os.path.exists(path) else None) != before:
        raise OSError("it changed while xcomlint ran")
    if before is not None and not os.access(path, os.W_OK):
        raise OSError("it is read-only")


def _stage(path: str, data: bytes, cleanup: ExitStack) -> Path:
    draft = Path(path).with_name(f".xcomlint-{uuid.uuid4().hex}")
    cleanup.callback(draft.unlink, missing_ok=True)
    draft.touch()
    if os.path.exists(path):
        original = os.stat(path)
        if hasattr(os, "chown"):
            with suppress(PermissionError):  # only root can keep another user as the owner
                os.chown(draft, original.st_uid, original.st_gid)
        shutil.copymode(path, draft)
    draft.write_bytes(data)
    return draft
