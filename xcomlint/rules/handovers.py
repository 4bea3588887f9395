"""Variables that carry a value from one task to a later one, and serve nothing else."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from xcomlint.model.dag import Task, VariableUse
from xcomlint.model.links import Links
from xcomlint.model.names import is_known
from xcomlint.model.span import Span
from xcomlint.rules.project import ProjectModel


class TaskVariable(NamedTuple):
    """A read or write of a Variable, as one task of one DAG makes it."""

    links: Links
    task: Task
    use: VariableUse


ByName = dict[str, list[TaskVariable]]


def handovers(project: ProjectModel) -> Iterator[tuple[TaskVariable, list[TaskVariable]]]:
    """Each place that writes such a Variable, with the reads downstream of it."""
    writes, reads = _accesses(project)
    reported: set[Span] = set()
    for name, writers in writes.items():
        if not is_known(name) or writers[0].use.masked:
            continue
        # If a read can come before the write, the Variable is meant to last between runs.
        if all(any(_precedes(write, read) for write in writers) for read in reads[name]):
            for write in (each for each in writers if each.use.span not in reported):
                if later := [read for read in reads[name] if _precedes(write, read)]:
                    reported.add(write.use.span)
                    yield write, later


def _accesses(project: ProjectModel) -> tuple[ByName, ByName]:
    """All writes, and the reads that do not follow a write in their own task."""
    writes: ByName = defaultdict(list)
    reads: ByName = defaultdict(list)
    for links in project.graphs:
        for task in links.dag.tasks:
            written = set()
            for use in task.variables:
                if use.writes:
                    written.add(use.name)
                    writes[use.name].append(TaskVariable(links, task, use))
                elif use.name not in written:
                    reads[use.name].append(TaskVariable(links, task, use))
    return writes, reads


def _precedes(write: TaskVariable, read: TaskVariable) -> bool:
    return write.links is read.links and write.links.is_upstream(write.task, read.task)
