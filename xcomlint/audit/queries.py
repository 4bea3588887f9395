"""The measuring SQL. It selects names, times and numbers, and never a value."""

import statistics
import time
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from xcomlint.audit.backends.base import Sql
from xcomlint.audit.connection import Database
from xcomlint.audit.hazards import Hazard
from xcomlint.audit.measurement import (
    MAX_KEYS,
    RECENT_DAYS,
    Measurement,
    Request,
    StoredKey,
    TableStats,
    TaskRows,
    Usage,
    as_utc,
    combined,
)
from xcomlint.audit.schema import Schema, detect_schema

_NAMES = ("dag_id", "task_id", "key")
_PINGS = 7


def measure(database: Database, request: Request) -> Measurement:
    connection, backend = database
    schema = detect_schema(connection)
    now = datetime.now(UTC).replace(microsecond=0)
    cutoff = now.replace(hour=0, minute=0, second=0) - timedelta(days=RECENT_DAYS)
    selection = _selection(schema, request)
    rows = sa.select(
        selection,
        (selection.c.timestamp >= cutoff).label("recent"),
        sa.func.coalesce(backend.size(selection.c.value, schema.binary), 0).label("size"),
    ).subquery("sized")
    keys = _stored_keys(connection, rows, request.max_bytes)
    if len(keys) < MAX_KEYS:
        selected = combined(key.usage for key in keys)
    else:
        selected = _usage(connection.execute(_sums(rows)).one())
    return Measurement(
        request=request,
        measured_at=now,
        database=backend.title(connection),
        has_jsonb=backend.has_jsonb,
        airflow_major=schema.airflow_major,
        round_trip_ms=_round_trip_ms(connection),
        table=_table(database, schema, cutoff),
        selected=selected,
        keys=keys,
        hazards=_hazards(database, selection)
        if schema.binary and request.migration_check
        else None,
    )


def _selection(schema: Schema, request: Request) -> sa.Subquery:
    query, xcom = sa.select(schema.rows), schema.rows.c
    if request.since:
        query = query.where(xcom.timestamp >= request.since.astimezone(UTC))
    if request.dag_ids:
        query = query.where(xcom.dag_id.in_(request.dag_ids))
    return query.subquery("selection")


def _sums(rows: sa.Subquery, *names: str) -> sa.Select[Any]:
    # Grouped twice, because a conditional sum straight over the rows would size each value again.
    classes = [rows.c[name] for name in (*names, "recent")]
    sums = (
        sa.func.count().label("row_count"),
        sa.func.sum(rows.c.size).label("total"),
        sa.func.max(rows.c.size).label("largest"),
        sa.func.max(rows.c.timestamp).label("latest"),
    )
    part = sa.select(*classes, *sums).group_by(*classes).subquery("part").c
    groups = [part[name] for name in names]
    return sa.select(
        *groups,
        sa.func.sum(part.row_count).label("row_count"),
        sa.func.sum(part.total).label("total"),
        sa.func.max(part.largest).label("largest"),
        sa.func.max(part.latest).label("latest"),
        _sum_if(part.recent, part.total).label("recent_total"),
    ).group_by(*groups)


def _stored_keys(
    connection: sa.Connection, rows: sa.Subquery, max_bytes: int | None
) -> list[StoredKey]:
    sums = _sums(rows, *_NAMES).subquery("sums")
    # A key that breaks the limit must be listed, however small its total.
    first = [] if max_bytes is None else [(sums.c.largest > max_bytes).desc()]
    query = sa.select(sums).order_by(*first, sums.c.total.desc()).limit(MAX_KEYS)
    keys = [
        StoredKey(row.dag_id, row.task_id, row.key, as_utc(row.latest), _usage(row))
        for row in connection.execute(query)
    ]
    return sorted(keys, key=lambda key: (-key.usage.total_bytes, key[:3]))


def _usage(row: sa.Row[Any]) -> Usage:
    sums = (row.row_count, row.total, row.largest, row.recent_total)
    return Usage(*(int(each or 0) for each in sums))


def _hazards(database: Database, selection: sa.Subquery) -> dict[Hazard, list[TaskRows]]:
    hazard = database.backend.hazard(selection.c.value).label("hazard")
    rows = sa.select(hazard, selection.c.dag_id, selection.c.task_id).subquery("judged").c
    query = sa.select(*rows, sa.func.count()).where(rows.hazard > 0).group_by(*rows)
    found: dict[Hazard, list[TaskRows]] = {each: [] for each in Hazard}
    for kind, *task in database.connection.execute(query.order_by(sa.func.count().desc(), *rows)):
        found[Hazard(kind)].append(TaskRows(*task))
    return found


def _table(database: Database, schema: Schema, cutoff: datetime) -> TableStats:
    connection, backend = database
    written = schema.rows.c.timestamp
    query = sa.select(sa.func.count(), sa.func.min(written), _sum_if(written < cutoff, 1))
    rows, oldest, old_rows = connection.execute(query).one()
    sizes = [backend.bytes_on_disk(connection, name) for name in schema.tables]
    on_disk = None if None in sizes else sum(filter(None, sizes))
    return TableStats(
        schema.tables, rows, on_disk, oldest and as_utc(oldest), cutoff, int(old_rows or 0)
    )


def _round_trip_ms(connection: sa.Connection) -> float:
    seconds = []
    for _ in range(_PINGS):
        start = time.perf_counter()
        connection.exec_driver_sql("SELECT 1").all()
        seconds.append(time.perf_counter() - start)
    return round(statistics.median(seconds) * 1000, 3)


def _sum_if(condition: Sql, amount: Sql | int) -> Sql:
    return sa.func.sum(sa.case((condition, amount)))
