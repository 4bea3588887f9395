"""The part of a project that some paths bear on, analysed."""

from collections.abc import Iterable, Sequence

from xcomlint.engine.discovery.roots import ancestors
from xcomlint.engine.project import Project
from xcomlint.engine.workers import InternalFailure
from xcomlint.model.dag import Dag
from xcomlint.model.facts import FileFacts, Flow, merge
from xcomlint.model.names import may_match
from xcomlint.model.span import Note


class Analysis:
    """The paths choose what is reported. Whatever else that takes is read as well."""

    def __init__(self, project: Project, paths: Sequence[str]) -> None:
        self.project = project
        self.config = project.config
        self.disk = project.disk
        self.airflow_version = project.airflow_version
        self.paths = frozenset(paths)
        self.index, self._settings = project.files_with(paths)
        self.facts: dict[str, FileFacts] = {}
        self.flow = Flow()
        self._folders = {path for path in paths if self.disk.kind_of(path) == "folder"}
        self._tried: set[str] = set()

        named = set(paths) - self._folders
        if self._folders:
            named.update(filter(self.is_named, [*self.index.files, *self._settings]))
        self.named_entries = {path for path in named if self.is_entry(path)}
        self.is_whole = self.config.root in self.paths
        self.include(self.named_entries if self.is_whole else self._users_of_paths(named))
        if not self.is_whole:
            self._include_other_dags()
        if not named.isdisjoint(self._settings):
            self.include_settings()
            # Whether a setting is a fault can depend on the Airflow that the DAGs are for.
            if any(setting.span.path in named for setting in self.flow.settings):
                self.include(self.index.entries)

    @property
    def failures(self) -> list[InternalFailure]:
        return [each for path, each in self.project.failures.items() if path in self._tried]

    @property
    def dependents(self) -> list[FileFacts]:
        """The entry files that were not named themselves, but use a file that was."""
        return [
            facts
            for path, facts in self.facts.items()
            if not self.is_named(path) and any(map(self.is_named, facts.files))
        ]

    @property
    def dags(self) -> list[Dag]:
        """The real DAGs that are defined in the named files, or use one."""
        paths = self._concerned_entries()
        return [dag for dag in self.flow.dags if dag.unused_code is None and dag.path in paths]

    @property
    def unread(self) -> list[Note]:
        """The calls, in the same files, that build DAGs which cannot be seen."""
        facts = (self.facts[path] for path in self._concerned_entries() & self.facts.keys())
        return sorted({note for each in facts for note in each.unread})

    def _concerned_entries(self) -> set[str]:
        return self.named_entries.union(facts.path for facts in self.dependents)

    def is_named(self, path: str) -> bool:
        if path in self.paths:
            return True
        return bool(self._folders) and not self._folders.isdisjoint(ancestors(path))

    def is_entry(self, path: str) -> bool:
        return self._is_loaded(path) and not self.project.is_excluded(path)

    def include(self, paths: Iterable[str]) -> bool:
        """Analyse those of the paths that are entry files. False if none was new."""
        return self._add(filter(self.is_entry, set(paths) - self._tried))

    def include_settings(self) -> bool:
        """All of them: one file can make a setting in another right."""
        return self._add(self.project.with_settings(self._settings))

    def whole_flow(self) -> Flow:
        """All that Airflow runs, excluded files too: a fix must know every reader."""
        paths = [*filter(self._is_loaded, self.index.entries), *self._settings]
        return merge(self.project.facts_of(paths).values())

    def _include_other_dags(self) -> None:
        """A pull that names a DAG is judged with that DAG, whichever of the two was named."""
        dag_ids = {dag.dag_id for dag in self.flow.dags if dag.unused_code is None}
        reads_others = bool(_dags_named_in(self.flow))
        if not reads_others and (readers := self.index.pulling_from(dag_ids)):
            self.include(self.index.users(readers))
        named = _dags_named_in(self.flow)
        if reads_others or any(may_match(name, dag_id) for name in named for dag_id in dag_ids):
            self.include(self.index.entries)

    def _is_loaded(self, path: str) -> bool:
        found = path in self.index.direct or path in self.index.entries
        return found and not self.project.airflow_ignores(path)

    def _add(self, paths: Iterable[str]) -> bool:
        if fresh := set(paths) - self._tried:
            self._tried |= fresh
            self.facts |= self.project.facts_of(fresh)
            self.flow = merge(self.facts.values())
        return bool(fresh)

    def _users_of_paths(self, named: set[str]) -> set[str]:
        """A named folder may also hold templates, or ignored modules."""
        inside = self.index.files_in(self.is_named) if self._folders else ()
        return self.index.users(named.union(inside))


def _dags_named_in(flow: Flow) -> set[str]:
    pulls = (pull for dag in flow.dags for task in dag.tasks for pull in task.pulls)
    return {pull.dag_id for pull in pulls if pull.dag_id is not None}
