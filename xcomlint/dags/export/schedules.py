"""Reading a DAG's schedule, and what a task that triggers a DAG says of the new run."""

from xcomlint.dags.state import ALL_KEYWORDS, DagState, TaskState
from xcomlint.dags.world import World
from xcomlint.interp.values.joins import known_text, parts
from xcomlint.interp.values.kinds import NONE, Seq, Str
from xcomlint.model.names import HOLE
from xcomlint.model.runs import Schedule, Starts, Trigger
from xcomlint.source.tree import span_of

_PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@quarterly": "0 0 1 */3 *",
    "@yearly": "0 0 1 1 *",
}


def schedule_of(world: World, dag: DagState) -> Schedule:
    names = ("schedule", "schedule_interval", "timetable")
    given = next((dag.keywords[name] for name in names if name in dag.keywords), None)
    if given is None:  # Airflow 2 then runs it daily
        is_unset = world.major == 3 and not dag.unseen_settings and dag is not world.stand_in
        return Schedule(Starts.ON_REQUEST if is_unset else Starts.UNKNOWN)
    if given is NONE:
        return Schedule(Starts.ON_REQUEST)
    if type(given) is Seq and parts(given):
        return Schedule(Starts.BY_ASSETS)
    text = known_text(given) or ""
    fields = tuple(_PRESETS.get(text, text).split())
    return Schedule(Starts.BY_CLOCK, fields) if len(fields) == 5 else Schedule()


def trigger_of(task: TaskState) -> Trigger | None:
    if (target := task.setting("trigger_dag_id")) is None:
        return None

    def may_set(*names: str) -> bool:
        hidden = task.unseen_arguments or ALL_KEYWORDS in task.keywords or task.instance is not None
        return hidden or any((task.setting(name) or NONE) is not NONE for name in names)

    return Trigger(
        span_of(task.node),
        target.text if type(target) is Str and "{" not in target.text else HOLE,
        may_set("trigger_run_id"),
        may_set("logical_date", "execution_date"),
    )


def is_started_by_assets(world: World, task: TaskState) -> bool:
    return task.dag is not None and schedule_of(world, task.dag).starts is Starts.BY_ASSETS
