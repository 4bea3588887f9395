"""Code that needs an `xcom_storage` which is missing, or a call that its revision has not got."""

from collections.abc import Iterator

from astroid import nodes

from xcomlint.dags.world import World
from xcomlint.dags.xcom.storage import is_storage_module
from xcomlint.interp.api import locate_module
from xcomlint.interp.machine import Machine
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.facts import MisuseKind
from xcomlint.source.queries import dotted_name, find_all
from xcomlint.source.tree import Node, span_of

_NAME = STORAGE_MODULE.encode()


def check_storage_imports(world: World) -> None:
    """Looks at every module that was loaded, since an import fails even if nothing uses it."""
    it = world.it
    for path in list(it.modules):
        may_import = path.endswith(".py") and _NAME in it.sources.disk.bytes_of(path)
        if not may_import or (tree := it.sources.tree(path)) is None:
            continue
        for statement in find_all(tree, nodes.Import, nodes.ImportFrom):
            level = getattr(statement, "level", None) or 0
            for dotted in _storage_names(statement):
                found = locate_module(it, dotted, level, path)
                if found and is_storage_module(it, found):
                    _check_calls(world, tree, found)
                elif not found and _is_missing(it, statement, dotted, level, path):
                    name = "." * level + dotted
                    world.misuse(MisuseKind.NO_STORAGE_MODULE, span_of(statement), name, None)


def _storage_names(statement: Node) -> Iterator[str]:
    names = [name for name, _ in statement.names]
    if parent := getattr(statement, "modname", None):
        names = [parent, *(f"{parent}.{name}" for name in names)]
    return (name for name in names if name.rpartition(".")[2] == STORAGE_MODULE)


def _is_missing(it: Machine, statement: Node, dotted: str, level: int, path: str) -> bool:
    """False if the import is in a `try`, or may mean a library or a name that a package defines."""
    if type(statement.parent) is nodes.Try and statement.parent.handlers:
        return False
    if dotted == STORAGE_MODULE and not level:
        return True
    package = locate_module(it, dotted.rpartition(".")[0], level, path)
    if package is None or not package.endswith(".py"):
        return package is not None
    tree = it.sources.tree(package) if package.endswith("__init__.py") else None
    return tree is not None and tree.locals.keys().isdisjoint((STORAGE_MODULE, "*", "__getattr__"))


def _check_calls(world: World, tree: Node, module: str) -> None:
    defined = world.it.sources.source(module).tree.locals
    for call in find_all(tree, nodes.Call):
        match dotted_name(call.func)[-2:]:
            case [owner, name] if owner == STORAGE_MODULE and name not in defined:
                lacking = name
            case [owner, "save"] if owner == STORAGE_MODULE and _passes_unknown_option(
                call, defined
            ):
                lacking = "save(mappable=)"
            case _:
                continue
        world.misuse(MisuseKind.NO_STORAGE_FUNCTION, span_of(call), lacking, None)


def _passes_unknown_option(call: Node, defined: dict[str, list[Node]]) -> bool:
    is_passed = any(keyword.arg == "mappable" for keyword in call.keywords)
    return is_passed and "mappable" not in getattr(defined["save"][-1], "locals", ["mappable"])
