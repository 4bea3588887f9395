"""Turns a plan into the new bytes of each file, without writing any."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xcomlint.fix import notices
from xcomlint.fix.edits import DeclinedError, Edit
from xcomlint.fix.inputs import FixInputs
from xcomlint.fix.module import ModuleState, StorageModule
from xcomlint.fix.plan import Plan, declined
from xcomlint.fix.rewrite.file import rewrite_file
from xcomlint.fix.rewrite.old_calls import with_new_calls
from xcomlint.fix.storage import Rewrite
from xcomlint.fix.upgrade import Upgrade, plan_upgrade
from xcomlint.fix.write import FileChange
from xcomlint.model.finding import Finding


class Changes(NamedTuple):
    files: tuple[FileChange, ...]  # one for each file, by path
    steps: tuple[FileChange, ...]  # the same in an order after any part of which the DAGs work
    fixed: tuple[Finding, ...]
    findings: list[Finding]  # all of them, fixed or not
    notices: tuple[str, ...]


class _Texts(NamedTuple):
    """By path."""

    loading: dict[str, bytes]  # with the readers' edits only
    final: dict[str, bytes]


def build_changes(
    plan: Plan, project: FixInputs, *, storage_root: str | None, unsafe: bool = False
) -> Changes:
    findings = list(plan.findings)
    rewrites = {
        index: rewrite
        for index, rewrite in plan.rewrites.items()
        if (storage_root if rewrite.modules else unsafe)
    }
    upgrade = plan_upgrade(project, _modules_of(rewrites.values()))
    texts = _rewrite_files(project, rewrites, findings, upgrade)
    used = _modules_of(rewrites.values())
    roots = {module: module.root or "" for module in upgrade.modules}
    roots |= {
        module: storage_root or "" for module in used if module.state is not ModuleState.EDITED
    }
    steps = tuple(_steps(_versions(roots, texts, upgrade, project), project))

    points = list(notices.upgrade_points(upgrade, project))
    if storage_root and used:
        points += notices.deployment_points(used, project, storage_root)
    waiting = sum(bool(rewrite.modules) for rewrite in plan.rewrites.values())
    if waiting and not storage_root:
        points.append(notices.no_root(waiting))
    fixed = tuple(findings[index] for index in sorted(rewrites))
    return Changes(_by_file(steps), steps, fixed, findings, tuple(points))


def _modules_of(rewrites: Iterable[Rewrite]) -> list[StorageModule]:
    return list(dict.fromkeys(module for rewrite in rewrites for module in rewrite.modules))


def _rewrite_files(
    project: FixInputs, rewrites: dict[int, Rewrite], findings: list[Finding], upgrade: Upgrade
) -> _Texts:
    """A file that cannot be rewritten takes every rewrite that touches it out of `rewrites`."""
    edits: dict[str, set[Edit]] = defaultdict(set)
    for edit in (edit for rewrite in rewrites.values() for edit in rewrite.edits):
        edits[edit.path].add(edit)
    awaited = {path for rewrite in rewrites.values() for path in _readers_elsewhere(rewrite)}
    step = "mend that file, so that `--fix` can update the module and its calls"
    failures = {
        module.path: DeclinedError(f"a file needs the old module: {why.reason}", why.span, step)
        for module, why in upgrade.held_back.items()
    }

    def rewritten(path: str, chosen: set[Edit]) -> bytes:
        data = rewrite_file(path, project.disk.read(path), chosen)
        return with_new_calls(path, data) if path in upgrade.callers else data

    texts = _Texts({}, {})
    for path in sorted(edits):
        loads = {edit for edit in edits[path] if not edit.action.saves}
        try:
            texts.final[path] = rewritten(path, edits[path])
            if path in awaited:
                is_all = loads == edits[path]
                texts.loading[path] = texts.final[path] if is_all else rewritten(path, loads)
        except DeclinedError as error:
            failures[path] = error
    count = len(rewrites)
    for index, rewrite in list(rewrites.items()):
        paths = [*(e.path for e in rewrite.edits), *(m.path for m in rewrite.modules)]
        if failed := next((path for path in paths if path in failures), None):
            findings[index] = declined(findings[index], failures[failed])
            del rewrites[index]
    return texts if len(rewrites) == count else _rewrite_files(project, rewrites, findings, upgrade)


def _readers_elsewhere(rewrite: Rewrite) -> set[str]:
    saving = {edit.path for edit in rewrite.edits if edit.action.saves}
    return {edit.path for edit in rewrite.edits if saving - {edit.path}}


def _versions(
    roots: dict[StorageModule, str], texts: _Texts, upgrade: Upgrade, project: FixInputs
) -> Iterator[tuple[str, bytes]]:
    """The module before its callers, and readers before producers, as `load` takes any value."""
    for module, root in roots.items():
        yield module.path, module.updated(root, with_old_calls=bool(upgrade.callers))
    for path in upgrade.callers:
        yield path, with_new_calls(path, project.disk.read(path))
    yield from texts.loading.items()
    yield from texts.final.items()
    for module, root in roots.items():
        yield module.path, module.updated(root)


def _steps(versions: Iterable[tuple[str, bytes]], project: FixInputs) -> Iterator[FileChange]:
    latest: dict[str, bytes | None] = {}
    for path, data in versions:
        if path not in latest:
            latest[path] = project.disk.read(path) if project.disk.is_file(path) else None
        if data != latest[path]:
            yield FileChange(path, latest[path], data)
        latest[path] = data


def _by_file(steps: Iterable[FileChange]) -> tuple[FileChange, ...]:
    files: dict[str, FileChange] = {}
    for step in steps:
        files[step.path] = files.get(step.path, step)._replace(after=step.after)
    return tuple(files[path] for path in sorted(files))
