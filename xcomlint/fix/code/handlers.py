"""Exception handlers that would turn a storage failure into a green run."""

from collections.abc import Collection, Iterator

from astroid import nodes

from xcomlint.fix.code.references import References
from xcomlint.fix.code.syntax import (
    DEFS,
    ancestors,
    bindings_of,
    is_task_decorator,
    last_name,
    scopes_of,
    storage_name,
)
from xcomlint.fix.edits import refusal
from xcomlint.source.queries import called_name, callee_of, decorators_of, find_all
from xcomlint.source.tree import Node

_CATCH_ALL = ("Exception", "BaseException")


def swallowing_handlers(
    references: References, node: Node, reach: Collection[str]
) -> Iterator[Node]:
    """The `except` clauses that would carry on after a storage error, here or in a caller."""
    pending, seen = [node], set()
    for place in pending:
        for parent, child in ancestors(place):
            _check_not_suppressed(parent, child)
            if type(parent) is nodes.Try and child in parent.body:
                yield from _swallowing(parent)
            if isinstance(parent, DEFS) and child.is_statement:
                if parent not in seen:
                    seen.add(parent)
                    uses = references.to(next(scopes_of(parent)), parent.name, reach)
                    pending += (use for use in uses if _may_run(use, parent))
                    pending += calls_in_decorators(references, parent)
                break


def calls_in_decorators(references: References, function: Node) -> Iterator[Node]:
    """Where the project's own decorators may call the function: any call of a parameter."""
    for decorator in decorators_of(function):
        for definition in references.definitions(callee_of(decorator)):
            for call in find_all(definition, nodes.Call):
                bindings = bindings_of(call.func) if type(call.func) is nodes.Name else []
                yield from [call] * any(type(each.parent) is nodes.Arguments for each in bindings)


def _swallowing(statement: Node) -> Iterator[Node]:
    for handler in statement.handlers:
        if storage_name(handler.type) == "StorageError":
            return
        if _catches_all(handler.type):
            yield from [handler] * (_jumps(handler.body) or not _fails(handler.body))
            return


def _check_not_suppressed(statement: Node, child: Node) -> None:
    """Only a plain `except` can be given a clause that lets the error through."""
    found: list[Node] = []
    if isinstance(statement, nodes.With) and child in statement.body:
        calls = (each for each, _ in statement.items if called_name(each) == "suppress")
        found += filter(_catches_all, calls)
    if isinstance(statement, (nodes.Try, nodes.TryStar)):
        if child not in statement.finalbody and _jumps(statement.finalbody):
            found.append(statement.finalbody[0])
        if type(statement) is nodes.TryStar and child in statement.body:
            found += _swallowing(statement)
    if found:
        reason = "a storage error would be swallowed here, and the task would carry on"
        raise refusal(found[0], reason, "catch only the errors that you expect")


def _may_run(reference: Node, function: Node) -> bool:
    """Whether the function may run at this reference, rather than be made into a task."""
    if getattr(reference.parent, "arg", None) == "python_callable":
        return False
    is_task = any(map(is_task_decorator, decorators_of(function)))
    return last_name(reference.parent) == "function" or not is_task


def _catches_all(types: Node) -> bool:
    named = [] if types is None else find_all(types, nodes.Name, nodes.Attribute)
    return types is None or any(last_name(each) in _CATCH_ALL for each in named)


def _jumps(block: list[Node]) -> bool:
    """Whether the block may end other than by failing the task or running to its end."""
    return any(
        find_all(statement, nodes.Return, nodes.Break, nodes.Continue)
        or any("Skip" in called_name(each.exc) for each in find_all(statement, nodes.Raise))
        for statement in block
    )


def _fails(block: list[Node]) -> bool:
    return any(
        type(statement) is nodes.Raise
        or (type(statement) is nodes.If and _fails(statement.body) and _fails(statement.orelse))
        for statement in block
    )
