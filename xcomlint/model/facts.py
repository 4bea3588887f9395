"""What the analysis learns from one file, and from all of them together."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from xcomlint.model.dag import Dag
from xcomlint.model.finding import Correction
from xcomlint.model.shared_dags import fullest_versions
from xcomlint.model.span import Note, Span


class ProblemKind(StrEnum):
    UNPARSABLE = "unparsable"
    OVER_LIMIT = "over-limit"


class Problem(NamedTuple):
    """A file that could not be analysed."""

    kind: ProblemKind
    span: Span
    cause: str
    python: str | None = None  # the version that refused its syntax
    newer_python: str | None = None  # one that has the syntax which the file seems to use


class MisuseKind(StrEnum):
    # A task's result used as a plain value while the file is parsed.
    TESTED = "tested"  # `if x`, `x == 1`: no error, and always the same answer
    RAISES = "raises"  # `len(x)`, `for _ in x`, `x[0]`, `x.get(...)`: the file fails to import
    TEMPLATE_DECODED = "template-decoded"  # `json.loads("{{ ti.xcom_pull(...) }}")`
    TEMPLATE_TAKEN_APART = "template-taken-apart"  # it is iterated or split
    # The same for the argument of a mapped group.
    GROUP_ARGUMENT_IN_TEXT = "group-argument-in-text"
    GROUP_ARGUMENT_TESTED = "group-argument-tested"
    GROUP_ARGUMENT_RAISES = "group-argument-raises"
    # A push or pull that cannot work; it is left out of the task's pushes and pulls.
    BAD_ARGUMENTS = "bad-arguments"  # raises TypeError: `task_id=`, no `value`, an operator as id
    KEY_AS_DAG_ID = "key-as-dag-id"  # `xcom_pull("a", "k")`
    NO_SUCH_METHOD = "no-such-method"  # a misspelt one, or `self.xcom_push` on Airflow 3
    BAD_KEY = "bad-key"  # `key=None`
    DATABASE = "database"  # `session.query(XCom)` on Airflow 3
    NO_OUTPUT_KEYS = "no-output-keys"  # the detail is what is returned under `multiple_outputs`
    DROPPED_ARGUMENT = "dropped-argument"  # an operator's `xcom_push=True`
    DROPPED_IN_3 = "dropped-in-3"  # its `provide_context=True`
    # A template with a pull that cannot give its value.
    TEMPLATE_SYNTAX = "template-syntax"
    TEMPLATE_NAME = "template-name"  # an undefined name or filter
    OUTSIDE_BRACES = "outside-braces"  # the detail is the filter or subscript
    # A call that does not fit the function of its task or group.
    CALL_STOPS_FILE = "call-stops-file"
    CALL_FAILS_TASK = "call-fails-task"
    GROUP_ARGUMENTS = "group-arguments"
    OTHER_INTERPRETER = "other-interpreter"  # it needs `ti`, and runs in a virtualenv
    CALLABLE_IS_CALLED = "callable-is-called"  # `python_callable=load()`
    # A function under `@task` that is used as a plain one; the detail names it.
    TASK_CALLED_IN_TASK = "task-called-in-task"
    TASK_AS_CALLABLE = "task-as-callable"
    TASK_NOT_CALLED = "task-not-called"
    # Mapping that is wrong whatever the tasks push.
    BAD_MAPPING = "bad-mapping"
    NESTED_TASK = "nested-task"  # the detail is the mapped group around it
    NESTED_GROUP = "nested-group"
    # Code that `--fix` wrote, without the module that goes with it.
    NO_STORAGE_MODULE = "no-storage-module"  # the detail is the imported name
    NO_STORAGE_FUNCTION = "no-storage-function"


WRONG_IN_ANY_DAG = (
    MisuseKind.BAD_ARGUMENTS,
    MisuseKind.NO_SUCH_METHOD,
    MisuseKind.BAD_KEY,
    MisuseKind.DATABASE,
    MisuseKind.NO_OUTPUT_KEYS,
    MisuseKind.TEMPLATE_SYNTAX,
)


class Misuse(NamedTuple):
    kind: MisuseKind
    span: Span
    detail: str  # what was done, as a clause: "it is iterated", "`task_id=` is not a parameter"
    dag_id: str | None = None
    task_id: str | None = None  # whose result is used, or which task makes the call
    dag: Span | None = None  # where that DAG is made
    instead: str = ""  # what to write, where the place itself tells more than its kind does
    related: tuple[Note, ...] = ()
    corrections: tuple[Correction, ...] = ()
    unused_code: Span | None = None  # as on Dag


class Setting(NamedTuple):
    """One Airflow option in a deployment file, however that file spells it."""

    section: str  # lower case, as in airflow.cfg: "common.io"
    option: str
    value: str | None  # None when it comes from elsewhere, as `${NAME}` does
    span: Span
    for_tests: bool = False  # its file sets up the project's tests, not a deployment
    from_airflow_1: bool = False  # its file is the airflow.cfg that Airflow 1.10 wrote


class FileFacts(NamedTuple):
    """The result of analysing one entry file. Spans may lie in any file that it uses."""

    path: str
    dags: tuple[Dag, ...] = ()
    misuses: tuple[Misuse, ...] = ()
    problems: tuple[Problem, ...] = ()
    settings: tuple[Setting, ...] = ()
    used: tuple[Span, ...] = ()  # each `def` and `class` that was run on the way to a real DAG
    left_to_others: tuple[Span, ...] = ()  # unused code not followed, as other files use it
    called: tuple[Note, ...] = ()  # task functions also called directly: their `def`, and name
    unread: tuple[Note, ...] = ()  # calls that build DAGs which cannot be seen, and why
    files: tuple[str, ...] = ()  # every file read, this one included
    inputs: Mapping[str, str] = {}  # the key and the `Disk.fingerprint` of all it relies on


class Flow(NamedTuple):
    """Everything that rules see."""

    dags: tuple[Dag, ...] = ()
    misuses: tuple[Misuse, ...] = ()
    problems: tuple[Problem, ...] = ()
    settings: tuple[Setting, ...] = ()
    called: tuple[Note, ...] = ()


def merge(files: Iterable[FileFacts]) -> Flow:
    """Join files in any order. Unused task code gives way to a real DAG that uses it."""
    ordered = sorted(files, key=lambda facts: facts.path)
    used = {span for facts in ordered for span in facts.used}
    dags = (dag for facts in ordered for dag in facts.dags)
    misuses = (each for facts in ordered for each in facts.misuses)
    return Flow(
        dags=fullest_versions(
            [dag for dag in dags if used.isdisjoint((dag.unused_code, dag.factory))]
        ),
        misuses=tuple(dict.fromkeys(each for each in misuses if each.unused_code not in used)),
        problems=tuple(dict.fromkeys(each for facts in ordered for each in facts.problems)),
        settings=tuple(each for facts in ordered for each in facts.settings),
        called=tuple(dict.fromkeys(each for facts in ordered for each in facts.called)),
    )
