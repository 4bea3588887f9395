"""What the interpreter asks of Airflow: above all, what a call of unseen code may do to a DAG."""

from collections.abc import Callable, Hashable
from functools import cache

from astroid import nodes

from xcomlint.catalog.words import Words
from xcomlint.dags.build import operators, wiring
from xcomlint.dags.build.dag_objects import DagValue
from xcomlint.dags.build.groups import new_group
from xcomlint.dags.build.tasks import TaskValue
from xcomlint.dags.build.unseen_builders import note_if_builder
from xcomlint.dags.build.unseen_calls import may_hold_tasks, may_make_tasks, note_unseen_call
from xcomlint.dags.factory import library as factory
from xcomlint.dags.faults.mapping import refuse_mapping
from xcomlint.dags.faults.parse_time import check_decoding
from xcomlint.dags.names import AirflowNames
from xcomlint.dags.run.context import TaskInstance
from xcomlint.dags.run.notifiers import notifier_with_pulls
from xcomlint.dags.run.other_instances import (
    XCOM_CALLS,
    call_on_context,
    call_on_unknown,
    library_call,
)
from xcomlint.dags.run.outcomes import note_raise
from xcomlint.dags.state import native
from xcomlint.dags.world import World
from xcomlint.dags.xcom import storage
from xcomlint.dags.xcom.python_reads import watcher_of
from xcomlint.dags.xcom.surroundings import caught_errors
from xcomlint.dags.xcom.traffic import task_regions
from xcomlint.interp.api import find_in_class
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import (
    NONE,
    UNKNOWN,
    Class,
    External,
    Function,
    Instance,
    Map,
    Str,
    Value,
)
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.source.imports import is_always_installed
from xcomlint.source.queries import find_all
from xcomlint.source.tree import Node, once_per_node

_CONTEXT_NAMES = {"get_current_context", "XCom"}


