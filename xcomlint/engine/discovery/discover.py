"""The files of a project."""

import os
from functools import cache
from typing import NamedTuple

from xcomlint.catalog.load import built_in_words
from xcomlint.config import FILES
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.roots import ancestors, is_repository, is_root
from xcomlint.settings.names import is_settings_file
from xcomlint.source.patterns import Patterns, is_ignored, read_gitignore

_TASK_LOGS = "dag_id="  # Airflow makes a folder in there for every run of every task
_ROOT_MARKS = (".git", *FILES)


class Tree(NamedTuple):
    python: list[str]
    settings: list[str]
    folders: set[str]  # all that were entered
    nested_roots: list[str]  # other projects inside this one, which were not entered


def discover(top: str, disk: RecordingDisk) -> Tree:
    """All below `top` but virtual environments, linked folders and what git ignores."""
    tree, words = Tree([], [], set(), []), built_in_words()

    @cache
    def tracked() -> set[str]:
        files = disk.tracked(top)
        return {
            *files,
            *(up for each in set(map(os.path.dirname, files)) for up in ancestors(each)),
        }

    pending = [(top, _ignores_above(top, disk), False)]
    while pending:
        folder, ignores, in_ignored_folder = pending.pop()
        children = disk.children(folder)
        if folder != top:
            if any(mark in children for mark in words.environment_marks.patterns):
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
                wanted = name not in words.tool_folders and not name.startswith(_TASK_LOGS)
            else:
                wanted = name.endswith(".py") or is_settings_file(path)
            ignored = wanted and (in_ignored_folder or is_ignored(ignores, path, is_folder))
            if not wanted or (ignored and path not in tracked()):
                continue
            if is_folder:
                pending.append((path, ignores, ignored))
            else:
                (tree.python if name.endswith(".py") else tree.settings).append(path)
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
    return any(name in built_in_words().tool_folders for name in path.split(os.sep))
