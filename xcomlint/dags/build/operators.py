"""Operator classes: those of libraries, and the project's own."""

from collections.abc import Callable

from xcomlint.catalog.providers import provider_fields
from xcomlint.catalog.schema import OperatorFacts
from xcomlint.catalog.words import Words
from xcomlint.dags.build.groups import group_for
from xcomlint.dags.build.tasks import TaskValue, expansion_of, feed, new_task
from xcomlint.dags.build.template_fields import declare_fields, is_rendered, texts_in
from xcomlint.dags.faults.mapping import check_mapping_call, check_nesting, refuse_mapping
from xcomlint.dags.faults.xcom_calls import check_operator_arguments
from xcomlint.dags.library_class import LibraryClass
from xcomlint.dags.state import ALL_KEYWORDS, TaskState, default_argument, native
from xcomlint.dags.world import World
from xcomlint.interp.api import find_in_class, own_attribute, parameters
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import PLAIN, UNKNOWN, Class, Function, Instance, Str, Value
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.model.dag import Runs
from xcomlint.source.tree import Node


def is_operator_name(words: Words, dotted: str) -> bool:
    package, _, name = dotted.rpartition(".")
    return bool(package) and name in words.operator_names


def is_operator_base(words: Words, dotted: str) -> bool:
    """Some of Airflow's operators have other names, and so have the helper classes beside them."""
    *path, name = dotted.split(".")
    in_module = path[:1] == ["airflow"] and any(part in words.operator_modules for part in path)
    is_class = name[:1].isupper() and name not in words.not_operators
    return (in_module and is_class) or is_operator_name(words, dotted)


class OperatorClass(LibraryClass):
    constant = True

    def __init__(self, world: World, name: str) -> None:
        self.world = world
        self.name = name
        table = world.it.catalog.named(name)
        self.catalogued = bool(table and table.operator)
        self.facts = (table and table.operator) or OperatorFacts()
        if name in world.it.catalog.words.airflow_1_operators and self.facts.result:
            self.facts = self.facts._replace(result=None, keys=None)  # it pushed only on request

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        if name != "template_fields":
            return PLAIN
        fields = self.facts.template_fields
        if fields is None and (provider := provider_fields(self.name)):
            fields = sorted(provider.templated)
        return PLAIN if fields is None else it.new_list(map(Str, fields), "tuple")

    def set_attribute(self, it: Machine, name: str, value: Value, node: Node) -> None:
        if name == "template_fields":
            it.recorder.give_up()
            self.world.changed_operators.add(self.name.rpartition(".")[2])

    def call(self, it: Machine, args: Args) -> Value:
        return self._make(args, custom=False).value

    def _make(self, args: Args, *, custom: bool) -> TaskState:
        name = self.name.rpartition(".")[2]
        task = new_task(self.world, name, self.facts, args, custom=custom, library_class=self.name)
        task.foreign = not self.catalogued and not self.name.startswith("airflow.")
        if self.name.startswith("airflow."):
            check_operator_arguments(self.world, task, self.name)
        return task

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name in MAPPING_METHODS:
            return refuse_class_mapping(self.world, name, args)
        if name == "partial":
            return PartialOperator(self.world, self, args)
        return super().call_method(it, name, args)

    def construct_base(self, it: Machine, instance: Instance, args: Args) -> None:
        args.node = instance.node
        task = self._make(args, custom=True)
        instance.native, task.value, task.instance = task.value, instance, instance
        task.operator = instance.cls.node.name


def refuse_class_mapping(world: World, method: str, args: Args) -> Value:
    instead = f"call `.partial(task_id=...)` on the class, and `.{method}` on what that gives"
    refuse_mapping(world, args.node, method, "an operator's class", instead)
    return UNKNOWN


class PartialOperator(Special):
    """What `Operator.partial(...)` gives."""

    def __init__(self, world: World, operator: Value, args: Args) -> None:
        self.world = world
        self.operator = operator
        self.args = args

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name not in MAPPING_METHODS:
            return PLAIN
        check_mapping_call(self.world, name, args, names_are_reserved=False)
        expansion, keywords = expansion_of(it, name, args)
        given = Args(self.args.node, (), self.args.keywords | keywords)
        given.more_keywords = self.args.more_keywords or args.more_keywords
        # Airflow runs `__init__` only later, with the real values.
        with it.guarding():
            value = it.call(self.operator, given)
        if made := native(value, TaskValue):
            made.task.expansion = expansion
            check_nesting(self.world, args.node, made.task)
            made.task.keywords |= (
                {ALL_KEYWORDS: keywords[ALL_KEYWORDS]} if ALL_KEYWORDS in keywords else {}
            )
            for each in keywords.values():
                feed(self.world, made.task, each, args.node)
        return value


def is_operator_class(cls: Class) -> bool:
    return any(isinstance(base, OperatorClass) for base in cls.foreign_bases)


def instantiate(
    world: World, instance: Instance, args: Args, initialise: Callable[[Args], None]
) -> None:
    """Run the `__init__` of a project's operator, then see what its template fields hold."""
    it, cls = world.it, instance.cls
    initialise(args.after([], _from_default_args(world, cls, args)))
    if instance.native is None:
        base = next(each for each in cls.foreign_bases if isinstance(each, OperatorClass))
        base.construct_base(it, instance, Args(args.node, (), args.keywords))
    made = native(instance, TaskValue)
    if made is None:
        return
    task = made.task
    task.keywords |= instance.attributes
    if find_in_class(cls, "execute") or find_in_class(cls, "poke"):
        task.runs = Runs.CUSTOM
    if provider := provider_fields(task.library_class):
        task.plain_fields |= (
            instance.attributes.keys() & _own_parameters(cls)
        ) - provider.templated
    if declared := own_attribute(it, instance, "template_fields", args.node):
        declare_fields(task, declared)
    if extensions := texts_in(own_attribute(it, instance, "template_ext", args.node)):
        task.facts = task.facts._replace(template_ext=extensions)
    for field, value in task.keywords.items():
        if is_rendered(world, task, field) and not it.in_task:
            feed(world, task, value, args.node)


def _own_parameters(cls: Class) -> list[str]:
    method = find_in_class(cls, "__init__")
    return parameters(method.undecorated) if type(method) is Function else []


def _from_default_args(world: World, cls: Class, args: Args) -> dict[str, Value]:
    if not (names := _own_parameters(cls)) or world.it.in_task:
        return {}
    dag, group = group_for(world, args.keywords, "task_group", args.node)
    names = names[1 + len(args.positional) :]
    found = {name: default_argument(name, args.keywords, group, dag) for name in names}
    return {name: value for name, value in found.items() if value}
