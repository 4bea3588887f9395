"""Loads a template field of the project's own operator, in each method that Airflow runs it by."""

from collections.abc import Iterator

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.code.held import Held, In, Layer, Onward
from xcomlint.fix.code.syntax import DEFS, constant, last_name
from xcomlint.fix.edits import Action, DeclinedError, Edit, refusal
from xcomlint.fix.proof.evidence import Evidence, named
from xcomlint.fix.proof.loading.keys import is_loaded_first
from xcomlint.fix.proof.privacy import check_argument_is_private, operator_classes
from xcomlint.model.index import PullUse, TaskUse
from xcomlint.source.queries import argument, called_name, find_all
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node


def load_field(evidence: Evidence, reader: PullUse) -> list[Edit]:
    links, task, pull = reader
    task_use, field = TaskUse(links, task), pull.field or ""
    classes = operator_classes(evidence, task_use)
    if (
        task.function is None
        or len(classes) != 1
        or not field.isidentifier()
        or (field == "expand_kwargs")
    ):
        reason = f"which field of {named(task)} ({task.operator}) gets it is not known"
        raise DeclinedError(reason, pull.span, "pass it as one named argument")
    lineage = evidence.references.lineage(classes[0])
    entries = [evidence.function_at(task.function), *_resuming_methods(evidence, lineage)]
    check_argument_is_private(evidence, task_use, field, None)
    _check_not_used_earlier(evidence, task_use, lineage, entries, field)
    edits = []
    for method in entries:
        _check_is_attribute(evidence, method, classes[0], field)
        name = f"{signature_of(method).names[0]}.{field}"
        edits += (
            [] if is_loaded_first(method, name, None) else [Edit(method, Action.LOAD_FIRST, name)]
        )
    return edits


def _resuming_methods(evidence: Evidence, lineage: list[Node]) -> Iterator[Node]:
    """After a deferral, the fields are rendered again and `execute` does not run."""
    calls = (call for cls in lineage for call in find_all(cls, nodes.Call))
    for call in (each for each in calls if called_name(each) in ("defer", "TaskDeferred")):
        name = constant(argument(call, "method_name"))
        methods = evidence.references.methods(lineage[0], name) if isinstance(name, str) else []
        if not methods:
            reason = "the method that the operator resumes in is not known, and may use the field"
            raise refusal(call, reason, "name a method of the operator's own as `method_name`")
        yield methods[0]


def _check_not_used_earlier(
    evidence: Evidence, task_use: TaskUse, lineage: list[Node], entries: list[Node], field: str
) -> None:
    """A method that the class does not call itself is one that Airflow may call, at any time."""
    called = {
        last_name(each)
        for cls in lineage
        for each in find_all(cls, nodes.Attribute)
        if last_name(each.expr) == "self"
    }
    called |= {
        *built_in_words().methods_outside_execute.patterns,
        *(method.name for method in entries),
    }
    tracer, layers = evidence.tracer(task_use.links), (Layer(In.MAPPING, field),)
    starts = [
        held
        for cls in lineage
        for method in cls.body
        if isinstance(method, DEFS) and method.name not in called
        for name in signature_of(method).names[:1]
        for held in tracer.variable(method, name, layers)
    ]

    def until_field(held: Held) -> Onward:
        if not held.layers:
            reason = f"the operator may use `{field}` here, before `execute` has loaded it"
            raise refusal(held.node, reason, "use the field only in `execute` and what that calls")
        return None

    list(tracer.uses(starts, until_field))


def _check_is_attribute(evidence: Evidence, method: Node, cls: Node, field: str) -> None:
    """The field must be a plain attribute, also of other classes that inherit the method."""
    for accessor in evidence.references.methods(cls, field):
        reason = f"`{field}` is a property, whose code would get the reference"
        raise refusal(accessor, reason, "make it a plain attribute")
    constructors = evidence.references.methods(method.parent, "__init__")
    assigned = (
        getattr(target, "attrname", None)
        for constructor in constructors
        for statement in constructor.body
        for target in getattr(statement, "targets", [getattr(statement, "target", None)])
    )
    if method.parent is not cls and field not in assigned:
        reason = f"`{method.name}` is shared with operators that may have no `{field}`"
        raise refusal(method, reason, f"give `{cls.name}` its own `{method.name}`")
