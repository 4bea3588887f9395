"""The measurement and the code, put together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from xcomlint.audit.measurement import Measurement, StoredKey, Usage, combined
from xcomlint.audit.sources import PushFinder, Source, is_payload_finding
from xcomlint.graph.round_trips import RoundTrips, count_round_trips
from xcomlint.graph.sizes import LARGE_BYTES
from xcomlint.model.dag import Dag
from xcomlint.model.finding import Finding
from xcomlint.model.names import may_match
from xcomlint.model.span import Span

SMALL_BYTES = 10_000


class Remark(StrEnum):
    """Where the measurement and the code disagree."""

    LARGE_BUT_PASSED = "large-but-passed"
    FLAGGED_BUT_SMALL = "flagged-but-small"
    NO_SOURCE = "no-source"
    NOT_ANALYSED = "not-analysed"


class KeyReport(NamedTuple):
    stored: StoredKey
    source: Source | None
    remark: Remark | None


class PushReport(NamedTuple):
    """One push, which may store many keys for many tasks."""

    source: Source
    keys: list[StoredKey]
    usage: Usage


class Wait(NamedTuple):
    dag: Dag
    round_trips: RoundTrips


class Audit(NamedTuple):
    measurement: Measurement
    entries: list[KeyReport]  # the largest total first, here and in `lines`
    lines: list[PushReport]
    waits: list[Wait]  # the longest first


def build_audit(
    measurement: Measurement, dags: Sequence[Dag], findings: Iterable[Finding]
) -> Audit:
    sources = PushFinder(dags, findings)
    found = [(key, sources.find(key.dag_id, key.task_id, key.key)) for key in measurement.keys]
    lines = _lines(found)

    def remark(key: StoredKey, source: Source | None) -> Remark | None:
        if source is None:
            return Remark.NOT_ANALYSED if sources.may_hide(key.dag_id) else Remark.NO_SOURCE
        if not is_payload_finding(source.finding):
            return Remark.LARGE_BUT_PASSED if key.usage.max_bytes >= LARGE_BYTES else None
        is_small = lines[source.span].usage.max_bytes < SMALL_BYTES
        return Remark.FLAGGED_BUT_SMALL if is_small else None

    return Audit(
        measurement,
        entries=[KeyReport(key, source, remark(key, source)) for key, source in found],
        lines=sorted(lines.values(), key=lambda line: -line.usage.total_bytes),
        waits=_waits(measurement, dags),
    )


def _lines(found: Iterable[tuple[StoredKey, Source | None]]) -> dict[Span, PushReport]:
    sources: dict[Span, Source] = {}
    keys = defaultdict(list)
    for key, source in found:
        if source:
            sources.setdefault(source.span, source)
            keys[source.span].append(key)
    return {
        span: PushReport(source, keys[span], combined(key.usage for key in keys[span]))
        for span, source in sources.items()
    }


def _waits(measurement: Measurement, dags: Sequence[Dag]) -> list[Wait]:
    wanted = measurement.request.dag_ids
    waits = [
        Wait(dag, count_round_trips(dag, measurement.airflow_major))
        for dag in dags
        if not wanted or any(may_match(dag_id, dag.dag_id) for dag_id in wanted)
    ]
    return sorted(waits, key=lambda wait: (-wait.round_trips.total.weight, wait.dag.dag_id))
