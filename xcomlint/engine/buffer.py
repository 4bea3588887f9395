"""Checks files one by one, saved or not, as flake8 hands them over."""

import gc
import os

from xcomlint.engine.analysis import Analysis
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.discover import is_installed
from xcomlint.engine.discovery.roots import find_root, load_config
from xcomlint.engine.findings.baseline import Baseline
from xcomlint.engine.findings.noqa import without_suppressed, without_suppressed_in_wrappers
from xcomlint.engine.findings.selection import findings_in_paths
from xcomlint.engine.project import Effort, Project
from xcomlint.engine.workers import InternalFailure, collector_off
from xcomlint.model.finding import Finding
from xcomlint.source.text import decode_lines, encode_text


class Session:
    """One flake8 run. Its files share the analysis of the projects as they are on disk."""

    def __init__(self) -> None:
        gc.unfreeze()  # an editor may run flake8 in one process all day
        self._disk = RecordingDisk()
        self._projects: dict[str, Project] = {}
        self._whole: dict[Project, tuple[Analysis, list[Finding]]] = {}

    def check(self, path: str, lines: list[str]) -> tuple[list[Finding], list[InternalFailure]]:
        """`# noqa` is left to flake8, which has options of its own for it."""
        root = find_root(path, self._disk)
        if not path.endswith(".py") or is_installed(os.path.relpath(path, root)):
            return [], []
        with collector_off():
            analysis, found = self._checked(self._project_with(root, path, "".join(lines)), path)
            findings = _without_excused(analysis, [e for e in found if e.span.path == path])
            gc.freeze()  # or flake8's collections would scan our trees again and again
        return findings, [failure for failure in analysis.failures if failure.path == path]

    def _checked(self, project: Project, path: str) -> tuple[Analysis, list[Finding]]:
        """Judging the whole project once is cheaper than judging most of it for each module."""
        if not (project.is_mostly_analysed and project.has_discovered(path)):
            return _check(project, path)
        if project not in self._whole:
            self._whole[project] = _check(project, project.config.root)
        return self._whole[project]

    def _project_with(self, root: str, path: str, text: str) -> Project:
        if "\n".join(decode_lines(self._disk.bytes_of(path), path)) != text:
            return _project(root, RecordingDisk({path: encode_text(text, path)}))
        if root not in self._projects:
            self._projects[root] = _project(root, self._disk)
        return self._projects[root]


def _check(project: Project, path: str) -> tuple[Analysis, list[Finding]]:
    analysis = Analysis(project, [path])
    return analysis, findings_in_paths(analysis)


def _without_excused(analysis: Analysis, findings: list[Finding]) -> list[Finding]:
    findings = without_suppressed_in_wrappers(findings, analysis.disk)
    if not findings or not analysis.config.baseline:
        return findings
    counted = without_suppressed(findings, analysis.disk)
    new = Baseline(analysis.config.baseline, analysis).compare(analysis, counted).new
    return new + [each for each in findings if each not in counted]


def _project(root: str, disk: RecordingDisk) -> Project:
    return Project(load_config(root, disk, {}), disk, Effort())
