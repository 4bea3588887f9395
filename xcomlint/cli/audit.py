"""`xcomlint audit`."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any

import click

from xcomlint.audit import as_json, as_text
from xcomlint.audit.error import AuditError, missing_extra
from xcomlint.audit.measurement import Measurement, Request, as_utc
from xcomlint.audit.result import build_audit
from xcomlint.cli.options import (
    analysis_options,
    finish,
    format_of,
    format_option,
    output_option,
    parsed_by,
    run_analysis,
)
from xcomlint.cli.output import Failure, notice, write_output
from xcomlint.engine.findings.selection import findings_of
from xcomlint.report.plain import count

FORMATS = ("text", "json")
_URL_VARIABLES = ("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN", "AIRFLOW__CORE__SQL_ALCHEMY_CONN")
_URL_SIGN = re.compile(r"://|:[^@\\]+@|password=")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class _UrlGuard(click.Command):
    """Usage errors quote their argument, so a URL in the wrong place must not reach them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        def refuse_urls(arguments: Iterable[str]) -> None:
            if any(map(_URL_SIGN.search, arguments)):
                raise click.UsageError("a database URL goes after --db", ctx)

        refuse_urls(
            argument
            for before, argument in pairwise(["", *args])
            if before != "--db" and not argument.startswith("--db=")
        )
        rest = super().parse_args(ctx, args)
        refuse_urls(ctx.params["paths"])  # an option that lacks its value swallows `--db`
        return rest


def _parse_since(text: str) -> datetime:
    try:
        if age := re.fullmatch(r"(\d+) ?([mhdw])", text.strip().lower()):
            return datetime.now(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
        return as_utc(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        raise ValueError(
            "expected an age such as 12h or 7d, or a date such as 2025-01-31"
        ) from None


@click.command("audit", cls=_UrlGuard, short_help="Measure the XComs in Airflow's database.")
@click.option(
    "--db",
    "url",
    metavar="URL",
    envvar=_URL_VARIABLES,
    help=f"Airflow's metadata database. By default, ${_URL_VARIABLES[0]}.",
)
@click.option(
    "--since",
    metavar="WHEN",
    callback=parsed_by(_parse_since),
    help="Only rows written since an age (30m, 12h, 7d, 4w), or a date or time (UTC by default).",
)
@click.option("--dag", "dag_ids", metavar="ID", multiple=True, help="Only this DAG. Repeatable.")
@click.option(
    "--max-bytes",
    type=click.IntRange(0, 2**53),
    metavar="N",
    help="Exit with 1 when a value is larger.",
)
@click.option(
    "--no-migration-check",
    is_flag=True,
    help="On Airflow 2, do not search the values for what would stop a migration to 3.",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    default=120,
    metavar="SECONDS",
    show_default=True,
    help="For each query.",
)
@format_option(FORMATS)
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=10,
    metavar="N",
    show_default=True,
    help="The rows shown in each table of the text format.",
)
@output_option
@analysis_options
def command(
    url: str | None,
    since: datetime | None,
    dag_ids: tuple[str, ...],
    max_bytes: int | None,
    no_migration_check: bool,
    timeout: int,
    form: str | None,
    top: int,
    output: str | None,
    **shared: Any,
) -> None:
    """Measure the XComs in Airflow's database, and name the lines that push them.

    It only reads, and sums sizes in SQL: no stored value leaves the database.
    """
    if not url:
        raise Failure(f"no database given; pass --db URL or set {_URL_VARIABLES[0]}")
    analyses = run_analysis(**shared)  # first, so that a mistyped path costs no scan of the table
    try:
        measurement = _measure(
            url, timeout, Request(since, dag_ids, max_bytes, not no_migration_check)
        )
    except AuditError as error:
        raise Failure(str(error)) from None
    dags = [dag for analysis in analyses for dag in analysis.dags]
    findings = [finding for analysis in analyses for finding in findings_of(analysis)]
    audit = build_audit(measurement, dags, findings)
    is_json = (form or format_of(output, FORMATS)) == "json"
    write_output(as_json.render(audit) if is_json else as_text.render(audit, top), output)

    if not dags:
        notice("No DAG was found in the given paths, so no row has a source.")
    if not measurement.is_truncated:
        for dag_id in sorted(set(dag_ids) - {key.dag_id for key in measurement.keys}):
            notice(f"No rows were found for DAG {dag_id}.")
    if over := sum(measurement.is_over_limit(key.usage) for key in measurement.keys):
        notice(f"A value is larger than {max_bytes:,} bytes in {count(over, 'key')}.")
    finish(analyses, failed=bool(over))


def _measure(url: str, timeout: int, request: Request) -> Measurement:
    try:
        from xcomlint.audit.connection import read_only
        from xcomlint.audit.queries import measure
    except ImportError as error:
        raise missing_extra(error) from None
    with read_only(url, timeout) as database:
        return measure(database, request)
