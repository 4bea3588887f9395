"""A variable is set by one task and read by another, which is another process.

Each task imports the DAG file afresh, so it sees a module's globals as parsing left them. The same
goes for a variable of the enclosing `@dag` function, and for the attributes of an object whose
methods are the tasks. `dag.test()` runs all tasks in one process and hides the fault. A cache or a
client that each task fills for itself is fine.

Bad:

```python
batch = None

@task
def stamp():
    global batch
    batch = "batch-17"

@task
def report():
    print(batch)

with DAG("stock"):
    stamp() >> report()
```

Good:

```python
@task
def stamp():
    return "batch-17"

@task
def report(batch):
    print(batch)

with DAG("stock"):
    report(stamp())
```
"""

from collections.abc import Iterator

from xcomlint.model.dag import Task
from xcomlint.model.finding import Finding, use_in
from xcomlint.model.links import Links
from xcomlint.model.memory import MemoryUse
from xcomlint.model.span import Note
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.wording import quoted

CODE = "XCM220"


def check(project: ProjectModel) -> Iterator[Finding]:
    for links in project.graphs:
        writes = [(task, use) for task in links.dag.tasks for use in task.memory if use.writes]
        for reader in links.dag.tasks if writes else ():
            yield from _findings(links, reader, writes)


def _findings(
    links: Links, reader: Task, writes: list[tuple[Task, MemoryUse]]
) -> Iterator[Finding]:
    """One finding for each variable, at the task's first read."""
    reported = set()
    for read in reader.memory:
        variable = read.home, read.path[0]
        if read.writes or variable in reported:
            continue
        for writer, write in reversed(writes):
            # If both tasks run the same write, it is a counter or cache, and no hand-over.
            is_meant = write.overlaps(read) and write not in reader.memory
            if is_meant and links.is_upstream(writer, reader):
                reported.add(variable)
                yield _finding(links, reader, read, writer, write)
                break


def _finding(
    links: Links, reader: Task, read: MemoryUse, writer: Task, write: MemoryUse
) -> Finding:
    name, setter = quoted(read.path[0]), f"task {quoted(writer.task_id)}"
    return Finding(
        CODE,
        read.span,
        f"task {quoted(reader.task_id)} reads {name}, which {setter} sets in another process, "
        "so it never sees that value",
        f"return the value from {setter} and pass it as an argument; if it is large, save it and "
        "pass its path",
        label="read here",
        related=(Note(write.span, f"set here, by {setter}"),),
        uses=(use_in(links.dag, reader),),
    )
