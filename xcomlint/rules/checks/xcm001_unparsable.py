"""An Airflow file cannot be parsed.

Nothing in the file is checked; the other files still are. Either it has a syntax error, and Airflow
cannot load it either, or its syntax is newer than the Python that runs xcomlint. Then install
xcomlint on the Python version that Airflow runs on. For pre-commit, set the hook's
`language_version`.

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

from xcomlint.model.facts import Problem, ProblemKind
from xcomlint.model.finding import Finding
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.wording import one_line

CODE = "XCM001"


def check(project: ProjectModel) -> Iterator[Finding]:
    for problem in project.flow.problems:
        if problem.kind is ProblemKind.UNPARSABLE:
            by = f" by Python {problem.python}" if problem.python else ""
            cause = one_line(problem.cause)
            message = f"this file cannot be parsed{by}, so it was not checked: {cause}"
            yield Finding(CODE, problem.span, message, _remedy(problem))


def _remedy(problem: Problem) -> str:
    if newer := problem.newer_python:
        return (
            f"this looks like syntax of Python {newer}: run xcomlint on Python {newer} or later "
            f"(in pre-commit, `language_version: python{newer}`)"
        )
    remedy = "correct the file, or add it to `exclude` if Airflow never loads it"
    if problem.python:
        remedy += "; if it is written for a newer Python, run xcomlint on that one"
    return remedy
