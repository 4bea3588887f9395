"""The effect of each kind of statement."""

from collections.abc import Callable
from contextlib import nullcontext

from astroid import nodes

from xcomlint.interp.machine import BREAK, CONTINUE, NEXT, RAISE, RETURN, Machine
from xcomlint.interp.objects import access, classes, functions, instances, modules
from xcomlint.interp.objects.operators import binary, method_for
from xcomlint.interp.payload import data_access
from xcomlint.interp.payload.call_sizes import loop_bulk
from xcomlint.interp.stdlib import containers
from xcomlint.interp.syntax import branches, loops, match_blocks, try_blocks, with_blocks
from xcomlint.interp.syntax.annotations import informed
from xcomlint.interp.syntax.few_turns import holds_a_few_times
from xcomlint.interp.syntax.narrowing import narrow_for_good
from xcomlint.interp.syntax.ruled_out import remaining
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.changes import blurred, is_flag, overwritten
from xcomlint.interp.values.joins import join, join_all, options, present
from xcomlint.interp.values.kinds import (
    NEVER,
    NONE,
    PLAIN,
    Class,
    Const,
    Data,
    Instance,
    Items,
    Map,
    Seq,
    Slice,
    Str,
    Value,
)
from xcomlint.interp.values.regions import Region
from xcomlint.model.names import HOLE
from xcomlint.source.tree import Node


def run_block(it: Machine, statements: list[Node]) -> int:
    outer, exits = it.region, 0
    for statement in statements:
        it.step(statement)
        run = _STATEMENTS.get(type(statement))
        outcome = (run(it, statement) if run else None) or NEXT
        if outcome != NEXT:
            exits |= outcome & ~NEXT
            if not outcome & NEXT:
                it.region = outer
                return exits
            if outcome & (RETURN | BREAK | CONTINUE):
                it.region = Region(it.region, statement)
                it.region.main_path = it.in_task and not outcome & (BREAK | CONTINUE)
                if outcome & CONTINUE and type(statement) is nodes.If:
                    it.region.few = holds_a_few_times(it, statement.test, False)
    it.region = outer
    return exits | NEXT


def assign(it: Machine, target: Node, value: Value) -> None:
    if type(target) is nodes.AssignName or type(target) is nodes.Name:
        _bind(it, target.name, value)
    elif type(target) is nodes.AssignAttr or type(target) is nodes.Attribute:
        access.set_attribute(it, it.evaluate(target.expr), target.attrname, value, target)
    elif type(target) is nodes.Subscript:
        container, index = it.evaluate(target.value), it.evaluate(target.slice)
        if it.watcher:
            it.watcher.store(container, index, target)
        access.set_item(it, container, index, value, target)
    elif isinstance(target, (nodes.Tuple, nodes.List)):
        _unpack(it, target, value)


def _bind(it: Machine, name: str, value: Value) -> None:
    scope = it.frame.outer_names.get(name)
    if scope is None:
        it.frame.scope.names[name] = value
        for flags in it.frame.try_flags:
            if name in flags:
                flags[name] = join(flags[name], value if is_flag(value) else PLAIN)
    else:
        scope.names[name] = overwritten(it, scope, it.recorder.read(scope, name), value)


def _unpack(it: Machine, target: Node, value: Value) -> None:
    if it.watcher:
        it.watcher.unpack(value, target)
    candidates = present(value)
    with it.trying_options() if len(options(value)) > 1 else nullcontext():
        spreads = [_spread(it, target, _unpacked(it, each, target)) for each in candidates]
    for position, element in enumerate(target.elts):
        part = join_all((spread[position] for spread in spreads), PLAIN)
        assign(it, element.value if type(element) is nodes.Starred else element, part)


def _unpacked(it: Machine, value: Value, target: Node) -> Items:
    if type(value) is Data:
        return data_access.unpack(it, value, target)
    return it.iterate(value, target)


def _spread(it: Machine, target: Node, items: Items) -> list[Value]:
    """One value for each element of the target."""
    count, certain = len(target.elts), items.certain
    star = next((n for n, each in enumerate(target.elts) if type(each) is nodes.Starred), None)
    if star is None:
        return (certain + [items.rest or PLAIN] * count)[:count]
    after = count - star - 1
    if items.rest is None and len(certain) >= count - 1:
        end = len(certain) - after
        return [*certain[:star], it.new_list(certain[star:end]), *certain[end:]]
    rest = join_all([*certain, items.rest or PLAIN])
    middle = it.collect(items._replace(certain=[], rest=rest, least=0))
    return [*(certain + [rest] * star)[:star], middle, *[rest] * after]


def _assignment(it: Machine, node: Node) -> None:
    value = it.evaluate(node.value)
    is_sum = type(node.value) is nodes.BinOp and type(options(value)[0]) is Const
    for target in node.targets:
        assign(it, target, _stepped(it, target, value, node.value.right) if is_sum else value)


def _stepped(it: Machine, target: Node, value: Value, amount: Node) -> Value:
    """A loop forgets the counters among its variables, but cannot see those in a field."""
    is_variable = type(target) is nodes.AssignName and target.name not in it.frame.outer_names
    if is_variable or not any(region.repeats for region in it.region.outwards()):
        return value
    is_count = type(getattr(amount, "value", None)) is int and type(options(value)[0]) is Const
    return it.small(target, "scalar_number") if is_count else blurred(value)


