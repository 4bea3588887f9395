"""The `conf` of a run: what a trigger puts into it, and what the triggered tasks do with that."""

from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.dags.xcom.python_reads import watcher_of
from xcomlint.dags.xcom.watching import Origin
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import known_text, present
from xcomlint.interp.values.kinds import PLAIN, Const, Items, Map, OneOf, Value
from xcomlint.model.reads import Need, Operation
from xcomlint.source.tree import Node


def note_conf(world: World, task: TaskState) -> None:
    """A trigger parses a `conf` that is text, and hands the fields of a dict on as they are."""
    conf = task.rendered.get("conf")
    if conf is None or "trigger_dag_id" not in task.keywords or world.it.watcher is None:
        return
    watcher, node = watcher_of(world), task.argument_nodes.get("conf", task.node)
    if any(origin.rendered_from for origin in watcher.origins(conf)):
        watcher.needed(conf, Need.JSON_TEXT, "conf", node)
    for mapping in (each for each in present(conf) if type(each) is Map):
        for name, value in mapping.entries.items():
            watcher.note(value, Operation.HAND_ON, node, name=str(name))


class DagRun(Special):
    def __init__(self, world: World) -> None:
        self.world = world

    def parts(self, it: Machine) -> tuple[Value, ...] | None:
        return ()

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        return RunConf(self.world) if name == "conf" else PLAIN

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        return it.call_method(PLAIN, name, args)

    def truth(self, it: Machine, node: Node) -> bool | None:
        return None


class RunConf(Special):
    """`dag_run.conf`, and `params`, which it overrides. Nothing is known of what it holds."""

    def __init__(self, world: World) -> None:
        self.world = world

    def parts(self, it: Machine) -> tuple[Value, ...] | None:
        return ()

    def item(self, it: Machine, index: Value, node: Node) -> Value:
        return self._field(index, OneOf((PLAIN,)))

    def _field(self, index: Value, value: OneOf) -> Value:
        """`value` is unknown, but has an identity by which its reads are known."""
        name, task = known_text(index), self.world.task
        if name is None or task is None:
            return PLAIN
        watcher_of(self.world).add(value, Origin(task.conf_reads, (name,)))
        return value

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name != "get":
            return it.call_method(PLAIN, name, args)
        # `join` never drops a None with a reason, so it still marks the value after `conf or {}`.
        return self._field(args.first, OneOf((PLAIN, Const(None, why=args.node))))

    def iterate(self, it: Machine, node: Node) -> Items:
        return it.iterate(PLAIN, node)

    def truth(self, it: Machine, node: Node) -> bool | None:
        return None
