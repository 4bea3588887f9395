"""DAGs, their tasks, and what each task pushes and pulls. Ids and keys are names (names.py)."""

from enum import StrEnum
from typing import NamedTuple

from xcomlint.model.choices import Choice
from xcomlint.model.memory import MemoryUse
from xcomlint.model.names import HOLE, RETURN_KEY
from xcomlint.model.outcomes import Running, When
from xcomlint.model.payload import Content
from xcomlint.model.reads import Read
from xcomlint.model.runs import Schedule, Trigger
from xcomlint.model.span import Literal, Note, Span

SINGLE_BRACES = "it has single braces, as an f-string or `.format` leaves of double ones"
"""One cause for `Pull.unrendered`."""


class PushVia(StrEnum):
    RETURN = "return"  # a `return` statement, or the body of a lambda
    CALL = "call"  # `xcom_push` or `XCom.set`
    OUTPUT_KEY = "output-key"  # one key of a `multiple_outputs` return; has that return's span
    OPERATOR = "operator"  # a library operator's own push; has the span of the operator call


class Push(NamedTuple):
    """A place that stores a row. A `return None`, or one that is not stored, is no push."""

    span: Span
    via: PushVia
    key: str = RETURN_KEY
    content: Content = Content()
    expression: str = ""  # the source text of the pushed value
    function: Span | None = None  # the `def` or lambda that holds the push
    wrapper_returns: tuple[Span, ...] = ()  # where a team's decorator hands this `return` on
    loop: Note | None = None  # the data-sized loop that it runs in
    repeats: bool = False  # runs an unknown number of times
    times: int = 1  # how often it runs otherwise, as in a loop over a known list
    key_literals: tuple[Literal, ...] = ()  # where the push itself spells its key
    when: When = When.ALWAYS


class PullVia(StrEnum):
    CALL = "call"  # `xcom_pull` or `XCom.get_one` in Python code
    ARGUMENT = "argument"  # a task's result or `.output` given to a task or template field
    EXPAND = "expand"  # `.expand(k=x)` or `.expand_kwargs(x)`: each instance gets one item
    TEMPLATE = "template"  # Jinja, in an argument or a template file
    FORMATTED = "formatted"  # `f"{op.output}"`, which becomes Jinja and adds no edge


class Indexes(StrEnum):
    """What a pull gives as `map_indexes`."""

    ONE = "one"
    SEVERAL = "several"
    NONE = "none"  # `map_indexes=None`
    UNKNOWN = "unknown"


class Pull(NamedTuple):
    """A place that reads rows. Its span is the call, the argument, or the template's string."""

    span: Span
    via: PullVia
    task_ids: tuple[str, ...] | None  # None when the call names no task
    key: str | None = RETURN_KEY  # None for `key=None`: any key
    many: bool = False  # `task_ids` is a list, so the result is one
    dag_id: str | None = None  # set only when the pull may name another DAG
    other_runs: bool = False  # `include_prior_dates` or `run_id` may be set
    prior_dates: bool = False  # `include_prior_dates` is surely set
    names_run: bool = False  # the call gives `run_id`, or may be made on another task instance
    map_indexes: Indexes | None = None
    default: str | None = None  # its `default`, if that is not None: as Python, or "..."
    has_default: bool = False  # the call gives `default`, or asks all its upstream tasks
    function: Span | None = None  # the `def` that holds a CALL, or that receives the argument
    field: str | None = None  # the operator argument that holds it: "op_kwargs", "sql"
    parameter: str | None = None  # the named parameter of `function` that gets the value
    keyword: str | None = None  # the keyword under which `function` is called with it
    position: int | None = None  # or the first place among its arguments that it may have
    nested: bool = False  # sits inside a list, dict or longer string given as that parameter
    transformed: bool = False  # goes through `.map`, `.zip` or `.concat`
    unrendered: str | None = None  # why this template is never rendered; then it reads nothing
    loaded_keys: tuple[str, ...] = ()  # those that `xcom_storage.load` fetches; a hole for all
    tested: bool = False  # its template tests the value, or it is one reading of several
    ignored: bool = False  # an argument that the function never reads: it only orders the tasks
    in_callback: bool = False
    after_own_push: bool = False  # this try may already have pushed that key itself
    sees_own_push: bool = False  # it surely has
    conditional: bool = False  # runs only on some paths through the task
    loop: Note | None = None  # as on Push
    repeats: bool = False
    times: int = 1
    id_literals: tuple[Literal, ...] = ()  # where the pull itself spells its task ids
    key_literals: tuple[Literal, ...] = ()
    reads: tuple[Read, ...] = ()  # what is done with the value, in the order that it is done

    @property
    def is_argument(self) -> bool:
        """Whether Airflow resolves a task's result here, as opposed to running `xcom_pull`."""
        return self.via in (PullVia.ARGUMENT, PullVia.EXPAND)


