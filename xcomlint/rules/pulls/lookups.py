"""The DAG that a pull looks in, which may be another of the project, and the tasks it finds."""

from collections.abc import Callable
from typing import NamedTuple

from xcomlint.model.dag import Task
from xcomlint.model.index import Index, PullUse
from xcomlint.model.links import Links
from xcomlint.model.names import is_known


class Lookup(NamedTuple):
    use: PullUse
    links: Links  # of the DAG that it looks in

    @property
    def is_own_dag(self) -> bool:
        return self.links is self.use.links

    @property
    def names(self) -> tuple[str, ...]:
        return self.use.pull.task_ids or ()

    @property
    def producers(self) -> list[Task]:
        """The tasks that its ids may name."""
        named = (task for name in self.names for task in self.links.tasks_named(name))
        return list({task.task_id: task for task in named}.values())

    @property
    def may_look_elsewhere(self) -> bool:
        """A pull that picks its run or task instance by hand may pick one of another DAG."""
        pull = self.use.pull
        return self.is_own_dag and pull.other_runs and (pull.names_run or not pull.prior_dates)

    def is_absent(self, name: str) -> bool:
        """Whether it is certain that no task has this id."""
        is_partial = self.links.may_be_unseen(name) or self.may_look_elsewhere
        return not is_partial and not self.links.tasks_named(name)

    def is_all_seen(self, name: str) -> bool:
        """Whether this id means one or more tasks, and all of them are known."""
        if is_known(name) and name in self.links.by_id:
            return True
        return not self.links.may_be_unseen(name) and bool(self.links.tasks_named(name))

    def runs_before(self, task: Task) -> bool:
        return self.is_own_dag and self.links.is_upstream(task, self.use.task)

    def runs_after(self, task: Task) -> bool:
        return self.is_own_dag and self.links.is_upstream(self.use.task, task)


def lookups_of(project: Index, use: PullUse) -> list[Lookup]:
    """One for each DAG with the id that the pull names; none if the project has no such DAG."""
    pull = use.pull
    if pull.unrendered:
        return []
    if pull.dag_id is None:
        return [Lookup(use, use.links)]
    return [Lookup(use, links) for links in project.dags_with_id(pull.dag_id)]


def fails_everywhere(project: Index, use: PullUse, fails: Callable[[Lookup], bool]) -> bool:
    """Files for several deployments may give one DAG id, and any of them may be the one meant."""
    lookups = lookups_of(project, use)
    return bool(lookups) and all(map(fails, lookups))


def named_tasks(use: PullUse) -> list[Task]:
    """The tasks that the pull names, or none unless they are all certain."""
    links, names = use.links, use.pull.task_ids or ()
    are_certain = all(is_known(name) and name in links.by_id for name in names)
    return [links.by_id[name] for name in names] if are_certain else []
