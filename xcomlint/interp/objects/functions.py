"""Defining and calling the project's functions."""

import copy
from collections.abc import Callable

from astroid import nodes

from xcomlint import limits
from xcomlint.interp.machine import NEXT, Frame, Machine, OutOfStepsError, Returned
from xcomlint.interp.objects import recursion
from xcomlint.interp.objects.long_calls import steps_held_back
from xcomlint.interp.payload.value_sizes import new_bulk
from xcomlint.interp.sharing.calls import shared_call
from xcomlint.interp.special import special_in
from xcomlint.interp.syntax.annotations import informed
from xcomlint.interp.values.arguments import Args, Builtin
from xcomlint.interp.values.changes import blurred, hand_out_dicts
from xcomlint.interp.values.joins import is_unknown, join, join_all, parts, walk
from xcomlint.interp.values.kinds import (
    FOREIGN,
    NEVER,
    NONE,
    PLAIN,
    UNKNOWN,
    Bound,
    Const,
    Data,
    External,
    Function,
    Instance,
    Items,
    Map,
    OneOf,
    Scope,
    Seq,
    Str,
    Unknown,
    Value,
)
from xcomlint.model.payload import PayloadKind
from xcomlint.source.queries import find_all, reads_of
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node, once_per_node

# Handing these to unseen code needs no note.
_LEFT_ALONE = frozenset((Str, Const, Unknown, Data, Seq, OneOf))
_STYLES = {
    "builtins.staticmethod": "staticmethod",
    "builtins.classmethod": "classmethod",
    "builtins.property": "property",
}


def define(it: Machine, node: Node) -> Function:
    defaults = {name: it.evaluate(default) for name, default in signature_of(node).defaults}
    scope = it.frame.scope
    while scope.transient and scope.parent:
        scope = scope.parent
    return Function(node, scope, it.frame.module, defaults)


def decorate(it: Machine, value: Value, decorators: Node) -> Value:
    for node in reversed(decorators.nodes if decorators else []):
        if isinstance(node, nodes.Attribute) and node.attrname in ("setter", "deleter"):
            owner = it.evaluate(node.expr)
            if node.attrname == "setter" and type(owner) is Function:
                owner = copy.copy(owner)
                owner.setter = value
            return owner
        value = apply_decorator(it, it.evaluate(node), value, node)
    return value


def apply_decorator(it: Machine, decorator: Value, value: Value, node: Node) -> Value:
    name = decorator.name if type(decorator) is External else ""
    if name in it.catalog.words.harmless_decorators:
        return value
    if type(value) is Function and (style := _STYLES.get(name) or _style_by_name(name)):
        styled = copy.copy(value)
        styled.style = style
        return styled
    result: Value = UNKNOWN
    if (
        not isinstance(decorator, (External, Unknown))
        or name in it.catalog.words.followed_decorators
    ):
        result = it.call(decorator, Args(node, [value]))
    if is_unknown(result):
        is_unseen = result is UNKNOWN and decorator is not PLAIN
        foreign = not it.catalog.is_trusted(name) if name else is_unseen
        # Most decorators hand the result on, so the function is still worth following.
        result = copy.copy(value) if type(value) is Function else value
        if type(result) is Function:
            result.wrapper, result.foreign = node, foreign or result.foreign
    elif type(result) is Function and type(value) is Function and result.node is not value.node:
        result.inner, result.wrapper = value.undecorated, node
    return result


def _style_by_name(name: str) -> str | None:
    return "cached_property" if name.endswith("cached_property") else None


def parameters(function: Function) -> list[str]:
    """The names that can be given by keyword."""
    return signature_of(function.node).by_keyword


def _bind(it: Machine, function: Function, args: Args) -> dict[str, Value]:
    signature, keywords = signature_of(function.node), args.keywords
    names = dict(zip(signature.by_position, args.positional, strict=False))
    for name in signature.names[len(names) :]:
        if name in keywords:
            names[name] = keywords[name]
            continue
        unseen = args.more_keywords or (
            args.more_positional if name in signature.by_position else None
        )
        default = it.recorder.read_default(function, name)
        names[name] = join(default, unseen) if unseen else default or UNKNOWN
    if signature.kwarg:
        mapping = Map(dict(keywords.items()), it.region)
        for name in names:
            mapping.entries.pop(name, None)
        names[signature.kwarg], mapping.rest = mapping, args.more_keywords
    if signature.vararg:
        extra = args.positional[len(signature.by_position) :]
        more = args.more_positional
        names[signature.vararg] = it.collect(Items(extra, more, open=more is not None), "tuple")
    for name, annotation in signature.annotations if it.in_task else ():
        names[name] = informed(it, names[name], annotation, function.scope)
    for name in recursion.changing_parameters(function.node) if it.in_task else ():
        names[name] = blurred(names[name])
    return names


def call(it: Machine, function: Function, args: Args) -> Value:
    node = function.node
    earlier = _running_call(it, function) if node in it.called else None
    too_deep = len(it.callers) >= limits.CALL_DEPTH
    if (recording := it.recorder.current) and (
        too_deep or (earlier and not recording.owns(earlier.scope))
    ):
        it.recorder.give_up()  # what happens here depends on who called
    if earlier and it.in_task:
        return recursion.result_of(node, args)
    # Recursion under conditions that we cannot decide would have no end.
    if (earlier and it.region.beyond(earlier.region)) or too_deep:
        it.host.not_followed(function.name, args.node)
        return call_unseen(it, function.name, args, trusted=False)
    if function.foreign and not it.in_task:
        it.host.not_followed(f"the decorator of {function.name}", args.node)
    it.step(args.node)
    # A call that runs its caller's block does more than its arguments tell, so it is never shared.
    if it.frame.waiting_block and _block_for(it, function, args):
        returned = _run(it, function, args)
    elif it.in_task:
        returned = _run_in_task(it, function, args)
    else:
        returned = shared_call(it, function, args, _run)
    if node in it.last_returns:
        it.last_returns[node] = returned
    return returned.value


