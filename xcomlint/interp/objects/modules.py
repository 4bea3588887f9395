"""Imports: project modules are followed, and all others are names."""

import os
import sys

from xcomlint import limits
from xcomlint.interp.machine import Machine
from xcomlint.interp.sharing.modules import shared_module
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import join, known_text, parts
from xcomlint.interp.values.kinds import UNKNOWN, External, Module, Seq, Str, Value
from xcomlint.model.facts import Problem
from xcomlint.source.imports import module_in
from xcomlint.source.tree import Node, SourceFile, UnusableSourceError


def load(it: Machine, path: str, name: str) -> Module:
    """Run a module once. One that is still running is returned as far as it has got."""
    module = it.modules.get(path) or shared_module(it, path, name, lambda: _run(it, path, name))
    it.recorder.imported(module, (load, (it, path, name)))
    return module


def _run(it: Machine, path: str, name: str) -> Module:
    module = it.modules[path] = Module(name, path, it.outermost)
    if recording := it.recorder.current:
        recording.modules.append(module)
    if not path.endswith(".py"):
        return module
    if (names := it.recorder.ask(it.host.names_of_module, path)) is not None:
        module.scope.names.update(names)
        return module
    source = it.recorder.ask(_source, it, path) if len(it.callers) < limits.CALL_DEPTH else None
    if isinstance(source, SourceFile):
        with it.apart(module):
            it.run_block(source.tree.body)
    else:
        it.recorder.give_up()
        it.problems += [source] if source else []
        module.stars.append(External(name))  # whatever is asked of it is unknown
    return module


def _source(it: Machine, path: str) -> SourceFile | Problem:
    try:
        return it.sources.source(path)
    except UnusableSourceError as error:
        return error.problem


def global_named(it: Machine, module: Module, name: str) -> Value | None:
    """A name that the module has from `import *` of a project module."""
    if not module.stars or name[0] == "_":
        return None
    stars = (each for each in reversed(module.stars) if type(each) is Module)
    found = (it.recorder.read(each.scope, name) or global_named(it, each, name) for each in stars)
    return next(filter(None, found), None)


def locate_module(it: Machine, name: str, level: int, importer: str) -> str | None:
    """The project file or folder that an import in `importer` means."""
    if level:
        for _ in range(level):
            importer = os.path.dirname(importer)
        return module_in(importer, name.split(".") if name else [], it.sources.disk)
    if name.partition(".")[0] in sys.stdlib_module_names:
        return None
    sources, roots = it.sources, it.roots
    path = sources.remembered(
        (name, roots, importer),
        lambda: sources.find(name, roots) or sources.find_near(name, importer),
    )
    # A folder such as `sql/` or `docker/` does not hide the library of that name.
    if path and name.partition(".")[0] in it.catalog.packages:
        return None if path == importer or not path.endswith(".py") else path
    return path


def import_module(it: Machine, name: str, level: int = 0) -> Value:
    if not level and (known := it.host.resolve(name)) is not None:
        return known
    if path := it.recorder.ask(locate_module, it, name, level, it.frame.module.path):
        return load(it, path, name)
    return UNKNOWN if level else it.external(name)


def attribute(it: Machine, module: Module, name: str, node: Node) -> Value:
    value = it.recorder.read(module.scope, name) or global_named(it, module, name)
    if value is None or value is UNKNOWN:  # the latter while `from . import name` is under way
        value = _submodule(it, module, name) or value
    value = value or made_up(it, it.recorder.read(module.scope, "__getattr__"), [], name, node)
    # A folder of the project may share its name with an installed package, which Python prefers.
    if value is None and (not module.path.endswith(".py") or it.catalog.is_trusted(module.name)):
        return it.external(f"{module.name}.{name}")
    return value or from_libraries(it, module, name)


def made_up(
    it: Machine, hook: Value | None, owner: list[Value], name: str, node: Node
) -> Value | None:
    """What a `__getattr__`, if there is one, gives for a name that its owner lacks."""
    if hook is None or hook is it.frame.function or name.startswith("__"):
        return None
    with it.guarding():  # its AttributeError is how it says no
        return it.call(hook, Args(node, [*owner, Str(name)]))


def _submodule(it: Machine, module: Module, name: str) -> Value | None:
    folder = module.path.removesuffix(os.sep + "__init__.py")
    if folder.endswith(".py"):
        return None
    dotted = f"{module.name}.{name}"
    path = it.recorder.ask(_locate_submodule, it, folder, dotted)
    return load(it, path, dotted) if path else None


def _locate_submodule(it: Machine, folder: str, dotted: str) -> str | None:
    """Folders of one name under several roots make one package."""
    name = dotted.rpartition(".")[2]
    return module_in(folder, [name], it.sources.disk) or it.sources.find(dotted, it.roots)


def from_libraries(it: Machine, module: Module, name: str) -> Value:
    """A name that only a `from library import *` can have brought."""
    pending, dotted = list(module.stars), []
    for each in pending:
        if type(each) is External:
            dotted.append(f"{each.name}.{name}")
        elif type(each) is Module:
            pending += [star for star in each.stars if star not in pending]
    known = [each for each in dotted if it.host.resolve(each) or it.catalog.named(each)]
    return it.external((known or dotted)[-1]) if dotted else UNKNOWN


def run_import(it: Machine, node: Node) -> None:
    for name, alias in node.names:
        package = name.partition(".")[0]
        module = import_module(it, name)
        if not alias and package != name:
            module = import_module(it, package) if type(module) is Module else it.external(package)
        it.frame.scope.names[alias or package] = module


def run_import_from(it: Machine, node: Node) -> None:
    module, importer = import_module(it, node.modname, node.level or 0), it.frame.module
    if not (node.level or it.guarded or it.region.parent):
        it.recorder.tell(
            it.host.imported, tuple(f"{node.modname}.{name}" for name, _ in node.names)
        )
    for name, alias in node.names:
        if name != "*":
            it.frame.scope.names[alias or name] = it.attribute(module, name, node)
        elif module is not importer and importer not in getattr(module, "stars", ()):
            importer.stars.append(module)
            if type(module) is Module:
                it.frame.scope.names |= _exported(it, module)


def _exported(it: Machine, module: Module) -> dict[str, Value]:
    """Where `__all__` cannot be read, each name may as well keep the value that it had."""
    listed = it.recorder.read(module.scope, "__all__")
    is_exact = type(listed) is Seq and listed.rest is None
    names = list(map(known_text, parts(listed))) if listed and is_exact else [None]
    is_sure = listed is None or None not in names
    wanted = it.recorder.ask(_public_names, module) if None in names else filter(None, names)
    values = ((name, it.recorder.read(module.scope, name)) for name in wanted)
    own = {} if is_sure else it.frame.scope.names
    return {name: join(own.get(name), value) for name, value in values if value}


def _public_names(module: Module) -> tuple[str, ...]:
    return tuple(name for name in module.scope.names if name[0] != "_")
