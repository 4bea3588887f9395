"""What a piece of code may do through all that it names, judged from the text alone."""

import re
from functools import partial

from astroid import nodes

from xcomlint.interp.machine import Machine, Special
from xcomlint.interp.objects.modules import locate_module
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import (
    UNKNOWN,
    Bound,
    Class,
    Data,
    External,
    Function,
    Instance,
    Map,
    Scope,
    Seq,
    Value,
)
from xcomlint.source.outline import imported_names, outline_of
from xcomlint.source.tree import (
    Node,
    SourceFile,
    UnusableSourceError,
    file_of,
    lines_of,
    once_per_node,
    words_of,
)

AMBIENT = 1
"""It may reach the host without being handed anything."""
SHARED_STATE = 2
"""It may change a variable outside itself."""
UNSEEN = 4
"""It may call code that we cannot see."""
FIRST_HOST_FLAG = 8

_INNER_IMPORT = re.compile(
    r"^\s+(?:from\s+(\.*)([\w.]*)\s+import\s+(\([^)]*|.*)|import\s+([\w.]+))", re.M
)
_FINDS_CODE_BY_NAME = ("getattr", "globals", "import_module", "import_string", "__import__")
_MOST_DEFINITIONS = 400


def is_watched(value: Value) -> bool:
    """Whether what is done with this value is a fact in itself."""
    if type(value) is Data:
        return value.twin is not None and value.table.facts.role == "part"
    return isinstance(value, Special) and bool(value.watched)


def can_be_filled(value: Value) -> bool:
    if type(value) is Data:
        return value.bulk is None and value.table.facts.role in ("data", "handle")
    return isinstance(value, (Map, Instance)) or (type(value) is Seq and value.kind != "tuple")


def reach(it: Machine, value: Value) -> int:
    """What the code in a value may do, through all that it names."""
    if type(value) is Bound:
        return reach(it, value.callee)
    if isinstance(value, (Instance, Class)):
        cls = value.cls if isinstance(value, Instance) else value
        return _reach_of(it, tuple(each.node for each in cls.lineage))
    if type(value) is not Function:
        foreign = type(value) is External and not it.is_trusted(value.name)
        return UNSEEN * (foreign or value is UNKNOWN)
    if value.node not in it.reaches:
        it.reaches[value.node] = 0  # a function that names itself adds nothing
        captured = _captured(value.scope, words_of(value.node))
        found = _reach_of(it, (value.node,))
        for each in walk(captured, attributes=True):
            found |= (
                reach(it, each) | AMBIENT * is_watched(each) | SHARED_STATE * can_be_filled(each)
            )
        if value.scope.parent is None or not captured:
            it.reaches[value.node] = found
        else:
            del it.reaches[value.node]  # another closure of this `def` may hold other values
        return found
    return it.reaches[value.node]


def _captured(scope: Scope, words: frozenset[str]) -> list[Value]:
    values: list[Value] = []
    while scope.parent is not None:
        values += [value for name, value in scope.names.items() if name in words]
        scope = scope.parent
    return values


def _reach_of(it: Machine, start: tuple[Node, ...]) -> int:
    def follow() -> int:
        found, pending, seen = 0, list(start), set(start)
        for node in pending:
            found |= _own_reach(node) | it.host.own_reach(node)
            if found & AMBIENT or len(pending) > _MOST_DEFINITIONS:
                return found | AMBIENT
            named = it.sources.remembered((node, it.roots), partial(_named_by, it, node))
            if None in named:
                found |= UNSEEN
                seen.add(None)
            pending += [each for each in dict.fromkeys(named) if each not in seen]
            seen.update(named)
        return found

    if start not in it.reaches:
        it.reaches[start] = it.sources.remembered((start, it.roots), follow)
    return it.reaches[start]


@once_per_node
def _own_reach(node: Node) -> int:
    words = words_of(node)
    is_container = isinstance(getattr(node, "value", None), (nodes.List, nodes.Dict, nodes.Set))
    shares = "global" in words or "nonlocal" in words or (is_container and len(words) < 4)
    return SHARED_STATE * shares | UNSEEN * (not words.isdisjoint(_FINDS_CODE_BY_NAME))


def _named_by(it: Machine, node: Node) -> list[Node]:
    """The top-level statements, here or in other files, that give the names in a statement.

    None among them stands for code that we cannot see.
    """
    file, words = file_of(node), words_of(node)
    named = _binding(it, file, words, words, set())
    for dots, module, names, plain in (
        _INNER_IMPORT.findall(lines_of(node)) if "import" in words else ()
    ):
        wanted = words if plain else frozenset(re.findall(r"\w+", names))
        named += _imported(it, file, module or plain, len(dots), wanted, words, set())
    return named


def _binding(
    it: Machine, file: SourceFile, names: frozenset[str], words: frozenset[str], seen: set[object]
) -> list[Node]:
    binders, named = outline_of(file.tree).binders, []
    for name in sorted(binders.keys() & (names | {"*"})):
        if (file, name) in seen:
            continue
        seen.add((file, name))
        for statement in binders[name]:
            if type(statement) is nodes.ImportFrom:
                wanted = names if name == "*" else frozenset([imported_names(statement)[name]])
                named += _imported(
                    it, file, statement.modname, statement.level or 0, wanted, words, seen
                )
            elif type(statement) is nodes.Import:
                named += _imported(it, file, imported_names(statement)[name], 0, words, words, seen)
            else:
                named.append(statement)
    return named


def _imported(
    it: Machine,
    importer: SourceFile,
    module: str,
    level: int,
    names: frozenset[str],
    words: frozenset[str],
    seen: set[object],
) -> list[Node]:
    if (path := locate_module(it, module, level, importer.path)) is None:
        return [] if not level and it.is_trusted(module) else [None]
    named = _in_file(it, path, names, words, seen)
    if not path.endswith(".py") or path.endswith("__init__.py"):
        for name in sorted(names) if names is not words else ():
            if inner := locate_module(it, f"{module}.{name}".lstrip("."), level, importer.path):
                named += _in_file(it, inner, words, words, seen)
    return named


def _in_file(
    it: Machine, path: str, names: frozenset[str], words: frozenset[str], seen: set[object]
) -> list[Node]:
    try:
        return (
            _binding(it, it.sources.source(path), names, words, seen)
            if path.endswith(".py")
            else []
        )
    except UnusableSourceError:
        return [None]
