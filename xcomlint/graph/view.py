"""What every format shows of a DAG."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from xcomlint.graph.evidence import attach_findings, attach_sizes
from xcomlint.graph.measured import DagSizes
from xcomlint.graph.other_dags import join_other_dags
from xcomlint.graph.round_trips import RoundTrips, possible_round_trips
from xcomlint.graph.traffic import xcoms_of
from xcomlint.graph.unknowns import Unknowns
from xcomlint.graph.xcom import Status, Xcom
from xcomlint.model.dag import Dag, Task
from xcomlint.model.facts import Flow
from xcomlint.model.finding import Finding, Severity
from xcomlint.model.grouping import grouped
from xcomlint.model.index import Index
from xcomlint.model.links import Links
from xcomlint.model.names import display, is_known
from xcomlint.model.span import Note, Span
from xcomlint.report.plain import count


@dataclass
class DagView:
    dag: Dag
    xcoms: list[Xcom]
    findings: list[Finding]  # those that belong to no edge, such as a call that cannot work
    latency_ms: float | None = None
    whole: "DagView | None" = None  # set on a view that is narrowed to a task or key
    mentions: list[Note] = field(default_factory=list)  # other code that spells that task's id

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return {task.task_id: task for task in self.dag.tasks}

    @cached_property
    def findings_by_task(self) -> dict[str | None, list[Finding]]:
        found = defaultdict(list)
        for finding in self.findings:
            for task_id in {use.task_id for use in finding.uses}:
                found[task_id].append(finding)
        return dict(found)

    @cached_property
    def round_trips(self) -> list[RoundTrips]:
        """They are a whole run's, so a narrowed view has none."""
        return [] if self.whole else possible_round_trips(self.dag)

    @cached_property
    def gaps(self) -> list[Note]:
        """All that the analysis could not tell: of the tasks and edges, then of the XComs."""
        return list(dict.fromkeys([*self.dag.gaps, *self._xcom_gaps()]))

    @cached_property
    def cycle(self) -> list[str]:
        """Task ids that depend on each other in a ring, the first repeated last."""
        if not self.dag.complete:  # a pattern may stand for several tasks
            return []
        try:
            TopologicalSorter({task.task_id: task.upstream for task in self.dag.tasks}).prepare()
        except CycleError as error:
            return list(error.args[1])
        return []

    @cached_property
    def tally(self) -> dict[Status, int]:
        """How much trouble of each kind there is. A heavy push counts once, whoever reads it."""
        statuses = Counter(xcom.status for xcom in self.xcoms)
        errors = sum(finding.severity is Severity.ERROR for finding in self.findings)
        return {
            Status.BROKEN: statuses[Status.BROKEN] + errors + bool(self.cycle),
            Status.SECRET: len(
                {(xcom.producer, xcom.key) for xcom in self.xcoms if xcom.status is Status.SECRET}
            ),
            Status.HEAVY: len({(xcom.producer, xcom.key) for xcom in self.xcoms if xcom.heavy}),
            Status.UNKNOWN: len(self.gaps),
        }

    @property
    def summary(self) -> str:
        tasks = count(len((self.whole or self).dag.tasks), "task")
        tasks = f"{len(self.dag.tasks):,} of {tasks}" if self.whole else tasks
        trouble = (f"{number:,} {status}" for status, number in self.tally.items() if number)
        return ", ".join((tasks, *trouble))

    @property
    def unknowns(self) -> dict[str, Note]:
        """What each `N` stands for."""
        return {name: note for note, name in self._unknowns.names.items()}

    def times(self, task: Task) -> str:
        """A suffix: ` × 3` or ` × N` for a mapped task, else nothing."""
        if task.instances is None:
            return f" × {self._unknowns.mapping_name(task)}"
        return f" × {task.instances:,}" if task.mapped else ""

    def task_status(self, task: Task) -> Status:
        if task.task_id in self._faulty_tasks:
            return Status.BROKEN
        # What many tasks share, such as a callback, would colour the whole picture.
        own_gap = task.unseen_pulls and len(self._unseen_pulls[task.unseen_pulls]) == 1
        unknown = own_gap or not is_known(task.task_id)
        return Status.UNKNOWN if unknown else Status.PLAIN

    @cached_property
    def _unknowns(self) -> Unknowns:
        return Unknowns(self.dag)

    @cached_property
    def _unseen_pulls(self) -> dict[Note, list[str]]:
        tasks = (self.whole or self).dag.tasks
        return grouped((task.unseen_pulls, task.task_id) for task in tasks if task.unseen_pulls)

    @cached_property
    def _faulty_tasks(self) -> set[str | None]:
        faulty = (
            task_id
            for task_id, findings in self.findings_by_task.items()
            if any(each.severity is Severity.ERROR for each in findings)
        )
        return {*self.cycle, *faulty}

    def _xcom_gaps(self) -> Iterator[Note]:
        for xcom in self.xcoms:
            if xcom.status is Status.UNKNOWN:
                for pull in xcom.pulls:
                    named = ", ".join(f"`{name}`" for name in pull.task_ids or ()) or "any task"
                    text = f"`{xcom.consumer}` pulls from {named}: {xcom.uncertainty}"
                    yield Note(pull.span, display(text))
        for unseen, task_ids in self._unseen_pulls.items():
            who = (
                f"`{display(task_ids[0])}`" if len(task_ids) == 1 else count(len(task_ids), "task")
            )
            yield Note(unseen.span, f"{who} may pull more: {unseen.text}")


def build_views(
    dags: Sequence[Dag],
    findings: Sequence[Finding],
    sizes: Mapping[str, DagSizes],
    latency_ms: float | None = None,
    all_dags: Sequence[Dag] = (),
) -> list[DagView]:
    """`all_dags` may hold readers of the DAGs that are shown."""
    project = Index(Flow(tuple(all_dags or dags)))
    by_dag = grouped((use.dag_id, (finding, use)) for finding in findings for use in finding.uses)
    views = []
    for dag in dags:
        links = Links(dag)
        xcoms = xcoms_of(links)
        join_other_dags(xcoms, links, project)
        uses = [pair for pair in by_dag[dag.dag_id] if pair[1].dag in (None, dag.span)]
        attach_findings(xcoms, uses)
        attach_sizes(xcoms, sizes.get(dag.dag_id, {}), links)
        drawn = {(each.span, each.code) for xcom in xcoms for each in xcom.findings}
        others: dict[tuple[Span, str], Finding] = {}
        for finding, use in uses:
            if (site := (finding.span, finding.code)) not in drawn:
                earlier = others[site].uses if site in others else ()
                others[site] = finding._replace(uses=(*earlier, use))
        views.append(DagView(dag, xcoms, list(others.values()), latency_ms))
    return views


def worst_first(views: Sequence[DagView]) -> list[DagView]:
    def trouble(view: DagView) -> tuple[int, ...]:
        tally = view.tally
        largest = max((xcom.size.max_bytes for xcom in view.xcoms if xcom.size), default=0)
        errors = tally[Status.BROKEN] + tally[Status.SECRET]
        trips = sum(each.total.weight for each in view.round_trips[:1])
        heavy = tally[Status.HEAVY]
        return errors, largest if heavy else 0, heavy, tally[Status.UNKNOWN], trips

    return sorted(views, key=trouble, reverse=True)
