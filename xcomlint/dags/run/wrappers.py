"""The task's own function, behind the wrappers that a team's decorators put around it."""

from astroid import nodes

from xcomlint.dags.build.decorators import function_in
from xcomlint.interp.values.kinds import Function, Scope
from xcomlint.source.signature import signature_of


def wrapped_by(function: Function) -> list[Function]:
    """The functions that it may hand its work to, from the outside inwards."""
    found = [function]
    for each in found:
        candidates = [*_given_to_its_maker(each), each.undecorated]
        found += [inner for inner in dict.fromkeys(candidates) if inner not in found]
    return found[1:]


def _given_to_its_maker(function: Function) -> list[Function]:
    """The `f` of `def decorator(f): def wrapper(*args, **kwargs): ...`."""
    signature = signature_of(function.node)
    takes_its_name = function.name != function.node.name  # by `functools.wraps`
    if not (signature.vararg or signature.kwarg or takes_its_name):
        return []
    given = []
    maker = function.node.parent.frame()
    scope: Scope | None = function.scope
    while scope and isinstance(maker, (nodes.FunctionDef, nodes.Lambda)):
        given += [scope.names[name] for name in signature_of(maker).names if name in scope.names]
        maker, scope = maker.parent.frame(), scope.parent
    return list(filter(None, map(function_in, given)))
