"""A value stored with `xcom_storage.save` is not loaded, or the module is missing.

After `--fix`, the producer pushes a reference and each reader calls `xcom_storage.load`. A reader
that is added later without it gets the reference, a small dict, and may well run green on that.

Code that imports an `xcom_storage.py` which is not there, or calls a function that the module has
not got, fails. `--fix` writes the module again, and rewrites the calls of an older revision.

Bad:

```python
import xcom_storage

@task
def extract():
    return xcom_storage.save([{"id": number} for number in range(500)])

@task
def count(orders):
    print(len(orders))

with DAG("orders"):
    count(extract())
```

Good:

```python
import xcom_storage

@task
def extract():
    return xcom_storage.save([{"id": number} for number in range(500)])

@task
def count(orders):
    orders = xcom_storage.load(orders)
    print(len(orders))

with DAG("orders"):
    count(extract())
```
"""

from collections.abc import Iterator

from xcomlint.model.dag import PullVia, PushVia
from xcomlint.model.facts import MisuseKind
from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.links import Link
from xcomlint.model.names import HOLE, is_known, may_match
from xcomlint.model.span import Note
from xcomlint.rules.misuses import misuse_findings
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.reporting import Fault, pull_findings, pulls
from xcomlint.rules.wording import listed, quoted

CODE = "XCM211"

_MISUSES = {
    MisuseKind.NO_STORAGE_MODULE: (
        "`{detail}` is imported, but the project has no such file, so the import fails",
        "restore it from version control, or run `xcomlint check --fix` with the same storage root",
    ),
    MisuseKind.NO_STORAGE_FUNCTION: (
        "`xcom_storage` has no `{detail}`, so the call fails",
        "run `xcomlint check --fix`, which brings the module and its calls to the same revision",
    ),
}


def check(project: ProjectModel) -> Iterator[Finding]:
    if any(use.push.content.saved for use in project.pushes):
        yield from pull_findings(project, CODE, lambda use: bool(_unloaded(use)), _describe)
    yield from misuse_findings(project, CODE, _MISUSES)


def _unloaded(use: PullUse) -> list[Link]:
    links, consumer, pull = use
    if HOLE in pull.loaded_keys or pull.ignored or not any(map(is_known, pull.task_ids or ())):
        return []
    saved = (link for link in links.sources(consumer, pull) if link.push.content.saved)
    if pull.loaded_keys:
        return [link for link in saved if link.certain and _left_out(link)]
    return [link for link in saved if link.certain and not _reads_only_plain_outputs(link)]


def _left_out(link: Link) -> list[str]:
    """The stored keys that the reader takes, though its `load` is given only others."""
    fields = {read.field for read in link.pull.reads if not read.path} - {*link.pull.loaded_keys}
    outputs = (push for push in link.producer.pushes if push.via is PushVia.OUTPUT_KEY)
    return [push.key for push in outputs if push.content.saved and push.key in fields]


def _reads_only_plain_outputs(link: Link) -> bool:
    """A `multiple_outputs` dict may hold references under some of its keys only."""
    outputs = [push for push in link.producer.pushes if push.via is PushVia.OUTPUT_KEY]
    stored = [push.key for push in outputs if push.content.saved]
    fields = [read.field for read in link.pull.reads if not read.path]
    if link.push.via is not PushVia.RETURN or not stored or not fields:
        return False
    return not any(may_match(key, field or HOLE) for key in stored for field in fields)


def _describe(use: PullUse) -> Fault:
    link = _unloaded(use)[0]
    return Fault(
        f"{pulls(use)} from {quoted(link.producer.task_id)} and does not load it, so it gets the "
        "reference from `xcom_storage.save` instead of the data",
        _remedy(link),
        (Note(link.push.span, "saved here"),),
    )


def _remedy(link: Link) -> str:
    pull, load = link.pull, "xcom_storage.load"
    if pull.loaded_keys:
        return f"add {listed(_left_out(link))} to the `keys` of `{load}`"
    if pull.via is PullVia.CALL:
        return f"wrap the pull in `{load}(...)`"
    if pull.via is PullVia.ARGUMENT and pull.parameter and not (pull.nested or pull.transformed):
        return f"start the function with `{pull.parameter} = {load}({pull.parameter})`"
    return f"only Python code can call `{load}`: read the value in a task, and push what is needed"
