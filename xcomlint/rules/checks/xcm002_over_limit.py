"""A file is past one of xcomlint's limits.

Limits on file size, nesting and interpreter steps keep every check quick. They lie well above what
real DAGs need. A file past one is reported, so that a clean result always means that the code was
checked. The other files still are.

Bad:

```python
while True:
    pass

with DAG("polling"):
    BashOperator(task_id="poll", bash_command="true")
```

Good:

```python
with DAG("polling"):
    BashOperator(task_id="poll", bash_command="true")
```
"""

from collections.abc import Iterator

from xcomlint.model.facts import ProblemKind
from xcomlint.model.finding import Finding
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.wording import one_line

CODE = "XCM002"


def check(project: ProjectModel) -> Iterator[Finding]:
    for problem in project.flow.problems:
        if problem.kind is ProblemKind.OVER_LIMIT:
            yield Finding(
                CODE,
                problem.span,
                f"this file was not checked in full: {one_line(problem.cause)}",
                "split or simplify the file, or add it to `exclude`",
            )
