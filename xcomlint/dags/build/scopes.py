"""Setup and teardown tasks, and the `with` blocks that put work between them."""

from xcomlint.dags.build.edges import add_edge
from xcomlint.dags.build.wiring import Wirable, link
from xcomlint.dags.state import TaskState, dags_of, native
from xcomlint.dags.world import World
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import NONE, Value
from xcomlint.source.tree import Node


def tasks_in(value: Value) -> list[TaskState]:
    wirables = (native(each, Wirable) for each in walk([value]))
    return list(dict.fromkeys(task for each in wirables if each for task in each.roots()))


class Scoping(Wirable):
    """A task or its result, which can be made a setup or teardown task."""

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name not in ("as_setup", "as_teardown"):
            return super().call_method(it, name, args)
        for task in self.roots():
            task.is_setup |= name == "as_setup"
            task.is_teardown |= name == "as_teardown"
        if (setups := args.keywords.get("setups", NONE)) is not NONE:
            for task in tasks_in(setups):
                task.is_setup = True
            link(self.world, setups, self, args.node)
        return self

    def enter(self, it: Machine, node: Node) -> Value:
        self.world.open_scopes.append((self.roots(), []))
        return _OpenScope(self.world)

    def exit(self, it: Machine, node: Node) -> None:
        world = self.world
        if not world.open_scopes:  # code may call `__exit__` on its own
            return
        own, work = world.open_scopes.pop()
        work = [task for task in dict.fromkeys(work) if not task.is_setup and not task.is_teardown]
        setups, teardowns = _both_ends(own)
        first = [task for task in work if not task.upstream] or work[:1]
        last = [task for task in work if not task.downstream] or work[-1:]
        pairs = [(setups, first), (last, teardowns)]
        if world.open_scopes and own:
            outer = world.open_scopes[-1][0]
            outer_setups, outer_teardowns = _both_ends(outer)
            pairs += [(outer_setups, setups), (teardowns, outer_teardowns)]
            if any(task.is_teardown != own[0].is_teardown for task in outer):
                for dag in dags_of(own):
                    dag.gap(node, "setup and teardown blocks are nested in each other", edges=True)
        for befores, afters in pairs:
            for before in befores:
                for after in afters:
                    add_edge(world, before, after, node)


def _both_ends(own: list[TaskState]) -> tuple[list[TaskState], list[TaskState]]:
    """The setup and teardown tasks of a `with` block, which names only one of the two kinds."""
    if own and own[0].is_teardown:
        return _nearest(own[0], list(own[0].upstream), setup=True), own
    return own, _nearest(own[0], list(own[0].downstream), setup=False) if own else []


def _nearest(start: TaskState, ring: list[TaskState], *, setup: bool) -> list[TaskState]:
    seen = {start, *ring}
    while ring:
        if found := [task for task in ring if (task.is_setup if setup else task.is_teardown)]:
            return found
        ring = list(
            dict.fromkeys(
                n for task in ring for n in (*task.downstream, *task.upstream) if n not in seen
            )
        )
        seen.update(ring)
    return []


class TaskList(Scoping):
    """What `context_wrapper` gives."""

    def __init__(self, world: World, tasks: list[TaskState]) -> None:
        super().__init__(world)
        self.tasks = tasks

    def roots(self) -> list[TaskState]:
        return self.tasks


class _OpenScope(Special):
    def __init__(self, world: World) -> None:
        self.world = world

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name == "add_task" and self.world.open_scopes:
            self.world.open_scopes[-1][1].extend(tasks_in(args.first))
        return NONE
