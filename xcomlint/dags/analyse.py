"""From one entry file to its facts."""

from collections.abc import Callable, Container, Sequence

from xcomlint import limits
from xcomlint.catalog.load import load_catalog
from xcomlint.dags.build.dag_objects import DagValue, stand_in_dag
from xcomlint.dags.build.edges import adopt
from xcomlint.dags.dag_functions import is_left_to_a_loader, may_return_dag
from xcomlint.dags.export.dags import export_dag, upstream_first
from xcomlint.dags.host import AirflowHost
from xcomlint.dags.run.running import Runner
from xcomlint.dags.state import DagState, native
from xcomlint.dags.unused_code import Maker, holds_task_code, unscheduled, unused_definitions
from xcomlint.dags.world import World
from xcomlint.dags.xcom.storage_imports import check_storage_imports
from xcomlint.interp.api import Interpreter, with_deep_stack
from xcomlint.interp.machine import OutOfStepsError
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import Value
from xcomlint.model.dag import Dag
from xcomlint.model.facts import WRONG_IN_ANY_DAG, FileFacts, Misuse, Problem, ProblemKind
from xcomlint.model.span import Note, Span
from xcomlint.source.sources import Sources
from xcomlint.source.tree import Node, span_of


class Analyser:
    """Shares work among entry files; a result never depends on the entries before it."""

    def __init__(
        self,
        sources: Sources,
        *,
        max_items: int = 100,
        catalog_files: Sequence[str] = (),
        sharing: bool = True,
    ) -> None:
        """Without `sharing` all code is followed anew each time, to the same result."""
        self._sources = sources
        self._catalog = load_catalog(catalog_files)
        self._max_items = max_items
        self._sharing = sharing
        self._worlds: dict[tuple[int, ...] | None, tuple[Interpreter, World]] = {}

    def analyse(
        self,
        path: str,
        airflow_version: tuple[int, ...] | None,
        used_elsewhere: Container[Span] = (),
    ) -> FileFacts:
        """Unused task code in `used_elsewhere` is left out, as `merge` would drop it anyway."""
        disk = self._sources.disk
        disk.asked.clear()
        if airflow_version not in self._worlds or not self._sharing:
            self._worlds[airflow_version] = self._new_world(airflow_version)
        entry = _Entry(*self._worlds[airflow_version], path)
        facts = with_deep_stack(lambda: entry.facts(used_elsewhere))
        return facts._replace(files=disk.files_read(), inputs=disk.fingerprints(disk.asked))

    def _new_world(self, version: tuple[int, ...] | None) -> tuple[Interpreter, World]:
        it = Interpreter(self._sources, self._catalog, self._max_items, self._sharing)
        world = World(it, version)
        it.connect(AirflowHost(world))
        return it, world


