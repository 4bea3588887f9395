"""`xcomlint check`."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from xcomlint.cli.check_report import FORMATS, Layout, compose
from xcomlint.cli.options import (
    analysis_options,
    finish,
    format_of,
    format_option,
    output_option,
    parsed_by,
    run_analysis,
)
from xcomlint.cli.output import notice, wants_colour, write_output
from xcomlint.config import parse_codes
from xcomlint.engine.analysis import Analysis
from xcomlint.engine.cache.replay import Replay
from xcomlint.engine.discovery.roots import absolute, check_codes
from xcomlint.engine.findings.verdict import judge, record_baseline
from xcomlint.fix.root import check_storage_root
from xcomlint.model.finding import Severity
from xcomlint.report.plain import count, relative


def _known_codes(values: tuple[str, ...]) -> tuple[str, ...]:
    codes = parse_codes(values)
    check_codes(codes)
    return codes


_CODES: dict[str, Any] = {"multiple": True, "metavar": "CODES", "callback": parsed_by(_known_codes)}
_FILE: dict[str, Any] = {"type": click.Path(dir_okay=False), "callback": parsed_by(absolute)}


@click.command("check", short_help="Report heavy and broken XComs.")
@click.option(
    "--select", **_CODES, help="Report only these codes or prefixes, such as XCM1,XCM201."
)
@click.option("--ignore", **_CODES, help="Leave out these codes or prefixes.")
@click.option(
    "--fail-on",
    type=click.Choice([severity.value for severity in Severity]),
    callback=parsed_by(Severity),
    help="The lowest severity that gives exit status 1.  [default: warning]",
)
@format_option(FORMATS)
@output_option
@click.option("--statistics", is_flag=True, help="Also count the findings of each rule.")
@click.option("--baseline", **_FILE, help="Report only the findings that this file lacks.")
@click.option("--write-baseline", **_FILE, help="Record today's findings in this file; exit 0.")
@click.option("--fix", is_flag=True, help="Rewrite heavy XComs to stored files, where safe.")
@click.option("--diff", is_flag=True, help="Print what --fix would change, and write nothing.")
@click.option("--unsafe-fixes", is_flag=True, help="Also make repairs that change behaviour.")
@click.option(
    "--storage-root",
    metavar="URL",
    callback=parsed_by(check_storage_root),
    help="Where fixed DAGs keep their data, such as s3://conn@bucket/xcom.",
)
@click.option(
    "--dags-folder",
    type=click.Path(exists=True, file_okay=False),
    callback=parsed_by(absolute),
    help="The folder that Airflow loads DAGs from. By default it is inferred.",
)
@analysis_options
@click.pass_obj
def command(
    replay: Replay | None,
    /,
    form: str | None,
    output: str | None,
    statistics: bool,
    write_baseline: str | None,
    fix: bool,
    diff: bool,
    unsafe_fixes: bool,
    **shared: Any,
) -> None:
    """Report heavy and broken XComs in PATHS (by default, the working directory).

    Exits 0 when clean, 1 with findings or after a fix, 2 on wrong usage or an internal failure.
    """
    if write_baseline and (fix or diff):
        raise click.UsageError("--write-baseline cannot be combined with --fix or --diff.")
    shared["no_cache"] |= diff
    analyses: Sequence[Analysis] = run_analysis(**shared)
    if write_baseline:
        recorded = count(record_baseline(write_baseline, analyses), "finding")
        notice(f"Recorded {recorded} in {relative(write_baseline)}.")
        finish(analyses)
    form = form or format_of(output, FORMATS)
    layout = Layout(form, statistics, to_file=output is not None, colour=wants_colour())
    if fix or diff:
        from xcomlint.cli.check_fix import print_diff, write_fixes

        if diff:
            finish(analyses, print_diff(analyses, output, unsafe=unsafe_fixes))
        fixed = write_fixes(analyses, lambda: run_analysis(**shared), unsafe=unsafe_fixes)
        analyses, verdicts, wrote, remarks = fixed
    else:
        verdicts = [judge(analysis, fix_status=layout.shows_fixes) for analysis in analyses]
        wrote, remarks = False, []

    report, summary = compose(verdicts, layout, remarks)
    failed = wrote or any(verdict.failed for verdict in verdicts)
    repeatable = not (fix or layout.to_file or any(analysis.failures for analysis in analyses))
    if replay and repeatable:
        replay.remember(analyses[0].config.root, analyses[0].disk, (report, summary, int(failed)))
    write_output(report, output)
    print(summary, end="", file=sys.stderr)
    finish(analyses, failed)
