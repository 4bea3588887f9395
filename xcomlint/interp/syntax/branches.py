"""`if`. Paths that cannot be told apart all run, and their variables merge."""

from collections.abc import Callable, Sequence

from astroid import nodes

from xcomlint.interp.machine import NEXT, Machine
from xcomlint.interp.syntax.narrowing import narrowed
from xcomlint.interp.syntax.ruled_out import remaining
from xcomlint.interp.values.joins import join
from xcomlint.interp.values.kinds import External, Value
from xcomlint.interp.values.regions import Region
from xcomlint.source.queries import dotted_name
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
