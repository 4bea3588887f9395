"""What the tasks of a DAG write to, and read from, the variables that the DAG file made."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from astroid import nodes

from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.interp.api import locate_module
from xcomlint.interp.values.kinds import Bound, Instance, Module
from xcomlint.model.dag import Runs
from xcomlint.model.grouping import grouped
from xcomlint.model.memory import MemoryUse
from xcomlint.source.queries import called_name, dotted_name, find_all
from xcomlint.source.tree import Node, file_of, once_per_node, span_of
from xcomlint.source.variables import Access, first_values, outer_accesses

_CONTAINERS = (nodes.Dict, nodes.List, nodes.Set, nodes.ListComp, nodes.DictComp, nodes.SetComp)
_TESTS = (nodes.If, nodes.IfExp, nodes.While, nodes.Try, nodes.BoolOp)


class _Variable(NamedTuple):
    home: str
    path: tuple[str, ...]
    first_values: list[Node]


class _Use(NamedTuple):
    use: MemoryUse
    access: Access
    function: Node
    first_values: list[Node]


def memory_uses(world: World, tasks: list[TaskState]) -> dict[TaskState, tuple[MemoryUse, ...]]:
    """For each task, its writes, and its reads of what some task writes."""
    tasks = [task for task in tasks if task.runs is not Runs.ISOLATED]
    if len(tasks) < 2:
        return {}
    changers = world.it.catalog.words.adding_methods
    run = {each for task in tasks for each in task.definitions_run}
    accesses = {each: outer_accesses(each) for each in run if type(each) is not nodes.ClassDef}

    def having(test: Callable[[Node, Access], bool]) -> dict[Node, list[Access]]:
        """Tasks run much the same functions, so each is searched once for the whole DAG."""
        chosen = {f: [each for each in some if test(f, each)] for f, some in accesses.items()}
        return {function: some for function, some in chosen.items() if some}

    def is_write(_: Node, access: Access) -> bool:
        return access.stores or (bool(access.method) and access.method in changers)

    writing = having(is_write)
    writes = {task: list(_uses(world, task, writing, writes=True)) for task in tasks}
    written = {(each.use.home, each.use.path[0]) for some in writes.values() for each in some}
    if not written:
        return {}
    names = {name for _, name in written}
    reading = having(lambda f, each: not is_write(f, each) and _name(world, f, each) in names)
    found = {}
    for task in tasks:
        uses = _uses(world, task, reading, writes=False)
        reads = [each for each in uses if (each.use.home, each.use.path[0]) in written]
        handed_over = [each for each in writes[task] if _is_for_others(world, each, reads)]
        unmet = [each for each in reads if not _may_meet_own_write(each, writes[task])]
        found[task] = tuple(sorted({each.use for each in handed_over + unmet}))
    return found


def _name(world: World, function: Node, access: Access) -> str | None:
    """The start of the variable's path, which is the same in every task."""
    if access.scope is function:
        return next(iter(access.parts), None)
    if access.scope.parent is not None:
        return access.name
    variable = _global(world, access.scope, (access.name, *access.parts), set())
    return variable.path[0] if variable else None


def _uses(
    world: World, task: TaskState, accesses: dict[Node, list[Access]], *, writes: bool
) -> Iterator[_Use]:
    for function in task.definitions_run:
        for access in accesses.get(function, ()):
            variable = _variable(world, task, function, access)
            if variable and (not writes or _changes(world, access, variable)):
                use = MemoryUse(span_of(access.node), variable.home, variable.path, writes)
                yield _Use(use, access, function, variable.first_values)


def _variable(world: World, task: TaskState, function: Node, access: Access) -> _Variable | None:
    scope, path = access.scope, (access.name, *access.parts)
    if scope is function:
        return _attribute(world, task, function, access.parts) if access.parts else None
    if scope.parent is not None:  # a function that ran in the task made it anew there
        made = first_values(scope, access.name)
        return None if scope in task.definitions_run else _Variable(str(span_of(scope)), path, made)
    return _global(world, scope, path, set())


def _global(world: World, tree: Node, path: tuple[str, ...], seen: set[Node]) -> _Variable | None:
    """The variable as the module that defines it knows it."""
    it, here = world.it, file_of(tree).path
    made = first_values(tree, path[0])
    value = it.modules[here].scope.names.get(path[0]) if here in it.modules else None
    if type(value) is Module:
        origin, path = value.path, path[1:]
    elif made and type(made[0]) is nodes.ImportFrom:
        origin = locate_module(it, made[0].modname, made[0].level or 0, here) or ""
        path = (made[0].real_name(path[0]), *path[1:])
    else:
        return None if made and type(made[0]) is nodes.Import else _Variable(here, path, made)
    is_source = origin in it.modules and origin.endswith(".py") and path and tree not in seen
    file = it.sources.source(origin) if is_source and not it.modules[origin].stars else None
    return _global(world, file.tree, path, seen | {tree}) if file else None


