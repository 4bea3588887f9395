"""A task or group is mapped in a way that cannot work.

`.expand` needs a list or a dict, `.map` a list, and `.expand_kwargs` a list of dicts. Text is none
of them, and a Bash task's output is text. A pushed list may hold at most `[core] max_map_length`
items, 1024 unless the project's settings raise it. Nothing can be mapped inside a mapped group, and
only a task function, a group function or `Operator.partial(...)` has `.expand`.

Bad:

```python
@task
def list_tables():
    return "orders,returns"

@task
def vacuum(table):
    print(table)

with DAG("vacuum"):
    vacuum.expand(table=list_tables())
```

Good:

```python
@task
def list_tables():
    return "orders,returns".split(",")

@task
def vacuum(table):
    print(table)

with DAG("vacuum"):
    vacuum.expand(table=list_tables())
```
"""

from collections.abc import Iterator

from xcomlint.model.dag import MappedOver
from xcomlint.model.facts import MisuseKind
from xcomlint.model.finding import Finding, use_in
from xcomlint.rules.misuses import misuse_findings
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.wording import one_line, quoted

CODE = "XCM219"

FLATTEN = "let one task return every combination as a flat list, and map over that once"
TEXTS = {
    MisuseKind.BAD_MAPPING: ("{detail}, so Airflow cannot load the DAG", ""),
    MisuseKind.NESTED_TASK: (
        "{task} is mapped inside the mapped group {detail}, so Airflow cannot load the DAG",
        FLATTEN,
    ),
    MisuseKind.NESTED_GROUP: (
        "this group is mapped inside the mapped group {detail}, so its tasks never run",
        FLATTEN,
    ),
}
NEEDS = {"expand": "a list or a dict", "expand_kwargs": "a list of dicts", "map": "a list"}


def check(project: ProjectModel) -> Iterator[Finding]:
    yield from misuse_findings(project, CODE, TEXTS)
    most = project.deployment.max_map_length
    for links in project.graphs:
        for task in links.dag.tasks:
            for mapped in task.mapped_over:
                if texts := _describe(mapped, most):
                    uses = (use_in(links.dag, task),)
                    yield Finding(CODE, mapped.span, *texts, related=(mapped.pushed,), uses=uses)


def _describe(mapped: MappedOver, most: int | None) -> tuple[str, str] | None:
    producer, needed = f"task {quoted(mapped.producer)}", NEEDS[mapped.method]
    if mapped.refused:
        message = f"{producer} pushes {one_line(mapped.refused)}, but `.{mapped.method}` needs "
        suggestion = f"make {producer} return {needed}"
        if mapped.by_operator:
            suggestion = f"add a task that turns the result into {needed}, and map over its result"
        return message + f"{needed}, so the run fails", suggestion
    if most is not None and (mapped.length or 0) > most:
        return (
            f"{producer} pushes {mapped.length:,} items to map over, and fails because "
            f"`max_map_length` is {most:,}",
            "return batches of items and map over those, or raise `[core] max_map_length`",
        )
    return None
