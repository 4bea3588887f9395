"""`if`, `match` and `try`. Paths that cannot be told apart all run, and their variables merge."""

from collections.abc import Callable, Sequence
from functools import partial

from astroid import nodes

from xcomlint.interp.machine import NEXT, RAISE, Machine
from xcomlint.interp.objects.operators import compare
from xcomlint.interp.syntax.annotations import annotation_name
from xcomlint.interp.syntax.narrowing import narrowed
from xcomlint.interp.syntax.ruled_out import is_watched, note_undecided, remaining
from xcomlint.interp.values.joins import any_holds, constant, join, join_all, options, verdict
from xcomlint.interp.values.kinds import PLAIN, External, Value
from xcomlint.interp.values.regions import Region
from xcomlint.source.queries import dotted_name, find_all, reads_of
from xcomlint.source.tree import Node, once_per_node

Names = dict[str, Value]
Path = Callable[[], int]

_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")


def merged(paths: Sequence[Names]) -> Names:
    names = paths[0]
    for other in paths[1:]:
        for name, value in other.items():
            if (ours := names.get(name)) is not value:
                names[name] = join(ours, value)
    return names


def either(it: Machine, node: Node, paths: Sequence[Path]) -> int:
    """Run each path from the present variables."""
    scope, outer = it.frame.scope, it.region
    before, survivors, outcome = scope.names, [], 0
    it.step(node, len(before) // 100)
    try:
        for path in paths:
            scope.names, it.region = dict(before), Region(outer, node)
            ending = path()
            outcome |= ending
            if ending & NEXT:
                survivors.append(scope.names)
    finally:
        it.region = outer
    scope.names = merged(survivors) if survivors else before
    return outcome


def run_if(it: Machine, node: Node) -> int:
    if _is_for_type_checkers(node):
        return _run_type_checking(it, node)
    holds = it.truth(it.evaluate(node.test), node.test)
    if holds is not None:
        return it.run_block(node.body if holds else node.orelse)

    def arm(statements: list[Node], when: bool) -> Path:
        def run() -> int:
            if it.in_task:
                it.frame.scope.names.update(remaining(it, node.test, when))
            return narrowed(it, node, when, lambda: it.run_block(statements))

        return run

    return either(it, node.test, [arm(node.body, True), arm(node.orelse, False)])


@once_per_node
def _is_for_type_checkers(node: Node) -> bool:
    return dotted_name(node.test)[-1:] == ["TYPE_CHECKING"]


def _run_type_checking(it: Machine, node: Node) -> int:
    """The block never runs, but annotations need the library names that it imports."""
    for statement in node.body:
        prefix = f"{statement.modname}." if isinstance(statement, nodes.ImportFrom) else ""
        for name, alias in statement.names if prefix or isinstance(statement, nodes.Import) else ():
            it.frame.scope.names.setdefault(alias or name, External(prefix + name))
    return it.run_block(node.orelse)


def run_match(it: Machine, node: Node) -> int:
    subject = it.evaluate(node.subject)
    name = node.subject.name if type(node.subject) is nodes.Name else ""

    def arm(case: Node | None, matched: list[Value]) -> Path:
        def run() -> int:
            value = subject if is_watched(it, subject) else join_all(matched)
            if name in it.frame.scope.names:
                it.frame.scope.names[name] = value
            if case is None:
                return NEXT
            for target in case.pattern.nodes_of_class(nodes.AssignName):
                it.assign(target, value if target.parent is case.pattern else PLAIN)
            if case.guard and it.in_task:
                it.frame.scope.names.update(remaining(it, case.guard, True))
            return it.run_block(case.body)

        return run

    paths: list[Path] = []
    unmatched = list(options(subject))
    for case in node.cases:
        fits = {each: it.truth(_fits(it, case.pattern, each), case.pattern) for each in unmatched}
        if matched := [each for each in unmatched if fits[each] is not False]:
            paths.append(arm(case, matched))
        unmatched = [each for each in unmatched if case.guard or not fits[each]]
        if it.in_task:
            undecided = (None, True) if _guard_tests(case, name) else (None,)
            note_undecided(it, (each for each in unmatched if fits[each] in undecided))
    paths += [arm(None, unmatched)] * bool(unmatched)
    return paths[0]() if len(paths) == 1 else either(it, node.subject, paths)


def _guard_tests(case: Node, subject: str) -> bool:
    """Whether the case's `if` reads the subject, or a name that its pattern binds."""
    names = [subject, *(each.name for each in find_all(case.pattern, nodes.AssignName))]
    return case.guard is not None and any(reads_of(case.guard, name) for name in names)


def _fits(it: Machine, pattern: Node, subject: Value) -> Value:
    if isinstance(pattern, nodes.MatchValue):
        return compare(it, "==", subject, it.evaluate(pattern.value), pattern)
    if isinstance(pattern, nodes.MatchSingleton):
        return compare(it, "is", subject, constant(pattern.value), pattern)
    if isinstance(pattern, nodes.MatchOr):
        each = {it.truth(_fits(it, option, subject), option) for option in pattern.patterns}
        return verdict(any_holds(each))
    if isinstance(pattern, nodes.MatchAs):
        return _fits(it, pattern.pattern, subject) if pattern.pattern else verdict(True)
    return PLAIN


def run_try(it: Machine, node: Node) -> int:
    scope, outer = it.frame.scope, it.region
    before, errors_before = dict(scope.names), it.possible_errors
    it.step(node, len(before) // 100)
    with it.guarding():
        outcome = _run_guarded(it, node)
    it.region = outer
    paths: list[Path] = [_handler(it, each, before) for each in node.handlers]
    if not (
        it.in_task or outcome & RAISE or _may_raise(it, node, it.possible_errors > errors_before)
    ):
        paths = []
    if paths:
        outcome &= ~RAISE
    if outcome & NEXT:
        outcome &= ~NEXT
        paths.insert(0, lambda: it.run_block(node.orelse))
    if paths and not it.in_task and all(map(_reraises, node.handlers)):
        paths = paths[:1]  # if a handler runs, the whole file fails
    if paths:
        outcome |= paths[0]() if len(paths) == 1 and not outcome else either(it, node, paths)
    ending = it.run_block(node.finalbody)
    return (outcome if ending & NEXT else 0) | (ending & ~NEXT)


def _run_guarded(it: Machine, node: Node) -> int:
    """Once something may have raised, the rest of the block may not run."""
    if it.in_task:
        it.region = Region(it.region, node, conditional=False)
    if it.in_task or all(map(_reraises, node.handlers)):
        return it.run_block(node.body)
    errors_before = it.possible_errors
    for position, statement in enumerate(node.body, 1):
        outcome = it.run_block([statement])
        may_have_raised = it.possible_errors > errors_before and not _only_import_errors(node)
        if not outcome & NEXT:
            return outcome
        if outcome != NEXT or may_have_raised:
            return outcome & ~NEXT | it.maybe(node, partial(it.run_block, node.body[position:]))
    return NEXT


def _handler(it: Machine, handler: Node, before: Names) -> Path:
    def run() -> int:
        scope = it.frame.scope
        scope.names = merged([scope.names, before])
        if handler.name:
            it.assign(handler.name, it.small(handler, "exception"))
        return it.maybe(handler, lambda: it.run_block(handler.body))

    return run


def _reraises(handler: Node) -> bool:
    return isinstance(handler.body[-1], nodes.Raise)


def _only_import_errors(node: Node) -> bool:
    caught = [
        each for handler in node.handlers for each in getattr(handler.type, "elts", [handler.type])
    ]
    return all(annotation_name(each) in _IMPORT_ERRORS for each in caught)


def _may_raise(it: Machine, node: Node, any_possible: bool) -> bool:
    """Imports of the framework, the standard library and the project are taken to succeed."""
    names = it.frame.scope.names
    for statement in node.body:
        for name, alias in (
            statement.names if isinstance(statement, (nodes.Import, nodes.ImportFrom)) else ()
        ):
            value = names.get(alias or name.partition(".")[0])
            if type(value) is External and not it.host.is_installed(value.name):
                return True
    return any_possible and not _only_import_errors(node)
