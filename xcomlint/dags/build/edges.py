"""Putting tasks into DAGs and edges between tasks."""

import re

from xcomlint.dags.state import DagState, GroupState, TaskState, dags_of
from xcomlint.dags.world import World
from xcomlint.model.names import is_known
from xcomlint.source.tree import Node

SUFFIXED = re.compile(r"(.*)__(\d{1,9})", re.S)


def adopt(world: World, dag: DagState, task: TaskState) -> None:
    if task.dag is not None:
        return
    task.dag = dag
    world.note_change(dag)
    if condition := world.open_condition(dag):
        dag.gap(condition, "whether or how often tasks are made here is not known from the source")
    if not is_known(task.task_id):
        dag.gap(task.node, "this task's id is not known from the source")
    elif task.task_id in dag.by_id and not dag.gaps:
        dag.gap(task.node, "this task's id is already in use")
    dag.tasks.append(task)
    dag.by_id.setdefault(task.task_id, task)
    note_suffix(dag, task.task_id)
    for neighbour in (*task.upstream, *task.downstream):
        adopt(world, dag, neighbour)


def note_suffix(dag: DagState, full_id: str) -> None:
    if match := SUFFIXED.fullmatch(full_id):
        dag.last_suffix[match[1]] = max(dag.last_suffix.get(match[1], 0), int(match[2]))


def add_edge(world: World, upstream: TaskState, downstream: TaskState, node: Node) -> None:
    world.it.step(node)
    for dag in dags_of((upstream, downstream)):
        world.note_change(dag)
        if condition := world.open_condition(dag):
            dag.gap(condition, "whether these dependencies are set is not known from the source")
        adopt(world, dag, upstream)
        adopt(world, dag, downstream)
    if upstream.dag is not downstream.dag:
        for dag in dags_of((upstream, downstream)):
            dag.gap(node, "this joins tasks of different DAGs", edges=True)
    elif upstream is not downstream:
        upstream.downstream[downstream] = downstream.upstream[upstream] = None


def roots_of(group: GroupState) -> list[TaskState]:
    inside = set(group.tasks)
    return [task for task in group.tasks if inside.isdisjoint(task.upstream)]


def leaves_of(group: GroupState) -> list[TaskState]:
    """Airflow passes over teardown tasks, to the last work that comes before them."""
    inside = set(group.tasks)
    ends = [task for task in group.tasks if inside.isdisjoint(task.downstream)]
    leaves = dict.fromkeys(task for task in ends if not task.is_teardown)
    teardowns = [task for task in ends if task.is_teardown]
    for teardown in teardowns:
        for before in filter(inside.__contains__, teardown.upstream):
            if before.is_teardown:
                teardowns += [before] * (before not in teardowns)
            elif not before.is_setup and all(
                after.is_teardown or after not in inside for after in before.downstream
            ):
                leaves[before] = None
    return list(leaves)
