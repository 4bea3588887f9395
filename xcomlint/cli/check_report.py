"""Puts the output of a check together."""

import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from xcomlint.cli.check_version import version_lines
from xcomlint.engine.findings.verdict import Verdict
from xcomlint.fix.advice import BACKEND_ADVICE, BACKEND_STEP
from xcomlint.model.finding import Finding
from xcomlint.report import summary
from xcomlint.report.page import Page
from xcomlint.report.plain import count, printable

if TYPE_CHECKING:
    from xcomlint.engine.findings.identity import Identity

_FIT_ON_A_SCREEN = 3  # findings

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab")
"""Each is a module of `xcomlint.report`."""


class Layout(NamedTuple):
    form: str
    statistics: bool
    to_file: bool
    colour: bool

    @property
    def shows_fixes(self) -> bool:
        return self.form in ("text", "json")


def compose(verdicts: Sequence[Verdict], layout: Layout, remarks: Sequence[str]) -> tuple[str, str]:
    """The report, and what goes to standard error."""
    # A project may import from one that lies inside it, and then both report the site.
    sites = {(each.span, each.code): each for one in reversed(verdicts) for each in one.findings}
    findings = [sites[site] for site in sorted(sites)]
    disk = verdicts[0].analysis.disk
    advice = ""
    if layout.form == "text" and any(e.fix and BACKEND_STEP in e.fix.step for e in findings):
        advice = f"{BACKEND_ADVICE}\n\n"

    def fingerprints() -> list[str]:
        from xcomlint.engine.findings.identity import fingerprints_of

        return fingerprints_of(findings, verdicts[0].analysis.project.sources)

    page = Page(findings, disk.bytes_of, fingerprints, layout.colour and not layout.to_file)
    report: str = importlib.import_module(f"xcomlint.report.{layout.form}").render(page) + advice
    lines = _closing_lines(verdicts, findings, layout, remarks)
    closing = "".join(printable(line) + "\n" for line in lines)
    return (
        (report + closing, "")
        if layout.form == "text" and not layout.to_file
        else (report, closing)
    )


def _closing_lines(
    verdicts: Sequence[Verdict], findings: Sequence[Finding], layout: Layout, remarks: Sequence[str]
) -> list[str]:
    lines = [line for remark in remarks for line in remark.split("\n")]
    if stale := [entry for verdict in verdicts for entry in verdict.stale]:
        entries = count(len(stale), "stale baseline entry", "stale baseline entries")
        lines.append(f"{entries}, no longer found; --write-baseline drops them:")
        lines += [f"  {each.path}: {each.code} {_holder(each)}" for each in stale]
    is_long = layout.form == "text" and len(findings) > _FIT_ON_A_SCREEN
    if is_long:
        lines += summary.errors(findings)
        lines.append("By rule (`xcomlint rule CODE` explains one):")
    if is_long or layout.statistics:
        lines += ["  " * is_long + line for line in summary.statistics(findings)]
    analyses = [verdict.analysis for verdict in verdicts]
    dags = [dag for analysis in analyses for dag in analysis.dags]
    found, *partial = summary.verdict(findings, dags, sum(each.excused for each in verdicts))
    unread = summary.unread([call for analysis in analyses for call in analysis.unread])
    next_step = summary.next_step(
        findings,
        has_storage_root=all(analysis.config.storage_root for analysis in analyses),
        has_baseline=any(analysis.config.baseline for analysis in analyses),
        is_long=is_long,
    )
    return [*lines, found, *version_lines(analyses), *partial, *unread, *next_step]


def _holder(entry: "Identity") -> str:
    in_dag = f" in DAG {entry.dag}" if entry.dag else ""
    return f"{entry.task or entry.function}{in_dag}"
