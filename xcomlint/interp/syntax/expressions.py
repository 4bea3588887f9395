"""The value of each kind of expression."""

import builtins
from collections.abc import Callable

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.objects import functions, modules, operators
from xcomlint.interp.stdlib import containers, strings
from xcomlint.interp.syntax.comprehensions import comprehension
from xcomlint.interp.syntax.narrowing import narrowed
from xcomlint.interp.syntax.ruled_out import remaining
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import (
    constant,
    is_none,
    join,
    join_all,
    key_of,
    known_text,
    options,
    present,
)
from xcomlint.interp.values.kinds import (
    FALSE,
    NONE,
    PLAIN,
    UNKNOWN,
    External,
    Items,
    Map,
    Seq,
    Slice,
    Str,
    Unknown,
    Value,
)
from xcomlint.interp.values.regions import Region
from xcomlint.model.names import HOLE
from xcomlint.source.tree import Node, once_per_node

_BUILTINS = {name: External(f"builtins.{name}") for name in dir(builtins)}
_CONVERSIONS = {ord("r"): "r", ord("s"): "s", ord("a"): "a"}
_KINDS = {nodes.List: "list", nodes.Tuple: "tuple", nodes.Set: "set"}


def evaluate(it: Machine, node: Node) -> Value:
    return _EVALUATORS[type(node)](it, node)


def _const(it: Machine, node: Node) -> Value:
    value = node.value
    return Str(value, node) if type(value) is str else constant(value)


def _name(it: Machine, node: Node) -> Value:
    name, scope = node.name, it.frame.scope
    while name not in scope.names:
        if scope.parent is None:
            module = it.frame.module
            value = modules.global_named(it, module, name)
            return value or _BUILTINS.get(name) or modules.from_libraries(it, module, name)
        scope = scope.parent
        if it.recorder.current:
            it.recorder.read(scope, name)
    return scope.names[name]


def _attribute(it: Machine, node: Node) -> Value:
    value = evaluate(it, node.expr)
    if it.watcher and it.watcher.watches(value):
        it.watcher.attribute(value, node.attrname, node)
    return it.attribute(value, node.attrname, node)


def _subscript(it: Machine, node: Node) -> Value:
    value, index = evaluate(it, node.value), evaluate(it, node.slice)
    result = it.item(value, index, node)
    return it.watcher.subscript(value, index, result, node) if it.watcher else result


def _slice(it: Machine, node: Node) -> Value:
    bounds = (node.lower, node.upper, node.step)
    return Slice(*(NONE if bound is None else evaluate(it, bound) for bound in bounds))


def _call(it: Machine, node: Node) -> Value:
    it.step(node)
    function = node.func
    if type(function) is nodes.Attribute:
        receiver, args = evaluate(it, function.expr), _arguments(it, node)
        may_differ = it.watcher and it.watcher.method(receiver, function.attrname, args)
        result = it.call_method(receiver, function.attrname, args)
        return join(result, PLAIN) if may_differ else result
    callee = evaluate(it, function)
    return it.call(callee, _arguments(it, node))


def _arguments(it: Machine, node: Node) -> Args:
    args = Args(node)
    for each in node.args:
        if type(each) is nodes.Starred or args.more_positional:
            spread = it.collect(Items(args.positional, args.more_positional), "tuple")
            _elements(it, [each], spread)
            args.positional, args.more_positional = spread.items, spread.rest
        else:
            args.positional.append(evaluate(it, each))
    for keyword in node.keywords:
        value = evaluate(it, keyword.value)
        if keyword.arg is not None:
            args.keywords[keyword.arg] = value
            continue
        mapping = Map({}, it.region)
        _spread(it, mapping, value, keyword.value)
        for key, each in mapping.entries.items():
            args.keywords[str(key)] = join(each, PLAIN) if key in mapping.maybe else each
        if mapping.rest:
            args.more_keywords = join(args.more_keywords, mapping.rest)
    return args


def _spread(it: Machine, mapping: Map, value: Value, node: Node) -> None:
    if it.watcher:
        it.watcher.spread(value, node)
    containers.update(it, mapping, value, node)


def _elements(it: Machine, elements: list[Node], seq: Seq) -> Seq:
    for element in elements:
        if type(element) is nodes.Starred:
            containers.extend(it, seq, it.iterate(evaluate(it, element.value), element))
        elif seq.rest is None:
            seq.items.append(evaluate(it, element))
        else:
            containers.append(it, seq, evaluate(it, element))
    return seq


def _sequence(it: Machine, node: Node) -> Value:
    if len(node.elts) >= 10:
        it.step(node, _cost(node))
    seq = _elements(it, node.elts, Seq(_KINDS[type(node)], [], it.region, node))
    if seq.kind == "set":
        seq.items = containers.new_members([], seq.items)
    return seq


@once_per_node
def _cost(literal: Node) -> int:
    """A table of constants is cheap, however long it is."""
    elements = [each for _, each in literal.items] if type(literal) is nodes.Dict else literal.elts
    constants = sum(type(each) is nodes.Const for each in elements)
    return (len(elements) - constants) // 10 + constants // 100


def _dict(it: Machine, node: Node) -> Value:
    if len(node.items) >= 10:
        it.step(node, _cost(node))
    mapping = Map({}, it.region)
    for key, value in node.items:
        if type(key) is nodes.Const:
            mapping.entries[key.value] = evaluate(it, value)
            mapping.maybe.discard(key.value)
            mapping.key_nodes[key.value] = key
        elif type(key) is nodes.DictUnpack:
            _spread(it, mapping, evaluate(it, value), value)
        else:
            containers.store(it, mapping, evaluate(it, key), evaluate(it, value))
    return mapping


