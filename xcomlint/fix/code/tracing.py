"""Follows a value through variables, containers and the project's functions, to all its uses.

Order is ignored: a variable holds all that it is ever given. Whatever is not known to merely pass
the value on comes out as a use, and the caller must account for it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator

from astroid import nodes

from xcomlint import limits
from xcomlint.catalog.load import built_in_words
from xcomlint.fix.code.containers import collected, from_method, inserted, through_builtin
from xcomlint.fix.code.files import Files
from xcomlint.fix.code.held import CONTAINERS, ITEM, RETURNED, Held, In, Layer, Onward
from xcomlint.fix.code.references import TASK_OPTIONS, References
from xcomlint.fix.code.syntax import (
    DEFS,
    SEQUENCES,
    attributes_in,
    call_given,
    call_of,
    constant,
    function_of,
    is_task_decorator,
    last_name,
    owner_of,
    path_of,
    scopes_of,
)
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.source.queries import called_name, decorators_of
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node


class Tracer:
    def __init__(self, files: Files, references: References, within: Collection[str] | None):
        """`within` has the files whose code counts; None for all."""
        self._files = files
        self._references = references
        self._within = within

    def uses(
        self, starts: Iterable[Held], rule: Callable[[Held], Onward] = lambda held: None
    ) -> Iterator[Held]:
        """The uses that neither `rule`, which is asked first, nor Python explains."""
        pending = list(dict.fromkeys(starts))
        seen = set(pending)
        for held in pending:
            onward = rule(held)
            if onward is None and len(held.layers) <= limits.TRACED_LAYERS:
                onward = self._onward(held)
            if onward is None:
                yield held
            for each in onward or ():
                if each not in seen:
                    seen.add(each)
                    pending.append(each)

    def variable(self, scope: Node, name: str, layers: tuple[Layer, ...] = ()) -> list[Held]:
        """The places that read a variable, by its name or through its namespace."""
        named = self._references.to(scope, name, self._within)
        spaces = self._references.to_namespace(scope, self._within)
        inside = (Layer(In.MAPPING, name), *layers)
        return [*(Held(each, layers) for each in named), *(Held(each, inside) for each in spaces)]

    def function(self, function: Node, layers: tuple[Layer, ...] = ()) -> list[Held]:
        """The places that hold a `def`, a class or a lambda."""
        if type(function) is nodes.Lambda:
            return [Held(function, layers)]
        return self.variable(next(scopes_of(function)), function.name, layers)

    def _onward(self, held: Held) -> Onward:
        node, parent = held.node, held.node.parent
        if type(parent) is nodes.Starred and held.outer is not In.SEQUENCE:
            return [] if held.outer is In.MAPPING else None
        if call := call_given(node):
            return self._given(held, call)
        if call := call_of(node):
            return [held.opened(call)] if held.outer is In.FUNCTION else None
        match parent:
            case nodes.Expr() | nodes.If() | nodes.While() | nodes.Assert() | nodes.Compare():
                return [] if type(parent) is not nodes.Compare or _is_plain_test(held) else None
            case nodes.UnaryOp(op="not") | nodes.AssignAttr() | nodes.DelAttr():
                return []
            case nodes.IfExp():
                return [] if node is parent.test else [held.at(parent)]
            case nodes.BoolOp() | nodes.Await():
                return [held.at(parent)]
            case nodes.Assign():
                return self._bound(parent.targets, held)
            case nodes.AnnAssign() | nodes.AugAssign():
                return self._bound([parent.target], held) if node is parent.value else []
            case nodes.NamedExpr():
                bound = self._bound([parent.target], held)
                return None if bound is None else [*bound, held.at(parent)]
            case nodes.For() | nodes.Comprehension():
                if node is not parent.iter or held.outer is In.MAPPING:  # a filter, or the keys
                    return []
                is_sequence = held.outer is In.SEQUENCE
                return self._bound([parent.target], held.opened(node)) if is_sequence else None
            case nodes.Return() | nodes.Lambda():
                return self.function(function_of(node), (RETURNED, *held.layers))
            case nodes.Yield():
                return self.function(function_of(node), (RETURNED, ITEM, *held.layers))
            case nodes.Arguments():
                return self._as_default(held)
            case nodes.Attribute() | nodes.Subscript():
                return self._looked_into(held)
        return collected(held)

    def _bound(self, targets: Iterable[Node], held: Held) -> Onward:
        return _together(self._bound_to(target, held) for target in targets)

    def _bound_to(self, target: Node, held: Held) -> Onward:
        if type(target) in (nodes.AssignName, nodes.Name):
            scope = owner_of(target)
            if getattr(scope, "bases", None):  # a base class may use it, as Airflow's plugins do
                return None
            return self.variable(scope, target.name, held.layers)
        if type(target) in (nodes.AssignAttr, nodes.Attribute):
            paths = self._within or self._files.reaching(path_of(target))
            trees = self._files.trees_spelling(paths, target.attrname)
            return [
                held.at(each) for tree in trees for each in attributes_in(tree, target.attrname)
            ]
        if type(target) is nodes.Subscript:
            # The container may be a dict or a list.
            entry = held.at(target, Layer(In.MAPPING, constant(target.slice)))
            as_item = [] if isinstance(constant(target.slice), str) else [held.at(target, ITEM)]
            return _together(self._bound_to(target.value, each) for each in (entry, *as_item))
        if called_name(target) == "globals":  # as DAG files publish what they build
            return []
        if isinstance(target, SEQUENCES) and held.outer is In.SEQUENCE:
            if any(type(each) is nodes.Starred for each in target.elts):
                return None
            parts = (part for n, each in enumerate(target.elts) for part in held.taken(each, n))
            return _together(self._bound_to(part.node, part) for part in parts)
        return None

    def _as_default(self, held: Held) -> Onward:
        function = held.node.parent.parent
        names = [name for name, value in signature_of(function).defaults if value is held.node]
        return [each for name in names for each in self.variable(function, name, held.layers)]

    def _looked_into(self, held: Held) -> Onward:
        node, parent = held.node, held.node.parent
        if held.outer is In.FUNCTION and last_name(parent) in TASK_OPTIONS + MAPPING_METHODS:
            return [held.at(parent, *[RETURNED] * (parent.attrname in TASK_OPTIONS))]
        if held.outer not in CONTAINERS:
            return [] if last_name(parent) in built_in_words().descriptive_attributes else None
        if type(parent) is nodes.Subscript:
            if node is not parent.value or parent.ctx.name != "Load":
                return []
            if type(parent.slice) is nodes.Slice:
                return [held.opened(parent, ITEM)]
            return held.taken(parent, constant(parent.slice))
        if parent.attrname == "__dict__":
            return [held.at(parent)]
        call = call_of(parent)
        onward = from_method(held, parent.attrname, call) if call else None
        if onward is not None:
            return onward
        onward = held.taken(parent, parent.attrname)
        if last_name(node) == "self":  # a method or a property gets the object too
            for method in self._references.definitions(parent):
                for name in signature_of(method).names[:1]:
                    onward += self.variable(method, name, held.layers)
        return onward

    def _given(self, held: Held, call: Node) -> Onward:
        """The value is an argument of the call."""
        callees = self._references.definitions(call.func)
        name, marker = called_name(call), held.node.parent
        is_unpacked = type(marker) is nodes.Starred or getattr(marker, "arg", "") is None
        if type(call.func) is nodes.Attribute and name in built_in_words().inserting_methods:
            receiver = self._bound_to(call.func.expr, inserted(held, name, call, is_unpacked))
            if not callees or receiver is None:
                return receiver
            return _together([receiver, *(self._passed(held, call, each) for each in callees)])
        if callees and name != "task_group" and not (name == "partial" and call.args):
            return _together(self._passed(held, call, each) for each in callees)
        return through_builtin(held, name, call, is_unpacked)

    def _passed(self, held: Held, call: Node, callee: Node) -> Onward:
        if type(callee) is nodes.ClassDef:
            if constructors := self._references.methods(callee, "__init__"):
                return self._passed(held, call, constructors[0])
            # A record keeps what it is given.
            return [held.at(call, Layer(In.MAPPING, getattr(held.node.parent, "arg", None)))]
        if type(callee) is nodes.Module or any(map(is_task_decorator, decorators_of(callee))):
            return None
        return [
            each
            for name, layers in _parameters_for(held, call, callee)
            for each in self.variable(callee, name, layers)
        ]


def _together(ways: Iterable[Onward]) -> Onward:
    found: list[Held] = []
    for way in ways:
        if way is None:
            return None
        found += way
    return found


def _is_plain_test(held: Held) -> bool:
    """`is`, or a search among the keys of a dict that holds the value."""
    operators = {op for op, _ in held.node.parent.ops}
    return operators <= {"is", "is not"} or bool(held.layers)


def _parameters_for(
    held: Held, call: Node, function: Node
) -> Iterator[tuple[str, tuple[Layer, ...]]]:
    """Each parameter that may get the argument, with the layers under which it then has it."""
    signature, marker = signature_of(function), held.node.parent
    keyword, layers = getattr(marker, "arg", None), held.layers
    if type(marker) is nodes.Starred or (type(marker) is nodes.Keyword and keyword is None):
        keyword = layers[0].place if held.outer is In.MAPPING else None
        layers = layers[1:]
    if type(marker) is nodes.Keyword:
        names = [name for name in signature.by_keyword if keyword in (name, None)]
        rest = signature.kwarg, Layer(In.MAPPING, keyword)
        is_named = keyword is not None and bool(names)
    else:
        is_method = isinstance(function, DEFS) and type(function.parent) is nodes.ClassDef
        names, rest = signature.by_position, (signature.vararg, ITEM)
        before = call.args[: call.args.index(held.node)] if marker is call else [marker]
        is_named = False
        if nodes.Starred not in map(type, before):
            # A method may or may not be bound.
            names = names[len(before) : len(before) + 1 + is_method]
            is_named = len(names) > is_method
        names = [name for name in names if not (is_method and name in ("self", "cls"))]
    yield from ((name, layers) for name in names)
    if rest[0] and not is_named:
        yield rest[0], (rest[1], *layers)