class AirflowHost:
    def __init__(self, world: World) -> None:
        self.world = world
        self._names = AirflowNames(world)
        self._may_matter = cache(self._may_matter_by_name)

    def is_template(self, text: str) -> bool:
        return "xcom_pull" in text

    def state(self) -> Hashable:
        return self.world.state()

    def is_collecting(self) -> bool:
        world = self.world
        return bool(world.open_dags or world.open_groups or world.open_scopes)

    def imported(self, names: tuple[str, ...]) -> None:
        for name in names:
            if name.startswith("airflow.sdk"):
                self.world.seen.majors.add(3)
            elif name in self.world.it.catalog.words.before_airflow_3:
                self.world.seen.majors.add(2)

    def is_installed(self, name: str) -> bool:
        return is_always_installed(name.partition(".")[0])

    def resolve(self, name: str) -> Value | None:
        return self._names.resolve(name)

    def names_of_module(self, path: str) -> dict[str, Value] | None:
        if factory.is_own_copy(self.world.it, path):
            return {
                name: self.world.it.external(f"{factory.PACKAGE}.{name}") for name in factory.NAMES
            }
        return storage.FUNCTIONS if storage.is_storage_module(self.world.it, path) else None

    def call_unseen(self, name: str, args: Args, trusted: bool) -> Value | None:
        world, it = self.world, self.world.it
        if (trusted or it.in_task) and not self._may_matter(name):
            return None
        owner = name.removesuffix(".partial")
        if _makes_one_task(it.catalog.words, owner, args):
            operator = operators.OperatorClass(world, owner)
            if owner == name:
                return operator.call(it, args)
            return operator.call_method(it, "partial", args)
        if name.endswith("TaskGroup") and (not trusted or name.startswith("airflow.")):
            group = new_group(world, args)
            why = f"`{name}` makes tasks, and its source is not here"
            group.state.dag.gap(args.node, why, tasks=True, prefix=group.state.prefix)
            return group
        if notifier := notifier_with_pulls(world, name, args):
            return notifier
        from_airflow = name.startswith("airflow.")
        if not (it.in_task or trusted or from_airflow):
            note_if_builder(world, name, args)
        if it.in_task:
            if made := library_call(world, name, args):
                return made
            if (
                from_airflow
                and any(isinstance(each, TaskInstance) for each in walk(args.values()))
                and world.task
            ):
                world.task.unseen(args.node, f"`ti` is handed to `{name}`", pulls=False)
        elif from_airflow and any(
            native(each, DagValue) or native(each, TaskValue) for each in args.values()
        ):
            for each in args.values():
                if found := native(each, Special):
                    found.escape(it, name, args.node)
        elif world.open_dags and not trusted:
            note_unseen_call(world, name, args)
        return None

    def _may_matter_by_name(self, name: str) -> bool:
        """Whether it is Airflow's, a class, or may be a call of XCom or a query of its table."""
        last = name.removesuffix(".partial").rpartition(".")[2]
        is_operator = last in self.world.it.catalog.words.operator_names
        is_class = last[:1].isupper() or is_operator or last.endswith("TaskGroup")
        return name.startswith("airflow.") or is_class or last in XCOM_CALLS

    def not_followed(self, name: str, node: Node) -> None:
        world = self.world
        if not world.it.in_task:
            if world.dag:
                may_make_tasks(world.dag, name, node)
        elif self._reaches_context() and world.task:
            world.task.unseen(node, f"`{name}` is too long or too deep to follow")

    def _reaches_context(self) -> bool:
        """Whether code that is not handed `ti` may still touch XCom."""
        it = self.world.it
        followed = (path for path in it.modules if self.names_of_module(path) is None)
        return any(_names_context(file.tree) for file in map(it.sources.parsed, followed) if file)

    def call_unknown_method(self, name: str, args: Args) -> Value | None:
        world = self.world
        if name in ("set_upstream", "set_downstream") and not world.it.in_task:
            wiring.link(world, UNKNOWN, args.first, args.node)
            return NONE
        if not world.it.in_task:
            note_if_builder(world, name, args)
        return call_on_unknown(world, name, args)

    def template_given(self, callee: str, template: Str, node: Node) -> None:
        check_decoding(self.world, callee, template, node)

    def lacks_method(self, receiver: Function | Map, name: str, args: Args) -> None:
        if type(receiver) is Map:
            call_on_context(self.world, receiver, name, args)
        elif name in (*MAPPING_METHODS, "partial"):
            instead = "put `@task` or `@task_group` above the function"
            refuse_mapping(self.world, args.node, name, "a plain function", instead)

    def call_one_of(self, callees: list[Value], args: Args) -> Value | None:
        """Whichever of several operator classes is called, there is one task."""
        if len(callees) < 2 or "task_id" not in args.keywords:
            return None
        if not all(map(self._is_operator_class, callees)):
            return None
        value = self.world.it.call(callees[0], args)
        if made := native(value, TaskValue):
            made.task.unseen(args.node, "which operator it is depends on the deployment")
        return value

    def _is_operator_class(self, value: Value) -> bool:
        if type(value) is External:
            return operators.is_operator_name(self.world.it.catalog.words, value.name)
        if type(value) is Class:
            return self._is_operator(value)
        return isinstance(value, operators.OperatorClass)

    def call_inherited(self, cls: Class, name: str, args: Args) -> Value | None:
        if name in MAPPING_METHODS and not find_in_class(cls, name) and self._is_operator(cls):
            return operators.refuse_class_mapping(self.world, name, args)
        is_partial = name == "partial" and not find_in_class(cls, name) and self._is_operator(cls)
        return operators.PartialOperator(self.world, cls, args) if is_partial else None

    def _is_operator(self, cls: Class) -> bool:
        for position, base in enumerate(cls.foreign_bases):
            if type(base) is External and operators.is_operator_base(
                self.world.it.catalog.words, base.name
            ):
                cls.foreign_bases[position] = operators.OperatorClass(self.world, base.name)
        return operators.is_operator_class(cls)

    def entered(self, value: Value, node: Node) -> None:
        world = self.world
        if value is UNKNOWN and not world.it.in_task:
            world.it.recorder.give_up()
            world.unseen_dag = world.unseen_dag or (None if world.dag else node)
            if world.dag and may_hold_tasks(node):
                world.dag.gap(
                    node, "this block may be a task group from code that is not here", tasks=True
                )

    def context(self) -> list[Value]:
        return list(self.world.running_objects.values())

    def surroundings(self, *, reads: bool) -> Hashable:
        world = self.world
        if not world.it.in_task:
            return self.is_collecting(), bool(world.open_dags)
        if reads:
            return watcher_of(world).surroundings()
        return frozenset(caught_errors(task_regions(world), None) if world.it.guarded else ())

    def raised(self, statement: Node) -> None:
        note_raise(self.world, statement)

    def undecided_for(self, text: Str) -> None:
        if self.world.task:
            self.world.task.filtered_texts.add(text.raw_text)

    def shift(self, op: str, left: Value, right: Value, node: Node) -> Value:
        if dag := native(left, DagValue):  # Airflow 1 allowed `dag >> task`
            dag.call_method(self.world.it, "add_task", Args(node, [right]))
            return right
        return wiring.shift(self.world, op, left, right, node)

    def instantiate(
        self, instance: Instance, args: Args, initialise: Callable[[Args], None]
    ) -> None:
        if self._is_operator(instance.cls):
            operators.instantiate(self.world, instance, args, initialise)
        else:
            initialise(args)


def _makes_one_task(words: Words, name: str, args: Args) -> bool:
    is_class = name.rpartition(".")[2][:1].isupper() and name not in words.not_task_classes
    return operators.is_operator_name(words, name) or (is_class and "task_id" in args.keywords)


@once_per_node
def _names_context(module: Node) -> bool:
    names = [each.attrname for each in find_all(module, nodes.Attribute)]
    names += [each.name for each in find_all(module, nodes.Name)]
    names += [name for each in find_all(module, nodes.ImportFrom) for name, _ in each.names]
    return not _CONTEXT_NAMES.isdisjoint(names)
