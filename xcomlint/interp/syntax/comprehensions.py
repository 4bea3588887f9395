"""Comprehensions and generator expressions, which are loops that fill a container."""

from collections.abc import Callable

from astroid import nodes

from xcomlint.interp.machine import NEXT, Machine
from xcomlint.interp.stdlib import containers
from xcomlint.interp.syntax import loops
from xcomlint.interp.syntax.few_turns import holds_a_few_times
from xcomlint.interp.syntax.ruled_out import remaining
from xcomlint.interp.values.kinds import Map, Scope, Seq, Value
from xcomlint.source.tree import Node

_KINDS = {nodes.ListComp: "list", nodes.SetComp: "set", nodes.GeneratorExp: "generator"}


def comprehension(it: Machine, node: Node) -> Value:
    result: Seq | Map
    if type(node) is nodes.DictComp:
        result = Map({}, it.region)
    else:
        result = Seq(_KINDS[type(node)], [], it.region, node)

    def add() -> None:
        if type(result) is Map:
            containers.store(it, result, it.evaluate(node.key), it.evaluate(node.value))
        elif type(result) is Seq:
            containers.append(it, result, it.evaluate(node.elt))

    frame, outer = it.frame, it.frame.scope
    frame.scope = Scope({}, outer, it.region)
    try:
        _generate(it, node, node.generators, add)
    finally:
        frame.scope = outer
    return result


def _generate(it: Machine, node: Node, clauses: list[Node], add: Callable[[], None]) -> None:
    if not clauses:
        add()
        return
    clause = clauses[0]

    def filtered() -> None:
        it.region.few = any(holds_a_few_times(it, test) for test in clause.ifs)
        for test in clause.ifs if it.in_task else ():
            it.frame.scope.names.update(remaining(it, test, True))
        _generate(it, node, clauses[1:], add)

    def body(item: Value) -> int:
        it.assign(clause.target, item)
        tests = [it.truth(it.evaluate(test), test) for test in clause.ifs]
        if None in tests and False not in tests:
            it.maybe(clause.ifs[0], filtered)
        elif False not in tests:
            _generate(it, node, clauses[1:], add)
        return NEXT

    loops.over(it, node, it.iterate(it.evaluate(clause.iter), clause.iter), body, [])