class Runs(StrEnum):
    """What a task executes, and so what becomes of a `return`."""

    FUNCTION = "function"  # `@task`, PythonOperator: the return is stored
    ISOLATED = "isolated"  # virtualenv, external Python, Docker, Kubernetes, Spark
    BRANCH = "branch"
    SHORT_CIRCUIT = "short-circuit"
    SENSOR = "sensor"
    COMMAND = "command"  # `@task.bash`, `@task.sql`: the function returns what to run
    CUSTOM = "custom"  # an operator class of the project
    LIBRARY = "library"  # any other operator


class VariableUse(NamedTuple):
    span: Span
    name: str
    writes: bool
    masked: bool = False  # its name makes Airflow hide its value, which XCom would show


class MappedOver(NamedTuple):
    """One value of another task that `.expand`, `.expand_kwargs` or `.map` is given."""

    span: Span  # that call
    method: str
    producer: str
    pushed: Note
    by_operator: bool  # a library's operator pushes it
    refused: str | None  # what it is, if the method cannot take that: "text"
    length: int | None  # how many items it has at least


class Task(NamedTuple):
    task_id: str
    span: Span  # the call that creates it
    operator: str  # "PythonOperator", "@task.branch"
    runs: Runs
    upstream: tuple[str, ...] = ()  # direct
    pushes: tuple[Push, ...] = ()
    pulls: tuple[Pull, ...] = ()
    variables: tuple[VariableUse, ...] = ()  # in the order they run
    memory: tuple[MemoryUse, ...] = ()
    mapped_over: tuple[MappedOver, ...] = ()
    trigger: Trigger | None = None
    conf_reads: tuple[Read, ...] = ()  # of the fields of its run's `conf`, which a trigger may set
    choices: tuple[Choice, ...] = ()  # all that it can return, if it is a branch
    running: Running = Running()
    function: Span | None = None  # the `def` or lambda of its callable, or of `execute`
    function_name: str | None = None
    callbacks: tuple[Span, ...] = ()  # the functions that get its context: callbacks and hooks
    group: str | None = None  # the full id of the innermost task group
    mapped: bool = False  # by `.expand`, its own or a group's
    mapped_group: str | None = None  # the innermost group that is mapped
    instances: int | None = 1  # None when mapped over a value known only at run time
    do_xcom_push: bool | None = True  # None, here and below, when unknown
    multiple_outputs: bool | None = False
    # Why it may push more than `pushes`: an uncatalogued operator, `ti` handed to unseen code.
    unseen_pushes: Note | None = None
    unseen_pulls: Note | None = None  # likewise
    lacks_only_templates: bool = False  # `unseen_pulls` is only for files that were not found
    wrapped: Note | None = None  # another decorator or wrapper stands between task and function


class Dag(NamedTuple):
    dag_id: str
    path: str  # the file that Airflow would load to get it
    span: Span
    tasks: tuple[Task, ...] = ()  # each after its upstream tasks, unless the edges form a cycle
    groups: tuple[str, ...] = ()  # the full id of each task group
    gaps: tuple[Note, ...] = ()  # why its tasks or edges are not certain
    more_tasks: bool = False  # it may hold tasks whose ids match no name in `tasks`
    unseen_ids: tuple[str, ...] = (HOLE,)  # patterns that the ids of those fit
    more_edges: bool = False  # it may hold edges beyond each task's `upstream`
    airflow_major: int | None = None
    airflow_version: tuple[int, ...] = ()  # as far as a pin or an option gives it
    schedule: Schedule = Schedule()
    max_active_runs: int | None = None
    # Set on a stand-in that holds task code no DAG was seen to use, such as an operator class
    # in a plugin: the span of that `def` or `class`. Only rules about pushed values apply.
    unused_code: Span | None = None
    factory: Span | None = None  # the function that returns it, if no file was seen to call that
    imported_from: tuple[str, ...] = ()  # the other files that build it, its maker first
    functions: tuple[Note, ...] = ()  # those whose name its tasks use as if it were a task's id

    @property
    def complete(self) -> bool:
        return not self.gaps
