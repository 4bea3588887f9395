"""An Airflow file cannot be parsed.

Airflow cannot load the file either, and nothing in it is checked. The other files still are. If the
file uses syntax that is newer than the Python running xcomlint, run xcomlint on the Python version
that Airflow runs on.

Bad:

```python
with DAG("reports")
    BashOperator(task_id="build", bash_command="make report")
```

Good:

```python
with DAG("reports"):
    BashOperator(task_id="build", bash_command="make report")
```
"""

from collections.abc import Iterator

from xcomlint.model.facts import ProblemKind
from xcomlint.model.finding import Finding
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.wording import one_line

CODE = "XCM001"


def check(project: ProjectModel) -> Iterator[Finding]:
    for problem in project.flow.problems:
        if problem.kind is ProblemKind.UNPARSABLE:
            yield Finding(
                CODE,
                problem.span,
                f"this file cannot be parsed, so it was not checked: {one_line(problem.cause)}",
                "correct the file, or add it to `exclude` if Airflow never loads it",
            )
