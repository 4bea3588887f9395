"""Turns a plan into the new bytes of each file, without writing any."""

from collections import defaultdict
from typing import NamedTuple

from xcomlint.fix import notices
from xcomlint.fix.code.files import Files
from xcomlint.fix.edits import DeclinedError, Edit
from xcomlint.fix.inputs import FixInputs
from xcomlint.fix.module import Origin
from xcomlint.fix.plan import Plan, declined
from xcomlint.fix.rewrite.file import rewrite_file
from xcomlint.fix.storage import Rewrite
from xcomlint.fix.write import FileChange
from xcomlint.model.finding import Finding


class Changes(NamedTuple):
    files: tuple[FileChange, ...]
    fixed: tuple[Finding, ...]
    findings: list[Finding]  # all of them, fixed or not
    notices: tuple[str, ...]


def build_changes(
    plan: Plan, project: FixInputs, *, storage_root: str | None, unsafe: bool = False
) -> Changes:
    findings = list(plan.findings)
    rewrites = {
        index: rewrite
        for index, rewrite in plan.rewrites.items()
        if (storage_root if rewrite.modules else unsafe)
    }
    files = _rewrite_files(Files(project), rewrites, findings)
    points: list[str] = []
    stored = [rewrite for rewrite in rewrites.values() if rewrite.modules]
    if storage_root and stored:
        for module in dict.fromkeys(module for rewrite in stored for module in rewrite.modules):
            if module.origin is not Origin.EDITED:
                files.append(FileChange(module.path, module.data, module.updated(storage_root)))
        points += notices.deployment_points(stored, project, storage_root)
    waiting = sum(bool(rewrite.modules) for rewrite in plan.rewrites.values())
    if waiting and not storage_root:
        points.append(notices.no_root(waiting))
    changed = sorted(file for file in files if file.before != file.after)
    fixed = tuple(findings[index] for index in sorted(rewrites))
    return Changes(tuple(changed), fixed, findings, tuple(points))


def _rewrite_files(
    files: Files, rewrites: dict[int, Rewrite], findings: list[Finding]
) -> list[FileChange]:
    """A file that cannot be rewritten takes every rewrite that touches it out of `rewrites`."""
    edits: dict[str, set[Edit]] = defaultdict(set)
    for edit in (edit for rewrite in rewrites.values() for edit in rewrite.edits):
        edits[edit.target.path].add(edit)
    changes, failures = [], {}
    for path in sorted(edits):
        data = files.project.disk.read(path)
        try:
            changes.append(
                FileChange(path, data, rewrite_file(files.source(path), data, edits[path]))
            )
        except DeclinedError as error:
            failures[path] = error
    for index, rewrite in list(rewrites.items()):
        paths = (edit.target.path for edit in rewrite.edits)
        if failed := next((path for path in paths if path in failures), None):
            findings[index] = declined(findings[index], failures[failed])
            del rewrites[index]
    return _rewrite_files(files, rewrites, findings) if failures else changes
