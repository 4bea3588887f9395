"""Finds the storage modules of an older revision, and the code that must change with them."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.inputs import FixInputs
from xcomlint.fix.module import ModuleState, StorageModule, read_module
from xcomlint.fix.rewrite.old_calls import OLD_LOADERS, OLD_OPTION, with_new_calls
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.span import Span
from xcomlint.source.imports import is_inside


class Upgrade(NamedTuple):
    modules: list[StorageModule]  # to be replaced
    callers: list[str]  # files with calls that only revision 1 has
    held_back: dict[StorageModule, DeclinedError]  # by a caller that cannot change


def plan_upgrade(project: FixInputs, planned: Iterable[StorageModule]) -> Upgrade:
    """`planned` are modules that the fix is about to use, and may be the first to write."""
    paths = project.imports.files
    folders = (os.path.dirname(p) for p in paths if os.path.basename(p) == f"{STORAGE_MODULE}.py")
    modules = list(dict.fromkeys([*(read_module(f, project.disk) for f in folders), *planned]))
    callers: dict[str, list[StorageModule]] = {}
    held_back: dict[StorageModule, DeclinedError] = {}
    for path in paths if modules else ():
        if _may_have_old_calls(path, project):
            nearest = _nearest(path, modules)
            try:
                if _needs_change(path, nearest, project):
                    callers[path] = nearest
            except DeclinedError as error:
                held_back |= {module: error for module in nearest if module.is_outdated}
    outdated = [
        each for each in modules if each.is_outdated and each.state is ModuleState.GENERATED
    ]
    return Upgrade(
        [module for module in outdated if module not in held_back],
        [path for path, nearest in callers.items() if held_back.keys().isdisjoint(nearest)],
        {module: held_back[module] for module in outdated if module in held_back},
    )


def _may_have_old_calls(path: str, project: FixInputs) -> bool:
    data = project.disk.bytes_of(path)
    is_user = STORAGE_MODULE.encode() in data and os.path.basename(path) != f"{STORAGE_MODULE}.py"
    return is_user and any(word.encode() in data for word in (*OLD_LOADERS, OLD_OPTION))


def _needs_change(path: str, nearest: Sequence[StorageModule], project: FixInputs) -> bool:
    data = project.disk.bytes_of(path)
    if with_new_calls(path, data) == data:
        return False
    if not all(module.can_be_current for module in nearest):
        reason = f"it may import a `{STORAGE_MODULE}` that you have edited"
        raise DeclinedError(reason, Span(path, 1, 1, 1, 1))
    return True


def _nearest(path: str, modules: Sequence[StorageModule]) -> list[StorageModule]:
    """The modules that a file may mean, in a project with several DAGs folders."""

    def closeness(module: StorageModule) -> tuple[int, bool]:
        folder = os.path.dirname(module.path)
        return len(os.path.commonpath([path, folder])), is_inside(path, folder)

    best = max(map(closeness, modules))
    return [module for module in modules if closeness(module) == best]
