"""Which keys of a dict a reader uses, and whether it loads them already."""

from astroid import nodes

from xcomlint.fix.code.syntax import (
    call_given,
    call_of,
    constant,
    function_of,
    last_name,
    owner_of,
    storage_name,
    uses_of,
)
from xcomlint.source.queries import argument, calls, dotted_name, find_all
from xcomlint.source.tree import Node

Keys = frozenset[str] | None
"""None for all of them."""

_LOADERS = ("load", "load_each", "load_values")  # an upgrade renames the last two


def keys_used_of(uses: list[Node]) -> Keys:
    """The keys that code reads from these expressions, if it does nothing else with them."""
    keys, pending, seen = set(), list(uses), set()
    for node in pending:
        key = key_read(node)
        if isinstance(key, str):
            keys.add(key)
        elif storage_name(call_given(node)) in _LOADERS:
            pending.append(call_given(node))
        elif (variable := local_assigned(node)) is None:
            return None
        elif variable.name not in seen:
            seen.add(variable.name)
            pending += uses_of(owner_of(variable), variable.name)
    function = function_of(uses[0]) if uses else None
    return frozenset(keys) if keys and function and not calls(function, "locals", "vars") else None


def key_read(mapping: Node) -> object:
    """The `"k"` of `mapping["k"]` or `mapping.get("k")`."""
    parent = mapping.parent
    if type(parent) is nodes.Subscript and parent.value is mapping:
        return constant(parent.slice)
    call = call_of(parent) if last_name(parent) == "get" else None
    return constant(call.args[0]) if call and call.args else None


def local_assigned(value: Node) -> Node | None:
    """The variable of its function to which the expression is assigned, and to nothing else."""
    match value.parent:
        case (
            nodes.Assign(targets=[nodes.AssignName() as name])
            | nodes.AnnAssign(target=nodes.AssignName() as name)
        ) if owner_of(name) is function_of(value):
            return name
    return None


def is_loaded(value: Node, keys: Keys) -> bool:
    while storage_name(call := call_given(value)) in _LOADERS:
        if _covers(call, keys):
            return True
        value = call
    return False


def is_loaded_first(function: Node, name: str, keys: Keys) -> bool:
    """Whether a variable or `self.field` goes through `load` before anything else can use it."""
    parts = name.split(".")
    for statement in function.body:
        uses = find_all(statement, nodes.Name, nodes.Attribute)
        uses = [each for each in uses if dotted_name(each) == parts]
        is_rebinding = type(statement) is nodes.Assign and statement.targets[0].as_string() == name
        if is_rebinding and storage_name(statement.value) in _LOADERS and len(uses) == 1:
            if uses[0].parent is statement.value and _covers(statement.value, keys):
                return True
        elif uses:
            return False
    return False


def _covers(load: Node, keys: Keys) -> bool:
    given = argument(load, "keys", 1)
    if given is None:
        return True
    return keys is not None and keys <= set(map(constant, getattr(given, "elts", ())))
