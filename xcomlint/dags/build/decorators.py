"""`@task`, `@task_group`, `@dag` and `@asset`."""

from astroid import nodes

from xcomlint.catalog.schema import OperatorFacts
from xcomlint.dags.build.dag_objects import new_dag
from xcomlint.dags.build.groups import new_group
from xcomlint.dags.build.outputs import infers_multiple_outputs
from xcomlint.dags.build.tasks import expansion_of, new_task
from xcomlint.dags.build.wiring import link
from xcomlint.dags.build.xcom_args import Expanded, Result, RunParameter
from xcomlint.dags.faults.mapping import check_mapping_call, check_nesting
from xcomlint.dags.faults.parse_time import GroupArgument
from xcomlint.dags.faults.task_calls import check_group_call
from xcomlint.dags.faults.xcom_calls import check_operator_arguments
from xcomlint.dags.state import ALL_KEYWORDS, Expansion
from xcomlint.dags.world import World
from xcomlint.interp.api import Dispatcher, parameters
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args, Builtin
from xcomlint.interp.values.joins import verdict
from xcomlint.interp.values.kinds import (
    NONE,
    PLAIN,
    TRUE,
    Bound,
    External,
    Function,
    Instance,
    Items,
    Map,
    Str,
    Value,
)
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.model.facts import MisuseKind
from xcomlint.model.names import HOLE
from xcomlint.source.tree import Node, keyword_nodes, span_of


def function_in(callee: Value | None) -> Function | None:
    while type(callee) is Bound:
        callee = callee.callee
    if type(callee) is Dispatcher:
        callee = callee.default
    return callee if type(callee) is Function else None


def _name_of(callee: Value) -> str:
    if type(callee) is External:
        return callee.name.rpartition(".")[2]
    function = function_in(callee)
    return function.name if function else HOLE


def _call_inside(it: Machine, block: Special, callee: Value, args: Args) -> Value:
    """As under `with block:`."""
    block.enter(it, args.node)
    try:
        return it.call(callee, args)
    finally:
        block.exit(it, args.node)


class Decorator(Special):
    """Works both as `@decorator` and as `@decorator(options)`, and is what it then gives."""

    def __init__(self, world: World, options: dict[str, Value] | None = None) -> None:
        self.world = world
        self.options = options or {}
        self.unseen_options: Value | None = None
        self.callee: Value | None = None
        self.fixed = Args(None)  # the arguments given to `.partial`

    id_option = ""  # the option that a first positional string sets

    def but(self, **changes: object) -> "Decorator":
        changed = object.__new__(type(self))
        changed.__dict__ = self.__dict__ | changes
        return changed

    def with_options(self, args: Args) -> "Decorator":
        unseen = self.unseen_options or args.more_keywords
        return self.but(options=self.options | args.keywords, unseen_options=unseen)

    def call(self, it: Machine, args: Args) -> Value:
        if self.callee is not None:
            return self._use(it, args, None)
        given = args.get(0, "python_callable")
        args.keywords.pop("python_callable", None)
        if given is None or given is NONE:
            return self.with_options(args)
        if self.id_option and not isinstance(given, (Function, Bound, Special)):
            return self.with_options(args.after([], {self.id_option: given}))
        return self.with_options(args).decorate(it, given, args.node)

    def decorate(self, it: Machine, callee: Value, node: Node) -> Value:
        return self.but(callee=callee)

    def invoke(self, it: Machine, args: Args, expansion: Expansion | None) -> Value:
        raise NotImplementedError

    def bound_to(self, instance: Instance) -> Value:
        return self.but(callee=Bound(self.callee, [instance], {})) if self.callee else self

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        if self.callee and name in ("function", "__wrapped__", "__name__"):
            return Str(_name_of(self.callee)) if name == "__name__" else self.callee
        if name == "override":
            return Builtin(self.with_options)
        if name == "partial":
            return Builtin(lambda args: self.but(fixed=args.after([], self.fixed.keywords)))
        if name in MAPPING_METHODS:
            return Builtin(lambda args: self._expand(it, name, args))
        return PLAIN

    def _expand(self, it: Machine, method: str, args: Args) -> Value:
        check_mapping_call(self.world, method, args, isinstance(self, TaskDecorator))
        expansion, keywords = expansion_of(it, method, args)
        given = Args(args.node, (), self.fixed.keywords | keywords)
        given.more_keywords = self.fixed.more_keywords or args.more_keywords
        if args.positional and method == "expand":  # which is refused, so nothing else is judged
            given.more_keywords = PLAIN
        return self._use(it, given, expansion)

    def _use(self, it: Machine, args: Args, expansion: Expansion | None) -> Value:
        if not it.in_task:
            return self.invoke(it, args, expansion)
        world = self.world
        # A task may build a DAG of its own, to look at it or to run it.
        if isinstance(self, TaskDecorator) and not (world.open_dags or it.guessing):
            kind = MisuseKind.TASK_CALLED_IN_TASK
            world.misuse(kind, span_of(args.node), self.shown, world.task)
        return PLAIN

    @property
    def shown(self) -> str:
        name = _name_of(self.callee or PLAIN)
        return "what `task(...)` gives" if name == HOLE else f"`{name}`"

    def options_as_args(self, node: Node, **defaults: Value) -> Args:
        """An option that we cannot see may be the id."""
        hidden = dict.fromkeys(defaults, PLAIN) if self.unseen_options else {}
        return Args(node, (), defaults | hidden | self.options)


