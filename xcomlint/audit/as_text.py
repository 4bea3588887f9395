"""An audit for people. Each section is a list of lines, empty when there is nothing to say."""

from collections.abc import Sequence

from xcomlint.audit.hazards import describe
from xcomlint.audit.measurement import MAX_KEYS, RECENT_DAYS, Measurement, StoredKey
from xcomlint.audit.result import Audit, KeyReport, Remark, Wait
from xcomlint.audit.sources import Source
from xcomlint.graph.sizes import format_bytes
from xcomlint.model.finding import Finding
from xcomlint.model.names import display
from xcomlint.report.columns import columns
from xcomlint.report.plain import count, line_place, printable

_HEAVIEST_LINES = 5
_REMARKS = {
    Remark.LARGE_BUT_PASSED: "Large, though the linter passed it",
    Remark.FLAGGED_BUT_SMALL: "Flagged, but small so far",
    Remark.NO_SOURCE: "No source any more: nothing in the checked files pushes these",
    Remark.NOT_ANALYSED: "No source found, in DAGs whose tasks are known only in part",
}


def render(audit: Audit, top: int) -> str:
    measurement = audit.measurement
    over_limit = [each for each in audit.entries if measurement.is_over_limit(each.stored.usage)]
    sections = [
        _overview(measurement),
        _heaviest_lines(audit, min(top, _HEAVIEST_LINES)),
        _entries("By DAG, task and key", audit.entries, top),
        *(
            _entries(title, [each for each in audit.entries if each.remark is remark], top)
            for remark, title in _REMARKS.items()
        ),
        _waiting(audit, top),
        _migration(measurement),
        _cleaning(measurement),
        _entries(
            f"Over the limit of {measurement.request.max_bytes or 0:,} bytes", over_limit, top
        ),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _overview(measurement: Measurement) -> list[str]:
    table, selected = measurement.table, measurement.selected
    facts = [count(table.rows, "XCom row")]
    if table.bytes_on_disk is not None:
        facts.append(f"{format_bytes(table.bytes_on_disk)} on disk")
    if table.oldest_row:
        facts.append(f"the oldest from {table.oldest_row:%Y-%m-%d}")
    subject = "The values take"
    if measurement.request.is_partial:
        subject = f"Selected: {count(selected.rows, 'row')}, whose values take"
    lines = [
        f"Airflow {measurement.airflow_major} on {measurement.database}: {', '.join(facts)}.",
        f"{subject} {format_bytes(selected.total_bytes)} "
        f"and grow by {format_bytes(measurement.bytes_per_day)} a day.",
    ]
    if measurement.is_truncated:
        lines.append(f"Only the {MAX_KEYS:,} largest keys are listed; --dag shows others.")
    return lines


def _heaviest_lines(audit: Audit, top: int) -> list[str]:
    lines = []
    for rank, (source, keys, usage) in enumerate(audit.lines[:top], 1):
        share = usage.total_bytes / (audit.measurement.selected.total_bytes or 1)
        others = f" and {count(len(keys) - 1, 'more key')}" if len(keys) > 1 else ""
        details = [
            f"{format_bytes(usage.total_bytes)} ({share:.0%}) in {count(usage.rows, 'row')}, "
            f"up to {format_bytes(usage.max_bytes)}: {_name(keys[0])}{others}"
        ]
        if source.alternatives:
            details.append(f"also pushed at {', '.join(map(line_place, source.alternatives))}")
        if finding := source.finding:
            details.append(f"{finding.code} {finding.message}")
            if fix := finding.fix:
                details.append(f"--fix {'clears it' if fix.available else f'declines: {fix.text}'}")
        lines.append(printable(f"  {rank}. {_place(source)}"))
        lines += (printable(f"     {detail}") for detail in details)
    return ["Heaviest lines", *lines] if lines else []


def _entries(title: str, entries: Sequence[KeyReport], top: int) -> list[str]:
    if not entries:
        return []
    header = ("total", "largest", "rows", "last write", "DAG / task / key", "source", "finding")
    rows = [
        (
            format_bytes(stored.usage.total_bytes),
            format_bytes(stored.usage.max_bytes),
            f"{stored.usage.rows:,}",
            f"{stored.last_write:%Y-%m-%d %H:%M}",
            _name(stored),
            _place(source) if source else "-",
            _verdict(source.finding) if source and source.finding else "-",
        )
        for stored, source, _ in entries[:top]
    ]
    return [title, *columns([header, *rows], right=3, indent="  "), *_rest(entries, top)]


def _waiting(audit: Audit, top: int) -> list[str]:
    waits = [wait for wait in audit.waits if wait.round_trips.total.weight]
    if not waits:
        return []
    latency, unit = audit.measurement.round_trip_ms, waits[0].round_trips.unit

    def row(wait: Wait) -> tuple[str, ...]:
        trips = wait.round_trips
        bound = "at least " if trips.lower_bound else ""
        times = (bound + each.duration(latency) for each in (trips.total, trips.worst))
        return (display(wait.dag.dag_id), f"{bound}{trips.total}", *times)

    header = ("DAG", unit, "all tasks", "slowest path")
    lines = [
        f"Waiting for XCom in one run, at {latency:.3g} ms a round trip from this machine",
        *columns([header, *map(row, waits[:top])], indent="  "),
        *_rest(waits, top),
    ]
    if any(wait.round_trips.unknowns for wait in waits[:top]):
        lines.append("  N is known only at run time; `xcomlint graph` says what each stands for.")
    lines.append("  This holds for the workers only when the audit runs where they run.")
    if audit.measurement.airflow_major == 3:
        lines.append("  Each call also crosses the API server, which is not measured.")
    return lines


def _migration(measurement: Measurement) -> list[str]:
    if measurement.hazards is None:
        return []
    title = "Migration to Airflow 3"
    if measurement.request.is_partial:
        title += ", for the selected rows only"
    lines = []
    for hazard, tasks in measurement.hazards.items():
        if tasks:
            what, effect = describe(hazard, measurement.has_jsonb)
            others = f" and {count(len(tasks) - 1, 'more task')}" if len(tasks) > 1 else ""
            lines.append(f"  {count(sum(task.rows for task in tasks), 'value')} {what}: {effect}")
            lines.append(printable(f"     in {tasks[0].dag_id} / {tasks[0].task_id}{others}"))
    return [title, *(lines or ["  No value was found that it aborts on or changes."])]


def _cleaning(measurement: Measurement) -> list[str]:
    table = measurement.table
    if not table.rows:
        return []
    return [
        f"To delete for good all that is over {RECENT_DAYS} days old "
        f"({count(table.rows_before_cutoff, 'row')} now; --dry-run previews it)",
        f"  {table.clean_command}",
    ]


def _rest(items: Sequence[object], top: int) -> list[str]:
    return [f"  and {len(items) - top:,} more; --top shows them"] if len(items) > top else []


def _name(stored: StoredKey) -> str:
    return f"{stored.dag_id} / {stored.task_id} / {stored.key}"


def _place(source: Source) -> str:
    return line_place(source.span) + ("" if source.certain else " (likely)")


def _verdict(finding: Finding) -> str:
    return f"{finding.code}, {'fixable' if finding.fix and finding.fix.available else 'no fix'}"
