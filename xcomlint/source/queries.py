"""Questions that a syntax tree answers by itself, whatever its comments, layout and aliases."""

from collections import defaultdict

from astroid import nodes

from xcomlint.model.names import HOLE
from xcomlint.source.tree import Node, file_of, once_per_node

_LEAVES = frozenset({nodes.Name, nodes.Const, nodes.AssignName})
_DEFINITIONS = frozenset({nodes.FunctionDef, nodes.AsyncFunctionDef, nodes.ClassDef})


@once_per_node
def nodes_in(root: Node) -> dict[Node, list[Node]]:
    """The node and all that lie inside it, by their exact class."""
    found: dict[Node, list[Node]] = defaultdict(list)
    pending, definitions = [root], []
    for node in pending:
        if (kind := type(node)) in _DEFINITIONS and node is not root:
            definitions.append(node)  # it is asked about too, and need not be walked twice
            continue
        found[kind].append(node)
        if kind not in _LEAVES:
            pending += node.get_children()
    for definition in definitions:
        for kind, inner in nodes_in(definition).items():
            found[kind] += inner
    return found


def find_all(root: Node, *kinds: type) -> list[Node]:
    by_kind = nodes_in(root)
    found: list[Node] = []
    for kind in kinds:
        found += by_kind.get(kind, ())
    return found


def original_name(name: Node) -> str:
    """What a `Name` is called where it was imported from: `task`, after `import task as step`."""
    spelt: str = name.name
    if spelt not in file_of(name).aliases:
        return spelt
    scope = name.scope()
    while spelt not in scope.locals and scope.parent is not None:
        scope = scope.parent.scope()
    for binder in scope.locals.get(spelt, ()):
        if isinstance(binder, (nodes.Import, nodes.ImportFrom)):
            return str(next((real for real, alias in binder.names if alias == spelt), spelt))
    return spelt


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
    return _reads_by_name(root).get(name, [])


@once_per_node
def _reads_by_name(root: Node) -> dict[str, list[Node]]:
    updated = (each.target for each in find_all(root, nodes.AugAssign))
    reads: dict[str, list[Node]] = defaultdict(list)
    for each in (*find_all(root, nodes.Name), *updated):
        reads[getattr(each, "name", "")].append(each)
    reads.pop("", None)
    return reads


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


def text_pattern(whole: Node) -> str:
    """The string that an expression gives, as far as its own text shows."""
    pending, texts = [whole], []
    while pending:  # a chain of `+` may be too long for recursion
        node = pending.pop()
        if (pieces := joined_pieces(node)) is not None:
            pending += reversed(pieces)
        else:
            is_text = type(node) is nodes.Const and type(node.value) is str
            texts.append(node.value if is_text else HOLE)
    return "".join(texts)


def joined_pieces(node: Node) -> list[Node] | None:
    """Those of a `+` or an f-string."""
    if type(node) is nodes.BinOp and node.op == "+":
        return [node.left, node.right]
    return node.values if type(node) is nodes.JoinedStr else None
