"""Shows that the decorators around a task's function only pass its arguments and result on."""

from astroid import nodes

from xcomlint.fix.code.handlers import calls_in_decorators
from xcomlint.fix.code.syntax import call_given, function_of, is_logged, is_task_decorator, uses_of
from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.proof.evidence import Evidence, named
from xcomlint.fix.proof.loading.keys import key_read
from xcomlint.model.dag import Task
from xcomlint.source.queries import callee_of, decorators_of
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node, span_of


def check_result_passes(evidence: Evidence, task: Task, function: Node) -> None:
    for call in _wrapped_calls(evidence, task, function):
        uses = [call]
        match call.parent:
            case nodes.Assign(targets=[nodes.AssignName(name=name)]):
                uses = uses_of(function_of(call), name)
        for use in uses:
            if type(use.parent) is not nodes.Return and not is_logged(use):
                raise _refusal(task, use)


def check_argument_passes(evidence: Evidence, task: Task, keyword: str | None) -> None:
    """Declines if a wrapper may use the argument before the task's function has loaded it."""
    function = evidence.function_at(task.function) if task.function else None
    for call in _wrapped_calls(evidence, task, function) if task.wrapped else ():
        wrapper = function_of(call)
        signature = signature_of(wrapper)
        if signature.names:
            raise _refusal(task, call)
        for name in filter(None, (signature.vararg, signature.kwarg)):
            for use in uses_of(wrapper, name):
                is_other_key = name == signature.kwarg and key_read(use) not in (None, keyword)
                if not (call_given(use) is call or is_logged(use) or is_other_key):
                    raise _refusal(task, use)


def _wrapped_calls(evidence: Evidence, task: Task, function: Node) -> list[Node]:
    """Where the wrappers call the function. Declines unless all are the project's decorators."""
    references, decorators = evidence.references, decorators_of(function)
    calls = list(calls_in_decorators(references, function))
    if task.wrapped or span_of(function) != task.function:
        wrapping = [each for each in decorators if not is_task_decorator(each)]
        callees = map(callee_of, wrapping)
        is_by_them = task.wrapped is None or task.wrapped.span in map(span_of, wrapping)
        if not (is_by_them and calls and all(map(references.definitions, callees))):
            raise _refusal(task, None)
    return calls


def _refusal(task: Task, node: Node | None) -> DeclinedError:
    reason = f"{named(task)} is wrapped by code that may use its arguments or result"
    span = span_of(node) if node else (task.wrapped or task).span
    return DeclinedError(
        reason, span, "give the task a plain function, which calls the wrapped one"
    )
