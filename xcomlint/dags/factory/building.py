"""One DAG from its settings. The order is dag-factory's, as edges to a group depend on it."""

from graphlib import CycleError, TopologicalSorter

from xcomlint.dags.build.dag_objects import new_dag
from xcomlint.dags.build.groups import new_group
from xcomlint.dags.build.wiring import link
from xcomlint.dags.factory.code import resolve_callbacks, resolve_macros
from xcomlint.dags.factory.settings import Settings
from xcomlint.dags.factory.tasks import Tasks
from xcomlint.dags.world import World
from xcomlint.interp.values.joins import is_none
from xcomlint.interp.values.kinds import NONE, PLAIN, Seq, Str, Value
from xcomlint.model.names import HOLE

_OWN_KEYS = ("dependencies", "task_group_name", "parent_group_name", "group_name")


def has_tasks(settings: Settings) -> bool:
    """A folder's other YAML files may have a key `tasks` too."""
    return any(
        task.unseen if name is None else {"operator", "decorator"} & task.values.keys()
        for name, task in settings.members("tasks", "task_id")
    )


class DagBuilder:
    def __init__(self, world: World, dag_id: str, settings: Settings) -> None:
        self._world = world
        options = settings.without(["tasks", "task_groups"])
        options.values["dag_id"] = Str(dag_id)
        resolve_callbacks(world.it, options)
        resolve_macros(world.it, options)
        self._dag = new_dag(world, options.as_args())
        self._task_settings = self._members(settings, "tasks", "task_id")
        self._group_settings = self._members(settings, "task_groups", "group_name")
        self._groups: dict[str, Value] = {}

    def build(self) -> None:
        for name in self._group_settings:
            self._group(name)
        tasks = Tasks(self._world, self._dag.state)
        for name in self._upstream_first():
            given = self._task_settings[name]
            settings = given.without(_OWN_KEYS)
            settings.values.update(task_id=Str(name), dag=self._dag)
            if self._group_settings:
                settings.values["task_group"] = self._group_of(given, "task_group_name")
            tasks.make(name, settings)
        made = tasks.made | self._groups
        for name, settings in (self._task_settings | self._group_settings).items():
            for upstream in _dependencies(settings):
                node = settings.node_of("dependencies")
                link(self._world, made.get(upstream, PLAIN), made[name], node)

    def _members(self, settings: Settings, key: str, id_key: str) -> dict[str, Settings]:
        members = {}
        for name, member in settings.members(key, id_key):
            if name is None:
                text = f"some of its `{key}` are not known from the source"
                self._dag.state.gap(member.node, text, tasks=True)
            else:
                members[name] = member
        return members

    def _group_of(self, settings: Settings, key: str) -> Value:
        if is_none(settings.values.get(key, NONE)):
            return NONE
        name = settings.text(key) or HOLE
        return self._group(name) if name in self._group_settings else PLAIN

    def _group(self, name: str) -> Value:
        if name not in self._groups:
            self._groups[name] = PLAIN  # in case it lies inside itself
            given = self._group_settings[name]
            settings = given.without(_OWN_KEYS)
            parent = self._group_of(given, "parent_group_name")
            settings.values.update(group_id=Str(name), dag=self._dag, parent_group=parent)
            resolve_callbacks(self._world.it, settings)
            self._groups[name] = new_group(self._world, settings.as_args())
        return self._groups[name]

    def _upstream_first(self) -> list[str]:
        sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(self._task_settings, ()))
        for name, settings in self._task_settings.items():
            sorter.add(name, *(e for e in _dependencies(settings) if e in self._task_settings))
        try:
            return list(sorter.static_order())
        except CycleError:
            self._dag.state.gap(None, "its `dependencies` form a cycle", edges=True)
            return list(self._task_settings)


def _dependencies(settings: Settings) -> list[str]:
    """A hole stands for those that are not known."""
    listed = settings.values.get("dependencies", NONE)
    if type(listed) is not Seq:
        return [HOLE] * (not is_none(listed) or bool(settings.unseen))
    names = [each.text if type(each) is Str else HOLE for each in listed.items]
    return names + [HOLE] * bool(listed.rest)
