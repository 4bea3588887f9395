"""How the runs of a DAG come about, which decides their ids."""

from enum import StrEnum
from typing import NamedTuple

from xcomlint.model.span import Span


class Starts(StrEnum):
    UNKNOWN = "unknown"
    ON_REQUEST = "on-request"  # `schedule=None`
    BY_CLOCK = "by-clock"
    BY_ASSETS = "by-assets"


class Schedule(NamedTuple):
    starts: Starts = Starts.UNKNOWN
    cron: tuple[str, ...] = ()  # its five fields, if it has them


class Trigger(NamedTuple):
    """A task that starts a run of a DAG."""

    span: Span
    dag_id: str
    sets_run_id: bool  # it may give `trigger_run_id`
    sets_date: bool  # it may give a logical date, of which Airflow 2 makes the run's id
