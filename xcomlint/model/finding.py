"""What a rule reports."""

from enum import StrEnum
from typing import NamedTuple

from xcomlint.model.dag import Dag, Pull, Push, Task, VariableUse
from xcomlint.model.span import Literal, Note, Span


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Category(StrEnum):
    """What a finding is about. Its value is the first digit of the code."""

    FILE = "0"  # a file that could not be analysed
    PAYLOAD = "1"
    BROKEN = "2"  # a push, pull or use that fails or gives the wrong value
    HABIT = "3"
    SECRET = "4"
    SETTING = "5"


class Use(NamedTuple):
    """One task of one DAG that has the fault of a finding."""

    dag_id: str | None  # None in task code that no DAG was seen to use
    task_id: str | None
    site: Push | Pull | VariableUse | None = None
    dag: Span | None = None  # where the DAG is made, as two files can give one id
    producers: tuple[str, ...] = ()  # the ids at fault, if only some of a pull's ids are

    @property
    def wrapper_returns(self) -> tuple[Span, ...]:
        return self.site.wrapper_returns if isinstance(self.site, Push) else ()


def use_in(dag: Dag, task: Task, site: Push | Pull | VariableUse | None = None) -> Use:
    return Use(None if dag.unused_code else dag.dag_id, task.task_id, site, dag.span)


class FixStatus(NamedTuple):
    """Whether `--fix` can clear a finding."""

    available: bool
    text: str  # what the fix does, or why it is declined
    span: Span | None = None  # the line behind a refusal
    unsafe: bool = False  # changes behaviour on purpose, so it needs `--unsafe-fixes`
    change: str = ""  # the line of the push as the fix writes it, without indentation
    step: str = ""  # what to do about a refusal


class Correction(NamedTuple):
    """A "did you mean" as an edit. It is a guess, so only a person applies it, in an editor."""

    literal: Literal
    text: str  # what should stand between the quotes


class Finding(NamedTuple):
    code: str
    span: Span
    message: str  # one line
    suggestion: str
    label: str = ""  # a few words beside the excerpt of `span`: "pushed here"
    trail: tuple[Note, ...] = ()  # how the value got to `span`, the origin first
    related: tuple[Note, ...] = ()  # other places: readers, the producer
    notes: tuple[str, ...] = ()
    uses: tuple[Use, ...] = ()  # the message speaks of the first
    fix: FixStatus | None = None
    corrections: tuple[Correction, ...] = ()  # to choose from, the likeliest first

    @property
    def category(self) -> Category:
        return category_of(self.code)

    @property
    def severity(self) -> Severity:
        return severity_of(self.code)

    @property
    def dag_id(self) -> str | None:
        return self.uses[0].dag_id if self.uses else None

    @property
    def task_id(self) -> str | None:
        return self.uses[0].task_id if self.uses else None

    @property
    def key(self) -> str | None:
        site = self.uses[0].site if self.uses else None
        return site.name if isinstance(site, VariableUse) else site.key if site else None


def category_of(code: str) -> Category:
    return Category(code[3])


def severity_of(code: str) -> Severity:
    errors = (Category.FILE, Category.BROKEN, Category.SECRET)
    return Severity.ERROR if category_of(code) in errors else Severity.WARNING
