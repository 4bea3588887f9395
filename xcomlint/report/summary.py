"""The closing lines of a check."""

from collections import Counter
from collections.abc import Sequence

from xcomlint.model.dag import Dag
from xcomlint.model.finding import Finding, Severity
from xcomlint.model.span import Note
from xcomlint.report.plain import count, line_place, place
from xcomlint.rules import all_rules

_MOST_CALLS = 5
_MOST_ERRORS = 8
_LONGEST_LINE = 200


def statistics(findings: Sequence[Finding]) -> list[str]:
    """The number of findings of each rule, commonest first."""
    names = {rule.code: rule.name for rule in all_rules()}
    tally = Counter(sorted(finding.code for finding in findings)).most_common()
    return [f"{number:>{len(str(tally[0][1]))}}  {code}  {names[code]}" for code, number in tally]


def errors(findings: Sequence[Finding]) -> list[str]:
    """A line for each, since the findings themselves may have scrolled away."""
    found = [each for each in findings if each.severity is Severity.ERROR]
    lines = [f"  {place(each.span)}: {each.code} {each.message}" for each in found[:_MOST_ERRORS]]
    lines = [
        each if len(each) <= _LONGEST_LINE else each[: _LONGEST_LINE - 3] + "..." for each in lines
    ]
    if len(found) > _MOST_ERRORS:
        lines.append(f"  and {len(found) - _MOST_ERRORS:,} more; `--format concise` lists all")
    return ["Errors:", *lines] if found else []


def verdict(findings: Sequence[Finding], dags: Sequence[Dag], excused: int) -> list[str]:
    errors = sum(finding.severity is Severity.ERROR for finding in findings)
    kinds = {"error": errors, "warning": len(findings) - errors}
    found = " and ".join(count(number, kind) for kind, number in kinds.items() if number)
    opening = f"Found {found}" if found else "No new findings" if excused else "No findings"
    known = f" ({excused:,} in the baseline)" if excused else ""
    lines = [f"{opening} in {count(len(dags), 'DAG')}{known}."]
    if not dags:
        lines = [f"{opening}{known}. No DAG was found."]
    if partial := sum(not dag.complete for dag in dags):
        subject = f"{count(partial, 'DAG')} {'was' if partial == 1 else 'were'}"
        lines.append(f"{subject} only partly understood; `xcomlint graph` shows the gaps.")
    return lines


def unread(calls: Sequence[Note]) -> list[str]:
    lines = [f"Not followed: {line_place(call.span)} calls {call.text}." for call in calls]
    if len(lines) > _MOST_CALLS:
        lines[_MOST_CALLS - 1 :] = [f"`xcomlint graph` names all {len(lines):,} such calls."]
    return lines


def next_step(
    findings: Sequence[Finding], *, has_storage_root: bool, has_baseline: bool, is_long: bool
) -> list[str]:
    """At most one command: the fix where it applies, or else the baseline for a long list."""
    fixes = [each.fix for each in findings if each.fix and each.fix.available]
    if safe := sum(not fix.unsafe for fix in fixes):
        root = "" if has_storage_root else " --storage-root s3://CONN@BUCKET/xcom"
        more = f"; add `--unsafe-fixes` for {len(fixes) - safe:,} more" if len(fixes) > safe else ""
        return [f"Next: `xcomlint check --fix{root}` fixes {safe:,}{more}."]
    if is_long and not has_baseline:
        command = "xcomlint check --write-baseline xcomlint-baseline.json"
        return [
            f"Next: `{command}` accepts these for now; `--baseline` then fails only on new ones."
        ]
    if fixes:
        return [f"Next: `xcomlint check --fix --unsafe-fixes` fixes {len(fixes):,}."]
    return []
