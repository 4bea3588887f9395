"""From a name to all that may use it, and from a use to the code that it may stand for."""

from collections.abc import Collection, Iterator

from astroid import nodes

from xcomlint.fix.code.files import Files
from xcomlint.fix.code.syntax import (
    DEFS,
    FUNCTIONS,
    IMPORTS,
    attributes_in,
    bindings_of,
    call_of,
    constant,
    last_name,
    names_in,
    owner_of,
    path_of,
    scopes_of,
    uses_of,
)
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.source.import_graph import module_name
from xcomlint.source.queries import called_name, find_all
from xcomlint.source.tree import Node

# `task.override(...)` and `task.partial(...)` still stand for the task's function.
TASK_OPTIONS = ("override", "partial")


class References:
    """`within` limits a search to some files. Both directions err on the side of too many."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._uses: dict[tuple[Node, str, str], list[Node]] = {}
        self._aliases: dict[tuple[str, str, str], set[str]] = {}
        self._definitions: dict[Node, list[Node]] = {}

    def to(self, scope: Node, name: str, within: Collection[str] | None = None) -> list[Node]:
        """The expressions that may stand for the scope's variable, or for the class's member."""
        found = []
        for path in self._users(scope, within):
            if (scope, name, path) not in self._uses:
                self._uses[scope, name, path] = list(dict.fromkeys(self._search(scope, name, path)))
            found += self._uses[scope, name, path]
        return found

    def to_namespace(self, scope: Node, within: Collection[str] | None = None) -> Iterator[Node]:
        """The expressions that hold all of the scope's variables: `globals()`, a bare module."""
        is_module = type(scope) is nodes.Module
        for name in ("globals", "locals", "vars") if is_module else ("locals", "vars"):
            for call in filter(None, map(call_of, names_in(scope.root(), name))):
                if not call.args and (name == "globals" or call.frame() is scope):
                    yield call
        for path in self._users(scope, within) if is_module else ():
            for each in self._files.imports(path):
                if each.module == path_of(scope) and each.name is None:
                    modules = (
                        _spellings(each.node.root(), each.alias) if each.alias else [each.node]
                    )
                    yield from (n for n in modules if not each.alias or not _is_receiver(n))

    def definitions(self, node: Node) -> list[Node]:
        """The project's functions, classes and modules that an expression may stand for."""
        if node not in self._definitions:
            self._definitions[node] = []  # a name that is assigned from itself
            self._definitions[node] = list(dict.fromkeys(self._define(node)))
        return self._definitions[node]

    def lineage(self, cls: Node) -> list[Node]:
        """The class and those of its bases that are the project's own."""
        found = [cls]
        for each in found:
            bases = (one for base in each.bases for one in self.definitions(base))
            found += [one for one in bases if type(one) is nodes.ClassDef and one not in found]
        return found

    def methods(self, cls: Node, name: str) -> list[Node]:
        members = (member for each in self.lineage(cls) for member in each.locals.get(name, ()))
        return [member for member in members if isinstance(member, DEFS)]

    def _users(self, scope: Node, within: Collection[str] | None) -> Collection[str]:
        if type(scope) not in (nodes.Module, nodes.ClassDef):
            return [path_of(scope)]
        return self._files.reaching(path_of(scope)) if within is None else within

    def _search(self, scope: Node, name: str, path: str) -> Iterator[Node]:
        if path == path_of(scope):
            yield from uses_of(scope, name)
        if type(scope) is nodes.ClassDef:
            for tree in self._files.trees_spelling([path], name, "getattr"):
                members = attributes_in(tree, name)
                members = [each for each in members if not self._is_of_a_library(each)]
                yield from (each for each in members if not _is_of_another_class(each, scope))
                getters = filter(None, map(call_of, names_in(tree, "getattr")))
                yield from (each for each in getters if _may_get(each, scope, name))
        elif path != path_of(scope):
            yield from self._imported_uses(path_of(scope), name, path)

    def _imported_uses(self, home: str, name: str, path: str) -> Iterator[Node]:
        if self._files.spells(path, name):
            self._files.tree(path)  # one that does not parse has no imports to go by
        for alias in self._bound_as(home, name, path):
            yield from (n for n in names_in(self._files.tree(path), alias) if _is_imported(n))
        for module in self._files.reached_from([path]):
            imports = self._files.imports(path)
            aliases = {module_name(module), *(e.alias for e in imports if e.module == module)}
            for offered in self._bound_as(home, name, module) if module != path else ():
                members = attributes_in(self._files.tree(path), offered)
                yield from (each for each in members if last_name(each.expr) in aliases)

    def _bound_as(self, home: str, name: str, path: str) -> set[str]:
        """The names under which a file knows a variable of the module `home`."""
        if path == home:
            return {name}
        if (home, name, path) not in self._aliases:
            found = self._aliases[home, name, path] = set()  # imports may go round in a circle
            for each in (each for each in self._files.imports(path) if each.name):
                offered = set(self._bound_as(home, name, each.module))
                if each.name == "*":
                    found |= offered
                elif each.alias and each.name in offered:
                    found.add(each.alias)
        return self._aliases[home, name, path]

    def _define(self, node: Node) -> Iterator[Node]:
        if isinstance(node, (*FUNCTIONS, nodes.ClassDef)):
            yield node
        elif type(node) is nodes.Name:
            yield from self._member(owner_of(node), node.name, set())
        elif type(node) is nodes.Call and called_name(node) in (*TASK_OPTIONS, "task_group"):
            is_method = type(node.func) is nodes.Attribute and not node.args
            given = [node.func.expr] if is_method else node.args[:1]
            yield from (one for each in given for one in self.definitions(each))
        elif type(node) is nodes.Attribute:
            yield from self._attribute(node)

    def _attribute(self, node: Node) -> Iterator[Node]:
        holders = self.definitions(node.expr)
        for holder in holders:
            if isinstance(holder, FUNCTIONS):
                yield from [holder] * (node.attrname in TASK_OPTIONS + MAPPING_METHODS)
            elif type(holder) is nodes.ClassDef:
                yield from self.methods(holder, node.attrname)
            else:
                yield from self._member(holder, node.attrname, set())
        path = path_of(node)
        for each in self._files.imports(path):  # the `b` of `import a.b`
            if each.name is None and each.alias == node.attrname:
                yield self._files.tree(each.module)
        if not holders and not self._is_of_a_library(node):
            # An object of a class that is not known: any method of that name.
            reach = self._files.reached_from([path])
            for tree in self._files.trees_spelling(reach, node.attrname):
                for cls in find_all(tree, nodes.ClassDef):
                    members = cls.locals.get(node.attrname, ())
                    yield from (each for each in members if isinstance(each, DEFS))

    def _is_of_a_library(self, member: Node) -> bool:
        """Whether a dotted name starts with something that is imported from outside the project."""
        while type(member) is nodes.Attribute:
            member = member.expr
        bindings = bindings_of(member) if type(member) is nodes.Name else []
        own = {each.node for each in self._files.imports(path_of(member))}
        return bool(bindings) and all(isinstance(e, IMPORTS) and e not in own for e in bindings)

    def _member(self, scope: Node, name: str, seen: set[tuple[Node, str]]) -> Iterator[Node]:
        if (scope, name) in seen:
            return
        seen.add((scope, name))
        bindings = scope.locals.get(name, ())
        for binding in bindings:
            is_assigned = type(binding.parent) in (nodes.Assign, nodes.AnnAssign)
            yield from self.definitions(binding.parent.value if is_assigned else binding)
        for each in self._files.imports(path_of(scope)):
            if each.name == "*" and not bindings:
                yield from self._member(self._files.tree(each.module), name, seen)
            elif each.alias == name and each.node in bindings:
                module = self._files.tree(each.module)
                yield from self._member(module, each.name, seen) if each.name else [module]


