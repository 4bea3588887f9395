"""A template turns a list or dict into a string, which Python code then uses as a list or dict.

Jinja renders to text, so the function receives `"['a', 'b']"`. A loop over that walks its
characters without any error. Pass the task's result or `.output` instead, which keeps the type and
adds the dependency, or set `render_template_as_native_obj=True` on the DAG.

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

from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.payload import Shape
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.reporting import Fault, pull_findings, pulls
from xcomlint.rules.wording import quoted

CODE = "XCM205"

COLLECTIONS = {
    Shape.LIST: "list",
    Shape.DICT: "dict",
    Shape.JSON: "list or dict",
    Shape.UNKNOWN: "list or dict",
    Shape.FRAME: "DataFrame",
}


def check(project: ProjectModel) -> Iterator[Finding]:
    return pull_findings(project, CODE, lambda use: bool(_flattened(use)), _describe)


def _flattened(use: PullUse) -> tuple[str, str] | None:
    """The producer's id, and what its value was before it became text."""
    links, consumer, pull = use
    for link in links.sources(consumer, pull) if pull.used_as_collection else ():
        gathered = pull.many or (link.producer.mapped and not pull.map_indexes)
        if noun := "list" if gathered else COLLECTIONS.get(link.push.content.shape):
            return link.producer.task_id, noun
    return None


def _describe(use: PullUse) -> Fault:
    flattened, misuse = _flattened(use), use.pull.used_as_collection
    assert flattened and misuse
    producer, noun = quoted(flattened[0]), flattened[1]
    return Fault(
        f"{pulls(use)} from {producer} through a template, which turns it into a string; the code "
        f"then uses that string as a {noun}",
        f"pass the result or `.output` of {producer} in place of the template, or set "
        "`render_template_as_native_obj=True` on the DAG",
        (misuse,),
    )