def _block_for(it: Machine, function: Function, args: Args) -> Callable[[Value], None] | None:
    """The block of `with function(...)`, if there is one place in the function where it runs."""
    block = it.frame.waiting_block
    return block.run if block and block.call is args.node and _yields_once(function.node) else None


@once_per_node
def _yields_once(function: Node) -> bool:
    return [type(each) for each in function.nodes_of_class(nodes.Yield)] == [nodes.Yield]


def _run_in_task(it: Machine, function: Function, args: Args) -> Returned:
    if function.node not in it.too_long or not it.callers:
        held_back = steps_held_back(it, function, args)
        it.steps_left -= held_back
        try:
            return shared_call(it, function, args, _run)
        except OutOfStepsError:
            if not held_back:
                raise
        finally:
            it.steps_left += held_back
        it.too_long.add(function.node)
    it.recorder.give_up()
    it.host.not_followed(function.name, args.node)
    return Returned(call_unseen(it, function.name, args, trusted=False), [])


def _run(it: Machine, function: Function, args: Args) -> Returned:
    node = function.node
    it.count_call(node)
    frame = Frame(
        Scope(_bind(it, function, args), function.scope, it.region), function.module, function
    )
    frame.at_yield = it.frame.waiting_block and _block_for(it, function, args)
    it.callers.append(it.frame)
    it.frame, region, guessing, it.guessing = frame, it.region, it.guessing, 0
    try:
        falls_through = _run_body(it, node, frame)
    finally:
        it.frame, it.region, it.guessing = it.callers.pop(), region, guessing
    values = [value for _, value in frame.returns]
    if falls_through:
        values.append(NONE)
    # A decorator may catch the error.
    fails = not values and it.in_task and not function.wrapper and _is_written_to_fail(node)
    result = frame.yielded or (NEVER if fails else join_all(values, PLAIN))
    return Returned(result, frame.returns)


@once_per_node
def _is_written_to_fail(function: Node) -> bool:
    """Of a function that did not return: whether that is so for any arguments."""
    if type(function) is nodes.Lambda or not function.body or find_all(function, nodes.Return):
        return False
    last = function.body[-1]
    if type(last) is not nodes.Raise:  # then it ends in a call such as `sys.exit(1)`
        return type(last) is nodes.Expr and not find_all(function, nodes.Raise)
    # A method that raises without a look at its arguments is there to be replaced.
    given = signature_of(function).names[1:]
    is_method = type(function.parent) is nodes.ClassDef
    return not is_method or any(reads_of(function, name) for name in given)


def _running_call(it: Machine, function: Function) -> Frame | None:
    """One decorator applied twice gives two functions of one `def`, which is no recursion."""
    for frame in (it.frame, *reversed(it.callers)):
        running = frame.function
        if running and running.node is function.node and running.scope is function.scope:
            return frame
    return None


def _run_body(it: Machine, node: Node, frame: Frame) -> bool:
    if type(node) is nodes.Lambda:
        frame.returns.append((node.body, it.evaluate(node.body)))
        return False
    return bool(it.run_block(node.body) & NEXT)


def call_unseen(it: Machine, name: str, args: Args, *, trusted: bool) -> Value:
    """Call code that we cannot see. A trusted library leaves the host's objects alone."""
    if (result := it.host.call_unseen(name, args, trusted)) is not None:
        return result
    it.possible_errors += 1
    given = args.values()
    reached = given if trusted else walk(given, attributes=True)
    it.step(args.node, len(reached) // 10)
    for value in given:
        _may_fill(it, value, args.node, trusted)
    for value in () if _LEFT_ALONE.issuperset(map(type, reached)) else reached:
        if not trusted and (special := special_in(value)):
            special.escape(it, name, args.node)
        elif it.in_task and value in given and isinstance(value, (Function, Bound)):
            _call_back(it, value, args)
        elif type(value) is Map and not trusted:
            value.handed_out = True
        elif type(value) is Instance and not trusted:
            value.hand_out()
    if trusted or not it.in_task or args.node is None:
        return PLAIN if trusted else UNKNOWN
    bulk = new_bulk(PayloadKind.JSON, f"the records that `{name}` gives", args.node)
    return Data(it.catalog.type(FOREIGN), args.node, bulk._replace(weak=True))


def _may_fill(it: Machine, value: Value, node: Node, trusted: bool) -> None:
    """A library that is given `names.append`, or an empty list, is meant to add to it."""
    if type(value) is Builtin and isinstance(value.receiver, (Seq, Map)):
        it.maybe(node, lambda: it.call(value, Args(node, [PLAIN])))
    elif type(value) is Map or (type(value) is Seq and value.kind != "tuple"):
        value.rest = value.rest if trusted or parts(value) else PLAIN


def _call_back(it: Machine, callback: Value, args: Args) -> None:
    """Follow a function that a library is given, as in `pool.submit(work, ti)`."""
    position = args.positional.index(callback) + 1 if callback in args.positional else 0
    passed = Args(args.node, args.positional[position:] if position else ())
    passed.keywords = {key: value for key, value in args.keywords.items() if value is not callback}
    passed.more_positional = PLAIN
    hand_out_dicts(args.values())  # they may reach it in other ways, as `Thread(args=)` does
    it.maybe(args.node, lambda: it.call(callback, passed))
