"""From an analysis to the findings that it reports."""

from collections.abc import Callable, Iterable, Sequence

from xcomlint.config import OBJECT_STORAGE
from xcomlint.engine.analysis import Analysis
from xcomlint.engine.findings import context
from xcomlint.engine.findings.noqa import without_suppressed
from xcomlint.engine.workers import Worker
from xcomlint.model.facts import FileFacts, Flow, merge
from xcomlint.model.finding import Finding
from xcomlint.model.span import Span
from xcomlint.rules import run_rules
from xcomlint.source.disk import Disk
from xcomlint.source.imports import is_inside
from xcomlint.source.patterns import Patterns
from xcomlint.source.sources import Sources


def findings_of(analysis: Analysis) -> list[Finding]:
    """What a check reports when there is no baseline, with the status of each fix."""
    from xcomlint.engine.findings.fixing import with_fix_status

    return with_fix_status(analysis, unsuppressed_findings(analysis))


def unsuppressed_findings(analysis: Analysis) -> list[Finding]:
    findings = _settled(analysis, lambda found: _concerning_paths(analysis, found))
    return without_suppressed(findings, analysis.disk)


def findings_in_paths(analysis: Analysis) -> list[Finding]:
    """Only those that sit in a named file, `# noqa` or not."""
    return _settled(
        analysis, lambda found: [each for each in found if analysis.is_named(each.span.path)]
    )


def _settled(analysis: Analysis, choose: Callable[[list[Finding]], list[Finding]]) -> list[Finding]:
    """Run the rules again for as long as their findings bring more files into play."""
    if analysis.is_whole:
        return _enabled(analysis, analysis.flow)
    while findings := choose(_enabled(analysis, analysis.flow)):
        if not (
            analysis.include_settings() or analysis.include(context.bearing_on(analysis, findings))
        ):
            break
    analysis.project.save_cache()
    return findings


def _enabled(analysis: Analysis, flow: Flow) -> list[Finding]:
    config = analysis.config
    findings = [
        finding
        for finding in run_rules(flow, object_storage=config.xcom_backend == OBJECT_STORAGE)
        if config.enables(finding.code) and not analysis.project.is_excluded(finding.span.path)
    ]
    for pattern, codes in config.per_file_ignores if findings else ():
        ignored = Patterns(config.root, [pattern])
        findings = [
            each
            for each in findings
            if not each.code.startswith(codes)
            or not (is_inside(each.span.path, config.root) and ignored.verdict(each.span.path))
        ]
    return findings


def _concerning_paths(analysis: Analysis, findings: Sequence[Finding]) -> list[Finding]:
    """The findings in a named file, those of its DAGs, and those that it causes elsewhere."""
    own_dags = {dag.span for dag in analysis.flow.dags if dag.path in analysis.named_entries}
    sites = {
        each.span
        for each in findings
        if any(map(analysis.is_named, _places(each)))
        or not own_dags.isdisjoint(use.dag for use in each.uses)
    }
    if any(finding.span not in sites for finding in findings):
        own = (facts for path, facts in analysis.facts.items() if path in analysis.named_entries)
        sites |= _sites(analysis, own)
        dependents = analysis.dependents
        if elsewhere := _sites(analysis, dependents) - sites:
            sites |= elsewhere - _sites(analysis, _without_named_files(analysis, dependents))
    return [finding for finding in findings if finding.span in sites]


def _places(finding: Finding) -> list[str]:
    return [finding.span.path, *(note.span.path for note in finding.trail + finding.related)]


def _sites(analysis: Analysis, facts: Iterable[FileFacts]) -> set[Span]:
    return {finding.span for finding in _enabled(analysis, merge(facts))}


def _without_named_files(analysis: Analysis, dependents: Iterable[FileFacts]) -> list[FileFacts]:
    """Analyse again with the named files unreadable: what is still found is not their doing."""
    config = analysis.config
    worker = Worker(config, Sources(config.root, _HidingDisk(analysis), config.import_roots))
    paths = (each.path for each in dependents)
    results = (worker.run((path, analysis.airflow_version(path), frozenset())) for path in paths)
    return [result for result in results if isinstance(result, FileFacts)]


class _HidingDisk(Disk):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis

    def read(self, path: str) -> bytes:
        if self._analysis.is_named(path):
            raise PermissionError(path)
        return self._analysis.disk.read(path)
