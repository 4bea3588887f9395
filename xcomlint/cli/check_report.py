"""Puts the output of a check together."""

import importlib
from collections.abc import Sequence
from typing import NamedTuple

from xcomlint.cli.check_version import version_lines
from xcomlint.engine.findings.verdict import Verdict
from xcomlint.fix.advice import BACKEND_ADVICE, BACKEND_STEP
from xcomlint.model.finding import Finding
from xcomlint.report import summary
from xcomlint.report.page import Page
from xcomlint.report.plain import count, printable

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

        return fingerprints_of(findings, disk)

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
        lines += [f"  {each.path}: {each.code} {each.task or each.function}" for each in stale]
    if layout.statistics:
        lines += summary.statistics(findings)
    dags = [dag for verdict in verdicts for dag in verdict.analysis.dags]
    has_root = all(verdict.analysis.config.storage_root for verdict in verdicts)
    found, *partial = summary.verdict(findings, dags, sum(each.excused for each in verdicts))
    versions = version_lines([verdict.analysis for verdict in verdicts])
    unread = summary.unread([call for verdict in verdicts for call in verdict.analysis.unread])
    return [*lines, found, *versions, *summary.fixable(findings, has_root), *partial, *unread]
