"""`if` and `match`. Paths that cannot be told apart all run, and their variables merge."""

from collections.abc import Callable, Sequence

from astroid import nodes

from xcomlint.interp.machine import NEXT, Machine
from xcomlint.interp.objects.operators import compare
from xcomlint.interp.syntax.narrowing import narrowed
from xcomlint.interp.syntax.ruled_out import is_watched, note_undecided, remaining
from xcomlint.interp.values.joins import any_holds, constant, join, join_all, options, verdict
from xcomlint.interp.values.kinds import PLAIN, External, Value
from xcomlint.interp.values.regions import Region
from xcomlint.source.queries import dotted_name, find_all, reads_of
from xcomlint.source.tree import Node, once_per_node

Names = dict[str, Value]
Path = Callable[[], int]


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
            else:
                it.frame.note_way_out(ending, scope.names)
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
