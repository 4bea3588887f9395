"""An audit for programs."""

import json
from datetime import datetime
from typing import Any

from xcomlint.audit.hazards import describe
from xcomlint.audit.measurement import Measurement, Usage
from xcomlint.audit.result import Audit, KeyReport, PushReport, Wait
from xcomlint.audit.sources import Source
from xcomlint.model.finding import Finding
from xcomlint.model.names import display
from xcomlint.report.plain import place_fields

FORMAT_VERSION = 1


def render(audit: Audit) -> str:
    measurement, request = audit.measurement, audit.measurement.request
    document = {
        "version": FORMAT_VERSION,
        "measured_at": _time(measurement.measured_at),
        "database": measurement.database,
        "airflow": measurement.airflow_major,
        "round_trip_ms": measurement.round_trip_ms,
        "table": _table(measurement),
        "selected": {
            "since": _time(request.since),
            "dag_ids": request.dag_ids,
            **_sizes(measurement.selected),
            "bytes_per_day": measurement.bytes_per_day,
        },
        "truncated": measurement.is_truncated,
        "xcoms": [_entry(measurement, entry) for entry in audit.entries],
        "lines": [_line(line) for line in audit.lines],
        "dags": [_wait(measurement, wait) for wait in audit.waits],
        "migration": _migration(measurement),
    }
    return json.dumps(document, indent=2) + "\n"


def _table(measurement: Measurement) -> dict[str, Any]:
    table = measurement.table
    return {
        "names": table.names,
        "rows": table.rows,
        "bytes_on_disk": table.bytes_on_disk,
        "oldest_row": _time(table.oldest_row),
        "clean_command": table.clean_command,
        "rows_to_clean": table.rows_before_cutoff,
    }


def _entry(measurement: Measurement, entry: KeyReport) -> dict[str, Any]:
    stored = entry.stored
    return {
        "dag_id": stored.dag_id,
        "task_id": stored.task_id,
        "key": stored.key,
        **_sizes(stored.usage),
        "last_write": _time(stored.last_write),
        **_source(entry.source),
        "remark": entry.remark,
        "over_limit": measurement.is_over_limit(stored.usage),
    }


def _line(line: PushReport) -> dict[str, Any]:
    return {**_source(line.source), "keys": len(line.keys), **_sizes(line.usage)}


def _wait(measurement: Measurement, wait: Wait) -> dict[str, Any]:
    return {
        "dag_id": display(wait.dag.dag_id),
        **place_fields(wait.dag.span),
        "round_trips": wait.round_trips.as_json(measurement.round_trip_ms),
    }


def _migration(measurement: Measurement) -> dict[str, Any] | None:
    if measurement.hazards is None:
        return None
    return {
        hazard.name.lower(): {
            "rows": sum(task.rows for task in tasks),
            "effect": describe(hazard, measurement.has_jsonb)[1],
            "tasks": [task._asdict() for task in tasks],
        }
        for hazard, tasks in measurement.hazards.items()
    }


def _source(source: Source | None) -> dict[str, Any]:
    if source is None:
        return {"path": None, "line": None, "certain": None, "alternatives": [], "finding": None}
    return {
        **place_fields(source.span),
        "certain": source.certain,
        "alternatives": [place_fields(span) for span in source.alternatives],
        "finding": source.finding and _finding(source.finding),
    }


def _finding(finding: Finding) -> dict[str, Any]:
    fix = finding.fix
    return {
        "code": finding.code,
        "message": finding.message,
        "fixable": bool(fix and fix.available),
        "fix": fix and fix.text,
    }


def _sizes(usage: Usage) -> dict[str, int]:
    return {"rows": usage.rows, "total_bytes": usage.total_bytes, "max_bytes": usage.max_bytes}


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None
