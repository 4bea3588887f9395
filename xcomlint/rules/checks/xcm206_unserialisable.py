"""A task pushes a value that XCom cannot serialise.

Response objects, connections, generators, operators, exceptions and the like have no JSON form. The
task does all its work and then fails on the push, so every retry repeats that work. Bulk data that
cannot be serialised is reported by its XCM1xx rule instead.

Airflow 2 also refuses a UUID and a tuple as a key, and Airflow 3 refuses NaN and infinity; these
need the version to be known. With pickling on, only what pickle refuses is reported: lambdas, local
functions, generators, open files and connections. The rule is silent when the project's settings
name an XCom backend of its own.

Bad:

```python
@task
def list_days():
    return (f"2025-03-0{day}" for day in (1, 2))

@task
def backfill(days):
    print(days)

with DAG("backfill"):
    backfill(list_days())
```

Good:

```python
@task
def list_days():
    return [f"2025-03-0{day}" for day in (1, 2)]

@task
def backfill(days):
    print(days)

with DAG("backfill"):
    backfill(list_days())
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pushes.advice import plain_value_instead, stop_pushing
from xcomlint.rules.pushes.reporting import push_finding, pushed, readers_of
from xcomlint.rules.wording import listed

CODE = "XCM206"


def check(project: ProjectModel) -> Iterator[Finding]:
    for site in project.push_sites.values():
        uses = [use for use in site if project.refused_part(use)]
        if not uses or any(use.push.content.payload for use in site):
            continue
        push = uses[0].push
        part = project.refused_part(uses[0])
        assert part is not None
        readers = readers_of(project, uses)
        message = f"{pushed(uses, part.text)}, which XCom cannot serialise, so the task fails"
        message += " after doing its work"
        if readers:
            message += f" and nothing reaches {listed(each.task.task_id for each in readers)}"
        suggestion = plain_value_instead(part.text)
        # Dropping a returned operator would hide the fault: it still would not run.
        if "operator" not in part.text and all(map(project.is_unread, site)):
            suggestion += f"; as no task reads it, you can also {stop_pushing(push)}"
        trail = (part._replace(text=f"{part.text} is made here"),)
        yield push_finding(
            Finding(CODE, push.span, message, suggestion, trail=trail), uses, readers
        )
