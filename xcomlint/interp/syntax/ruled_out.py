"""The options that a test rules out for a variable, as `if mode != "skip"` does."""

from collections.abc import Iterable

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.syntax.annotations import named_by
from xcomlint.interp.syntax.kept_errors import is_exception, outcome_for_exception, without_errors
from xcomlint.interp.values.joins import join_all
from xcomlint.interp.values.kinds import PLAIN, Const, Data, External, Map, OneOf, Seq, Str, Value
from xcomlint.source.queries import called_name, find_all, nodes_in
from xcomlint.source.tree import Node, once_per_node

_NO_EFFECT = {
    *(nodes.Name, nodes.Const, nodes.Attribute, nodes.Subscript, nodes.Slice, nodes.Call),
    *(nodes.Compare, nodes.BoolOp, nodes.UnaryOp, nodes.Tuple, nodes.List, nodes.Set),
}


def remaining(it: Machine, test: Node, when: bool) -> dict[str, Value]:
    """What local variables may still be once the test has come out so."""
    left: dict[str, Value] = {}
    for part, holds, name in _conclusions(test)[when]:
        value = left.get(name) or it.frame.scope.names.get(name)
        if type(value) is Seq or type(value) is Map:
            may_be_empty = value.rest or (type(value) is Map and value.maybe)
            if may_be_empty and (emptied := without_errors(it, value, part, holds)):
                left[name] = emptied
        elif type(value) is OneOf and not is_watched(it, value):
            outcomes = {each: _outcome(it, part, name, each) for each in value.options}
            kept = [each for each in value.options if outcomes[each] in (holds, None)]
            if 0 < len(kept) < len(value.options):
                left[name] = join_all(kept)
            if name in _asked_about(part):
                note_undecided(it, (each for each in kept if outcomes[each] is None))
        elif type(value) is Data and not holds and _tests_for_its_type(it, part, value):
            left[name] = PLAIN  # the code is taken to run, as the type may have been a guess
        elif type(value) is Str and name in _asked_about(part):
            note_undecided(it, [value] if _outcome(it, part, name, value) is None else [])
    return left


def _tests_for_its_type(it: Machine, test: Node, data: Data) -> bool:
    if called_name(test) != "isinstance" or len(getattr(test, "args", ())) != 2:
        return False
    types = (named_by(it, e, it.frame.scope) for e in getattr(test.args[1], "elts", test.args[1:]))
    return any(
        type(each) is External and it.catalog.named(each.name) is data.table for each in types
    )


def note_undecided(it: Machine, values: Iterable[Value]) -> None:
    for value in values:
        if type(value) is Str and value.known and value.truth:
            it.recorder.tell(it.host.undecided_for, value)


def is_watched(it: Machine, value: Value) -> bool:
    """The watcher knows a value by its identity, and keeps track of the tests on it itself."""
    return it.watcher is not None and it.watcher.watches(value)


@once_per_node
def _conclusions(test: Node) -> dict[bool, list[tuple[Node, bool, str]]]:
    """For each outcome: the parts that it settles, with theirs, and the variable that they test."""
    return {
        when: [
            (part, holds, name)
            for part, holds in settled(test, when)
            for name in dict.fromkeys(_can_be_tried(part) + _asked_about(part))
        ]
        for when in (True, False)
    }


def settled(test: Node, when: bool) -> list[tuple[Node, bool]]:
    """The parts of a test whose outcomes follow from its own."""
    if type(test) is nodes.UnaryOp and test.op == "not":
        return settled(test.operand, not when)
    if type(test) is nodes.BoolOp and (test.op == "and") == when:
        return [part for each in test.values for part in settled(each, when)]
    return [(test, when)]


@once_per_node
def _asked_about(test: Node) -> list[str]:
    """The variables that it hands to a function, or looks for in a collection."""
    if type(test) is nodes.BoolOp:
        return []  # on its other outcome, each operand counts by itself
    asked = [each for call in find_all(test, nodes.Call) for each in call.args]
    asked += [each.left for each in find_all(test, nodes.Compare) if each.ops[0][0].endswith("in")]
    return [each.name for each in asked if type(each) is nodes.Name]


@once_per_node
def _can_be_tried(test: Node) -> list[str]:
    """The variables for each of whose constants the test can be tried, as that has no effect."""
    if type(test) is nodes.Name:
        return [test.name]
    if not nodes_in(test).keys() <= _NO_EFFECT:
        return []
    names = {each.name for each in find_all(test, nodes.Name)}
    for call in find_all(test, nodes.Call):
        if type(call.func) is nodes.Attribute:
            names &= {_head(call.func)}
        elif called_name(call) not in ("len", "isinstance"):
            return []
    return sorted(names)


def _head(node: Node) -> str:
    """The `name` of `name.lower()[0].isdigit`."""
    while type(node) in (nodes.Attribute, nodes.Call, nodes.Subscript):
        node = next(node.get_children())
    return str(node.name) if type(node) is nodes.Name else ""


def _outcome(it: Machine, test: Node, name: str, option: Value) -> bool | None:
    if is_exception(option):
        return outcome_for_exception(test)
    is_constant = type(option) is Const or (type(option) is Str and option.known)
    if not is_constant or name not in _can_be_tried(test):
        return None
    if type(test) is nodes.Name:
        return it.truth(option, test)
    if type(test) is nodes.Compare and test.ops[0][0].startswith("is"):
        return None  # the commonest test of all; a None that stays too long does no harm
    names, errors = it.frame.scope.names, it.possible_errors
    whole, names[name] = names[name], option
    try:
        with it.trying_options():
            return it.truth(it.evaluate(test), test)
    finally:
        names[name], it.possible_errors = whole, errors