def _spellings(tree: Node, module: str) -> list[Node]:
    return [*filter(_is_imported, names_in(tree, module)), *attributes_in(tree, module)]


def _is_receiver(node: Node) -> bool:
    return type(node.parent) is nodes.Attribute and node.parent.attrname != "__dict__"


def _is_import(variable: Node) -> bool:
    return any(isinstance(each, IMPORTS) for each in bindings_of(variable))


def _is_imported(variable: Node) -> bool:
    """Whether an import may bind the name. Any global may come from an `import *`."""
    return type(owner_of(variable)) is nodes.Module or _is_import(variable)


def _may_get(getter: Node, cls: Node, name: str) -> bool:
    """Whether this `getattr(...)` may give the class's member of that name."""
    if len(getter.args) < 2:
        return False
    target, wanted = getter.args[:2]
    if type(wanted) is nodes.Const:
        return constant(wanted) == name
    if last_name(target) in ("self", "cls"):
        return cls in scopes_of(getter)
    return bool(called_name(target) == cls.name)


def _is_of_another_class(member: Node, cls: Node) -> bool:
    """Whether it is `self.name` in an unrelated class that has such a method itself."""
    holder = next((each for each in scopes_of(member) if type(each) is nodes.ClassDef), cls)
    if holder is cls or last_name(member.expr) != "self":
        return False
    return holder.name not in map(last_name, cls.bases) and member.attrname in holder.locals
