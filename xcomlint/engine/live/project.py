"""One project, checked again after each change by the pipeline that `check` uses."""

from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager

from xcomlint.engine.analysis import Analysis
from xcomlint.engine.discovery.roots import load_config
from xcomlint.engine.findings.noqa import without_suppressed
from xcomlint.engine.findings.selection import findings_in_paths
from xcomlint.engine.findings.verdict import Verdict, against_baseline, judge
from xcomlint.engine.live.disk import LiveDisk
from xcomlint.engine.project import Effort, Progress, Project
from xcomlint.model.finding import Finding
from xcomlint.source.disk import Question
from xcomlint.source.text import decode_lines, encode_text


class LiveProject:
    """`progress` may raise to drop work that has gone stale. The files done so far are kept."""

    def __init__(self, root: str, progress: Progress | None = None) -> None:
        self.root = root
        self.disk = LiveDisk()
        self.revision = 0  # counts the changes
        self._effort = Effort(progress=progress)
        self._project: Project | None = None
        self._changed: set[str] = set()
        self._verdict: Verdict | None = None

    def lay_over(self, buffers: Mapping[str, bytes]) -> None:
        self._note(self.disk.lay_over(buffers))

    def look_at_disk(self) -> bool:
        """Whether another program has changed anything that the project relies on."""
        changed = self.disk.look_again()
        self._note(changed)
        return bool(changed)

    def verdict(self) -> Verdict:
        """On the whole project. Raises ConfigError, as a check does."""
        if self._verdict is None:
            self._verdict = judge(self._analysis())
        return self._verdict

    def findings_in(self, path: str) -> list[Finding]:
        """The verdict's findings in one Python file, from only the files that bear on it."""
        project = self._current()
        if path not in project.tree.python:
            return []
        analysis = Analysis(project, [path])
        findings = without_suppressed(findings_in_paths(analysis), self.disk)
        return against_baseline(analysis, findings).findings

    @contextmanager
    def with_lines(self, path: str, lines: list[str]) -> Iterator[Analysis]:
        """The project as it would be with these lines in the file."""
        buffers = self.disk.buffers
        if lines != decode_lines(self.disk.bytes_of(path), path):
            self.lay_over({**buffers, path: encode_text("\n".join(lines), path)})
        try:
            yield self._analysis()
        finally:
            self.lay_over(buffers)

    def _analysis(self) -> Analysis:
        return Analysis(self._current(), [self.root])

    def _note(self, changed: Set[str]) -> None:
        if changed:
            self._changed |= changed
            self._verdict = None
            self.revision += 1

    def _current(self) -> Project:
        if self._project is None or self._changed:
            config = load_config(self.root, self.disk, {})
            project, self._project = self._project, None  # a failure below leaves no half state
            catalogs = {Question.CONTENT + path for path in config.catalog}
            if project and project.config == config and catalogs.isdisjoint(self._changed):
                project.forget(self._changed)
            else:
                project = Project(config, self.disk, self._effort)
            self._project, self._changed = project, set()
        return self._project
