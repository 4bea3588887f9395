"""A reader takes a field that the pushed dict never has.

In Python the subscript raises `KeyError`; in a template the task fails on an undefined value. The
dict's fields must all be known from the source, on every path of its producer. `.get`, `in` and
Jinja's `default` say that a field may be absent, so they count only when the name is a near miss
of a real one.

JSON has only text keys, so the key `404` arrives as `"404"`. In Jinja, `value.items` is the dict's
method even if it has a field of that name; write `value['items']`.

Bad:

```python
@task
def copy_rows():
    return {"table": "orders", "row_count": 310}

@task
def report(copied):
    print(copied["rows_count"])

with DAG("copy"):
    report(copy_rows())
```

Good:

```python
@task
def copy_rows():
    return {"table": "orders", "row_count": 310}

@task
def report(copied):
    print(copied["row_count"])

with DAG("copy"):
    report(copy_rows())
```
"""

from collections.abc import Iterator
from functools import partial

from xcomlint.model.finding import Correction, Finding
from xcomlint.model.index import PullUse
from xcomlint.model.reads import Operation, Read
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.reporting import reader
from xcomlint.rules.reads.fields import FieldFault
from xcomlint.rules.reads.misfits import missing_field
from xcomlint.rules.reads.phrases import part
from xcomlint.rules.reads.reporting import Misread, pushed_here, read_findings, sources_of
from xcomlint.rules.wording import listed, literal, quoted

CODE = "XCM213"


def check(project: ProjectModel) -> Iterator[Finding]:
    return read_findings(project, CODE, partial(_judge, project))


def _judge(project: ProjectModel, use: PullUse, read: Read) -> Misread | None:
    if (fault := missing_field(project, use, read)) is None:
        return None
    sources = sources_of(use, read)
    message, suggestion = _explain(fault, read, part(use, read, sources))
    meant = None if fault.by_number else fault.meant
    return Misread(
        f"{reader(use)} {message}",
        suggestion,
        f"no field {quoted(read.name)}" if read.name and not fault.hidden else "not the field",
        pushed_here(sources),
        (Correction(read.literal, meant),) if read.literal and meant else (),
    )


def _explain(fault: FieldFault, read: Read, source: str) -> tuple[str, str]:
    name = read.name or ""
    takes = read.operation is Operation.SUBSCRIPT
    verb, within = ("takes", f"from {source}") if takes else ("looks for", f"in {source}")
    if fault.hidden:
        return (
            f"reads `.{name}` of {source} in a template, which gives the dict's method and not "
            "its field of that name",
            f"write `['{name}']`",
        )
    if fault.by_number:
        return (
            f"{verb} {f'key {name}' if name else 'a number as the key'} {within}, but all keys "
            "of a dict arrive as text",
            f"write `{literal(name)}`" if name else "convert the key with `str(...)`",
        )
    fields = listed(each.name for each in read.subject.fields)
    return (
        f"{verb} field {quoted(name)} {within}, a dict that has only {fields}",
        f"did you mean {quoted(fault.meant)}?"
        if fault.meant
        else "add the field where the dict is pushed, or read it with `.get`",
    )
