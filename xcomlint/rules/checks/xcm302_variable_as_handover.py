"""A global Variable hands one run's value to a later task.

All runs share a Variable. When two overlap, or a task of an old run is cleared, the reader gets
another run's value. XCom is kept per run. These are fine: a watermark, which is read before it is
written; a name that is built at run time; a Variable that another DAG reads; and a secret.

Bad:

```python
@task
def stage(ts_nodash=None):
    Variable.set("staged_file", f"/data/drops/{ts_nodash}.csv")

@task
def load():
    print(Variable.get("staged_file"))

with DAG("drops"):
    stage() >> load()
```

Good:

```python
@task
def stage(ts_nodash=None):
    return f"/data/drops/{ts_nodash}.csv"

@task
def load(staged_file):
    print(staged_file)

with DAG("drops"):
    load(stage())
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding, use_in
from xcomlint.model.span import Note
from xcomlint.rules.handovers import handovers
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.wording import listed, literal, quoted, with_code

CODE = "XCM302"


def check(project: ProjectModel) -> Iterator[Finding]:
    for write, reads in handovers(project):
        dag, writer, name = write.links.dag, write.task.task_id, write.use.name
        readers = listed(read.task.task_id for read in reads)
        when = "a task of an older run is cleared" if dag.max_active_runs == 1 else "runs overlap"
        yield Finding(
            CODE,
            write.use.span,
            f"task {quoted(writer)} hands a value to {readers} through the global Variable "
            f"{quoted(name)}; when {when}, the reader gets another run's value",
            with_code(
                "use XCom, which is kept per run",
                f"ti.xcom_push(key={literal(name)}, value=...)  # in place of the write",
                f"ti.xcom_pull(task_ids={literal(writer)}, key={literal(name)})  # of each read",
            ),
            label="set here",
            related=tuple(Note(r.use.span, f"read by {quoted(r.task.task_id)}") for r in reads),
            uses=(use_in(dag, write.task, write.use),),
        )
