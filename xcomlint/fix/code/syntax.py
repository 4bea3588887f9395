"""The questions that a fix asks of one syntax tree."""

from collections import defaultdict
from collections.abc import Iterator

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.span import Span
from xcomlint.source.queries import argument, called_name, callee_of, dotted_name, find_all
from xcomlint.source.tree import Node, file_of, once_per_node, span_of

DEFS = (nodes.FunctionDef, nodes.AsyncFunctionDef)
FUNCTIONS = (*DEFS, nodes.Lambda)
IMPORTS = (nodes.Import, nodes.ImportFrom)
SEQUENCES = (nodes.List, nodes.Tuple, nodes.Set)
_MESSAGE_PARTS = (nodes.JoinedStr, nodes.FormattedValue, nodes.BinOp, nodes.Tuple, nodes.Keyword)


def names_in(tree: Node, name: str) -> list[Node]:
    """The places where a file reads a variable of this name, in any scope."""
    return _by_name(tree).get((nodes.Name, name), [])


def attributes_in(tree: Node, name: str) -> list[Node]:
    """The places where a file reads an attribute of this name."""
    return _by_name(tree).get((nodes.Attribute, name), [])


def settings_in(tree: Node, name: str) -> list[Node]:
    """The values that a file gives to a keyword, dict key or attribute of this name."""
    values = [each.value for each in find_all(tree, nodes.Keyword) if each.arg == name]
    for mapping in find_all(tree, nodes.Dict):
        values += (value for key, value in mapping.items if constant(key) == name)
    for target in find_all(tree, nodes.AssignAttr, nodes.Subscript):
        named = getattr(target, "attrname", None) or constant(target.slice)
        if named == name and target in getattr(target.parent, "targets", ()):
            values.append(target.parent.value)
    return values


@once_per_node
def strings_in(tree: Node) -> list[Node]:
    return [each for each in find_all(tree, nodes.Const) if type(each.value) is str]


@once_per_node
def _by_name(tree: Node) -> dict[tuple[type, str], list[Node]]:
    found = defaultdict(list)
    for node in find_all(tree, nodes.Name, nodes.Attribute):
        found[type(node), last_name(node)].append(node)
    for update in find_all(tree, nodes.AugAssign):
        if type(update.target) is nodes.AssignName:
            found[nodes.Name, update.target.name].append(update.target)
    return found


def node_at(tree: Node, span: Span, *kinds: type) -> Node | None:
    """The outermost node of one of these classes that has the span."""
    starting = (node for kind in kinds for node in _by_line(tree).get((kind, span.line), ()))
    return next((node for node in starting if span_of(node) == span), None)


@once_per_node
def _by_line(tree: Node) -> dict[tuple[type, int], list[Node]]:
    found = defaultdict(list)
    strings = (nodes.Const, nodes.JoinedStr)
    for node in find_all(tree, nodes.Call, nodes.Return, *FUNCTIONS, *strings):
        found[type(node), node.lineno].append(node)
    return found


def ancestors(node: Node) -> Iterator[tuple[Node, Node]]:
    """Each enclosing node, innermost first, with its child on the way to `node`."""
    while node.parent is not None:
        yield node.parent, node
        node = node.parent


def scopes_of(node: Node) -> Iterator[Node]:
    """The scopes that hold the node. Decorators and defaults lie outside their function."""
    is_parameter = type(node) is nodes.AssignName and type(node.parent) is nodes.Arguments
    for parent, child in ancestors(node):
        if isinstance(parent, nodes.ComprehensionScope):
            first = parent.generators[0].iter
            if not (first is node or first.parent_of(node)):
                yield parent
        elif isinstance(parent, nodes.LocalsDictNodeNG) and (
            child.is_statement or child is parent.body or is_parameter
        ):
            yield parent


def function_of(node: Node) -> Node | None:
    return next((scope for scope in scopes_of(node) if isinstance(scope, FUNCTIONS)), None)


def owner_of(variable: Node) -> Node:
    """The scope whose variable a name is: a function, a comprehension, a class or the module."""
    for depth, scope in enumerate(scopes_of(variable)):
        is_visible = depth == 0 or type(scope) is not nodes.ClassDef
        if is_visible and variable.name in scope.locals.keys() - _nonlocals(scope):
            return scope
    return variable.root()


@once_per_node
def _nonlocals(scope: Node) -> set[str]:
    declarations = find_all(scope.root(), nodes.Nonlocal)
    return {name for each in declarations if each.frame() is scope for name in each.names}


def bindings_of(variable: Node) -> list[Node]:
    return list(owner_of(variable).locals.get(variable.name, ()))


def uses_of(scope: Node, name: str) -> list[Node]:
    """The places in its own file that read a variable of the scope."""
    return [each for each in names_in(scope.root(), name) if owner_of(each) is scope]


def sole_value(node: Node) -> Node:
    """For a variable that is assigned once, the assigned expression. Else the node itself."""
    bindings = bindings_of(node) if type(node) is nodes.Name else []
    is_assigned = len(bindings) == 1 and type(bindings[0].parent) in (nodes.Assign, nodes.AnnAssign)
    return (bindings[0].parent.value if is_assigned else None) or node


def last_name(node: Node) -> str:
    """`c` of `a.b.c`; empty for anything but a name or an attribute."""
    if type(node) is nodes.Attribute:
        return str(node.attrname)
    return str(node.name) if type(node) is nodes.Name else ""


def is_task_decorator(node: Node) -> bool:
    """`task`, `task(...)`, `task.branch`, `dag.task`, `setup` and the like."""
    names = dotted_name(callee_of(node))
    return "task" in names[-2:] or names[-1:] in (["setup"], ["teardown"])


def constant(node: Node) -> object:
    return node.value if type(node) is nodes.Const else None


def call_of(callee: Node) -> Node | None:
    parent = callee.parent
    return parent if type(parent) is nodes.Call and parent.func is callee else None


def call_given(value: Node) -> Node | None:
    """The call that has this expression as one of its arguments, unpacked or not."""
    is_marked = type(value.parent) in (nodes.Keyword, nodes.Starred)
    call = value.parent.parent if is_marked else value.parent
    return call if type(call) is nodes.Call and call.func is not value else None


def is_logged(node: Node) -> bool:
    """Whether the expression is only part of a message for the log."""
    for parent, child in ancestors(node):
        if type(parent) is nodes.Call and parent.func is not child:
            name = called_name(parent)
            if name in built_in_words().logging_functions:
                return argument(parent, "file") is None
            if name not in ("str", "repr", "format", "len", "type"):
                return False
        elif not isinstance(parent, _MESSAGE_PARTS):
            return False
    return False


def has_unpacking(call: Node) -> bool:
    starred = any(type(each) is nodes.Starred for each in call.args)
    return starred or any(keyword.arg is None for keyword in call.keywords)


def storage_name(node: Node) -> str:
    """`load` for `xcom_storage.load` or a call of it, else empty."""
    names = dotted_name(callee_of(node))
    return names[-1] if names[-2:-1] == [STORAGE_MODULE] else ""


def contains(outer: Span, inner: Span) -> bool:
    return outer.path == inner.path and outer[1:3] <= inner[1:3] and inner[3:] <= outer[3:]


def path_of(node: Node) -> str:
    return file_of(node).path