class _Entry:
    def __init__(self, it: Interpreter, world: World, path: str) -> None:
        self.it = it
        self.world = world
        self.runner = Runner(world)
        it.start(path)
        world.start(self.runner)

    def facts(self, used_elsewhere: Container[Span]) -> FileFacts:
        world, it = self.world, self.it
        self._read_entry()
        self._adopt_tasks_without_dag()
        self._follow([dag for dag in world.dags if dag.own])
        used = self._used()
        called = [
            node for node, count in world.task_calls.items() if it.called.get(node, 0) > count
        ]
        if any(dag.own and not dag.unused_code for dag in world.dags):
            check_storage_imports(world)
        misuses = tuple(world.misuses)
        unread = tuple(world.unread.values())
        # Unused code may name a real DAG, and must not add to it.
        dags = [export_dag(world, dag) for dag in world.dags if dag.own]
        ends = unused_definitions(world, it.modules[it.entry])
        for definition, make_tasks in ends.items():
            if span_of(definition) not in used_elsewhere:
                before = dict(it.called)
                world.misuses = {}
                dags += self._follow_unused(definition, make_tasks)
                misuses += self._misuses_of_unused(definition)
                used += self._factories_called(definition, before)
        return FileFacts(
            path=it.entry,
            dags=tuple(dag for dag in dags if dag.tasks or not (dag.unused_code or dag.factory)),
            misuses=misuses,
            unread=unread,
            problems=tuple(it.problems),
            used=used,
            left_to_others=tuple(span for span in map(span_of, ends) if span in used_elsewhere),
            called=tuple(Note(span_of(node), node.name) for node in called),
        )

    def _read_entry(self) -> None:
        it = self.it
        if not self._build(it.read_entry) and not self.world.dags:
            cause = f"reading it takes more than {limits.PARSE_STEPS:,} steps"
            it.problems.append(Problem(ProblemKind.OVER_LIMIT, Span(it.entry, 1, 1, 1, 2), cause))

    def _used(self) -> tuple[Span, ...]:
        world = self.world
        if not any(dag.own and not dag.unused_code for dag in world.dags):
            return ()
        run = {*world.scheduled, *world.task_calls, *filter(holds_task_code, self.it.called)}
        return tuple(sorted(map(span_of, run)))

    def _build(self, action: Callable[[], object]) -> bool:
        """Run code that makes DAGs, and say whether it was followed to its end."""
        try:
            with self.it.recovering():
                action()
        except (OutOfStepsError, RecursionError) as error:
            for dag in self.world.dags:
                node = getattr(error, "node", None)
                dag.gap(node, "the file is too long to follow past here", tasks=True)
            return False
        return True

    def _adopt_tasks_without_dag(self) -> None:
        world = self.world
        for task in world.tasks_without_dag:
            if task.dag is None and task.own:
                adopt(world, stand_in_dag(world, task.node), task)
        if (dag := world.stand_in) and dag.tasks:
            dag.own = any(task.own for task in dag.tasks)
            dag.unused_code = None if world.unseen_dag else span_of(dag.node)

    def _follow(self, dags: list[DagState]) -> None:
        for dag in dags:
            tasks = upstream_first(dag.tasks)
            for task in tasks:
                self.runner.follow(task)
            if tasks:
                self.runner.follow_dag_callbacks(dag, tasks[-1])

    def _factories_called(self, caller: Node, before: dict[Node, int]) -> tuple[Span, ...]:
        """The DAG factories that it ran. It may add to their DAGs, so they count as used."""
        run = (node for node, count in self.it.called.items() if count > before.get(node, 0))
        factories = (node for node in run if node is not caller and may_return_dag(node))
        return tuple(sorted(map(span_of, factories)))

    def _misuses_of_unused(self, definition: Node) -> tuple[Misuse, ...]:
        """All the misuses in a whole DAG; else only those that no argument can excuse."""
        whole = {span_of(dag.node) for dag in self.world.dags if dag.factory}
        return tuple(
            each._replace(unused_code=span_of(definition), dag_id=each.dag_id if known else None)
            for each in self.world.misuses
            if (known := each.dag in whole) or each.kind in WRONG_IN_ANY_DAG
        )

    def _follow_unused(self, definition: Node, make_tasks: Maker) -> list[Dag]:
        world = self.world
        world.dags, world.seen.task_functions, world.stand_in = [], {}, None
        world.open_dags, world.open_groups, world.tasks_without_dag = [], [], []
        returned: list[Value] = []
        is_factory = is_left_to_a_loader(definition)
        if not is_factory:
            world.open_dags = [stand_in_dag(world, definition)]
        self._build(lambda: returned.append(make_tasks()))
        whole = [made.state for each in walk(returned) if (made := native(each, DagValue))]
        world.open_dags = [stand_in := stand_in_dag(world, definition)]
        for task in world.tasks_without_dag:
            adopt(world, stand_in, task)
        for make_task in unscheduled(world, self.it.entry).values():
            self._build(make_task)
        world.open_dags = []
        for dag in world.dags:
            if is_factory and dag in whole:
                dag.factory = span_of(definition)
            else:
                dag.unused_code = span_of(definition)
        self._follow(world.dags)
        return [export_dag(world, dag) for dag in world.dags]
