"""`xcomlint graph`."""

import importlib
import math
from collections.abc import Callable
from typing import Any

import click

from xcomlint.cli.options import (
    analysis_options,
    finish,
    format_of,
    format_option,
    output_option,
    run_analysis,
)
from xcomlint.cli.output import Failure, notice, wants_colour, write_output
from xcomlint.config import OBJECT_STORAGE
from xcomlint.engine.analysis import Analysis
from xcomlint.graph.formats.mermaid import size_warning
from xcomlint.graph.measured import AuditFileError, DagSizes, read_audit
from xcomlint.graph.narrowing import Focus, names_in, narrowed
from xcomlint.graph.view import DagView, build_views
from xcomlint.model.dag import Dag
from xcomlint.model.masking import masked
from xcomlint.model.names import display, may_match
from xcomlint.model.span import Note, Span
from xcomlint.model.spelling import did_you_mean
from xcomlint.report.plain import line_place, printable
from xcomlint.rules import run_rules

FORMATS = ("text", "json", "mermaid", "dot", "svg", "html")
_LIST_UNREAD_FILES = ("text", "json", "html")
_LONGEST_LATENCY_MS = 60_000
_PICTURES_NOT_MADE = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf")


@click.command("graph", short_help="Show each DAG's XCom traffic and round trips.")
@click.option("--dag", "dag_id", metavar="ID", help="Show only this DAG.")
@click.option("--task", "task_id", metavar="ID", help="Show only what this task pushes and pulls.")
@click.option("--key", metavar="NAME", help="Show only who pushes and reads this key or field.")
@format_option(FORMATS)
@output_option
@click.option(
    "--latency-ms",
    type=click.FloatRange(0, _LONGEST_LATENCY_MS),
    metavar="MS",
    help="Turn round trips into time, at this many milliseconds each.",
)
@click.option(
    "--audit",
    "audit_file",
    metavar="FILE",
    help="Draw the sizes that `xcomlint audit --format json` measured.",
)
@analysis_options
def command(
    dag_id: str | None,
    task_id: str | None,
    key: str | None,
    form: str | None,
    output: str | None,
    latency_ms: float | None,
    audit_file: str | None,
    **shared: Any,
) -> None:
    """Show each DAG's tasks and XCom traffic, and count its round trips.

    The formats svg and html need the extra `html`.
    """
    if not form and output and output.lower().endswith(_PICTURES_NOT_MADE):
        raise Failure(f"cannot draw {output}; write .svg or .html, or .dot for Graphviz to convert")
    if latency_ms is not None and math.isnan(latency_ms):
        raise click.BadParameter("it is not a number.", param_hint="'--latency-ms'")
    format_name = form or format_of(output, FORMATS)
    render = _renderer(format_name)
    try:
        sizes = read_audit(audit_file) if audit_file else {}
    except AuditFileError as error:
        raise Failure(str(error)) from error

    analyses = run_analysis(**shared)
    unread = [note for analysis in analyses for note in _unread_files(analysis)]
    for note in () if format_name == "text" and output is None else unread:
        notice(printable(f"{line_place(note.span)}: not analysed: {note.text}"))
    views = [view for each in analyses for view in _views(each, dag_id, sizes, latency_ms)]
    if not views and dag_id is not None:
        raise Failure(_no_such_dag(dag_id, [dag for each in analyses for dag in each.dags]))
    if (task_id, key) != (None, None):
        views = _answer(views, Focus(task_id, key))
    if not views:
        notice("No DAG was found.")
    elif audit_file and not any(xcom.size for view in views for xcom in view.xcoms):
        notice(printable(f"{audit_file} has no size for any task that is shown."))

    text = render(views, unread) if format_name in _LIST_UNREAD_FILES else render(views)
    _write(text, output, format_name)
    if format_name == "mermaid" and (warning := size_warning(text)):
        notice(warning)
    finish(analyses, failed=False)


def _write(text: str, output: str | None, format_name: str) -> None:
    if format_name == "text":
        write_output(text if wants_colour() and output is None else click.unstyle(text), output)
    else:  # these formats are UTF-8, whatever the terminal's encoding
        write_output(text.encode(errors="backslashreplace"), output)


def _renderer(format_name: str) -> Callable[..., str]:
    try:
        module = importlib.import_module(f"xcomlint.graph.formats.{format_name}")
    except ModuleNotFoundError as error:
        if error.name != "pygraphviz":
            raise
        raise Failure(
            f"--format {format_name} needs pygraphviz: install xcomlint with its extra `html`,"
            " or use --format dot or mermaid"
        ) from error
    render: Callable[..., str] = module.render
    return render


def _views(
    analysis: Analysis, dag_id: str | None, sizes: dict[str, DagSizes], latency_ms: float | None
) -> list[DagView]:
    dags = analysis.dags
    if dag_id is not None:
        named = [dag for dag in dags if display(dag.dag_id) == dag_id]
        # An id of which nothing is known would fit every typo.
        patterned = (dag for dag in dags if display(dag.dag_id).strip("*"))
        dags = named or [dag for dag in patterned if may_match(dag.dag_id, dag_id)]
    offloaded = analysis.config.xcom_backend == OBJECT_STORAGE
    findings = run_rules(analysis.flow, object_storage=offloaded)
    return build_views(dags, findings, sizes, latency_ms, analysis.flow.dags)


def _answer(views: list[DagView], question: Focus) -> list[DagView]:
    if found := narrowed(views, question):
        return found
    task_id, key = question
    if task_id is not None and not narrowed(views, Focus(task_id)):
        fault, wanted, names = f"no task has the id `{task_id}`", task_id, names_in(views)[0]
    else:
        who = "no task" if task_id is None else f"no task `{task_id}`"
        of_task = views if task_id is None else narrowed(views, Focus(task_id))
        fault, wanted, names = f"{who} pushes or reads `{key}`", str(key), names_in(of_task)[1]
    raise Failure(f"{fault}; {did_you_mean(wanted, names)}" if names else fault)


def _unread_files(analysis: Analysis) -> list[Note]:
    failures = [
        Note(Span(each.path, 1, 1, 1, 1), "xcomlint failed on it") for each in analysis.failures
    ]
    problems = [Note(each.span, masked(each.cause)) for each in analysis.flow.problems]
    builders = [Note(call.span, f"it calls {call.text}") for call in analysis.unread]
    return problems + builders + failures


def _no_such_dag(dag_id: str, dags: list[Dag]) -> str:
    names = [display(dag.dag_id) for dag in dags]
    hint = did_you_mean(dag_id, names) if names else "these paths hold no DAG"
    return f"no DAG has the id `{dag_id}`; {hint}"
