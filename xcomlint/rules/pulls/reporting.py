"""What the rules about pulls have in common: when to stay silent, and how to report."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import compress, filterfalse
from typing import NamedTuple

from xcomlint.model.dag import Pull, Task
from xcomlint.model.finding import Correction, Finding
from xcomlint.model.index import PullUse
from xcomlint.model.names import is_known
from xcomlint.model.reads import ANY_ERROR, Operation, Read
from xcomlint.model.span import Literal, Note
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.wording import NAMES_SHOWN, listed, quoted, value_of


class Fault(NamedTuple):
    message: str
    suggestion: str
    related: tuple[Note, ...] = ()
    corrections: tuple[Correction, ...] = ()


def corrected(
    literals: Iterable[Literal], wrong: str | None, *meant: str
) -> tuple[Correction, ...]:
    """Each way to put one of the names that may be meant in the place of the wrong one."""
    written = [each for each in literals if each.text == wrong]
    return tuple(Correction(each, name) for name in meant if is_known(name) for each in written)


def pull_findings(
    project: ProjectModel,
    code: str,
    is_faulty: Callable[[PullUse], bool],
    describe: Callable[[PullUse], Fault],
    *,
    is_expected: Callable[[PullUse], bool] | None = None,
    may_work: Callable[[PullUse], bool] = lambda _: True,
) -> Iterator[Finding]:
    """One finding for each site with a faulty use.

    Shared code may hold a pull that is meant for only some of its tasks, DAGs or ids. So where a
    site works for one use, the uses that expect to find nothing are let off. A use with a fault
    that another rule reports does not work, and `may_work` says so.
    """
    for site in project.pull_sites.values():
        uses = list(filter(is_faulty, site))
        if uses and sum(map(may_work, site)) > sum(map(may_work, uses)):
            uses = list(filterfalse(is_expected or is_optional, uses))
        if not uses:
            continue
        _, task, pull = uses[0]
        fault = describe(uses[0])
        also = [use for use in uses if use.task is task][1:NAMES_SHOWN]
        others = [describe(use) for use in also]
        notes = [each.message for each in others] + _other_users(site, uses)
        yield Finding(
            code,
            pull.span,
            fault.message,
            fault.suggestion,
            label="pulled here",
            related=fault.related,
            notes=tuple(note for note in dict.fromkeys(notes) if note != fault.message),
            uses=tuple(
                each.use._replace(producers=_ids_at_fault(each, is_faulty)) for each in uses
            ),
            corrections=_corrections(site, uses, [fault, *others]),
        )


def fault_findings(
    project: ProjectModel,
    code: str,
    fault_of: Callable[[PullUse], Fault | None],
    *,
    is_expected: Callable[[PullUse], bool] | None = None,
) -> Iterator[Finding]:
    """As `pull_findings`, for a rule that decides and describes in one step."""

    def describe(use: PullUse) -> Fault:
        fault = fault_of(use)
        assert fault is not None
        return fault

    def is_faulty(use: PullUse) -> bool:
        return fault_of(use) is not None

    return pull_findings(project, code, is_faulty, describe, is_expected=is_expected)


def _ids_at_fault(use: PullUse, is_faulty: Callable[[PullUse], bool]) -> tuple[str, ...]:
    """Of a list of ids, those that have the fault by themselves."""
    names = use.pull.task_ids or ()
    alone = (use._replace(pull=use.pull._replace(task_ids=(name,))) for name in names)
    return tuple(compress(names, map(is_faulty, alone))) if len(names) > 1 else ()


def _corrections(
    site: list[PullUse], faulty: list[PullUse], faults: list[Fault]
) -> tuple[Correction, ...]:
    """Shared code may work for some of its tasks, and a literal that they rely on must stay."""
    wrong = {id(use) for use in faulty}
    sound = (use.pull for use in site if id(use) not in wrong)
    needed = {each for pull in sound for each in pull.id_literals + pull.key_literals}
    offered = (each for fault in faults for each in fault.corrections)
    return tuple(dict.fromkeys(each for each in offered if each.literal not in needed))


def is_optional(use: PullUse) -> bool:
    """Whether the code is ready for a pull that finds nothing, or may not reach it."""
    pull = use.pull
    return pull.conditional or pull.has_default or pull.in_callback or allows_none(pull)


def allows_none(pull: Pull) -> bool:
    """Whether the code tests for None, or recovers from it. A test of the type does neither."""
    reads = (read for read in pull.reads if read.as_pulled)
    return pull.tested or any(map(_is_ready_for_none, reads))


def _is_ready_for_none(read: Read) -> bool:
    is_test = read.operation in (Operation.TEST_NONE, Operation.TEST_TRUTH)
    is_caught = not {ANY_ERROR, "TypeError", "AttributeError"}.isdisjoint(read.caught)
    return is_test or read.tests_equality or is_caught


def is_local(use: PullUse) -> bool:
    """Whether the pull happens, and looks only at the current run of its own DAG."""
    pull = use.pull
    return pull.dag_id is None and not pull.other_runs and not pull.unrendered


def searches_dag(use: PullUse) -> bool:
    """Whether the pull looks at all tasks, and all are known. On Airflow 3 that is XCM204."""
    dag = use.links.dag
    return use.pull.task_ids is None and dag.airflow_major != 3 and not dag.more_tasks


def ids_tried(use: PullUse) -> Collection[str]:
    """The ids of a list, or those that a loop puts into the same call one by one."""
    links, task, pull = use
    return links.ids_at.get((task.task_id, pull.span, pull.key), pull.task_ids or ())


def reader(use: PullUse) -> str:
    who = "a callback of task" if use.pull.in_callback else "task"
    return f"{who} {quoted(use.task.task_id)}"


def pulls(use: PullUse) -> str:
    """The start of a message: "task `load` pulls key `rows`"."""
    return f"{reader(use)} pulls {value_of(use.pull.key)}"


def from_tasks(pull: Pull) -> str:
    """The words " from `extract`", if the pull names a task."""
    return f" from {listed(pull.task_ids)}" if pull.task_ids else ""


def defined_here(task: Task) -> Note:
    return Note(task.span, f"task {quoted(task.task_id)} is defined here")


def _other_users(site: list[PullUse], faulty: list[PullUse]) -> list[str]:
    notes = []
    first = faulty[0].task.task_id
    if others := [use.task.task_id for use in faulty if use.task.task_id != first]:
        notes.append(f"the same pull also goes wrong in {listed(others)}")
    if len({use.links for use in site}) > 1:
        dags = listed(use.links.dag.dag_id for use in faulty)
        notes.append(f"several DAGs use this code; the fault is in {dags}")
    return notes
