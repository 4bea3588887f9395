"""dag-factory's own names: `load_yaml_dags`, and the `DagFactory` of 0.x."""

import os
from collections.abc import Sequence

from xcomlint.dags.build.unseen_builders import note_unread
from xcomlint.dags.library_class import LibraryClass
from xcomlint.dags.world import World
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import NONE, PLAIN, Value
from xcomlint.source.tree import Node

PACKAGE = "dagfactory"
NAMES = ("load_yaml_dags", "DagFactory", "_DagFactory")

_FUNCTION_PARAMETERS = (
    *("globals_dict", "dags_folder", "config_filepath"),
    *("defaults_config_path", "config_dict", "defaults_config_dict", "suffix"),
)
_CLASS_PARAMETERS = (
    "config_filepath",
    "config_dict",
    "defaults_config_path",
    "defaults_config_dict",
)
_NAMES_BEFORE_1 = {
    "config": "config_dict",
    "default_args_config_path": "defaults_config_path",
    "default_args_config_dict": "defaults_config_dict",
}


def resolve(world: World, name: str) -> Value | None:
    if name == "load_yaml_dags":
        return _LoadFunction(world)
    return _FactoryClass(world, name) if name in NAMES else None


def is_own_copy(it: Machine, path: str) -> bool:
    """Whether the file is one of the two through which a project's copy of the library is used."""
    folder, name = os.path.split(path)
    is_named_so = os.path.basename(folder) == PACKAGE and name in ("__init__.py", f"{PACKAGE}.py")
    return is_named_so and it.sources.disk.is_file(os.path.join(folder, "dagbuilder.py"))


class _LoadFunction(Special):
    constant = True

    def __init__(self, world: World) -> None:
        self._world = world

    def call(self, it: Machine, args: Args) -> Value:
        is_old = not _NAMES_BEFORE_1.keys().isdisjoint(args.keywords)
        given = _by_name(args, _FUNCTION_PARAMETERS)
        _load(self._world, "load_yaml_dags", given, args.node, is_old)
        return NONE


class _FactoryClass(LibraryClass):
    constant = True

    def __init__(self, world: World, name: str) -> None:
        self._world = world
        self._name = name

    def call(self, it: Machine, args: Args) -> Value:
        return _Factory(self._world, self._name, _by_name(args, _CLASS_PARAMETERS))


class _Factory(Special):
    def __init__(self, world: World, name: str, given: dict[str, Value]) -> None:
        self._world = world
        self._name = name
        self._given = given

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name in ("generate_dags", "_generate_dags", "build_dags"):
            _load(self._world, self._name, self._given, args.node, self._name == "DagFactory")
        return PLAIN


def _by_name(args: Args, parameters: Sequence[str]) -> dict[str, Value]:
    given = dict(zip(parameters, args.positional, strict=False))
    given |= {_NAMES_BEFORE_1.get(name, name): value for name, value in args.keywords.items()}
    if args.more_keywords and not given.keys() & {"dags_folder", "config_dict"}:
        given.setdefault("config_filepath", PLAIN)
    return given


def _load(world: World, name: str, given: dict[str, Value], node: Node, is_old: bool) -> None:
    from xcomlint.dags.factory.loading import Loading  # PyYAML is slow to import

    world.it.recorder.give_up()
    if not world.it.in_task and (why := Loading(world, given, node, is_old).run()):
        note_unread(world, f"{PACKAGE}.{name}", node, why)
