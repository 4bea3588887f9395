"""A template that holds a pull cannot give its value.

Jinja fails the task on a syntax error, an undefined name or an unknown filter. A template knows the
context's names, the DAG's `user_defined_macros` and what it sets itself, but no Python variable and
no key of `op_kwargs`; Airflow 3 has no `execution_date`. A filter after the closing braces is plain
text. Names are not checked where the DAG or the operator may add its own, under `| default` or
`is defined`, or in a branch that may not be taken.

Bad:

```python
@task
def list_files():
    return ["a.csv", "b.csv"]

with DAG("import"):
    first = 0
    list_files() >> BashOperator(
        task_id="load",
        bash_command="echo {{ ti.xcom_pull(task_ids='list_files')[first] }}",
    )
```

Good:

```python
@task
def list_files():
    return ["a.csv", "b.csv"]

with DAG("import"):
    list_files() >> BashOperator(
        task_id="load",
        bash_command="echo {{ ti.xcom_pull(task_ids='list_files')[params.first] }}",
        params={"first": 0},
    )
```
"""

from collections.abc import Iterator

from xcomlint.model.facts import MisuseKind
from xcomlint.model.finding import Finding
from xcomlint.rules.misuses import misuse_findings
from xcomlint.rules.project import ProjectModel

CODE = "XCM217"

TEXTS = {
    MisuseKind.TEMPLATE_SYNTAX: (
        "Jinja cannot parse this template of {task}, so it is never rendered: {detail}",
        "write a pull as `{{ ti.xcom_pull(task_ids='...', key='...') }}`, and close each bracket "
        "and block; put text that is not Jinja between `{% raw %}` and `{% endraw %}`",
    ),
    MisuseKind.TEMPLATE_NAME: (
        "this template of {task} fails when it is rendered: {detail}",
        "a template sees no Python variable: format the value into the string, or pass it in "
        "`params` and write `params.name`",
    ),
    MisuseKind.OUTSIDE_BRACES: (
        "{detail} stands outside the braces, so {task} gets it as text after the pulled value",
        "move it inside the braces",
    ),
}


def check(project: ProjectModel) -> Iterator[Finding]:
    return misuse_findings(project, CODE, TEXTS)
