"""A pull stands in a template or an argument that is never rendered.

Airflow renders Jinja only in the arguments that an operator lists in `template_fields`, and only
once. In `params`, in any other argument, or in an f-string that halves the braces, the task gets
the template's own text instead of the value. A task's result in such an argument arrives as an
`XComArg` object, and adds no dependency.

Template fields vary by release. For an operator of the official providers, the rule speaks only
where the newest release takes the argument and does not render it.

Bad:

```python
with DAG("partitions"):
    newest = BashOperator(task_id="newest", bash_command="echo 2025-03")
    newest >> BashOperator(
        task_id="load",
        bash_command='echo "{{ params.month }}"',
        params={"month": "{{ ti.xcom_pull(task_ids='newest') }}"},
    )
```

Good:

```python
with DAG("partitions"):
    newest = BashOperator(task_id="newest", bash_command="echo 2025-03")
    newest >> BashOperator(
        task_id="load",
        bash_command='echo "$MONTH"',
        env={"MONTH": "{{ ti.xcom_pull(task_ids='newest') }}"},
    )
```
"""

from collections.abc import Iterator

from xcomlint.model.dag import SINGLE_BRACES, PullVia
from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.reporting import Fault, from_tasks, pull_findings
from xcomlint.rules.wording import one_line, quoted

CODE = "XCM209"


def check(project: ProjectModel) -> Iterator[Finding]:
    return pull_findings(project, CODE, lambda use: bool(use.pull.unrendered), _describe)


def _describe(use: PullUse) -> Fault:
    _, consumer, pull = use
    assert pull.unrendered
    is_result = pull.via is PullVia.ARGUMENT
    got = "an `XComArg` object" if is_result else "the text of this template"
    return Fault(
        f"task {quoted(consumer.task_id)} gets {got} instead of the value"
        f"{from_tasks(pull)}: {one_line(pull.unrendered)}",
        _remedy(pull.unrendered, pull.field),
    )


def _remedy(cause: str, field: str | None) -> str:
    if cause == SINGLE_BRACES:
        return "write `{{{{ ... }}}}` in an f-string or with `.format`, or use a plain string"
    if field == "params":
        return (
            "put the pull into the template that uses the parameter, or into a templated argument"
        )
    if field is None:
        return "call `ti.xcom_pull(...)` in the task's code; templates work only in its arguments"
    return (
        f"add {quoted(field)} to the operator's `template_fields`, in a subclass if the operator "
        "is not yours, or move the pull to an argument that is listed there"
    )
