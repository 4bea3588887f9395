"""`try`: the body may stop anywhere, and `except` and `finally` go on from there."""

from functools import partial

from astroid import nodes

from xcomlint.interp.machine import NEXT, RAISE, Flags, Machine
from xcomlint.interp.syntax.annotations import annotation_name
from xcomlint.interp.syntax.branches import Names, Path, either, merged
from xcomlint.interp.values.changes import is_flag
from xcomlint.interp.values.joins import join
from xcomlint.interp.values.kinds import External
from xcomlint.interp.values.regions import Region
from xcomlint.source.queries import find_all
from xcomlint.source.tree import Node, once_per_node

_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")


def run_try(it: Machine, node: Node) -> int:
    frame, before = it.frame, dict(it.frame.scope.names)
    flags = {name: before.get(name) for name in _tested_at_end(node)} if it.in_task else {}
    frame.try_flags.append(flags)
    try:
        outcome = _run_with_handlers(it, node, before, flags)
    finally:
        frame.try_flags.pop()
    ending = _run_finally(it, node, flags) if node.finalbody else NEXT
    return (outcome if ending & NEXT else 0) | (ending & ~NEXT)


@once_per_node
def _tested_at_end(node: Node) -> list[str]:
    """The variables by which `except` and `finally` may tell how far the code got."""
    ends = (*node.handlers, *node.finalbody)
    tests = (each.test for end in ends for each in find_all(end, nodes.If, nodes.IfExp))
    return [name.name for test in tests for name in find_all(test, nodes.Name)]


def _run_finally(it: Machine, node: Node, flags: Flags) -> int:
    """It sees the flags of all paths, but only those of the paths that go on come out of it."""
    scope = it.frame.scope
    own = {name: value for name in flags if (value := scope.names.get(name)) and is_flag(value)}
    given = {name: join(flags[name], value) for name, value in own.items()}
    scope.names |= given
    ending = it.run_block(node.finalbody)
    scope.names |= {name: value for name, value in own.items() if scope.names[name] is given[name]}
    return ending


def _run_with_handlers(it: Machine, node: Node, before: Names, flags: Flags) -> int:
    outer, errors_before = it.region, it.possible_errors
    it.step(node, len(before) // 100)
    with it.guarding():
        outcome = _run_guarded(it, node)
    it.region = outer
    seen = {name: value for name, value in flags.items() if value}
    paths: list[Path] = [_handler(it, each, [before, seen]) for each in node.handlers]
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
    return outcome


def _run_guarded(it: Machine, node: Node) -> int:
    """Once something may have raised, the rest of the block may not run."""
    if it.in_task:
        it.region = Region(it.region, node, conditional=False)
        it.region.main_path = all(map(_reraises, node.handlers))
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


def _handler(it: Machine, handler: Node, at_errors: list[Names]) -> Path:
    def run() -> int:
        scope = it.frame.scope
        scope.names = merged([scope.names, *at_errors])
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
