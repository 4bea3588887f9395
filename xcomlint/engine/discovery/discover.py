"""The files of a project."""

import os
from typing import NamedTuple

from xcomlint.config import FILES
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.patterns import Patterns, is_ignored, read_gitignore
from xcomlint.engine.discovery.roots import ancestors, is_repository, is_root
from xcomlint.settings.names import is_settings_file

_NEVER_ENTERED = {
    *(".git", ".hg", ".svn", ".tox", ".nox", ".eggs", ".terraform", ".ipynb_checkpoints"),
    *(".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis"),
    *("node_modules", "site-packages", "dist-packages", "__pypackages__"),
}
_TASK_LOGS = "dag_id="  # Airflow makes a folder in there for every run of every task
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_ROOT_MARKS = (".git", *FILES)


class Tree(NamedTuple):
    python: list[str]
    settings: list[str]
    folders: set[str]  # all that were entered
    nested_roots: list[str]  # other projects inside this one, which were not entered


def discover(top: str, disk: RecordingDisk) -> Tree:
    """All below `top` but what git ignores, virtual environments and linked folders."""
    tree = Tree([], [], set(), [])
    pending: list[tuple[str, tuple[Patterns, ...]]] = [(top, _ignores_above(top, disk))]
    while pending:
        folder, ignores = pending.pop()
        children = disk.children(folder)
        if folder != top:
            if any(mark in children for mark in _ENVIRONMENT_MARKS):
                continue
            if any(mark in children for mark in _ROOT_MARKS) and is_root(folder, disk):
                tree.nested_roots.append(folder)
                continue
        tree.folders.add(folder)
        prefix = os.path.join(folder, "")
        if ".gitignore" in children:
            ignores = (read_gitignore(folder, disk.bytes_of(prefix + ".gitignore")), *ignores)
        for name, is_folder in children.items():
            path = prefix + name
            if is_folder:
                skipped = name in _NEVER_ENTERED or name.startswith(_TASK_LOGS)
                if not skipped and not is_ignored(ignores, path, is_folder=True):
                    pending.append((path, ignores))
            elif name.endswith(".py"):
                if not is_ignored(ignores, path):
                    tree.python.append(path)
            elif is_settings_file(path) and not is_ignored(ignores, path):
                tree.settings.append(path)
    return tree


def _ignores_above(top: str, disk: RecordingDisk) -> tuple[Patterns, ...]:
    """Those of the repository around `top`, unless they ignore `top` itself: it was asked for."""
    folders = []
    for folder in ancestors(top):
        folders.append(folder)
        if is_repository(folder, disk):
            read = disk.bytes_of
            levels = [
                read_gitignore(up, read(os.path.join(up, ".gitignore"))) for up in folders[1:]
            ]
            hidden = any(
                is_ignored(levels[depth:], up, is_folder=True) for depth, up in enumerate(folders)
            )
            return () if hidden else tuple(levels)
    return ()


def is_installed(path: str) -> bool:
    """Whether the path lies among installed packages or a tool's own files."""
    return not _NEVER_ENTERED.isdisjoint(path.split(os.sep))
