"""The outcome of checking one project: its findings, weighed against its baseline."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from xcomlint.engine.analysis import Analysis
from xcomlint.engine.findings.selection import unsuppressed_findings
from xcomlint.model.finding import Finding, Severity

if TYPE_CHECKING:
    from xcomlint.engine.findings.identity import Identity


class Verdict(NamedTuple):
    analysis: Analysis
    findings: list[Finding]
    excused: int = 0  # by the baseline
    stale: Sequence["Identity"] = ()  # baseline entries that excuse nothing any more

    @property
    def failed(self) -> bool:
        any_fails = self.analysis.config.fail_on is Severity.WARNING
        return any(any_fails or each.severity is Severity.ERROR for each in self.findings)


def judge(analysis: Analysis, *, fix_status: bool = False) -> Verdict:
    verdict = against_baseline(analysis, unsuppressed_findings(analysis))
    if fix_status and verdict.findings:
        from xcomlint.engine.findings.fixing import with_fix_status

        verdict = verdict._replace(findings=with_fix_status(analysis, verdict.findings))
    return verdict


def against_baseline(analysis: Analysis, findings: list[Finding]) -> Verdict:
    if not analysis.config.baseline:
        return Verdict(analysis, findings)
    from xcomlint.engine.findings.baseline import Baseline

    baseline = Baseline(analysis.config.baseline, analysis)
    return Verdict(analysis, *baseline.compare(analysis, findings))


def record_baseline(path: str, analyses: Sequence[Analysis]) -> int:
    """Write the file, and return how many entries it has."""
    from xcomlint.engine.findings.baseline import Baseline

    baseline = Baseline(path, analyses[0], must_exist=False)
    for analysis in analyses:
        baseline.record(analysis, unsuppressed_findings(analysis))
    baseline.save()
    return len(baseline.entries)
