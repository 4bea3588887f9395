"""Making a task from an operator's arguments, and the operator object that the DAG file sees."""

from xcomlint import limits
from xcomlint.catalog.providers import provider_fields
from xcomlint.catalog.schema import OperatorFacts
from xcomlint.dags.build.dag_objects import DagValue
from xcomlint.dags.build.edges import add_edge, adopt
from xcomlint.dags.build.groups import group_for, unique_id
from xcomlint.dags.build.scopes import Scoping
from xcomlint.dags.build.template_fields import declare_fields, is_rendered
from xcomlint.dags.build.xcom_args import Expanded, Result, feeders_of
from xcomlint.dags.faults.mapping import refuse_mapping
from xcomlint.dags.state import (
    ALL_KEYWORDS,
    Expansion,
    GroupState,
    TaskState,
    has_unseen_defaults,
    native,
)
from xcomlint.dags.world import World
from xcomlint.interp.api import is_exact
from xcomlint.interp.machine import Machine
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import constant, verdict
from xcomlint.interp.values.kinds import FORGOTTEN, NONE, PLAIN, Items, Map, Seq, Str, Value
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.source.tree import Node, keyword_nodes

_NEIGHBOURS = {
    "upstream_list": (True, False),
    "downstream_list": (False, False),
    "upstream_task_ids": (True, True),
    "downstream_task_ids": (False, True),
}
_MEMBERS = {"task_id", "node_id", "output", "dag", "task_group", "dag_id", "template_fields"}
_MEMBERS |= {"do_xcom_push", "op_kwargs", *_NEIGHBOURS}


class TaskValue(Scoping):
    python_type = "BaseOperator"
    by_identity = True
    unserialisable_as = "an operator"

    def __init__(self, world: World, task: TaskState) -> None:
        super().__init__(world)
        self.task = task
        task.value = self

    def roots(self) -> list[TaskState]:
        return [self.task]

    def label_scope(self) -> tuple[GroupState | None, Value]:
        group = self.task.group
        return group, group.value if group else self

    def parts(self, it: Machine) -> tuple[Value, ...] | None:
        if self.world.is_running(self.task):
            return (*self.world.running_ids.values(),)
        return () if it.in_task else None

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        task, world = self.task, self.world
        if world.is_running(task):
            if name in world.running_ids:
                return world.running_ids[name]
            if name not in _MEMBERS and it.recorder.ask(_lacks, world, name):
                return PLAIN
        it.recorder.give_up()
        if name in ("task_id", "node_id"):
            return Str(task.task_id)
        if name == "output":
            return Result(self.world, task, node)
        if name in ("dag", "task_group"):
            holder = task.dag if name == "dag" else task.group
            return holder.value if holder else PLAIN
        if name == "dag_id":
            return Str(task.dag.dag_id) if task.dag else PLAIN
        if name == "template_fields" and not it.in_task:
            declare_fields(task, PLAIN)  # the code may go on to change the list
        if name == "do_xcom_push":
            return verdict(task.do_xcom_push)
        if name in _NEIGHBOURS:
            upwards, as_ids = _NEIGHBOURS[name]
            tasks = task.upstream if upwards else task.downstream
            values = [Str(each.task_id, node) if as_ids else each.value for each in tasks]
            unsure = not task.dag or task.dag.gaps
            return it.collect(Items(values, FORGOTTEN if unsure else None))
        if name == "op_kwargs" and task.calls_function and (task.setting(name) or NONE) is NONE:
            task.keywords[name] = Map({}, it.region)  # Airflow's own, which the DAG file may fill
        return task.setting(name) or PLAIN

    def set_attribute(self, it: Machine, name: str, value: Value, node: Node) -> None:
        task = self.task
        if it.in_task:
            return
        if name == "dag" and (dag := native(value, DagValue)):
            adopt(self.world, dag.state, task)
        elif name == "task_id" and task.dag and it.text_of(value, node).text != task.task_id:
            task.dag.gap(node, "a task's id is changed after it was made", tasks=True)
        elif name in ("do_xcom_push", "multiple_outputs", "is_setup", "is_teardown"):
            setattr(task, name, it.truth(value, node))
        elif name == "template_fields":
            declare_fields(task, value)
        task.keywords[name] = value
        if is_rendered(self.world, task, name) and (
            task.instance is None or task.template_fields is not None
        ):
            feed(self.world, task, value, node)

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if it.in_task:
            return self.world.runner.call_operator_method(self.task, name, args)
        if name in MAPPING_METHODS:
            instead = (
                f"make it with `{self.task.operator}.partial(...)`, and call `.{name}` on that"
            )
            refuse_mapping(self.world, args.node, name, "a finished operator", instead)
            return self.task.value
        if name in ("get_direct_relatives", "get_flat_relatives", "get_dag"):
            return FORGOTTEN
        return super().call_method(it, name, args)


