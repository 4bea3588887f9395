"""A reader uses a pulled value as a type that it never has.

A value arrives with the type that was pushed: JSON text stays text, a dict needs no `json.loads`,
and a Bash command gives text even when it prints a number. The results of a mapped task, and a
pull with a list of ids, arrive as one sequence. Where that is Airflow's lazy sequence, it is no
list: `json.dumps`, `+` and `.append` refuse it.

A use is not reported behind a test of the value's type, where a handler expects its error, or when
the project has an XCom backend of its own.

Bad:

```python
import json

@task
def export():
    return json.dumps({"folder": "march"})

@task
def announce(exported):
    print(exported["folder"])

with DAG("export"):
    announce(export())
```

Good:

```python
@task
def export():
    return {"folder": "march"}

@task
def announce(exported):
    print(exported["folder"])

with DAG("export"):
    announce(export())
```
"""

from collections.abc import Iterator
from functools import partial

from xcomlint.model.dag import PullVia
from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.links import Link
from xcomlint.model.reads import Need, Operation, Read
from xcomlint.model.value_type import SEQUENCES, Kind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.reporting import reader
from xcomlint.rules.reads.fits import WRONG_VALUE
from xcomlint.rules.reads.misfits import is_gathered, wrong_type
from xcomlint.rules.reads.phrases import action, described, part
from xcomlint.rules.reads.reporting import Misread, pushed_here, read_findings, sources_of
from xcomlint.rules.wording import literal, quoted

CODE = "XCM212"

_WRONG_RESULTS = {
    Operation.WRITE: "the text shows the sequence, not a value",
    Operation.OPERATOR: "the two are never equal",
}


def check(project: ProjectModel) -> Iterator[Finding]:
    return read_findings(project, CODE, partial(_judge, project))


def _judge(project: ProjectModel, use: PullUse, read: Read) -> Misread | None:
    if (error := wrong_type(project, use, read)) is None:
        return None
    sources, kind = sources_of(use, read), described(read)
    gathered = is_gathered(use, read)
    how = f"arrives as {kind}" + (f" of {_gathered_from(use)}" if gathered else "")
    return Misread(
        f"{part(use, read, sources)} {how}, but {reader(use)} {action(read)}: "
        + _outcome(use, read, error),
        _for_a_sequence(use, read, sources) if gathered else _for_one_value(read),
        f"this is {kind}",
        pushed_here(sources),
    )


def _gathered_from(use: PullUse) -> str:
    return "one value for each id" if use.pull.many else "all mapped instances' values"


def _outcome(use: PullUse, read: Read, error: str) -> str:
    if error == WRONG_VALUE:
        return _WRONG_RESULTS.get(read.operation, "it gets letters")
    # A read in a Python string has the span of that whole string, as its pull does.
    in_jinja = read.span == use.pull.span or not read.span.path.endswith(".py")
    return "the template fails" if in_jinja and use.pull.field else f"that raises {error}"


def _for_a_sequence(use: PullUse, read: Read, sources: list[Link]) -> str:
    _, task, pull = use
    if Kind.LAZY in read.subject.kinds and _works_on_a_list(read):
        return "make a list of it first, with `list(...)`"
    if pull.many and len(pull.task_ids or ()) == 1:
        return f"for the value itself, write `task_ids={literal(sources[0].producer.task_id)}`"
    if read.operation is Operation.WRITE and not task.mapped:
        return "write its values with `| join(' ')` or `| list`"
    if task.mapped and not pull.many and pull.via is not PullVia.ARGUMENT:
        return "for this instance's own value, add `map_indexes=ti.map_index` to the pull"
    mapping = f", or map {quoted(task.task_id)} over it with `.expand`" * pull.is_argument
    return f"loop over the values{mapping}"


def _works_on_a_list(read: Read) -> bool:
    is_method = read.operation is Operation.ATTRIBUTE and hasattr(list, read.name or "")
    return is_method or read.need is Need.JSON_VALUE or read.operand == (Kind.LIST,)


def _for_one_value(read: Read) -> str:
    kinds = read.subject.present
    if kinds == (Kind.JSON_TEXT,):
        return "push the value itself, as XCom encodes it, or decode it here with `json.loads`"
    if read.need is Need.JSON_TEXT or (read.name or "").endswith("eval"):
        return f"XCom has decoded it already, so leave {quoted(read.name or '')} out"
    if kinds == (Kind.TEXT,) and (Kind.NUMBER in read.operand or read.need is Need.NUMBER):
        return "convert it first, with `int(...)` or `float(...)`"
    if kinds == (Kind.DATE,):
        return "a date arrives as a date; for text, call `.isoformat()` on it"
    if kinds == (Kind.FRAME,) and read.operation is Operation.TEST_TRUTH:
        return "test `is None` or `.empty`"
    if kinds == (Kind.TUPLE,) and read.operation is Operation.ATTRIBUTE:
        return "a NamedTuple arrives as a plain tuple; push a dict, or take the item by position"
    if set(kinds) <= set(SEQUENCES) and read.field:
        return "take the field from each item, or push a dict"
    return "change the reader to fit the value, or push what it needs"