class TaskDecorator(Decorator):
    python_type = "TaskDecorator"

    def __init__(self, world: World, name: str, facts: OperatorFacts) -> None:
        super().__init__(world)
        self.name = name
        self.facts = facts
        self.marks: tuple[str, ...] = ()

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        if self.callee is not None or self.name != "task":
            return super().attribute(it, name, node)
        if name in ("run_if", "skip_if"):
            return Builtin(lambda _: Builtin(lambda args: args.first))
        table = it.catalog.named(f"airflow.task.{name}")
        # We cannot tell what an unknown variant does with the function's result.
        facts = (table and table.operator) or OperatorFacts(runs="command")
        return TaskDecorator(self.world, f"task.{name}", facts).but(options=self.options)

    def decorate(self, it: Machine, callee: Value, node: Node) -> Value:
        if isinstance(callee, TaskDecorator):  # as in `@setup` over `@task`
            return callee.but(marks=callee.marks + self.marks)
        decorated = self.but(callee=callee)
        if function := function_in(callee):
            it.recorder.tell(self._note_function, function.undecorated.node, decorated)
        return decorated

    def _note_function(self, definition: Node, decorated: Value) -> None:
        self.world.seen.task_functions.setdefault(definition, decorated)

    def invoke(self, it: Machine, args: Args, expansion: Expansion | None) -> Value:
        assert self.callee is not None
        given = self.options_as_args(args.node, task_id=Str(_name_of(self.callee)))
        keywords = Map({key: value for key, value in args.keywords.items() if key}, it.region)
        keywords.rest = args.more_keywords
        given.keywords |= {
            "python_callable": self.callee,
            "op_args": it.collect(Items(args.positional, args.more_positional)),
            "op_kwargs": keywords,
            **(
                {ALL_KEYWORDS: args.keywords[ALL_KEYWORDS]} if ALL_KEYWORDS in args.keywords else {}
            ),
        }
        function = function_in(self.callee)
        if function and "multiple_outputs" not in given.keywords:
            inferred = infers_multiple_outputs(it, function.undecorated)
            may_be_set = self.unseen_options and not inferred
            given.keywords["multiple_outputs"] = PLAIN if may_be_set else verdict(inferred)
        if self.unseen_options and not self.facts.do_xcom_push:
            given.keywords.setdefault("do_xcom_push", PLAIN)
        task = new_task(self.world, f"@{self.name}", self.facts, given, numbered=True)
        task.argument_nodes |= dict(
            enumerate(args.node.args if type(args.node) is nodes.Call else ())
        )
        task.argument_nodes |= keyword_nodes(self.fixed.node)
        task.expansion = expansion
        check_operator_arguments(self.world, task, "airflow.task")
        if expansion:
            check_nesting(self.world, args.node, task)
        task.is_setup, task.is_teardown = "setup" in self.marks, "teardown" in self.marks
        if function:
            self.world.scheduled.add(function.undecorated.node)
        return Result(self.world, task, args.node)


class GroupDecorator(Decorator):
    id_option = "group_id"

    def invoke(self, it: Machine, args: Args, expansion: Expansion | None) -> Value:
        assert self.callee is not None
        options = self.options_as_args(args.node, group_id=Str(_name_of(self.callee)))
        group = new_group(self.world, options.after([], {"add_suffix_on_collision": TRUE}))
        group.state.expansion = expansion
        sources = (
            [each for each in expansion.sources.values() if isinstance(each, Result)]
            if expansion
            else []
        )
        if expansion:
            check_nesting(self.world, args.node, None)
            self._share_feeders(args, sources)
        check_group_call(self.world, self.callee, args)
        returned = _call_inside(it, group, self.callee, args)
        for source in sources:
            link(self.world, source, group, args.node)
        return group if returned is NONE else returned

    def _share_feeders(self, args: Args, sources: list[Result]) -> None:
        """A task that uses one mapped argument of a group runs after the producers of all."""
        if (together := args.keywords.pop(ALL_KEYWORDS, None)) and (
            function := function_in(self.callee)
        ):
            assert isinstance(together, Expanded)
            for name in parameters(function):
                args.keywords.setdefault(name, Expanded(together.source, together.node, [], name))
        for name, each in args.keywords.items():
            if isinstance(each, Expanded):
                each.feeders = [task for source in sources for task in source.roots()]
                args.keywords[name] = GroupArgument(self.world, name, each)


class DagDecorator(Decorator):
    id_option = "dag_id"

    def invoke(self, it: Machine, args: Args, expansion: Expansion | None) -> Value:
        assert self.callee is not None
        function = function_in(self.callee)
        options = self.options_as_args(args.node, dag_id=Str(_name_of(self.callee)))
        options.more_keywords = self.unseen_options
        dag = new_dag(self.world, options)
        names = (
            parameters(function)[len(getattr(self.callee, "positional", ())) :] if function else []
        )
        given = Args(args.node, (), {name: RunParameter() for name in names})
        _call_inside(it, dag, self.callee, given)
        return dag


class AssetDecorator(Decorator):
    """Makes a DAG with one task at once."""

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        return self if name == "multi" else PLAIN

    def decorate(self, it: Machine, callee: Value, node: Node) -> Value:
        task = (
            callee
            if isinstance(callee, TaskDecorator)
            else it.call(it.external("airflow.task"), Args(node, [callee]))
        )
        name = Str(_name_of(task.callee or PLAIN) if isinstance(task, TaskDecorator) else HOLE)
        dag_id = self.options.get("dag_id") or self.options.get("name") or name
        given = Args(node)
        given.more_keywords = PLAIN  # its parameters are assets and the context
        _call_inside(it, new_dag(self.world, Args(node, [dag_id])), task, given)
        return PLAIN
