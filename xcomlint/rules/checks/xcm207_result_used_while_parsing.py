"""A task's result is used as a plain value while the DAG file is parsed.

Calling a task only adds it to the DAG, and gives a placeholder for a value that does not exist yet.
`if` on it is always true, and a loop, `len` or arithmetic stops the file from loading. Testing a
wiring variable against `None` is fine. A mapped group's argument is a placeholder too, which only a
task's arguments resolve, and a template is mere text until its task runs.

Bad:

```python
@task
def is_month_end():
    return False

@task
def close_books():
    print("closing the month")

with DAG("books"):
    if is_month_end():
        close_books()
```

Good:

```python
@task.short_circuit
def is_month_end():
    return False

@task
def close_books():
    print("closing the month")

with DAG("books"):
    is_month_end() >> close_books()
```
"""

from collections.abc import Iterator

from xcomlint.model.facts import MisuseKind
from xcomlint.model.finding import Finding
from xcomlint.rules.misuses import misuse_findings
from xcomlint.rules.project import ProjectModel

CODE = "XCM207"

PLACEHOLDER = "the result of {task} is only a placeholder while the file is parsed, but {detail}"
ARGUMENT = "a mapped group's argument is only a placeholder, but {detail}"
IN_A_TASK = "pass it whole to a task, as an argument or a template field, and use it in that task"
TEXTS = {
    MisuseKind.TESTED: (
        PLACEHOLDER + "; the answer is the same whatever the task returns",
        "decide at run time: pass the result to a `@task.branch` or `@task.short_circuit` task",
    ),
    MisuseKind.RAISES: (
        PLACEHOLDER + "; that raises, and Airflow cannot load the DAG",
        "pass the result to a task and use it there; to run a task for each item, use `.expand`",
    ),
    MisuseKind.TEMPLATE_DECODED: (
        "no template is rendered while the file is parsed, so {detail} gets its braces; that "
        "raises, and Airflow cannot load the DAG",
        "convert the value inside the template, or in a task that is given the result",
    ),
    MisuseKind.TEMPLATE_TAKEN_APART: (
        "no template is rendered while the file is parsed, so its own text is {detail}, and not "
        "the pulled value",
        "to run a task for each item, push a list and use `.expand`",
    ),
    MisuseKind.GROUP_ARGUMENT_IN_TEXT: (
        ARGUMENT + ", which then holds `MappedArgument(...)` instead of the item",
        IN_A_TASK,
    ),
    MisuseKind.GROUP_ARGUMENT_TESTED: (
        ARGUMENT + "; the answer is the same for every item",
        "decide at run time: pass it to a `@task.branch` or `@task.short_circuit` task",
    ),
    MisuseKind.GROUP_ARGUMENT_RAISES: (ARGUMENT + ", which raises", IN_A_TASK),
}


def check(project: ProjectModel) -> Iterator[Finding]:
    return misuse_findings(project, CODE, TEXTS)