def _lacks(world: World, argument: str) -> bool:
    return world.task is not None and world.task.setting(argument) is None


def feed(world: World, task: TaskState, value: Value, node: Node) -> None:
    """Add the edges that the results inside an argument imply."""
    for feeder in feeders_of(value):
        add_edge(world, feeder, task, node)


def new_task(
    world: World,
    operator: str,
    facts: OperatorFacts,
    args: Args,
    *,
    numbered: bool = False,
    custom: bool = False,
    library_class: str = "",
) -> TaskState:
    """A `numbered` task gets a suffix when its id is taken. A `custom` one finds its own fields."""
    it, node = world.it, args.node
    it.step(node, limits.STEPS_PER_TASK)
    task = TaskState(operator, facts, node, dict(args.keywords))
    TaskValue(world, task)
    task.argument_nodes = keyword_nodes(node)
    task.template_fields = None if facts.template_fields is None else list(facts.template_fields)
    task.library_class = library_class
    if provider := provider_fields(library_class):
        task.plain_fields = provider.plain
    task.guessed, task.unseen_arguments = bool(it.guessing), bool(args.more_keywords)
    if args.more_keywords:
        task.unseen(node, "some of its arguments are not known from the source")
    if it.in_task:
        return task
    task.own = world.in_entry_file()
    dag, task.group = group_for(world, args.keywords, "task_group", node)
    own_id = it.text_of(args.get(0, "task_id") or PLAIN, node).text
    task.task_id = (task.group.prefix if task.group else "") + own_id
    if dag and numbered:
        task.task_id = unique_id(world, dag, task.task_id, task.task_id in dag.by_id, node)
    if dag:
        adopt(world, dag, task)
    else:
        world.tasks_without_dag.append(task)
    for group in task.group.outwards() if task.group else ():
        group.tasks.append(task)
    for _, work in world.open_scopes[-1:]:
        work.append(task)
    may_be_set = not facts.do_xcom_push and has_unseen_defaults(task)
    pushes = PLAIN if may_be_set else constant(facts.do_xcom_push)
    task.do_xcom_push = it.truth(task.setting("do_xcom_push") or pushes, node)
    task.multiple_outputs = it.truth(task.setting("multiple_outputs") or NONE, node)
    for field, value in args.keywords.items():
        if isinstance(value, Expanded) or (not custom and is_rendered(world, task, field)):
            feed(world, task, value, node)
    return task


def expansion_of(it: Machine, method: str, args: Args) -> tuple[Expansion, dict[str, Value]]:
    """What `.expand` or `.expand_kwargs` maps over, and the arguments that an instance gets."""
    sources = (
        dict(args.keywords)
        if method == "expand"
        else {ALL_KEYWORDS: args.get(0, "kwargs") or args.first}
    )
    count: int | None = 1
    for source in sources.values():
        if isinstance(source, Result):
            source.note_mapping(it, args.node)
        exact = isinstance(source, (Seq, Map)) and is_exact(it, source)
        count = (
            count * len(it.iterate(source, args.node).certain)
            if exact and count is not None
            else None
        )
    nodes = keyword_nodes(args.node)
    keywords: dict[str, Value] = {
        name: Expanded(source, nodes.get(name, args.node), feeders_of(source))
        for name, source in sources.items()
    }
    return Expansion(args.node, sources, None if args.more_keywords else count), keywords
