"""Pulls from another DAG, which look in the run of that DAG that has the caller's run id."""

from xcomlint.model.dag import Dag
from xcomlint.model.index import PullUse
from xcomlint.model.names import is_known, may_match
from xcomlint.model.runs import Starts, Trigger
from xcomlint.model.span import Note
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.wording import quoted


class RunIds:
    def __init__(self, project: ProjectModel) -> None:
        self._dags = [links.dag for links in project.graphs if not links.dag.unused_code]
        self._triggers = [task.trigger for dag in self._dags for task in dag.tasks if task.trigger]

    def why_no_run(self, use: PullUse) -> Note | None:
        """Why the DAG that the pull names cannot be relied on to have a run with that id."""
        pull, caller = use.pull, use.links.dag
        if pull.dag_id is None or not is_known(pull.dag_id) or pull.unrendered:
            return None
        by_date = pull.prior_dates and _needs_its_run_id(caller) and not pull.names_run
        if pull.other_runs and not by_date:
            return None
        if any(each.sets_run_id for each in self._starting(caller.dag_id, pull.dag_id)):
            return None
        named = [dag for dag in self._dags if dag.dag_id == pull.dag_id]
        reasons = [self._differ(caller, other, by_date) for other in named]
        if named:
            return reasons[0] if all(reasons) else None
        return self._own_ids(caller, None, by_date)

    def _starting(self, *dag_ids: str) -> list[Trigger]:
        return [t for t in self._triggers if any(may_match(t.dag_id, name) for name in dag_ids)]

    def _differ(self, caller: Dag, other: Dag, by_date: bool) -> Note | None:
        if own := self._own_ids(caller, other, by_date) or self._own_ids(other, caller, by_date):
            return own
        ours, theirs = caller.schedule.cron, other.schedule.cron
        if any(map(_misses, ours, theirs)) and caller.airflow_major != 1:
            return Note(other.span, f"{quoted(other.dag_id)} runs on another schedule")
        return None

    def _own_ids(self, dag: Dag, beside: Dag | None, by_date: bool) -> Note | None:
        """Why no run of another DAG has the id of one of this DAG's runs."""
        name = quoted(dag.dag_id)
        if dag.schedule.starts is Starts.BY_ASSETS:
            return Note(dag.span, f"a run of {name} is started by assets, with an id of its own")
        if dag.schedule.starts is not Starts.ON_REQUEST:
            return None
        triggers = self._starting(dag.dag_id)
        # Two runs that were triggered with one logical date have one id on Airflow 2.
        scheduled = beside is not None and beside.schedule.starts is Starts.BY_CLOCK
        if any(each.sets_date for each in triggers) and not (scheduled or dag.airflow_major == 3):
            return None
        if sure := [each for each in triggers if each.dag_id == dag.dag_id]:
            return Note(sure[0].span, f"a triggered run of {name} has an id of its own")
        return Note(dag.span, f"a manual run of {name} has an id of its own") if by_date else None


def _needs_its_run_id(caller: Dag) -> bool:
    """From 3.2.2, `include_prior_dates` needs a run of the other DAG with the caller's run id."""
    version = caller.airflow_version
    return caller.airflow_major == 3 and (len(version) < 2 or version >= (3, 2, 2))


def _misses(ours: str, theirs: str) -> bool:
    """Whether a field of the caller's cron expression has a value that the other's lacks."""
    return theirs.isdecimal() and (ours == "*" or (ours.isdecimal() and int(ours) != int(theirs)))