def _attribute(
    world: World, task: TaskState, method: Node, parts: tuple[str, ...]
) -> _Variable | None:
    """An attribute of `self`, where that object was made before the task ran."""
    callee = task.keywords.get("python_callable")
    owner = callee.positional[0] if type(callee) is Bound and callee.positional else None
    classes = [each.node for each in owner.cls.lineage] if type(owner) is Instance else []
    is_owner = method.parent in classes
    classes = classes if is_owner else [method.parent]
    constructors = [each for cls in classes for each in cls.locals.get("__init__", ())]
    if any(each in task.definitions_run for each in (*classes, *constructors)):
        return None
    # Any other object may have come through XCom, with the attribute set.
    if not is_owner and (method.parent.bases or not _uses_global_object(world, task, classes[0])):
        return None
    assigned = (each for init in constructors for each in find_all(init, nodes.AssignAttr))
    made = [getattr(e.parent, "value", e) for e in assigned if e.attrname == parts[0]]
    made += [each for cls in classes for each in first_values(cls, parts[0])]
    return _Variable(str(span_of(classes[-1])), parts, made)


def _uses_global_object(world: World, task: TaskState, cls: Node) -> bool:
    """Whether the task calls a method on a variable that the file gave an object of the class."""
    functions = (each for each in task.definitions_run if type(each) is not nodes.ClassDef)
    for function in functions:
        calls = _method_calls(function)
        for access in (each for name in calls.keys() & cls.locals.keys() for each in calls[name]):
            variable = _variable(world, task, function, access)
            made = (getattr(e, "func", None) for e in (variable.first_values if variable else ()))
            if any(dotted_name(each)[-1:] == [cls.name] for each in made):
                return True
    return False


@once_per_node
def _method_calls(function: Node) -> dict[str, list[Access]]:
    """Those on variables other than `self`, by the name of the method."""
    return grouped(
        (access.method, access)
        for access in outer_accesses(function)
        if access.method and access.scope is not function
    )


def _changes(world: World, access: Access, variable: _Variable) -> bool:
    """A client's `add` or `cache[key] = value` may store outside the process."""
    if access.stores and len(variable.path) == 1:
        return True
    containers = world.it.catalog.words.memory_containers

    def holds_it(made: Node) -> bool:
        called = dotted_name(made.func)[-1:] if type(made) is nodes.Call else []
        if isinstance(made, _CONTAINERS) or any(name in containers for name in called):
            return True
        named = [each for name in called for each in made.root().locals.get(name, ())]
        is_own_object = any(type(each) is nodes.ClassDef for each in (made, *named))
        is_plain = access.stores or access.method in ("append", "extend")
        return is_own_object and is_plain and len(variable.path) > 1

    return bool(variable.first_values) and all(map(holds_it, variable.first_values))


def _is_for_others(world: World, write: _Use, reads: list[_Use]) -> bool:
    """False for a setting that the task adjusts for itself, or a write that parsing also made."""
    function = write.function
    # We run a module that tasks import only once, so its writes show in the first task alone.
    on_import = function not in world.scheduled and function.name in _called_on_import(
        function.root()
    )
    if on_import or function in world.functions_parsed:
        return False
    if all(map(_is_empty, write.first_values)):
        return True
    # A task that reads the whole object itself wrote to it for its own use.
    whole = len(write.use.path) - write.access.stores
    return not any(read.use.overlaps(write.use) and len(read.use.path) <= whole for read in reads)


@once_per_node
def _called_on_import(module: Node) -> set[str]:
    calls = (each for each in find_all(module, nodes.Call) if each.frame() is module)
    return set(map(called_name, calls))


def _is_empty(made: Node) -> bool:
    """Whether it is a mere placeholder, or a dict that holds only such."""
    if type(made) is nodes.Dict:
        return all(_is_empty(value) for _, value in made.items)
    if type(made) is nodes.Call:
        return not made.keywords and all(type(each) is nodes.Name for each in made.args)
    return not (made.value if type(made) is nodes.Const else getattr(made, "elts", True))


def _may_meet_own_write(read: _Use, writes: list[_Use]) -> bool:
    """Whether the task may read what it wrote itself, as with a cache or a lazily made client."""
    own = [each for each in writes if each.use.overlaps(read.use)]
    if own and _is_conditional(read.access.node):
        return True
    start = _start(read.access.node)
    return any(
        each.function is not read.function
        or _is_conditional(each.access.node)
        or _start(each.access.node) < start
        for each in own
    )


def _start(node: Node) -> tuple[int, int]:
    statement = node.statement()
    return statement.lineno, statement.col_offset


def _is_conditional(node: Node) -> bool:
    frame = node.frame()
    while node is not frame and not isinstance(node, (*_TESTS, nodes.For)):
        node = node.parent
    return node is not frame
