"""A template turns a value into a string, which Python code then uses as if it were the value.

Jinja renders to text, so the function receives `"['a', 'b']"`. A loop over that walks its
characters without any error, `json.loads` refuses its single quotes, and a value that is missing
arrives as the text `"None"`, which is not `None`. A template in the `conf` of a
`TriggerDagRunOperator` reaches the other DAG as text too.

Pass the task's result or `.output` instead, which keeps the type and adds the dependency, or set
`render_template_as_native_obj=True` on the DAG.

Bad:

```python
@task
def stale_tables():
    return ["orders", "returns"]

@task
def refresh(tables):
    print([table for table in tables])

with DAG("refresh"):
    stale_tables() >> refresh("{{ ti.xcom_pull(task_ids='stale_tables') }}")
```

Good:

```python
@task
def stale_tables():
    return ["orders", "returns"]

@task
def refresh(tables):
    print([table for table in tables])

with DAG("refresh"):
    refresh(stale_tables())
```
"""

from collections.abc import Iterator
from functools import partial

from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.reads import Need, Operation, Read
from xcomlint.model.span import Note
from xcomlint.model.value_type import Kind, ValueType
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.lookups import named_tasks
from xcomlint.rules.pulls.reporting import (
    Fault,
    fault_findings,
    from_tasks,
    is_local,
    pulls,
)
from xcomlint.rules.reads.absence import gap_in
from xcomlint.rules.reads.phrases import action, noun
from xcomlint.rules.reads.rendered import breaks_as_text, misses_none
from xcomlint.rules.wording import listed, quoted

CODE = "XCM205"


def check(project: ProjectModel) -> Iterator[Finding]:
    return fault_findings(project, CODE, partial(_fault, project))


def _fault(project: ProjectModel, use: PullUse) -> Fault | None:
    reads = [read for read in use.pull.reads if read.rendered_from]
    # A pull that finds nothing has a fault of its own.
    if not reads or (is_local(use) and not _may_find_a_value(use)):
        return None
    if read := next((read for read in reads if breaks_as_text(reads, read)), None):
        return _used_as_a_value(use, read, "the code")
    for handing in (read for read in reads if read.operation is Operation.HAND_ON):
        for task_id, theirs in _reads_of_conf(project, use, handing):
            if read := next((read for read in theirs if breaks_as_text(theirs, read)), None):
                return _used_as_a_value(use, read, f"task {quoted(task_id)} of the triggered DAG")
    read = misses_none(reads)
    return _none_as_text(use, read) if read else None


def _may_find_a_value(use: PullUse) -> bool:
    links, task, pull = use
    return any(links.sources(task, pull)) or any(each.unseen_pushes for each in named_tasks(use))


def _reads_of_conf(
    project: ProjectModel, use: PullUse, handing: Read
) -> Iterator[tuple[str, list[Read]]]:
    """By task of the triggered DAG: its reads of that field of `conf`, which holds this text."""
    text, before = handing.subject, handing.rendered_from
    for links in project.dags_with_id(use.task.trigger.dag_id) if use.task.trigger else ():
        for task in links.dag.tasks:
            theirs = (read for read in task.conf_reads if read.path == (handing.name,))
            yield (
                task.task_id,
                [each._replace(subject=text, rendered_from=before) for each in theirs],
            )


def _used_as_a_value(use: PullUse, read: Read, who: str) -> Fault:
    before = (read.rendered_from or ValueType()).present
    what = "it" if Kind.UNKNOWN in before or not before else noun(before)
    if read.need is Need.JSON_TEXT:
        return Fault(
            f"{_through_a_template(use)}, which writes {what} as Python does; "
            f"{quoted(read.name or '')} needs JSON, and fails on the single quotes",
            "end the template's expression with `| tojson`",
            (Note(read.span, "parsed as JSON here"),),
        )
    return Fault(
        f"{_through_a_template(use)}, which turns {what} into a string; {who} then {action(read)}",
        _keep_the_type(use),
        (Note(read.span, "the string is used here"),),
    )


def _none_as_text(use: PullUse, read: Read) -> Fault | None:
    producers = named_tasks(use) if is_local(use) and not use.pull.many else []
    absence = gap_in(use, producers[0]) if producers else None
    if absence is None:
        return None
    return Fault(
        f"{_through_a_template(use)}; when {absence.cause.text}, that gives the text `None`, "
        "which the code's test for a missing value lets through",
        _keep_the_type(use),
        (absence.cause, Note(read.span, "tested here")),
    )


def _through_a_template(use: PullUse) -> str:
    return f"{pulls(use)}{from_tasks(use.pull)} through a template"


def _keep_the_type(use: PullUse) -> str:
    if not use.task.span.path.endswith(".py"):  # in YAML, `.output` would be plain text
        return "set `render_template_as_native_obj: true` on the DAG, or pull the value in the code"
    producer = listed(use.pull.task_ids) if use.pull.task_ids else "the task"
    return (
        f"pass the result or `.output` of {producer} in place of the template, or set "
        "`render_template_as_native_obj=True` on the DAG"
    )
