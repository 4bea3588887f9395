"""The modules that one file asks for, by a statement or by a call such as `import_module`."""

from collections.abc import Iterator
from typing import NamedTuple

from astroid import nodes

from xcomlint.source.import_words import LOADERS
from xcomlint.source.queries import find_all
from xcomlint.source.tree import Node, once_per_node


class ImportRequest(NamedTuple):
    dotted: str  # with its leading dots, if it is relative
    node: Node
    name: str | None = None  # what is taken from the module; None for the module itself
    alias: str | None = None  # the last name under which the file knows that; None for a loader
    computed: bool = False  # `dotted` is only the start of the name, and may be empty


@once_per_node
def requests_in(tree: Node) -> list[ImportRequest]:
    """Wherever they stand: in functions, under conditions, in code that never runs."""
    found = [request for each in tree.source_file.imports for request in _of_statement(each)]
    if any(name.encode() in tree.source_file.data for name in LOADERS):
        found += _of_loaders(tree, found)
    return found


def _of_statement(node: Node) -> Iterator[ImportRequest]:
    if isinstance(node, nodes.Import):
        for dotted, alias in node.names:
            yield from _packages_of(dotted, node)
            yield ImportRequest(dotted, node, None, alias or dotted.rpartition(".")[2])
        return
    parent = "." * (node.level or 0) + node.modname
    yield from _packages_of(parent, node)
    for name, alias in node.names:
        yield ImportRequest(parent, node, name, alias or name)
        # The name may also be a module in that package.
        child = f"{parent}.{name}" if node.modname else parent + name
        yield ImportRequest(child, node, None, alias or name)


def _packages_of(dotted: str, node: Node) -> Iterator[ImportRequest]:
    """Importing `a.b.c` runs `a` and `a.b` first."""
    while (dotted := dotted.rpartition(".")[0]).strip("."):
        yield ImportRequest(dotted, node, None, dotted.rpartition(".")[2])


def _of_loaders(tree: Node, imports: list[ImportRequest]) -> list[ImportRequest]:
    names = {*LOADERS, *(each.alias for each in imports if each.name in LOADERS)}
    found: list[ImportRequest] = []
    for node in find_all(tree, nodes.Name, nodes.Attribute):
        if (node.name if isinstance(node, nodes.Name) else node.attrname) not in names:
            continue
        call = node.parent
        given = call.args[:1] if isinstance(call, nodes.Call) and call.func is node else []
        start, is_whole = _known_start(given[0]) if given else ("", False)
        if is_whole and all(part.isidentifier() for part in start.split(".")):
            # `import_string` names something in a module, so any of these may be the module.
            modules = [ImportRequest(start, call), *_packages_of(start, call)]
            found += [each._replace(alias=None) for each in modules]
        else:
            usable = start if start[:1].isidentifier() and not is_whole else ""
            found.append(ImportRequest(usable, call, computed=True))
    return found


def _known_start(node: Node) -> tuple[str, bool]:
    """The text that an expression starts with, and whether that is all of it."""
    if isinstance(node, nodes.Const) and isinstance(node.value, str):
        return node.value, True
    if isinstance(node, nodes.JoinedStr) and node.values:
        return _known_start(node.values[0])[0], False
    if isinstance(node, nodes.BinOp) and node.op == "+":
        return _known_start(node.left)[0], False
    return "", False
