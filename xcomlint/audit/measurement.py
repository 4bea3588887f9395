"""What an audit asks of the database, and what it learns."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from xcomlint.audit.hazards import Hazard

MAX_KEYS = 20_000
"""Only this many are listed, since a task that pushes a key per record makes millions."""

RECENT_DAYS = 30
"""Growth is averaged over these, and older rows are offered for cleaning."""


def as_utc(moment: datetime) -> datetime:
    """A time that names no zone is in UTC, as Airflow's are."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


class Request(NamedTuple):
    since: datetime | None = None
    dag_ids: tuple[str, ...] = ()
    max_bytes: int | None = None
    migration_check: bool = True

    @property
    def is_partial(self) -> bool:
        return bool(self.since or self.dag_ids)


class Usage(NamedTuple):
    """Sums over some rows."""

    rows: int
    total_bytes: int
    max_bytes: int
    recent_bytes: int


def combined(usages: Iterable[Usage]) -> Usage:
    rows = total = largest = recent = 0
    for usage in usages:
        rows += usage.rows
        total += usage.total_bytes
        largest = max(largest, usage.max_bytes)
        recent += usage.recent_bytes
    return Usage(rows, total, largest, recent)


class StoredKey(NamedTuple):
    dag_id: str
    task_id: str
    key: str
    last_write: datetime
    usage: Usage


class TaskRows(NamedTuple):
    dag_id: str
    task_id: str
    rows: int


class TableStats(NamedTuple):
    """All the rows, whatever was selected."""

    names: tuple[str, ...]
    rows: int
    bytes_on_disk: int | None
    oldest_row: datetime | None
    cutoff: datetime  # later rows are recent
    rows_before_cutoff: int

    @property
    def clean_command(self) -> str:
        # Without --skip-archive the rows only move to another table.
        return (
            "airflow db clean --tables xcom --skip-archive "
            f"--clean-before-timestamp {self.cutoff.isoformat()}"
        )


class Measurement(NamedTuple):
    request: Request
    measured_at: datetime
    database: str  # the product's name
    has_jsonb: bool
    airflow_major: int
    round_trip_ms: float
    table: TableStats
    selected: Usage
    keys: list[StoredKey]  # the largest total first
    hazards: dict[Hazard, list[TaskRows]] | None  # the most rows first; None when not checked

    @property
    def is_truncated(self) -> bool:
        return sum(key.usage.rows for key in self.keys) < self.selected.rows

    @property
    def bytes_per_day(self) -> int:
        """Of the selected rows. A table that is younger than a day counts as a day old."""
        starts = (self.table.cutoff, self.table.oldest_row, self.request.since)
        days = (self.measured_at - max(filter(None, starts))).total_seconds() / 86_400
        return round(self.selected.recent_bytes / max(days, 1))

    def is_over_limit(self, usage: Usage) -> bool:
        return self.request.max_bytes is not None and usage.max_bytes > self.request.max_bytes
