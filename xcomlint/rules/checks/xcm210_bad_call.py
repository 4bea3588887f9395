"""A push or pull call cannot work as written.

`xcom_pull` takes `task_ids`, not `task_id`, and its second positional parameter is `dag_id`, so a
key in that place silently gives `None`. Calls are held to the signatures of the Airflow version in
use; while that is unknown, only those that Airflow 2 and 3 both refuse are reported.

- Both refuse a misspelt method, a push with `key=None`, an operator's `xcom_push=`, and a result
  under `multiple_outputs` that is no dict with text keys.
- Airflow 2 has no `run_id=` in a pull, and no `axcom_push` or `axcom_pull`.
- Airflow 3 has no `self.xcom_push` or `self.xcom_pull`, no `XCom.get_many`, and no
  `execution_date=`, `session=` or `provide_context=`. Each key must be text, and not empty.
- An Airflow 3 task has no database, so it cannot query `XCom`, nor push or pull through what
  `TaskInstance(...)` or `dag_run.get_task_instance(...)` gives.

Bad:

```python
@task
def stamp(ti=None):
    ti.xcom_push(key="batch", value="batch-17")

@task
def report(ti=None):
    print(ti.xcom_pull("stamp", "batch"))

with DAG("stock"):
    stamp() >> report()
```

Good:

```python
@task
def stamp(ti=None):
    ti.xcom_push(key="batch", value="batch-17")

@task
def report(ti=None):
    print(ti.xcom_pull(task_ids="stamp", key="batch"))

with DAG("stock"):
    stamp() >> report()
```
"""

from collections import defaultdict
from collections.abc import Iterator

from xcomlint.model.facts import MisuseKind
from xcomlint.model.finding import Finding
from xcomlint.model.span import Note
from xcomlint.rules.misuses import misuse_findings
from xcomlint.rules.project import ProjectModel

CODE = "XCM210"

TEXTS = {
    MisuseKind.BAD_ARGUMENTS: (
        "this call raises TypeError and fails {task}: {detail}",
        'write `ti.xcom_pull(task_ids="...", key="...")` or `ti.xcom_push(key="...", value=...)`',
    ),
    MisuseKind.KEY_AS_DAG_ID: (
        "this pull gives {task} None: {detail}",
        "pass the key by name, as `key=...`; the second positional parameter is `dag_id`",
    ),
    MisuseKind.NO_SUCH_METHOD: (
        "this call raises AttributeError and fails {task}: {detail}",
        "call `ti.xcom_push(...)` or `ti.xcom_pull(...)`",
    ),
    MisuseKind.BAD_KEY: (
        "this call raises and fails {task}: {detail}",
        "name the key with text; a pull without `key=` gives the return value",
    ),
    MisuseKind.DATABASE: (
        "on Airflow 3 {task} has no access to the database, and fails because {detail}",
        "pull with the task's own `ti.xcom_pull(task_ids=..., key=..., dag_id=..., run_id=...)`, "
        "and push with its `ti.xcom_push(...)`",
    ),
    MisuseKind.NO_OUTPUT_KEYS: (
        "{task} returns {detail}, but `multiple_outputs` needs a dict with text keys, so it fails",
        "return such a dict, or set `multiple_outputs=False`: an annotation like `-> dict` sets it",
    ),
    MisuseKind.DROPPED_ARGUMENT: (
        "{task} is given {detail}, which no operator takes, so Airflow cannot load the DAG",
        "leave the argument out",
    ),
}
ON_3 = "{task} is given {detail}, which Airflow 3 refuses, so it cannot load the DAG"


def check(project: ProjectModel) -> Iterator[Finding]:
    yield from misuse_findings(project, CODE, TEXTS)
    # Old files give it to each of their operators, which would bury the other findings.
    by_file = defaultdict(list)
    for finding in misuse_findings(project, CODE, {MisuseKind.DROPPED_IN_3: (ON_3, "")}):
        by_file[finding.span.path].append(finding)
    for findings in by_file.values():
        first, *others = sorted({each.span for each in findings})
        yield next(each for each in findings if each.span == first)._replace(
            related=tuple(Note(span, "given here too") for span in others),
            uses=tuple(use for each in sorted(findings, key=lambda e: e.span) for use in each.uses),
        )
