"""`xcomlint check --fix` and `--diff`."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from xcomlint.cli.output import Failure, notice, write_output
from xcomlint.engine.analysis import Analysis
from xcomlint.engine.findings.fixing import changes_for
from xcomlint.engine.findings.verdict import Verdict, judge
from xcomlint.fix.changes import Changes
from xcomlint.fix.patch import unified_patch
from xcomlint.fix.write import WriteError, remove_drafts, write_changes
from xcomlint.report.plain import count, relative


class Fixed(NamedTuple):
    analyses: Sequence[Analysis]  # of the files as they now are
    verdicts: list[Verdict]
    wrote: bool
    remarks: list[str]


def print_diff(analyses: Sequence[Analysis], output: str | None, *, unsafe: bool) -> bool:
    """Whether there is anything to change or to report."""
    verdicts = [judge(analysis) for analysis in analyses]
    changes = _changes(verdicts, unsafe)
    patch = unified_patch([file for each in changes for file in each.files], os.getcwd())
    write_output(patch, output)
    notice("\n".join(_remarks("Would fix", changes)))
    if left := sum(len(each.findings) for each in verdicts) - sum(len(e.fixed) for e in changes):
        notice(f"{count(left, 'finding')} would remain; `xcomlint check` says why.")
    return bool(patch) or any(verdict.failed for verdict in verdicts)


def write_fixes(
    analyses: Sequence[Analysis], analyse_again: Callable[[], Sequence[Analysis]], *, unsafe: bool
) -> Fixed:
    verdicts = [judge(analysis) for analysis in analyses]
    changes = _changes(verdicts, unsafe)
    steps = [step for each in changes for step in each.steps]
    remove_drafts(path for analysis in analyses for path in analysis.index.files)
    if steps:
        try:
            write_changes(steps)
        except WriteError as error:
            raise Failure(str(error)) from None
        analyses = analyse_again()
        verdicts = [judge(analysis) for analysis in analyses]
    # Only a rewrite that is tried shows every reason to decline.
    left = _changes(verdicts, unsafe) if steps else changes
    statuses = {(each.span, each.code): each for one in left for each in one.findings}
    verdicts = [
        verdict._replace(findings=[statuses[each.span, each.code] for each in verdict.findings])
        for verdict in verdicts
    ]
    return Fixed(analyses, verdicts, bool(steps), _remarks("Fixed", changes))


def _changes(verdicts: Sequence[Verdict], unsafe: bool) -> list[Changes]:
    changes = [
        changes_for(verdict.analysis, verdict.findings, unsafe=unsafe) for verdict in verdicts
    ]
    for verdict in verdicts:
        for path, cause in verdict.analysis.project.failures.items():
            reason = f"an internal failure on {relative(path)} may hide a reader: {cause}"
            raise Failure(f"nothing was fixed, because {reason}")
    return changes


def _remarks(verb: str, changes: Sequence[Changes]) -> list[str]:
    files = [file for each in changes for file in each.files]
    fixed = count(sum(len(each.fixed) for each in changes), "finding")
    lines = [f"{verb} {fixed} in {count(len(files), 'file')}:"] if files else ["Nothing was fixed."]
    lines += [f"  {relative(file.path)}{' (new)' if file.before is None else ''}" for file in files]
    return [*lines, *dict.fromkeys(text for each in changes for text in each.notices)]
