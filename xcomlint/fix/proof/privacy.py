"""Shows that only a task's function sees its argument, and only XCom its result."""

from collections.abc import Iterable, Iterator

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.code.held import Held, In, Layer, Onward
from xcomlint.fix.code.syntax import (
    FUNCTIONS,
    attributes_in,
    call_given,
    is_logged,
    last_name,
    settings_in,
    sole_value,
    strings_in,
    uses_of,
)
from xcomlint.fix.code.templates import names_in_template
from xcomlint.fix.code.tracing import Tracer
from xcomlint.fix.edits import DeclinedError, refusal
from xcomlint.fix.proof.evidence import Evidence, asked_once, named
from xcomlint.fix.proof.wrappers import check_argument_passes, check_result_passes
from xcomlint.model.dag import Runs
from xcomlint.model.index import TaskUse
from xcomlint.model.links import Links
from xcomlint.model.span import Span
from xcomlint.source.queries import called_name, find_all
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node, span_of

_RENDERED_LATE = (
    "map_index_template",
    *(f"on_{event}_callback" for event in ("success", "failure", "retry", "skipped")),
)


def check_result_is_private(evidence: Evidence, task_use: TaskUse, function: Node) -> None:
    check_result_passes(evidence, task_use.task, function)
    _check_operator_only_calls(evidence, task_use)
    hooks = [
        method
        for cls in operator_classes(evidence, task_use)
        for method in evidence.references.methods(cls, "post_execute")
    ]
    for hook in hooks:
        _check_ignores_result(hook, hook, skipped=2)
    _check_no_hook_takes_results(evidence, task_use.links)


def check_argument_is_private(
    evidence: Evidence, task_use: TaskUse, field: str, keyword: str | None
) -> None:
    """The argument lies in the operator's `field`, and in the context under its `keyword`."""
    links, task = task_use
    if task.runs is not Runs.CUSTOM:
        check_argument_passes(evidence, task, keyword)
        _check_operator_only_calls(evidence, task_use)
    _check_templates(evidence, links, field, keyword)
    if task.runs is Runs.COMMAND and keyword:  # what it returns is rendered with its keywords
        _check_no_template_names(evidence, links, keyword)
    _check_context(evidence, links, task.function, task.callbacks, field, keyword)


def operator_classes(evidence: Evidence, task_use: TaskUse) -> list[Node]:
    """The project's own class of the task's operator, if it has one."""
    name = task_use.task.operator
    return [] if name.startswith("@") else _classes_named(evidence, task_use.links, name)


@asked_once
def _classes_named(evidence: Evidence, links: Links, name: str) -> list[Node]:
    trees = evidence.trees_spelling(links, name)
    return [cls for tree in trees for cls in find_all(tree, nodes.ClassDef) if cls.name == name]


def _check_operator_only_calls(evidence: Evidence, task_use: TaskUse) -> None:
    """A subclass of PythonOperator may do more with the function than call it."""
    for cls in () if task_use.task.runs is Runs.CUSTOM else operator_classes(evidence, task_use):
        for name in built_in_words().running_methods.patterns:
            for method in evidence.references.methods(cls, name):
                reason = f"the operator of {named(task_use.task)} may use the value itself"
                raise refusal(method, reason, "use a plain PythonOperator for this task")


@asked_once
def _check_no_hook_takes_results(evidence: Evidence, links: Links) -> None:
    for tree in evidence.trees_spelling(links, "post_execute"):
        for value in settings_in(tree, "post_execute"):
            for hook in evidence.references.definitions(value) or [None]:
                _check_ignores_result(value, hook, skipped=1)
    for tree in evidence.trees_spelling(links, "python_callable"):
        for taken in attributes_in(tree, "python_callable"):
            is_named = last_name(taken.parent) in built_in_words().descriptive_attributes
            if last_name(taken.expr) != "self" and not is_named:
                reason = "an operator's `python_callable` is used here directly"
                raise refusal(taken, reason, "call the function by its own name")


def _check_ignores_result(place: Node, hook: Node | None, skipped: int) -> None:
    """The hook's first parameters are `self`, if it is a method, and the context."""
    if hook and isinstance(hook, FUNCTIONS):
        signature = signature_of(hook)
        names = filter(None, (*signature.names[skipped:], signature.vararg, signature.kwarg))
        uses = (use for name in names for use in uses_of(hook, name))
        if all(is_logged(use) or called_name(call_given(use)) == "post_execute" for use in uses):
            return
    reason = "a `post_execute` hook may be handed the result"
    raise refusal(place, reason, "do what the hook does in the task, before it returns")


