"""Airflow serialises a result after `with` and `finally` have ended, and `save` does so before.

So either their end changes no data, or nothing but the returned expression holds the object.
"""

from collections.abc import Iterator

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.code.handlers import calls_in_decorators
from xcomlint.fix.code.references import References
from xcomlint.fix.code.syntax import (
    DEFS,
    FUNCTIONS,
    IMPORTS,
    ancestors,
    bindings_of,
    call_given,
    call_of,
    function_of,
    is_logged,
    owner_of,
    sole_value,
    uses_of,
)
from xcomlint.fix.edits import refusal
from xcomlint.source.queries import called_name, find_all
from xcomlint.source.tree import Node

_TEXT = (nodes.Const, nodes.JoinedStr)


def check_not_changed_on_exit(references: References, value: Node) -> None:
    later = [*_exits(value), *_in_wrappers(references, function_of(value))]
    exits = [each for each in later if not _only_closes(references, each)]
    if exits and not _Object(references, value, exits).is_private():
        if function_of(exits[0]) is not function_of(value):
            reason = "this code of a decorator may change the value after the `return`"
            raise refusal(exits[0], reason, "return a value that nothing else holds")
        block = "`finally`" if exits[0].is_statement else "`with`"
        reason = f"the end of this {block} may change the value after the `return`"
        raise refusal(exits[0], reason, "move the `return` below the block")


def _in_wrappers(references: References, function: Node) -> Iterator[Node]:
    for call in calls_in_decorators(references, function):
        yield from _exits(call)
        for parent, child in ancestors(call):
            block = parent.child_sequence(child) if child.is_statement else [child]
            yield from block[block.index(child) + 1 :]
            if isinstance(parent, FUNCTIONS):
                break


def _exits(value: Node) -> Iterator[Node]:
    """The context managers and the statements that still run after the value is worked out."""
    for parent, child in ancestors(value):
        if isinstance(parent, FUNCTIONS):
            return
        if isinstance(parent, nodes.With):
            yield from (manager for manager, _ in parent.items)
        elif isinstance(parent, (nodes.Try, nodes.TryStar)) and child not in parent.finalbody:
            yield from parent.finalbody


def _only_closes(references: References, end: Node) -> bool:
    words = built_in_words()
    if not end.is_statement:
        manager = sole_value(end)
        if called_name(manager) == "closing" and getattr(manager, "args", None):
            closed = sole_value(manager.args[0])
            return type(closed) is nodes.Call and not references.definitions(closed.func)
        is_own = type(manager) is nodes.Call and references.definitions(manager.func)
        return called_name(manager) in words.closing_managers and not is_own
    stores = find_all(end, nodes.AssignAttr, nodes.AugAssign)
    stores += (each for each in find_all(end, nodes.Subscript) if each.ctx.name != "Load")
    return not stores and all(
        called_name(call) in ("str", "repr", "format")
        or called_name(call) in words.logging_functions
        or called_name(call) in words.inspecting_functions
        or (called_name(call) in words.closing_methods and not _may_be_data(references, call))
        for call in find_all(end, nodes.Call)
    )


def _may_be_data(references: References, call: Node) -> bool:
    """A list has `remove` too, and the project's own `close` may do anything."""
    receiver = getattr(call.func, "expr", None)
    is_library = type(receiver) is nodes.Name and _is_import(receiver)
    is_removal = called_name(call) == "remove" and not is_library
    return is_removal or bool(references.definitions(call.func))


def _is_import(variable: Node) -> bool:
    return all(isinstance(each, IMPORTS) for each in bindings_of(variable))


class _Object:
    """All that a returned value may be made of, by the variables of its function."""

    def __init__(self, references: References, value: Node, exits: list[Node]) -> None:
        self._references = references
        self._function = function_of(value)
        self._exits = exits
        self._pending = [value]
        self._seen: set[str] = set()

    def is_private(self) -> bool:
        return all(self._is_private(each) for each in self._pending)

    def _is_private(self, node: Node) -> bool:
        if isinstance(node, _TEXT):
            return True
        if type(node) is nodes.Name:
            return self._is_private_variable(node)
        if type(node) is nodes.Call:
            if self._references.definitions(node.func):
                return False
            if called_name(node) in built_in_words().fresh_results:
                return True
        if isinstance(node, FUNCTIONS):
            return False
        self._pending += node.get_children()
        return True

    def _is_private_variable(self, variable: Node) -> bool:
        scope = owner_of(variable)
        if isinstance(scope, nodes.ComprehensionScope) or variable.name in self._seen:
            return True
        if scope is not self._function:  # a builtin, a library or a constant
            is_library = _is_import(variable) and not self._references.definitions(variable)
            return is_library or isinstance(sole_value(variable), _TEXT)
        self._seen.add(variable.name)
        for binding in bindings_of(variable):
            statement = binding.statement()
            if statement is self._function:  # an argument is the task's own copy
                continue
            if isinstance(statement, (nodes.With, nodes.ClassDef, *DEFS)):
                return False
            given = getattr(statement, "iter", None) or getattr(statement, "value", None)
            self._pending += [given] if given else []
        return all(map(self._keeps_to_itself, uses_of(scope, variable.name)))

    def _keeps_to_itself(self, use: Node) -> bool:
        """Whether this use of a variable hands its object to no one who could change it later."""
        if is_logged(use) or called_name(call_given(use)) in built_in_words().inspecting_functions:
            return True
        is_at_exit = any(end is use or end.parent_of(use) for end in self._exits)
        if is_at_exit or function_of(use) is not self._function:
            return False
        statement = use.statement()
        for parent, child in ancestors(use):
            if parent is statement:
                break
            if type(parent) is nodes.Call and parent.func is not child:
                # It goes into a variable that is followed too, or to code that may keep it.
                is_inserted = called_name(parent) in built_in_words().inserting_methods
                if not is_inserted and type(statement) is not nodes.Return:
                    return False
        if call := call_of(use.parent):
            self._pending += [*call.args, *call.keywords]
        if type(statement) is not nodes.Return:  # whatever else the statement names may hold it
            header = [statement.target] if isinstance(statement, nodes.For) else []
            is_block = hasattr(statement, "body")
            parts = header if is_block else [statement]
            names = (n for part in parts for n in find_all(part, nodes.Name, nodes.AssignName))
            return all(map(self._is_private_variable, names))
        return True
