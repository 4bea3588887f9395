"""The projects that the editor's open files belong to, and what there is to report on them."""

import os
import time
from collections import defaultdict
from typing import NamedTuple

from lsprotocol import types as lsp

from xcomlint.config import ConfigError
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.discover import is_installed
from xcomlint.engine.discovery.roots import find_root, is_root
from xcomlint.engine.live.project import LiveProject
from xcomlint.engine.project import Progress
from xcomlint.engine.workers import InternalFailure
from xcomlint.model.grouping import grouped
from xcomlint.server.diagnostics import diagnostic
from xcomlint.server.documents import Editor, Positions
from xcomlint.source.imports import is_inside
from xcomlint.source.text import encode_text

_NOTICEABLE_SECONDS = 0.2


class Report(NamedTuple):
    diagnostics: dict[str, list[lsp.Diagnostic]]  # by path
    errors: list[str]  # why a file or a project was not checked


class _Check(NamedTuple):
    revision: int
    seconds: float
    report: Report


class Projects:
    """Not safe for threads: one thread does all the analysis."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._by_root: dict[str, LiveProject] = {}
        self._roots: dict[str, str] = {}
        self._checks: dict[str, _Check] = {}

    def follow(self, editor: Editor) -> None:
        """Take in the editor's text. A project stays after its last file is closed."""
        # Settings count once they are saved: half of one is only an error.
        buffers = {
            path: encode_text(document.text, path)
            for path, document in editor.documents.items()
            if not path.endswith(".toml")
        }
        disk = RecordingDisk(buffers)
        for path in editor.documents.keys() - self._roots.keys():
            root = self._roots[path] = find_root(path, disk)
            if root not in self._by_root and _starts_project(path, root, editor, disk):
                self._by_root[root] = LiveProject(root, self._progress)
        for project in self._by_root.values():
            project.lay_over(buffers)

    def look_at_disk(self) -> None:
        """A new config file or repository can also move a file to another project."""
        disk = RecordingDisk()
        self._roots.clear()
        for root, project in list(self._by_root.items()):
            if disk.kind_of(root) and find_root(root, disk) == root:
                project.look_at_disk()
            else:
                del self._by_root[root]
                self._checks.pop(root, None)

    def project_of(self, path: str) -> LiveProject | None:
        return self._by_root.get(self._roots.get(path, ""))

    def preview(self, editor: Editor, path: str) -> list[lsp.Diagnostic] | None:
        """One file's diagnostics, if those of its whole project would keep the user waiting."""
        project = self.project_of(path)
        if project is None or not path.endswith(".py"):
            return None
        last = self._checks.get(project.root)
        if last and (last.revision == project.revision or last.seconds < _NOTICEABLE_SECONDS):
            return None
        positions = Positions(editor, project.disk)
        try:
            return [diagnostic(each, positions) for each in project.findings_in(path)]
        except Exception:  # the full check fails the same way, and reports it
            return None

    def report(self, editor: Editor) -> Report:
        whole = Report(defaultdict(list), [])
        for root, project in self._by_root.items():
            if root not in self._checks or self._checks[root].revision != project.revision:
                start = time.monotonic()
                report = _report_on(project, editor)
                self._checks[root] = _Check(project.revision, time.monotonic() - start, report)
            report = self._checks[root].report
            whole.errors.extend(report.errors)
            for path, found in report.diagnostics.items():
                known = whole.diagnostics[path]
                known += [each for each in found if each not in known]
        return whole


def failure_text(failure: InternalFailure) -> str:
    return f"xcomlint failed on {failure.path}, which is a bug in xcomlint: {failure.cause}"


def _report_on(project: LiveProject, editor: Editor) -> Report:
    try:
        verdict = project.verdict()
    except ConfigError as error:
        return Report({}, [f"xcomlint cannot check this project: {error}"])
    except Exception as error:
        return Report({}, [failure_text(InternalFailure.of(project.root, error))])
    positions = Positions(editor, project.disk)
    diagnostics = grouped(
        (each.span.path, diagnostic(each, positions)) for each in verdict.findings
    )
    return Report(diagnostics, list(map(failure_text, verdict.analysis.failures)))


def _starts_project(path: str, root: str, editor: Editor, disk: RecordingDisk) -> bool:
    """A look into a library, or at a stray script, must not start a search of its folder."""
    if is_installed(os.path.dirname(path)):
        return False
    if any(is_inside(path, folder) for folder in editor.folders):
        return is_root(root, disk) or disk.mentions_airflow(path)
    return path.endswith(".py") and disk.mentions_airflow(path)