def _f_string(it: Machine, node: Node) -> Value:
    pieces = [
        Str(part.value) if type(part) is nodes.Const else _field(it, part) for part in node.values
    ]
    return strings.concatenate(it, pieces, node)


def _field(it: Machine, node: Node) -> Str:
    value = evaluate(it, node.value)
    if node.format_spec is None and node.conversion not in _CONVERSIONS:
        return value if type(value) is Str else it.text_of(value, node.parent)
    spec = "" if node.format_spec is None else known_text(evaluate(it, node.format_spec))
    if spec is None:
        return Str(HOLE)
    if spec and it.watcher and node.conversion not in _CONVERSIONS:
        it.watcher.formatted(value, spec, node.value)
    return strings.formatted(it, value, _CONVERSIONS.get(node.conversion), spec, node.parent)


def _binary(it: Machine, node: Node) -> Value:
    # A long chain leans left; walking down it here keeps the Python stack shallow.
    chain = [node]
    while type(chain[-1].left) is nodes.BinOp:
        chain.append(chain[-1].left)
    value = evaluate(it, chain[-1].left)
    for link in reversed(chain):
        it.step(link)
        right = evaluate(it, link.right)
        if it.watcher:
            it.watcher.operator(link.op, value, right, link)
        value = operators.binary(it, link.op, value, right, link)
    return value


def _unary(it: Machine, node: Node) -> Value:
    value = evaluate(it, node.operand)
    if it.watcher and node.op == "not":
        it.watcher.truth(value, node.operand)
    return operators.unary(it, node.op, value, node.operand)


def _compare(it: Machine, node: Node) -> Value:
    left, results = evaluate(it, node.left), []
    for op, operand in node.ops:
        right = evaluate(it, operand)
        if it.watcher:
            it.watcher.operator(op, left, right, node)
        results.append(operators.compare(it, op, left, right, node))
        left = right
    return FALSE if FALSE in results else PLAIN if PLAIN in results else results[-1]


def _boolean(it: Machine, node: Node) -> Value:
    stops_on, outer = node.op == "or", it.region
    results: list[Value] = []
    try:
        for operand in node.values[:-1]:
            value = evaluate(it, operand)
            holds = it.truth(value, operand)
            if holds is stops_on:
                return join_all([*results, value])
            if holds is None:
                results += _deciding(value, stops_on)
                it.region = Region(it.region, operand)
        last = evaluate(it, node.values[-1])
        if isinstance(last, (Seq, Map)) and last.region is it.region:
            last.region = outer
        return join_all([*results, last])
    finally:
        it.region = outer


def _deciding(value: Value, truth: bool) -> list[Value]:
    """What an undecided operand may be when it ends `and` or `or`: falsy data is empty."""
    if truth:
        return [each for each in present(value) if key_of(each) not in ("", 0)]
    return [
        each if isinstance(each, Unknown) or is_none(each) else FALSE for each in options(value)
    ]


def _conditional(it: Machine, node: Node) -> Value:
    holds = it.truth(evaluate(it, node.test), node.test)
    if holds is not None:
        return evaluate(it, node.body if holds else node.orelse)

    def arm(expression: Node, when: bool) -> Value:
        names = it.frame.scope.names
        left = remaining(it, node.test, when) if it.in_task else {}
        whole = {name: names[name] for name in left}
        names |= left
        value = it.maybe(
            node.test, lambda: narrowed(it, node, when, lambda: evaluate(it, expression))
        )
        names |= {name: each for name, each in whole.items() if names[name] is left[name]}
        return value

    return join(arm(node.body, True), arm(node.orelse, False))


def _named(it: Machine, node: Node) -> Value:
    value = evaluate(it, node.value)
    it.assign(node.target, value)
    return value


def _yield(it: Machine, node: Node) -> Value:
    frame = it.frame
    frame.yielded = frame.yielded or Seq("generator", [], frame.scope.region, node)
    value = NONE if node.value is None else evaluate(it, node.value)
    if type(node) is nodes.YieldFrom:
        containers.extend(it, frame.yielded, it.iterate(value, node))
    else:
        containers.append(it, frame.yielded, value)
    if run_block := frame.at_yield:
        frame.at_yield = None
        run_block(value)
    return PLAIN


_EVALUATORS: dict[type, Callable[[Machine, Node], Value]] = {
    **dict.fromkeys(nodes.ALL_NODE_CLASSES, lambda it, node: UNKNOWN),
    nodes.Const: _const,
    nodes.Name: _name,
    nodes.AssignName: _name,
    nodes.Attribute: _attribute,
    nodes.AssignAttr: _attribute,
    nodes.Subscript: _subscript,
    nodes.Slice: _slice,
    nodes.Call: _call,
    **dict.fromkeys((nodes.List, nodes.Tuple, nodes.Set), _sequence),
    nodes.Dict: _dict,
    **dict.fromkeys((nodes.ListComp, nodes.SetComp, nodes.DictComp), comprehension),
    nodes.GeneratorExp: comprehension,
    nodes.JoinedStr: _f_string,
    nodes.BinOp: _binary,
    nodes.UnaryOp: _unary,
    nodes.Compare: _compare,
    nodes.BoolOp: _boolean,
    nodes.IfExp: _conditional,
    nodes.NamedExpr: _named,
    nodes.Lambda: functions.define,
    nodes.Await: lambda it, node: evaluate(it, node.value),
    nodes.Yield: _yield,
    nodes.YieldFrom: _yield,
}
