"""Which fault a read has, if any. Deciding it in one place gives each fault one code."""

from xcomlint.model.dag import Indexes
from xcomlint.model.index import PullUse
from xcomlint.model.reads import Guard, Operation, Read
from xcomlint.model.value_type import SEQUENCES, TEXTS, Kind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.lookups import named_tasks
from xcomlint.rules.reads.absence import gap_in
from xcomlint.rules.reads.codec import may_differ
from xcomlint.rules.reads.fields import FieldFault, field_fault
from xcomlint.rules.reads.fits import NUMBERS, WRONG_VALUE, error_on_all, is_caught
from xcomlint.rules.reads.rendered import breaks_as_text
from xcomlint.rules.reads.reporting import listed_producer, sources_of


def wrong_type(project: ProjectModel, use: PullUse, read: Read) -> str | None:
    """The error of a read that fails on every type that the value can have."""
    error = (
        error_on_all(read, read.subject.present)
        or _never_equal(use, read)
        or _in_brackets(use, read)
    )
    if error is None or is_caught(read, error) or Guard.TYPE in read.guards:
        return None
    if error == "KeyError" and (Guard.FIELD in read.guards or field_fault(use, read)):
        return None
    if not _is_as_modelled(use, read) or may_differ(project, use, read):
        return None
    if any(link.producer.wrapped for link in sources_of(use, read)):
        return None
    return None if breaks_as_text(use.pull.reads, read) else error


def missing_field(project: ProjectModel, use: PullUse, read: Read) -> FieldFault | None:
    fault = field_fault(use, read)
    if fault is None or not _is_as_modelled(use, read):
        return None
    wrapped = any(link.producer.wrapped for link in sources_of(use, read))
    # A wrapper or a backend may change the dict, so then only a misspelt field is reported.
    may_be_changed = wrapped or may_differ(project, use, read)
    return fault if not may_be_changed or (fault.misspelt and not fault.by_number) else None


def is_gathered(use: PullUse, read: Read) -> bool:
    """Whether the subject is the sequence that Airflow makes of several rows."""
    if read.path or not set(read.subject.present) <= set(SEQUENCES):
        return False
    one = use.pull.map_indexes is Indexes.ONE
    return use.pull.many or (not one and any(each.mapped for each in named_tasks(use)))


def _is_as_modelled(use: PullUse, read: Read) -> bool:
    """Whether Airflow gathers the rows as the model does. Some cases differ by version."""
    links, task, pull = use
    sources, major = sources_of(use, read), links.dag.airflow_major
    if not sources:
        return False
    if listed_producer(use, read) and major != 3:
        # A task without a row is left out of the list, and the later values move up.
        tasks = named_tasks(use)
        alike = len({link.push.content.arrives.kinds for link in links.sources(task, pull)}) == 1
        gaps = (gap_in(use, each) for each in tasks)
        return (alike and not read.field) or not any(gaps)
    if pull.many or major == 2 or not any(link.producer.mapped for link in sources):
        return True
    if pull.map_indexes is Indexes.NONE:
        return False
    is_lazy = pull.is_argument and not any(link.producer.mapped_group for link in sources)
    return (
        is_lazy or bool(pull.map_indexes) or all(link.producer.instances != 1 for link in sources)
    )


def _in_brackets(use: PullUse, read: Read) -> str | None:
    """A list of one id, written into a template as if it were that task's value."""
    of_one = read.operation is Operation.WRITE and read.subject.length == 1
    return WRONG_VALUE if of_one and use.pull.many and is_gathered(use, read) else None


def _never_equal(use: PullUse, read: Read) -> str | None:
    """A comparison with a constant of another type, unless one of the right type goes with it."""
    if not read.tests_equality:
        return None
    comparisons = (
        each for each in use.pull.reads if each.path == read.path and each.tests_equality
    )
    return WRONG_VALUE if all(_differs(use, each) for each in comparisons) else None


def _differs(use: PullUse, read: Read) -> bool:
    kinds, other = set(read.subject.present), set(read.operand)
    if not kinds:
        return False
    if kinds <= set(TEXTS):
        return other <= set(NUMBERS) or (
            kinds == {Kind.JSON_TEXT} and other <= {Kind.LIST, Kind.DICT}
        )
    if kinds <= set(NUMBERS):
        spelt = read.literal.text if read.literal else ""
        return spelt.isdigit() or spelt.lower() in ("true", "false")
    if kinds <= {*SEQUENCES, Kind.DICT} and other == {Kind.NUMBER}:
        return True
    return is_gathered(use, read) and other <= {*NUMBERS, *TEXTS}