def _annotated(it: Machine, node: Node) -> None:
    if node.value is not None:
        value = informed(it, it.evaluate(node.value), node.annotation, it.frame.scope)
        assign(it, node.target, value)


def _augmented(it: Machine, node: Node) -> None:
    current, operand, op = it.evaluate(node.target), it.evaluate(node.value), node.op[:-1]
    if it.watcher:
        it.watcher.operator(node.op, current, operand, node)
    if type(current) is Seq and current.kind != "tuple" and op in "+|":
        containers.extend(it, current, it.iterate(operand, node))
    elif type(current) is Map and op == "|":
        containers.update(it, current, operand, node)
    elif type(current) is Instance and classes.find(current.cls, name := f"__i{method_for(op)}__"):
        assign(it, node.target, it.call_method(current, name, Args(node, [operand])))
    else:
        if op == "+" and (bulk := loop_bulk(it)) and _is_text(current):
            # Text that grows in a loop over data is as large as a list of its pieces.
            operand = Str(HOLE, None, (it.collect(Items([], operand, True, bulk)),))
        value = binary(it, op, current, operand, node)
        assign(it, node.target, _stepped(it, node.target, value, node.value))


def _is_text(value: Value) -> bool:
    return any(type(each) is Str for each in options(value))


def _expression(it: Machine, node: Node) -> int:
    return RAISE if it.evaluate(node.value) is NEVER else NEXT


def _return(it: Machine, node: Node) -> int:
    value = NONE if node.value is None else it.evaluate(node.value)
    if function := it.frame.function:
        value = informed(it, value, function.node.returns, function.scope)
    it.frame.returns.append((node, value))
    return RETURN


def _jump(it: Machine, node: Node) -> int:
    kind = BREAK if type(node) is nodes.Break else CONTINUE
    it.frame.loop_exits.append((kind, dict(it.frame.scope.names)))
    return kind


def _raise(it: Machine, node: Node) -> int:
    it.possible_errors += 1
    if node.exc is not None:
        it.evaluate(node.exc)
    it.host.raised(node)
    return RAISE


def _assert(it: Machine, node: Node) -> None:
    if not it.truth(it.evaluate(node.test), node.test):
        it.host.raised(node)
        if it.in_task:
            it.frame.scope.names.update(remaining(it, node.test, True))
            narrow_for_good(it, node.test)


def _delete(it: Machine, node: Node) -> None:
    for target in node.targets:
        if type(target) is nodes.DelName and it.frame.function is None:
            it.frame.scope.names.pop(target.name, None)  # so that `import *` leaves it out
        if type(target) is nodes.DelAttr and type(owner := it.evaluate(target.expr)) is Instance:
            instances.delete_attribute(it, owner, target.attrname)
        if type(target) is not nodes.Subscript:
            continue
        container, index = it.evaluate(target.value), it.evaluate(target.slice)
        if type(index) is Slice and index.upper is NONE:
            kept = it.item(container, Slice(NONE, index.lower, NONE), target)
            if type(container) is Seq and type(target.value) is not nodes.Name:
                access.set_item(it, container, Slice(NONE, NONE, NONE), kept, target)
            else:
                assign(it, target.value, kept)
        else:
            it.call_method(
                container, "pop", Args(node, [index if type(index) is not Slice else PLAIN])
            )


def _global(it: Machine, node: Node) -> None:
    frame = it.frame
    for name in node.names:
        scope = frame.scope.parent if type(node) is nodes.Nonlocal else frame.module.scope
        while scope and scope.parent and name not in scope.names:
            scope = scope.parent
        if scope and scope is not frame.scope:
            frame.outer_names[name] = scope


def _function(it: Machine, node: Node) -> None:
    _bind(it, node.name, functions.decorate(it, functions.define(it, node), node.decorators))


def _class(it: Machine, node: Node) -> None:
    cls = classes.define(it, node)
    decorated = functions.decorate(it, cls, node.decorators)
    _bind(it, node.name, decorated if type(decorated) is Class else cls)


_STATEMENTS: dict[type, Callable[[Machine, Node], int | None]] = {
    nodes.Assign: _assignment,
    nodes.AnnAssign: _annotated,
    nodes.AugAssign: _augmented,
    nodes.Expr: _expression,
    nodes.Return: _return,
    nodes.Break: _jump,
    nodes.Continue: _jump,
    nodes.Raise: _raise,
    nodes.Assert: _assert,
    nodes.Delete: _delete,
    nodes.Global: _global,
    nodes.Nonlocal: _global,
    nodes.FunctionDef: _function,
    nodes.AsyncFunctionDef: _function,
    nodes.ClassDef: _class,
    nodes.Import: modules.run_import,
    nodes.ImportFrom: modules.run_import_from,
    nodes.If: branches.run_if,
    nodes.Match: match_blocks.run_match,
    nodes.Try: try_blocks.run_try,
    nodes.TryStar: try_blocks.run_try,
    nodes.For: loops.run_for,
    nodes.AsyncFor: loops.run_for,
    nodes.While: loops.run_while,
    nodes.With: with_blocks.run_with,
    nodes.AsyncWith: with_blocks.run_with,
}
