"""What a running task can reach: its context, `ti`, and the XCom and Variable classes."""

from collections.abc import Hashable

from xcomlint.catalog.interfaces import interfaces
from xcomlint.dags.faults.database import check_database_access, note_query
from xcomlint.dags.faults.xcom_calls import broken_call, check_call, is_xcom_method
from xcomlint.dags.run.run_conf import DagRun, RunConf
from xcomlint.dags.world import World
from xcomlint.dags.xcom.pull_calls import pulls_of
from xcomlint.dags.xcom.pulled import pulled_value
from xcomlint.dags.xcom.traffic import function_span, record_pull, record_push, task_regions
from xcomlint.interp.api import apply_rule
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args, Builtin
from xcomlint.interp.values.joins import join_all, present
from xcomlint.interp.values.kinds import NONE, PLAIN, Map, Str, Value
from xcomlint.model.api_names import PULLS, PUSHES
from xcomlint.model.dag import Pull, PullVia, PushVia, VariableUse
from xcomlint.model.facts import MisuseKind
from xcomlint.model.names import HOLE, RETURN_KEY
from xcomlint.source.tree import Node, keyword_nodes, span_of

_TEXT_KEYS = ("ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz", "run_id")
CONTEXT_NAMES = {name for each in interfaces(None) for name in each.context}
_UNKNOWN: dict[Hashable, Value] = dict.fromkeys(sorted(CONTEXT_NAMES), PLAIN)


def new_context(world: World) -> Map:
    world.it.recorder.uses_context()
    ti = TaskInstance(world)
    entries: dict[Hashable, Value] = {
        **_UNKNOWN,
        "dag_run": DagRun(world),
        "params": RunConf(world),
        "ti": ti,
        "task_instance": ti,
        **world.running_objects,
    }
    for key in _TEXT_KEYS:
        entries[key] = Str(HOLE)
    context = Map(entries, world.it.region)
    context.rest = PLAIN
    return context


class ContextGetter(Special):
    """`get_current_context`"""

    constant = True

    def __init__(self, world: World) -> None:
        self.world = world

    def call(self, it: Machine, args: Args) -> Value:
        world = self.world
        if not it.in_task:
            return new_context(world) if world.task else PLAIN  # a task imports the module
        is_elsewhere = it.recorder.ask(_runs_elsewhere, world)
        # A helper may ask for the context only where it can have one.
        if is_elsewhere and world.task and not any(each.node for each in task_regions(world)):
            detail = "`get_current_context()` raises there"
            world.misuse(MisuseKind.OTHER_INTERPRETER, span_of(args.node), detail, world.task)
        return new_context(world)


def _runs_elsewhere(world: World) -> bool:
    return world.task is not None and world.task.facts.elsewhere and not world.in_callback


class TaskInstance(Special):
    python_type = "TaskInstance"
    unserialisable_as = "the task instance"

    def __init__(self, world: World) -> None:
        self.world = world

    def parts(self, it: Machine) -> tuple[Value, ...] | None:
        return (*self.world.running_ids.values(),)

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        if name in self.world.running_ids:
            return self.world.running_ids[name]
        if name == "task" and self.world.task:
            return self.world.task.value
        if name == "dag_run":
            return DagRun(self.world)
        if name == "map_index":
            return it.small(node, "position")
        if name in PUSHES + PULLS:
            return Builtin(lambda args: self.call_method(it, name, args))
        return PLAIN

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name == "get_template_context" and self.world.task:
            return new_context(self.world)
        if name == "get_previous_ti":
            return it.host.call_unknown_method(name, args) or PLAIN
        if is_xcom_method("ti", name) and not check_call(self.world, "ti", name, args):
            return broken_call(self.world, name, args.node)
        return xcom_call(self.world, name, args) or PLAIN

    def escape(self, it: Machine, callee: str, node: Node) -> None:
        if self.world.task:
            self.world.task.unseen(node, f"`ti` is handed to `{callee}`, whose source is not here")


