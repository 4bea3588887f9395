"""The model, indexed once. A site is one place in the source, with all its uses."""

from functools import cached_property
from typing import NamedTuple

from xcomlint.model.dag import Dag, Pull, Push, PushVia, Task
from xcomlint.model.deployment import Deployment
from xcomlint.model.facts import Flow
from xcomlint.model.finding import Use, use_in
from xcomlint.model.grouping import grouped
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
    def tasks(self) -> list[TaskUse]:
        return [TaskUse(links, task) for links in self.graphs for task in links.dag.tasks]

    @cached_property
    def pushes(self) -> list[PushUse]:
        return [PushUse(*use, push) for use in self.tasks for push in use.task.pushes]

    @cached_property
    def pulls(self) -> list[PullUse]:
        return [PullUse(*use, pull) for use in self.tasks for pull in use.task.pulls]

    @cached_property
    def cross_dag_pulls(self) -> list[PullUse]:
        return [use for use in self.pulls if use.pull.dag_id is not None]

    @cached_property
    def push_sites(self) -> dict[Span, list[PushUse]]:
        """The keys of a `multiple_outputs` return are left out: the return stands for them."""
        whole = (use for use in self.pushes if use.push.via is not PushVia.OUTPUT_KEY)
        return dict(grouped((use.push.span, use) for use in whole))

    @cached_property
    def pull_sites(self) -> dict[Span, list[PullUse]]:
        """Pulls in code that no DAG was seen to use are left out: nothing is known of them."""
        used = (use for use in self.pulls if not use.links.dag.unused_code)
        return dict(grouped((use.pull.span, use) for use in used))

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
            for reader in self.cross_dag_pulls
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
        real = (links for links in self.graphs if not links.dag.unused_code)
        return grouped((links.dag.dag_id, links) for links in real if is_known(links.dag.dag_id))


def output_keys(use: PushUse) -> list[Push]:
    """The extra rows that `multiple_outputs` makes of a return."""
    if use.push.via is not PushVia.RETURN:
        return []
    pushes = use.task.pushes
    return [row for row in pushes if row.via is PushVia.OUTPUT_KEY and row.span == use.push.span]
