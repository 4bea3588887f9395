"""How a function reads and changes the variables that outlive it."""

from typing import NamedTuple

from astroid import nodes

from xcomlint.model.memory import ANY_PART
from xcomlint.source.queries import calls, find_all
from xcomlint.source.tree import Node, once_per_node


class Access(NamedTuple):
    node: Node  # the whole of `STATE["rows"].append(row)`
    name: str
    scope: Node  # the module or function that holds the variable; for `self`, the method
    parts: tuple[str, ...]  # the attributes and keys that follow the name
    stores: bool  # it is assigned to
    method: str = ""  # the method that is called on it


@once_per_node
def outer_accesses(function: Node) -> list[Access]:
    """Each use of a global, of a variable of an enclosing function, or of a method's `self`."""
    declared = {
        name: statement
        for statement in find_all(function, nodes.Global, nodes.Nonlocal)
        if statement.frame() is function
        for name in statement.names
    }
    is_method = type(function.parent) is nodes.ClassDef and function.args.args
    is_static = is_method and function.decorators and calls(function.decorators, "staticmethod")
    own = function.args.args[0] if is_method and not is_static else None
    accesses = []
    for name in find_all(function, nodes.Name, nodes.AssignName):
        if own and name.name == own.name and name is not own:
            scope = function
        elif (scope := _outer_scope(name, function, declared.get(name.name))) is None:
            continue
        if _is_in_body(name, function):
            accesses.append(_access(name, scope))
    return accesses


def _outer_scope(name: Node, function: Node, declaration: Node) -> Node:
    if type(declaration) is nodes.Global:
        return function.root()
    if declaration is None and name.name in function.locals:
        return None
    scope, outside = name.scope(), False
    while scope.parent is not None:
        if (
            name.name in scope.locals
            and scope is not function
            and type(scope) is not nodes.ClassDef
        ):
            return scope if outside else None
        outside |= scope is function
        scope = scope.parent.scope()
    return scope if name.name in scope.locals else None


def _is_in_body(node: Node, function: Node) -> bool:
    """Defaults and decorators run when it is defined, and inner functions when they are called."""
    while node.parent is not function:
        node = node.parent
        if isinstance(node, nodes.FunctionDef):
            return False
    return node is function.body if type(function) is nodes.Lambda else node in function.body


def _access(name: Node, scope: Node) -> Access:
    node, parts = name, []
    while True:
        parent = node.parent
        if isinstance(parent, (nodes.Attribute, nodes.AssignAttr)):
            parts.append(parent.attrname)
        elif type(parent) is nodes.Subscript and parent.value is node:
            parts.append(_key(parent.slice))
        else:
            break
        node = parent
    if type(parent) is nodes.Call and parent.func is node and type(node) is nodes.Attribute:
        method = parts.pop()
        if method in ("get", "pop", "setdefault") and parent.args:
            parts.append(_key(parent.args[0]))
        return Access(parent, name.name, scope, tuple(parts), False, method)
    stores = isinstance(node, (nodes.AssignName, nodes.AssignAttr)) or (
        type(node) is nodes.Subscript and node.ctx.name == "Store"
    )
    return Access(node, name.name, scope, tuple(parts), stores)


def _key(node: Node) -> str:
    return str(node.value) if type(node) is nodes.Const else ANY_PART


def first_values(scope: Node, name: str) -> list[Node]:
    """What the scope's own code assigns to the name; a `class` or an import stands for itself."""
    binders = (each for each in scope.locals.get(name, ()) if each.parent.frame() is scope)
    return [
        each.parent.value if isinstance(each.parent, (nodes.Assign, nodes.AnnAssign)) else each
        for each in binders
        if not (type(each.parent) is nodes.AnnAssign and each.parent.value is None)
    ]
