"""One DAG with its tasks, as the model has them."""

from xcomlint.dags.build.unseen_calls import note_named_makers
from xcomlint.dags.export.absent_ids import absent_ids, functions_named
from xcomlint.dags.export.content import content_of
from xcomlint.dags.export.memory import memory_uses
from xcomlint.dags.export.schedules import schedule_of, trigger_of
from xcomlint.dags.run.outcomes import running_of
from xcomlint.dags.state import DagState, PushRecord, ReadLog, TaskState
from xcomlint.dags.world import World
from xcomlint.dags.xcom.value_types import type_as_read
from xcomlint.interp.values.joins import known_int
from xcomlint.model.dag import Dag, Push, Task, VariableUse
from xcomlint.model.memory import MemoryUse
from xcomlint.model.names import HOLE
from xcomlint.model.reads import Read
from xcomlint.model.span import Note
from xcomlint.source.tree import span_of


def upstream_first(tasks: list[TaskState]) -> list[TaskState]:
    """The order of creation, as far as the edges allow."""
    placed: dict[TaskState, None] = {}
    entered: set[TaskState] = set()
    members = set(tasks)
    pending = tasks[::-1]
    while pending:
        task = pending[-1]
        if task not in entered:
            entered.add(task)
            pending += [
                each for each in reversed(task.upstream) if each in members and each not in entered
            ]
        else:
            placed[pending.pop()] = None
    return list(placed)


def export_dag(world: World, dag: DagState) -> Dag:
    absent = absent_ids(dag)
    note_named_makers(dag, absent)
    tasks: dict[str, Task] = {}
    members, memory = set(dag.tasks), memory_uses(world, dag.tasks)
    for state in upstream_first(dag.tasks):
        task = _export_task(world, state, members, memory.get(state, ()))
        tasks[task.task_id] = _merged(tasks[task.task_id], task) if task.task_id in tasks else task
    return Dag(
        dag_id=dag.dag_id,
        path=world.it.entry,
        span=span_of(dag.node),
        tasks=tuple(tasks.values()),
        groups=tuple(sorted(dag.group_ids)),
        gaps=tuple(dag.gaps),
        more_tasks=bool(dag.unseen_ids),
        unseen_ids=tuple(dag.unseen_ids) or (HOLE,),
        more_edges=dag.more_edges,
        airflow_major=world.major,
        airflow_version=world.version or (),
        schedule=schedule_of(world, dag),
        max_active_runs=known_int(dag.keywords.get("max_active_runs")),
        unused_code=dag.unused_code,
        factory=dag.factory,
        imported_from=tuple(path for path in dag.builders if path != world.it.entry),
        functions=() if dag.unused_code else functions_named(world, dag, absent),
    )


def _export_task(
    world: World, task: TaskState, members: set[TaskState], memory: tuple[MemoryUse, ...]
) -> Task:
    instances: int | None = 1
    for expansion in (expansions := task.expansions()):
        instances = (
            None if instances is None or expansion.count is None else instances * expansion.count
        )
    groups = list(task.group.outwards()) if task.group else []
    upstream = {each.task_id for each in task.upstream if each in members} - {task.task_id}
    return Task(
        task_id=task.task_id,
        span=span_of(task.node),
        operator=task.operator,
        runs=task.runs,
        upstream=tuple(sorted(upstream)),
        pushes=tuple(_export_push(world, each) for each in task.pushes.values()),
        pulls=tuple(each.pull._replace(reads=_reads(each.reads)) for each in task.pulls.values()),
        variables=tuple(dict.fromkeys(_read_while_parsing(world, task) + task.variables)),
        memory=memory,
        mapped_over=tuple(task.mapped_over),
        trigger=trigger_of(task),
        choices=tuple(task.choices),
        conf_reads=_reads(task.conf_reads),
        running=running_of(world, task),
        function=task.function and span_of(task.function),
        function_name=task.function_name,
        callbacks=tuple(map(span_of, task.callbacks)),
        group=groups[0].group_id if groups else None,
        mapped=bool(expansions),
        mapped_group=next((each.group_id for each in groups if each.expansion), None),
        instances=instances,
        do_xcom_push=task.do_xcom_push,
        multiple_outputs=task.multiple_outputs,
        unseen_pushes=task.unseen_pushes,
        unseen_pulls=task.unseen_pulls or task.missing_template,
        lacks_only_templates=bool(task.missing_template and not task.unseen_pulls),
        wrapped=task.wrapped,
    )


def _read_while_parsing(world: World, task: TaskState) -> list[VariableUse]:
    """A Variable that shapes the DAG is read before any task can write it."""
    if not (written := {use.name for use in task.variables if use.writes}):
        return []
    return sorted(use for use in world.seen.variables if use.name in written and not use.writes)


def _export_push(world: World, record: PushRecord) -> Push:
    content = content_of(record.value, record.node, world.it.max_items, world.major)
    return record.push._replace(content=content)


def _reads(log: ReadLog) -> tuple[Read, ...]:
    if not log.reads:
        return ()
    reads = (
        read._replace(subject=type_as_read(grown, fields=True)) if grown else read
        for read, grown in log.reads.items()
    )
    return tuple(dict.fromkeys(reads))


def _merged(first: Task, second: Task) -> Task:
    """One task for two that share an id, as those in two arms of an `if` can."""
    differ = (first.function, first.runs) != (second.function, second.runs)
    return first._replace(
        upstream=tuple(sorted({*first.upstream, *second.upstream})),
        pushes=tuple(dict.fromkeys(first.pushes + second.pushes)),
        pulls=tuple(dict.fromkeys(first.pulls + second.pulls)),
        variables=first.variables + second.variables,
        callbacks=tuple(dict.fromkeys(first.callbacks + second.callbacks)),
        mapped_over=first.mapped_over + second.mapped_over,
        choices=tuple(dict.fromkeys(first.choices + second.choices)),
        unseen_pushes=first.unseen_pushes or second.unseen_pushes,
        unseen_pulls=first.unseen_pulls or second.unseen_pulls,
        lacks_only_templates=first.lacks_only_templates and second.lacks_only_templates,
        wrapped=Note(second.span, "another task may have the same id")
        if differ
        else first.wrapped or second.wrapped,
    )
