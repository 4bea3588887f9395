"""Where an import leads, among the project's own files."""

import os
import sys
from collections.abc import Sequence

from xcomlint.source.disk import Disk

# Airflow puts the first three on sys.path; images commonly add the others.
_ROOT_FOLDERS = ("dags", "plugins", "config", "src", "include")


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def is_always_installed(package: str) -> bool:
    """Wherever a DAG runs, so that no folder of the project can stand for it."""
    return package == "airflow" or package in sys.stdlib_module_names


def import_roots(path: str, root: str, disk: Disk) -> list[str]:
    """The folders in which a file's absolute imports are looked up, nearest first."""
    folders = [os.path.dirname(path)]
    while folders[-1] != root and is_inside(folders[-1], root):
        folders.append(os.path.dirname(folders[-1]))
    roots = []
    for folder in folders:
        usual = (os.path.join(folder, name) for name in _ROOT_FOLDERS)
        roots += [folder, *filter(disk.is_folder, usual)]
    return list(dict.fromkeys(roots))


def find_module(name: str, roots: Sequence[str], root: str, disk: Disk) -> str | None:
    """The file of a module, or the folder of a package without `__init__.py`."""
    parts = name.split(".")
    # Airflow appends its folders to sys.path, so nothing in them can shadow Airflow itself.
    installed = parts[0] == "airflow"
    bare_folder = None
    for folder in () if installed else roots:
        found = module_in(folder, parts, disk)
        if found and found.endswith(".py"):
            return found
        bare_folder = bare_folder or found
    # The project's own folder may be the package, or lie inside it.
    above = root.split(os.sep)
    for depth in range(1 + installed, len(parts) + 1):
        if above[-depth:] == parts[:depth] and (found := module_in(root, parts[depth:], disk)):
            return found
    return bare_folder


def module_in(folder: str, parts: Sequence[str], disk: Disk) -> str | None:
    path = folder
    for part in parts[:-1]:
        path += os.sep + part
        if not disk.is_folder(path):
            return None
    if parts:
        path += os.sep + parts[-1]
    is_folder = not parts or disk.is_folder(path)
    if is_folder and disk.is_file(package := path + os.sep + "__init__.py"):
        return package
    if parts and disk.is_file(path + ".py"):
        return path + ".py"
    return path if is_folder else None
