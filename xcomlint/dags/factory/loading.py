"""Which files one call of dag-factory loads, and the defaults that each of their DAGs gets."""

import os
import posixpath

from xcomlint.dags.factory.building import DagBuilder, has_tasks
from xcomlint.dags.factory.paths import dags_folder, files_under, located
from xcomlint.dags.factory.reading import read_yaml
from xcomlint.dags.factory.settings import Settings
from xcomlint.dags.world import World
from xcomlint.interp.values.joins import is_none, known_text, present, walk
from xcomlint.interp.values.kinds import NONE, PLAIN, Str, Value
from xcomlint.model.names import HOLE
from xcomlint.source.imports import is_inside
from xcomlint.source.tree import Node, UnusableSourceError

_NOT_DAGS = ("default", "task_groups")
_DEFAULTS_FILES = ("defaults.yml", "defaults.yaml")


class Loading:
    """`given` has the arguments under the names of 1.x. `is_old` says that the call is of 0.x."""

    def __init__(self, world: World, given: dict[str, Value], node: Node, is_old: bool) -> None:
        self._world = world
        self._it = world.it
        self._given = {name: value for name, value in given.items() if not is_none(value)}
        self._node = node
        self._is_old = is_old
        self._defaults_files: dict[str, Settings] = {}

    def run(self) -> str | None:
        """Builds the DAGs. If some cannot be seen, says why."""
        it, given = self._it, self._given
        if "config_filepath" in given:
            paths = [located(it, each) for each in present(given["config_filepath"])]
            files = [path for path in paths if path and it.sources.disk.is_file(path)]
            if files:
                count = sum(self._build(self._read(path, is_named=True), path) for path in files)
            elif any(region.repeats for region in it.region.outwards()):
                count = self._build_all(self._folder_of_loop(given["config_filepath"]))
            else:
                return "whose YAML file was not found"
        elif "config_dict" in given:
            config = Settings.of(given["config_dict"], self._node)
            count = self._build(config, None)
            if config.unseen:
                return "whose dict is not known from the source"
        else:
            folder = self._folder("dags_folder")
            if folder is None:
                return "whose folder was not found"
            count = self._build_all(folder)
        return None if count else "in whose YAML no DAG was found"

    def _folder(self, argument: str) -> str | None:
        """One that comes wholly from the environment is taken to be the DAGs folder."""
        given = self._given.get(argument, PLAIN)
        if self._it.text_of(given, self._node).text.strip("/") == HOLE:
            return dags_folder(self._it)
        return located(self._it, given)

    def _folder_of_loop(self, path: Value) -> str:
        """A loop over files that we cannot list is taken to load those of their folder."""
        folder = posixpath.dirname(self._it.text_of(path, self._node).text)
        return (located(self._it, Str(folder)) if folder else None) or dags_folder(self._it)

    def _build_all(self, folder: str) -> int:
        endings = tuple(filter(None, map(known_text, walk([self._given.get("suffix", NONE)]))))
        ignores = None if self._is_old else ()
        paths = files_under(self._it, folder, endings or (".yaml", ".yml"), ignores)
        return sum(self._build(self._read(path), path) for path in paths)

    def _read(self, path: str, is_named: bool = False) -> Settings:
        it = self._it
        it.renew_steps()
        try:
            return Settings.of(read_yaml(it, path), self._node)
        except UnusableSourceError as error:
            # A scanned folder may hold templates and other YAML that was never meant as DAGs.
            data = it.sources.disk.bytes_of(path)
            if is_named or not data or b"operator:" in data or b"decorator:" in data:
                it.problems.append(error.problem)
            return Settings.of(None, self._node)

    def _build(self, config: Settings, path: str | None) -> int:
        """Gives the number of DAGs."""
        count = 0
        for dag_id in config.without(_NOT_DAGS).values:
            settings = self._with_defaults(config.part(dag_id), config.part("default"), path)
            is_defaults_file = os.path.basename(path or "") in _DEFAULTS_FILES
            if has_tasks(settings) and not is_defaults_file:
                DagBuilder(self._world, dag_id, settings).build()
                count += 1
        return count

    def _with_defaults(self, own: Settings, default: Settings, path: str | None) -> Settings:
        # 1.x refuses this key.
        is_old = self._is_old or "schedule_interval" in own.over(default).values
        shared = self._shared_defaults(None if is_old else path)
        arguments = default.part("default_args").over(shared.part("default_args"))
        default.values["default_args"] = arguments.as_map(self._it)
        if not is_old:
            own = own.over(shared.without(["default_args"]))
        return own.merged_over(self._it, default)

    def _shared_defaults(self, path: str | None) -> Settings:
        """Those of each folder from the file's up to the top one; the nearest wins."""
        shared = Settings.of(self._given.get("defaults_config_dict"), self._node)
        if "defaults_config_dict" in self._given:
            return shared
        top = self._folder("defaults_config_path")
        folders = [os.path.dirname(path)] if path else []
        while top and folders and folders[-1] != top and is_inside(folders[-1], top):
            folders.append(os.path.dirname(folders[-1]))
        for folder in dict.fromkeys(filter(None, [*folders, top])):
            farther = self._defaults_in(folder)
            arguments = shared.part("default_args").over(farther.part("default_args"))
            shared = shared.over(farther)
            shared.values["default_args"] = arguments.as_map(self._it)
        return shared

    def _defaults_in(self, folder: str) -> Settings:
        if folder not in self._defaults_files:
            paths = (os.path.join(folder, name) for name in _DEFAULTS_FILES)
            path = next(filter(self._it.sources.disk.is_file, paths), None)
            found = self._read(path, is_named=True) if path else Settings.of(None, self._node)
            self._defaults_files[folder] = found._replace(unseen=None)
        return self._defaults_files[folder]
