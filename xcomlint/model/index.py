"""The model, indexed once. A site is one place in the source, with all its uses."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from xcomlint.model.dag import Dag, Pull, Push, PushVia, Task
from xcomlint.model.deployment import Deployment
from xcomlint.model.facts import Flow
from xcomlint.model.finding import Use, use_in
from xcomlint.model.links import Links
from xcomlint.model.names import is_known
from xcomlint.model.span import Span


class TaskUse(NamedTuple):
    """A task in its DAG."""

    links: Links
    task: Task

    @property
    def dag(self) -> Dag:
        return self.links.dag

    @property
    def identity(self) -> tuple[Links, str]:
        return self.links, self.task.task_id


class PushUse(NamedTuple):
    """A push as one task of one DAG runs it."""

    links: Links
    task: Task
    push: Push

    @property
    def use(self) -> Use:
        return use_in(self.links.dag, self.task, self.push)


class PullUse(NamedTuple):
    """A pull as one task of one DAG runs it."""

    links: Links
    task: Task
    pull: Pull

    @property
    def use(self) -> Use:
        return use_in(self.links.dag, self.task, self.pull)


class Index:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.deployment = Deployment(flow.settings)
        self.graphs = [
            Links(dag) for dag in sorted(flow.dags, key=lambda dag: bool(dag.unused_code))
        ]

    @cached_property
    def push_sites(self) -> list[list[PushUse]]:
        """The keys of a `multiple_outputs` return are left out: the return stands for them."""
        sites: dict[Span, list[PushUse]] = defaultdict(list)
        for links in self.graphs:
            for task in links.dag.tasks:
                for push in task.pushes:
                    if push.via is not PushVia.OUTPUT_KEY:
                        sites[push.span].append(PushUse(links, task, push))
        return list(sites.values())

    @cached_property
    def pull_sites(self) -> list[list[PullUse]]:
        """Pulls in code that no DAG was seen to use are left out: nothing is known of them."""
        sites: dict[Span, list[PullUse]] = defaultdict(list)
        for links in self.graphs:
            for task in () if links.dag.unused_code else links.dag.tasks:
                for pull in task.pulls:
                    sites[pull.span].append(PullUse(links, task, pull))
        return list(sites.values())

    def dags_with_id(self, dag_id: str) -> list[Links]:
        """The real DAGs that are known to have this very id."""
        return self._by_dag_id.get(dag_id, [])

    def readers(self, use: PushUse) -> list[PullUse]:
        """Every pull, in any DAG, that may read the value or one of its output keys."""
        links, task, push = use
        rows = [push, *output_keys(use)]
        near = [
            PullUse(links, link.consumer, link.pull)
            for row in rows
            for link in links.readers(task, row)
        ]
        far = [
            reader
            for reader in self._cross_dag_pulls
            if any(
                link.producer is task and link.push in rows
                for link in links.sources_from_outside(reader.task, reader.pull)
            )
        ]
        return near + far

    def is_unread(self, use: PushUse) -> bool:
        """Whether it is certain that no task in the project reads the value."""
        return not (use.links.has_unseen_readers or self.readers(use))

    @cached_property
    def _by_dag_id(self) -> dict[str, list[Links]]:
        found = defaultdict(list)
        for links in self.graphs:
            if is_known(links.dag.dag_id) and not links.dag.unused_code:
                found[links.dag.dag_id].append(links)
        return found

    @cached_property
    def _cross_dag_pulls(self) -> list[PullUse]:
        return [
            PullUse(links, task, pull)
            for links in self.graphs
            for task in links.dag.tasks
            for pull in task.pulls
            if pull.dag_id is not None and not pull.unrendered
        ]


def output_keys(use: PushUse) -> list[Push]:
    """The extra rows that `multiple_outputs` makes of a return."""
    if use.push.via is not PushVia.RETURN:
        return []
    pushes = use.task.pushes
    return [row for row in pushes if row.via is PushVia.OUTPUT_KEY and row.span == use.push.span]
