"""`match`: each case runs with the options of the subject that it may fit."""

from astroid import nodes

from xcomlint.interp.machine import NEXT, Machine
from xcomlint.interp.objects.operators import compare
from xcomlint.interp.stdlib.containers import is_exact
from xcomlint.interp.stdlib.type_tests import is_instance
from xcomlint.interp.syntax.branches import Path, either
from xcomlint.interp.syntax.ruled_out import is_watched, note_undecided, remaining
from xcomlint.interp.values.joins import (
    agreed,
    all_hold,
    any_holds,
    constant,
    join_all,
    options,
    verdict,
)
from xcomlint.interp.values.kinds import PLAIN, Const, Seq, Str, Value
from xcomlint.source.queries import find_all, reads_of
from xcomlint.source.tree import Node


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
            _capture(it, case, value)
            if case.guard and it.in_task:
                it.frame.scope.names.update(remaining(it, case.guard, True))
            return it.run_block(case.body)

        return run

    paths: list[Path] = []
    unmatched = list(options(subject))
    for case in node.cases:
        fits = {each: it.truth(_fits(it, case.pattern, each), case.pattern) for each in unmatched}
        matched = [each for each in unmatched if fits[each] is not False]
        if not matched or (admits := _guard_holds(it, case, join_all(matched))) is False:
            continue
        paths.append(arm(case, matched))
        unmatched = [each for each in unmatched if not (admits and fits[each])]
        if it.in_task:
            undecided = (None, True) if _guard_tests(case, name) else (None,)
            note_undecided(it, (each for each in unmatched if fits[each] in undecided))
    paths += [arm(None, unmatched)] * bool(unmatched)
    return paths[0]() if len(paths) == 1 else either(it, node.subject, paths)


def _capture(it: Machine, case: Node, value: Value) -> None:
    for target in find_all(case.pattern, nodes.AssignName):
        it.assign(target, value if target.parent is case.pattern else PLAIN)


def _guard_holds(it: Machine, case: Node, value: Value) -> bool | None:
    if case.guard is None:
        return True
    scope = it.frame.scope
    before, scope.names = scope.names, dict(scope.names)
    _capture(it, case, value)
    with it.trying_options():
        holds = it.maybe(case.parent.subject, lambda: it.truth(it.evaluate(case.guard), case.guard))
    captured = {each.name for each in find_all(case.pattern, nodes.AssignName)}
    scope.names = before | {n: each for n, each in scope.names.items() if n not in captured}
    return holds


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
    if isinstance(pattern, nodes.MatchClass):
        holds = is_instance(subject, it.evaluate(pattern.cls))
        return verdict(None if holds and (pattern.patterns or pattern.kwd_patterns) else holds)
    if isinstance(subject, (Str, Const)):  # neither is a sequence or a mapping
        return verdict(False)
    if isinstance(pattern, nodes.MatchSequence) and type(subject) is Seq:
        return verdict(_items_fit(it, pattern.patterns, subject))
    return PLAIN


def _items_fit(it: Machine, patterns: list[Node], subject: Seq) -> bool | None:
    if nodes.MatchStar in map(type, patterns) or not is_exact(it, subject):
        return None
    if len(patterns) != len(subject.items):
        return False
    each = {
        agreed({it.truth(_fits(it, pattern, option), pattern) for option in options(item)})
        for pattern, item in zip(patterns, subject.items, strict=True)
    }
    return all_hold(each)