def xcom_call(world: World, name: str, args: Args, *, own: bool = True) -> Value | None:
    """Follow `xcom_push` or `xcom_pull`. Unless `own`, the `ti` may be another task's."""
    if name not in PUSHES + PULLS or world.task is None:
        return None
    for other in world.task.dag.tasks if world.task.dag and name in PUSHES and not own else ():
        other.unseen(args.node, "another task may push in its name here", pulls=False)
    return _push(world, args) if name in PUSHES else _pull(world, args, own)


def _push(world: World, args: Args) -> Value:
    node, unseen = args.node, args.more_keywords or args.more_positional
    key, value = args.get(0, "key") or unseen, args.get(1, "value") or unseen
    if key is None or value is None:
        return broken_call(world, "xcom_push", node)
    for each in present(key) or [key]:
        text = world.it.text_of(each, node).text
        record_push(world, PushVia.CALL, node, text, value, _value_node(node))
    return NONE


def _value_node(call: Node) -> Node:
    keywords = keyword_nodes(call)
    positional = getattr(call, "args", [])
    return keywords.get("value") or (
        positional[-1] if positional and None not in keywords else None
    )


def _pull(world: World, args: Args, own: bool) -> Value:
    node = args.node
    values = []
    for pull in pulls_of(world, args, span_of(node), PullVia.CALL):
        if not own:
            pull = pull._replace(task_ids=pull.task_ids or (HOLE,), other_runs=True, names_run=True)
        values.append(_pulled(world, pull, node, args.keywords.get("default", NONE)))
    return join_all(values, PLAIN)


def _pulled(world: World, pull: Pull, node: Node, default: Value = NONE) -> Value:
    pull = pull._replace(function=function_span(node))
    return pulled_value(world, record_pull(world, pull, node), default=default)


class XComClass(Special):
    """`XCom.set` and `XCom.get_one` name their task and run themselves."""

    def __init__(self, world: World, *, is_table: bool = False) -> None:
        self.world = world
        self.is_table = is_table  # Airflow 3's `XComModel`, whose every method needs the database

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        world, node, task = self.world, args.node, self.world.task
        if task is None:
            return PLAIN
        if self.is_table:
            works = check_database_access(world, node, "it uses the XCom table")
        else:
            works = not is_xcom_method("XCom", name) or check_call(world, "XCom", name, args)
        if not works:
            return broken_call(world, name, node)
        key = it.text_of(
            args.get(0 if name == "set" else None, "key") or Str(RETURN_KEY), node
        ).text
        task_id = it.text_of(args.get(None, "task_id", "task_ids") or PLAIN, node).text
        if name in ("set", "aset"):
            value = args.get(1, "value") or PLAIN
            record_push(world, PushVia.CALL, node, key, value, _value_node(node))
            for other in task.dag.tasks if task.dag and task_id != task.task_id else ():
                other.unseen(node, "`XCom.set` may push in its name", pulls=False)
        elif name.startswith(("get", "aget")):
            dag_id = it.text_of(args.get(None, "dag_id", "dag_ids") or PLAIN, node).text
            other_dag = None if task.dag and dag_id == task.dag.dag_id != HOLE else dag_id
            named_key = key if "key" in args.keywords else None
            pull = Pull(
                span_of(node),
                PullVia.CALL,
                (task_id,),
                named_key,
                dag_id=other_dag,
                other_runs=True,
                names_run=True,
            )
            value = _pulled(world, pull, node)
            return value if name.endswith("get_one") else PLAIN
        return PLAIN

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        if not name.isupper():  # as in `session.query(XCom).filter(XCom.key == ...)`
            note_query(self.world, node)
        return PLAIN


class VariableClass(Special):
    constant = True

    def __init__(self, world: World) -> None:
        self.world = world

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name in ("get", "set", "update"):
            variable = it.text_of(args.get(0, "key") or PLAIN, args.node).text
            masked = variable.lower() in it.catalog.words.masked_variables
            use = VariableUse(span_of(args.node), variable, name != "get", masked)
            it.recorder.tell(self._note, use, it.in_task)
        it.note_possible_error()
        rule = it.catalog.function(f"airflow.Variable.{name}")
        return apply_rule(it, rule, None, args) if rule else PLAIN

    def _note(self, use: VariableUse, in_task: bool) -> None:
        task = self.world.task if in_task else None
        (task.variables if task else self.world.seen.variables).append(use)
