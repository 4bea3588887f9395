"""Questions that a syntax tree answers by itself, whatever its comments, layout and aliases."""

from astroid import nodes

from xcomlint.source.tree import Node, once_per_node


@once_per_node
def nodes_in(root: Node) -> dict[Node, list[Node]]:
    """The node and all that lie inside it, by their exact class."""
    found: dict[Node, list[Node]] = {}
    pending = [root]
    for node in pending:
        found.setdefault(type(node), []).append(node)
        pending += node.get_children()
    return found


def find_all(root: Node, *kinds: type) -> list[Node]:
    by_kind = nodes_in(root)
    return [node for kind in kinds for node in by_kind.get(kind, ())]


def original_name(name: Node) -> str:
    """What a `Name` is called where it was imported from: `task`, after `import task as step`."""
    scope = name.scope()
    while name.name not in scope.locals and scope.parent is not None:
        scope = scope.parent.scope()
    for binder in scope.locals.get(name.name, ()):
        if isinstance(binder, (nodes.Import, nodes.ImportFrom)):
            aliased = (real for real, alias in binder.names if alias == name.name)
            return str(next(aliased, name.name))
    return str(name.name)


def dotted_name(node: Node) -> list[str]:
    """The parts of `a.b.c`, with an import's alias undone. What is no name is left out."""
    if type(node) is nodes.Attribute:
        return [*dotted_name(node.expr), node.attrname]
    return original_name(node).split(".") if type(node) is nodes.Name else []


@once_per_node
def called_names(root: Node) -> list[list[str]]:
    """The dotted name of all that the code calls, its decorators included."""
    callees = [call.func for call in find_all(root, nodes.Call)]
    callees += [each for group in find_all(root, nodes.Decorators) for each in group.nodes]
    return [name for name in map(dotted_name, callees) if name]


def calls(root: Node, *names: str) -> bool:
    """Whether the code calls a function or a method of one of these names."""
    return any(name[-1] in names for name in called_names(root))


def reads_of(root: Node, name: str) -> list[Node]:
    """The places where the code reads a variable of this name."""
    reads = [each for each in find_all(root, nodes.Name) if each.name == name]
    updated = (each.target for each in find_all(root, nodes.AugAssign))
    return reads + [each for each in updated if getattr(each, "name", None) == name]


def callee_of(node: Node) -> Node:
    """What a call or a decorator calls. A decorator without brackets is that itself."""
    return node.func if type(node) is nodes.Call else node


def called_name(node: Node) -> str:
    """The last name of what a call or decorator calls, with an import's alias undone."""
    return next(reversed(dotted_name(callee_of(node))), "")


def decorators_of(function: Node) -> list[Node]:
    return list(getattr(getattr(function, "decorators", None), "nodes", ()))


def argument(call: Node, name: str, position: int | None = None) -> Node | None:
    """The expression that a call gives for a parameter. Any other node gives none."""
    if type(call) is not nodes.Call:
        return None
    for keyword in call.keywords:
        if keyword.arg == name:
            return keyword.value
    return call.args[position] if position is not None and position < len(call.args) else None