@asked_once
def _check_templates(evidence: Evidence, links: Links, field: str, keyword: str | None) -> None:
    """Any template can reach the operator. Those rendered after the call also get its keywords."""
    for tree in evidence.trees_spelling(links, "{{", "{%"):
        for string in strings_in(tree):
            if field in string.value and {"task", field} <= names_in_template(string.value):
                raise _seen_unloaded(string, "a template")
    for tree in evidence.trees_spelling(links, *_RENDERED_LATE) if keyword else ():
        values = (value for name in _RENDERED_LATE for value in settings_in(tree, name))
        _check_not_named(keyword, (s for value in values for s in _strings_behind(value, set())))


@asked_once
def _check_no_template_names(evidence: Evidence, links: Links, keyword: str | None) -> None:
    for tree in evidence.trees_spelling(links, "{{", "{%"):
        _check_not_named(keyword, strings_in(tree))


def _check_not_named(keyword: str | None, strings: Iterable[Node]) -> None:
    for string in (each for each in strings if keyword and keyword in each.value):
        if keyword in names_in_template(string.value):
            raise _seen_unloaded(string, "a template")


def _strings_behind(value: Node, seen: set[Node]) -> Iterator[Node]:
    seen.add(value)
    yield from strings_in(value)
    for assigned in map(sole_value, find_all(value, nodes.Name)):
        yield from () if assigned in seen else _strings_behind(assigned, seen)


@asked_once
def _check_context(
    evidence: Evidence,
    links: Links,
    function: Span | None,
    callbacks: tuple[Span, ...],
    field: str,
    keyword: str | None,
) -> None:
    """Follows the context, wherever the task's code or a callback has it."""
    tracer = evidence.tracer(links)
    ways = [("task", field), ("ti", "task", field), ("task_instance", "task", field)]
    through_operator = [tuple(Layer(In.MAPPING, step) for step in way) for way in ways]
    directly = [(Layer(In.MAPPING, keyword),)] if keyword else []

    def contexts(layers: tuple[Layer, ...]) -> Iterator[Held]:
        yield from (Held(call, layers) for call in _current_contexts(evidence, links, function))
        for callback in map(evidence.function_at, callbacks):
            yield from _in_parameters(tracer, callback, layers, takes_whole=True)

    starts = [held for layers in through_operator for held in contexts(layers)]
    for layers in through_operator if function else ():
        assert function is not None
        starts += _in_parameters(tracer, evidence.function_at(function), layers, takes_whole=False)
    # Code outside the project that is handed the operator or `ti` is refused elsewhere.
    list(tracer.uses(starts, _until_argument))
    for held in tracer.uses([h for layers in directly for h in contexts(layers)], _until_argument):
        if called_name(call_given(held.node)) not in built_in_words().context_takers:
            raise _seen_unloaded(held.node, "this code")
        _check_no_template_names(evidence, links, keyword)  # the call may render a template


def _current_contexts(evidence: Evidence, links: Links, function: Span | None) -> Iterator[Node]:
    for tree in evidence.trees_spelling(links, "get_current_context"):
        for call in find_all(tree, nodes.Call):
            if called_name(call) == "get_current_context":
                around = {each.task.function for each in evidence.tasks_around(call)}
                yield from [call] * (not around or function in around)


def _in_parameters(
    tracer: Tracer, function: Node, layers: tuple[Layer, ...], *, takes_whole: bool
) -> Iterator[Held]:
    """A function gets the context's entries by name, or like a callback the context itself."""
    signature = signature_of(function)
    usual = [name for name in signature.names if name in built_in_words().context_names]
    others = [name for name in signature.names if name not in ("self", "cls")]
    for name in (usual or others) if takes_whole else usual:
        yield from tracer.variable(function, name, layers)
    if signature.vararg and takes_whole and not usual:
        yield from tracer.variable(function, signature.vararg, (Layer(In.SEQUENCE), *layers))
    if signature.kwarg:
        yield from tracer.variable(function, signature.kwarg, layers)
    if layers[0].place in signature.names:
        yield from tracer.variable(function, str(layers[0].place), layers[1:])


def _until_argument(held: Held) -> Onward:
    if is_logged(held.node):
        return []
    shows_fields = last_name(held.node.parent) == "__dict__" or (
        called_name(call_given(held.node)) == "vars"
    )
    if not held.layers or (shows_fields and len(held.layers) == 1):
        raise _seen_unloaded(held.node, "this code")
    return None


def _seen_unloaded(node: Node, who: str) -> DeclinedError:
    reason = f"{who} may take the argument from the context or the operator, without `load`"
    return DeclinedError(reason, span_of(node), "pull the value there with `xcom_pull` instead")
