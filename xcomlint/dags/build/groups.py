"""Task groups, and the ids that they give."""

from xcomlint.dags.build.dag_objects import dag_for, stand_in_dag
from xcomlint.dags.build.edges import SUFFIXED, leaves_of, note_suffix, roots_of
from xcomlint.dags.build.wiring import Wirable
from xcomlint.dags.state import DagState, GroupState, TaskState, native
from xcomlint.dags.world import World
from xcomlint.interp.machine import Machine
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import FALSE, FORGOTTEN, NONE, PLAIN, TRUE, Items, Str, Value
from xcomlint.model.names import HOLE, is_known
from xcomlint.source.tree import Node


class GroupValue(Wirable):
    python_type = "TaskGroup"

    def __init__(self, world: World, state: GroupState) -> None:
        super().__init__(world)
        self.state = state
        state.value = self

    def roots(self) -> list[TaskState]:
        return roots_of(self.state)

    def leaves(self, node: Node) -> list[TaskState]:
        if (leaves := leaves_of(self.state)) or self.world.major == 2:
            return leaves
        # Airflow 3 wires through an empty group.
        stand_ins = (leaves_of(each) or list(each.fed_by) for each in self.state.outwards())
        leaves = next(filter(None, stand_ins), [])
        if self.world.major is None or not self.state.fed_by:
            self.state.dag.gap(
                node, "what an empty task group passes on depends on the Airflow version"
            )
        return leaves

    def dags(self) -> list[DagState]:
        return [self.state.dag]

    def fed(self, tasks: list[TaskState]) -> None:
        self.state.fed_by.update(dict.fromkeys(tasks))

    def label_scope(self) -> tuple[GroupState | None, Value]:
        parent = self.state.parent
        return parent or self.state, parent.value if parent else self

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        if name in ("group_id", "node_id"):
            return Str(self.state.group_id)
        if name in ("roots", "leaves"):
            return self._listed(it, self.roots() if name == "roots" else leaves_of(self.state))
        return self.state.dag.value if name == "dag" else FORGOTTEN

    def _listed(self, it: Machine, tasks: list[TaskState]) -> Value:
        return it.collect(
            Items([task.value for task in tasks], FORGOTTEN if self.state.dag.gaps else None)
        )

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name in ("get_roots", "get_leaves"):
            return self.attribute(it, name.removeprefix("get_"), args.node)
        if name == "child_id":
            return Str(self.state.prefix + it.text_of(args.first, args.node).text)
        if name == "add":
            self.state.dag.gap(
                args.node, "a task is moved into a group, which may rename it", tasks=True
            )
        return super().call_method(it, name, args)

    def iterate(self, it: Machine, node: Node) -> Items:
        return it.iterate(self._listed(it, self.state.tasks), node)

    def enter(self, it: Machine, node: Node) -> Value:
        self.world.open_groups.append(self.state)
        return self

    def exit(self, it: Machine, node: Node) -> None:
        if self.world.open_groups[-1:] == [self.state]:  # code may call `__exit__` on its own
            self.world.open_groups.pop()


def group_for(
    world: World, keywords: dict[str, Value], name: str, node: Node
) -> tuple[DagState | None, GroupState | None]:
    """The DAG and the group that a new task or group goes into; `name` is its group argument."""
    given = keywords.get(name, NONE)
    explicit = native(given, GroupValue)
    dag = dag_for(world, keywords, explicit.state if explicit else None, node)
    if dag and given is not NONE and not explicit:
        dag.gap(node, "which task group this belongs to is not known from the source", tasks=True)
    if dag is None and world.open_groups:
        dag = world.open_groups[-1].dag
    return dag, explicit.state if explicit else world.group_in(dag)


def unique_id(world: World, dag: DagState, full_id: str, taken: bool, node: Node) -> str:
    """The id, with the `__N` that Airflow adds when a decorated function is called again."""
    if any(region.repeats for region in world.it.region.beyond(dag.region)) and is_known(full_id):
        return full_id + HOLE
    if not taken or not is_known(full_id):
        return full_id
    if dag.gaps:
        dag.gap(node, "this id's number depends on calls that may not happen", edges=True)
    stem = match[1] if (match := SUFFIXED.fullmatch(full_id)) else full_id
    return f"{stem}__{dag.last_suffix.get(stem, 0) + 1}"


def _collides(world: World, dag: DagState, prefix: str, own_id: str, node: Node) -> bool:
    """Airflow 2 looks for a group's bare id among those in use, and Airflow 3 for its full id."""
    bare, full = (name in dag.group_ids or name in dag.by_id for name in (own_id, prefix + own_id))
    if bare and not full and world.major is None:
        dag.gap(node, "this group's id depends on the Airflow version", tasks=True)
    return full or (bare and world.major == 2)


def new_group(world: World, args: Args) -> GroupValue:
    it, node = world.it, args.node
    dag, parent = group_for(world, args.keywords, "parent_group", node)
    if dag is None or it.in_task:
        dag = DagState(HOLE, node, it.region, {}) if it.in_task else stand_in_dag(world, node)
    own_id = it.text_of(args.get(0, "group_id") or PLAIN, node).text
    prefix = parent.prefix if parent else ""
    if it.truth(args.keywords.get("add_suffix_on_collision", FALSE), node):
        own_id = unique_id(world, dag, own_id, _collides(world, dag, prefix, own_id, node), node)
    full_id = prefix + own_id
    dag.group_ids.add(full_id)
    note_suffix(dag, full_id)
    group = GroupState(full_id, dag, parent)
    prefixes = it.truth(args.get(1, "prefix_group_id") or args.more_keywords or TRUE, node)
    group.prefix = group.prefix if prefixes else "" if prefixes is False else HOLE
    group.default_args = args.keywords.get("default_args")
    return GroupValue(world, group)
