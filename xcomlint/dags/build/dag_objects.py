"""DAG objects."""

from xcomlint.catalog.schema import DagFacts
from xcomlint.dags.build.edges import adopt
from xcomlint.dags.build.scopes import tasks_in
from xcomlint.dags.build.wiring import link
from xcomlint.dags.state import DagState, GroupState, native
from xcomlint.dags.world import World
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import known_text
from xcomlint.interp.values.kinds import (
    FALSE,
    FORGOTTEN,
    NONE,
    PLAIN,
    TRUE,
    UNKNOWN,
    External,
    Items,
    Map,
    Str,
    Value,
)
from xcomlint.model.names import HOLE, is_known
from xcomlint.source.tree import Node

_CHANGEABLE = ("default_args", "user_defined_macros", "user_defined_filters")


class DagValue(Special):
    python_type = "DAG"

    def __init__(self, world: World, state: DagState) -> None:
        self.world = world
        self.state = state
        self._id = Str(state.dag_id)
        state.value = self

    def parts(self, it: Machine) -> tuple[Value, ...] | None:
        return (self._id,) if it.in_task else None

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        if name == "dag_id":
            return self._id
        it.recorder.give_up()
        dag = self.state
        if name == "task":
            return it.call(it.external("airflow.task"), Args(node, (), {"dag": self}))
        if name == "task_dict":
            mapping = Map({key: task.value for key, task in dag.by_id.items()}, it.region)
            mapping.rest = FORGOTTEN if dag.gaps else None
            return mapping
        if name not in ("tasks", "task_ids", "roots", "leaves"):
            return dag.keywords.get(name, PLAIN) if name in _CHANGEABLE else PLAIN
        it.step(node, len(dag.tasks) // 10)
        tasks = [
            task
            for task in dag.tasks
            if not {"roots": task.upstream, "leaves": task.downstream}.get(name)
        ]
        values = [Str(task.task_id, node) if name == "task_ids" else task.value for task in tasks]
        return it.collect(Items(values, FORGOTTEN if dag.gaps else None))

    def set_attribute(self, it: Machine, name: str, value: Value, node: Node) -> None:
        it.recorder.give_up()
        self.state.keywords[name] = value

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        it.recorder.give_up()
        if name in ("add_task", "add_tasks"):
            for task in tasks_in(args.first):
                adopt(self.world, self.state, task)
        elif name == "get_task":
            return self._task(args.get(0, "task_id"))
        elif name == "has_task" and it.in_task:
            return self._has_task(known_text(args.get(0, "task_id")))
        elif name == "set_dependency":
            ends = args.get(0, "upstream_task_id"), args.get(1, "downstream_task_id")
            link(self.world, self._task(ends[0]), self._task(ends[1]), args.node)
        elif name == "task":
            return super().call_method(it, name, args)
        elif name not in it.catalog.words.harmless_dag_methods:
            self.escape(it, name, args.node)
        return PLAIN

    def _task(self, task_id: Value | None) -> Value:
        task = self.state.by_id.get(known_text(task_id) or HOLE)
        return task.value if task else FORGOTTEN

    def _has_task(self, task_id: str | None) -> Value:
        dag = self.state
        if task_id in dag.by_id:
            return TRUE
        is_open = task_id is None or dag.gaps or any(HOLE in each for each in dag.by_id)
        return PLAIN if is_open else FALSE

    def enter(self, it: Machine, node: Node) -> Value:
        self.world.open_dags.append(self.state)
        return self

    def exit(self, it: Machine, node: Node) -> None:
        if self.world.open_dags[-1:] == [self.state]:  # code may call `__exit__` on its own
            self.world.open_dags.pop()

    def escape(self, it: Machine, callee: str, node: Node) -> None:
        if not it.in_task:
            self.world.note_change(self.state)
            self.state.unseen_settings = True
            self.state.gap(
                node, f"the DAG is handed to `{callee}`, whose source is not here", tasks=True
            )


def new_dag(world: World, args: Args) -> DagValue:
    dag_id = world.it.text_of(args.get(0, "dag_id") or PLAIN, args.node).text
    if world.it.in_task:
        return DagValue(world, DagState(dag_id, args.node, world.it.region, {}))
    dag = world.new_dag(dag_id, args.node, dict(args.keywords))
    if not is_known(dag_id):
        dag.gap(args.node, "the DAG's id is not known from the source")
    if args.more_keywords:
        dag.unseen_settings = True
        dag.keywords.setdefault("render_template_as_native_obj", PLAIN)
    return DagValue(world, dag)


def new_team_dag(world: World, name: str, facts: DagFacts, args: Args) -> DagValue:
    """A DAG from a library's class or function, which may set options of its own."""
    given = Args(args.node, [args.named(facts.id) or PLAIN], args.keywords)
    given.more_keywords = PLAIN
    dag = new_dag(world, given)
    if facts.adds_tasks:
        dag.state.gap(args.node, f"`{name}` adds tasks, and its source is not here", tasks=True)
    return dag


def dag_for(
    world: World, keywords: dict[str, Value], group: GroupState | None, node: Node
) -> DagState | None:
    """The DAG that a new task or group belongs to."""
    world.it.recorder.give_up()
    given = keywords.get("dag", NONE)
    if dag := native(given, DagValue):
        return dag.state
    if given is not NONE and not world.dag:
        world.unseen_dag = world.unseen_dag or node
        # A `dag=` that unseen code made is none of this file's DAGs; any other unknown may be.
        for each in () if given is UNKNOWN or type(given) is External else world.dags:
            each.gap(node, "which DAG this belongs to is not known from the source", tasks=True)
    return group.dag if group else world.dag


def stand_in_dag(world: World, node: Node) -> DagState:
    """The one DAG of a file that holds whatever has no DAG that we can see."""
    world.it.recorder.give_up()
    if world.stand_in is None:
        world.stand_in = dag = world.new_dag(HOLE, node, {})
        dag.gap(
            world.unseen_dag or node, "the DAG is made by code whose source is not here", tasks=True
        )
    return world.stand_in
