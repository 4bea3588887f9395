"""From the reads of every pull to findings on those that go wrong."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from xcomlint.model.dag import Indexes, PullVia, Task
from xcomlint.model.finding import Correction, Finding
from xcomlint.model.index import PullUse
from xcomlint.model.links import Link
from xcomlint.model.names import is_known
from xcomlint.model.reads import Guard, Read
from xcomlint.model.span import Note, Span
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.reporting import is_local
from xcomlint.rules.wording import NAMES_SHOWN, listed, quoted


class Misread(NamedTuple):
    message: str
    suggestion: str
    label: str
    related: tuple[Note, ...] = ()
    corrections: tuple[Correction, ...] = ()


Judge = Callable[[PullUse, Read], Misread | None]


def read_findings(project: ProjectModel, code: str, judge: Judge) -> Iterator[Finding]:
    """One finding for each line on which the reads of a pull go wrong.

    Shared code may hold a read that is meant for only some of the values that reach it. So a
    read under a condition is let off if it works for any of them.
    """
    faulty: dict[Span, list[tuple[PullUse, Read, Misread]]] = defaultdict(list)
    working: set[tuple[Span, str, str | None]] = set()
    for use in (use for site in project.pull_sites.values() for use in site):
        for read in use.pull.reads:
            if misread := judge(use, read):
                faulty[read.span].append((use, read, misread))
            else:
                working.add(_identity(read))
    reported: set[tuple[str, int, str]] = set()
    for span, faults in faulty.items():
        kept = [
            (use, misread)
            for use, read, misread in faults
            if Guard.CONDITION not in read.guards or _identity(read) not in working
        ]
        # A field that is missing is a fault of its own; a wrong type is one for the whole line.
        if kept and (line := (span.path, span.line, kept[0][1].label)) not in reported:
            reported.add(line)
            yield _finding(code, span, kept)


def _identity(read: Read) -> tuple[Span, str, str | None]:
    return read.span, read.operation, read.name


def _finding(code: str, span: Span, faults: list[tuple[PullUse, Misread]]) -> Finding:
    first, misread = faults[0]
    others = [use.task.task_id for use, _ in faults if use.task.task_id != first.task.task_id]
    pulled = Note(first.pull.span, f"pulled by {quoted(first.task.task_id)} here")
    is_apart = (pulled.span.path, pulled.span.line) != (span.path, span.line)
    return Finding(
        code,
        span,
        misread.message,
        misread.suggestion,
        label=misread.label,
        related=(*misread.related, *[pulled] * is_apart),
        notes=(f"the same code also goes wrong in {listed(others)}",) * bool(others),
        uses=tuple(dict.fromkeys(use.use for use, _ in faults)),
        corrections=misread.corrections,
    )


def sources_of(use: PullUse, read: Read) -> list[Link]:
    """The pushes whose value is read. None of them, unless they are all that can arrive."""
    links, consumer, pull = use
    names = pull.task_ids
    if not is_local(use) or pull.key is None or not is_known(pull.key):
        return []
    if pull.map_indexes is Indexes.UNKNOWN or (is_for_mapping(use) and not read.path):
        return []
    if links.dag.more_tasks and not (names and all(name in links.by_id for name in names)):
        return []
    sources = list(links.sources(consumer, pull))
    if names is None:  # which row such a pull gets depends on the version and on the timing
        return (
            []
            if any(link.producer.mapped or link.producer is consumer for link in sources)
            else sources
        )
    if (producer := listed_producer(use, read)) is not None:
        return [link for link in sources if link.producer is producer]
    return sources


def is_for_mapping(use: PullUse) -> bool:
    """Whether Airflow, and not the reader, goes through the items of the value."""
    return use.pull.via is PullVia.EXPAND or use.pull.transformed


def listed_producer(use: PullUse, read: Read) -> Task | None:
    """The task whose place in a list of ids the read looks into."""
    links, _, pull = use
    if not (pull.many and pull.task_ids and read.path and read.path[0].isdigit()):
        return None
    return links.by_id.get(pull.task_ids[int(read.path[0])])


def pushed_here(sources: list[Link]) -> tuple[Note, ...]:
    notes = (
        Note(link.push.span, f"pushed by {quoted(link.producer.task_id)} here") for link in sources
    )
    return tuple(dict.fromkeys(notes))[:NAMES_SHOWN]
