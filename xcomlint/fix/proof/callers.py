"""Accounts for every use of a function: it makes a task that is known, or it is a plain call."""

from collections.abc import Iterator
from typing import NamedTuple

from astroid import nodes

from xcomlint.fix.advice import BACKEND_STEP
from xcomlint.fix.code.handlers import calls_in_decorators
from xcomlint.fix.code.held import RETURNED, Held, In, Layer, Onward
from xcomlint.fix.code.references import TASK_OPTIONS
from xcomlint.fix.code.syntax import (
    DEFS,
    ancestors,
    attributes_in,
    bindings_of,
    call_given,
    call_of,
    constant,
    function_of,
    is_task_decorator,
    last_name,
    path_of,
    scopes_of,
)
from xcomlint.fix.edits import DeclinedError, refusal
from xcomlint.fix.proof.evidence import Evidence, asked_once
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.model.index import TaskUse
from xcomlint.model.links import Links
from xcomlint.source.queries import called_name, callee_of, decorators_of, find_all
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node, span_of

_AS_TASK = Layer(In.TASK)
_UNWRAPPING = ("function", "__wrapped__")


class Uses(NamedTuple):
    """The uses of a function, other than those that make its known tasks."""

    calls: list[Node]  # what is called, where the function is called as a plain one
    unknown: list[Node]


def plain_calls(evidence: Evidence, function: Node) -> list[Node]:
    """Declines unless these and its tasks are all that can get the function's result."""
    uses = _uses_of(evidence, function)
    label = f"`{function.name}`" if isinstance(function, DEFS) else "the lambda"
    step = "give the task a function of its own, which calls this one and returns its result"
    for node in uses.unknown:
        raise refusal(node, f"{label} is also used here, not as a task that is known", step)
    seen_called = any(note.span == span_of(function) for note in evidence.model.flow.called)
    if seen_called and not uses.calls and not decorators_of(function):
        raise refusal(function, f"{label} is also called, at a place that was not found", step)
    return uses.calls


def tasks_reaching(evidence: Evidence, node: Node) -> list[TaskUse]:
    """The tasks that can get to the node, through any chain of helpers."""
    tasks, seen, pending = [], set(), [node]
    for place in pending:
        function = function_of(place)
        if function is None:
            reason = "the pushing code is also used here, by no task that is known"
            raise refusal(
                place, reason, "return the value from the helper, and push it in the task"
            )
        if function not in seen:
            seen.add(function)
            tasks += evidence.tasks_running(function) + evidence.tasks_calling_back(function)
            uses = _uses_of(evidence, function)
            pending += [*uses.calls, *uses.unknown]
    return tasks


@asked_once
def _uses_of(evidence: Evidence, function: Node) -> Uses:
    search = _CallerSearch(evidence, function)
    unclaimed = {each.identity: each for each in search.tasks}
    for start in search.starts():
        made = search.follow(start)
        # All callers of a factory lead to the same tasks, so match each use with a different task.
        path = path_of(start.node)
        own = (key for key in made if key in unclaimed)
        if key := next((k for k in own if path in evidence.reach(k[0])), None):
            del unclaimed[key]
        elif made:
            search.uses.unknown.append(start.node)
    return search.uses


class _CallerSearch:
    def __init__(self, evidence: Evidence, function: Node) -> None:
        self._evidence = evidence
        self._tracer = evidence.tracer()
        self._function = function
        self._by_wrappers = list(calls_in_decorators(evidence.references, function))
        self._made: list[TaskUse] = []
        self.tasks = evidence.tasks_running(function)
        self._ours = {each.identity for each in self.tasks}
        self.uses = Uses([], [])

    def starts(self) -> Iterator[Held]:
        function = self._function
        if type(function.parent) is nodes.ClassDef and function.name == "execute":
            # It is found through its class: as a bare name it would match every SQL cursor.
            yield from self._operator_uses(function.parent)
            return
        is_decorated = any(each.task.operator.startswith("@") for each in self.tasks)
        decorators = decorators_of(function)
        is_task = (is_decorated and bool(decorators)) or any(map(is_task_decorator, decorators))
        yield from self._references(function, (_AS_TASK,) * is_task)
        if not is_task:  # a decorator of the project's own may keep it in a registry
            for held in self._given_to(decorators):
                self.follow(held)

    def follow(self, start: Held) -> list[tuple[Links, str]]:
        """Gives the tasks that this use may make."""
        self._made = []
        self.uses.unknown.extend(each.node for each in self._tracer.uses([start], self._account))
        return [each.identity for each in self._made]

    def _references(self, definition: Node, layers: tuple[Layer, ...]) -> list[Held]:
        path = path_of(definition)
        if definition.parent is definition.root() and not self._evidence.is_dag_file(path):
            described_in = {each.task.span.path for each in self.tasks}
            for span in self._evidence.mentions.of(path, definition.name):
                if span.path not in described_in:
                    reason = f"`{definition.name}` may also be loaded by its name, given here"
                    raise DeclinedError(reason, span, BACKEND_STEP)
        return self._tracer.function(definition, layers)

    def _given_to(self, decorators: list[Node]) -> Iterator[Held]:
        for decorator in decorators:
            for definition in self._evidence.references.definitions(callee_of(decorator)):
                for inner in find_all(definition, *DEFS):
                    # `@register("name")` hands the function to what `register` returns.
                    if (inner is definition) != (type(decorator) is nodes.Call):
                        names = [n for n in signature_of(inner).names if n not in ("self", "cls")]
                        yield from self._tracer.variable(inner, names[0]) if names else ()

    def _operator_uses(self, cls: Node) -> Iterator[Held]:
        self._note_calls_in(cls, "self")
        for held in self._references(cls, (_AS_TASK,)):
            subclass = held.node.parent
            if type(subclass) is not nodes.ClassDef:
                yield held
                continue
            self._note_calls_in(subclass, "super")
            if "execute" not in subclass.locals:
                yield from self._operator_uses(subclass)

    def _note_calls_in(self, cls: Node, receiver: str) -> None:
        for method in attributes_in(cls.root(), "execute"):
            if called_name(method.expr) == receiver and cls in scopes_of(method):
                self.follow(Held(method))

    def _account(self, held: Held) -> Onward:
        node, evidence = held.node, self._evidence
        if type(node.parent) is nodes.Decorators or _runs_no_task(evidence, node):
            return []
        if _is_rebound_to_task(evidence, node):
            return []
        if held.outer is In.TASK:
            return self._as_task(held)
        given_to = call_given(node)
        if given_to and (self._makes_ours(given_to) or self._sets_callback(held, given_to)):
            return []
        if given_to and not held.layers and is_task_decorator(callee_of(given_to)):
            return [held.at(given_to, _AS_TASK)]
        if called_name(given_to) in ("wraps", "update_wrapper", "signature"):
            return []
        if call_of(node) in self._by_wrappers:  # what they do with the result is checked apart
            return []
        if not held.layers and (call_of(node) or _is_unsaved(node)):
            self.uses.calls.append(node)
            return []
        return None

    def _as_task(self, held: Held) -> Onward:
        """What `@task` makes of the function, or the operator class that has it."""
        node, member = held.node, last_name(held.node.parent)
        if call := call_of(node):
            if self._makes_ours(call):
                return []
            is_run_by_hand = type(self._function.parent) is nodes.ClassDef
            if is_run_by_hand and self._evidence.tasks_around(call):
                return [held.opened(call, Layer(In.MAPPING, "execute"))]
            return None
        if member in (*_UNWRAPPING, "execute"):
            return [held.opened(node.parent)]
        if member in TASK_OPTIONS + MAPPING_METHODS:
            return [held.at(node.parent, *[RETURNED] * (member in TASK_OPTIONS))]
        given_to = call_given(node)
        is_asset = any(called_name(each) == "asset" for each in decorators_of(self._function))
        return [] if member or is_asset or called_name(given_to) == "super" else None

    def _sets_callback(self, held: Held, call: Node) -> bool:
        """Airflow ignores what a callback returns, and the analysis knows whose it is."""
        evidence = self._evidence
        names = (getattr(held.node.parent, "arg", None), *(each.place for each in held.layers))
        makes_dag = called_name(call) in ("DAG", "dag") and evidence.is_dag_file(path_of(call))
        return (
            any(str(name).endswith("_callback") for name in names)
            and bool(evidence.tasks_calling_back(self._function))
            and bool(makes_dag or evidence.tasks_made_by(call))
        )

    def _makes_ours(self, call: Node) -> bool:
        made = [each for each in self._evidence.tasks_made_by(call) if each.identity in self._ours]
        self._made += made
        return bool(made)


def _is_unsaved(node: Node) -> bool:
    call = call_given(node)
    return call is not None and called_name(call) == "unsaved"


def _is_rebound_to_task(evidence: Evidence, node: Node) -> bool:
    """After `extract = extract()` or `extract = PythonOperator(...)`, the name is the task's."""
    bindings = bindings_of(node) if type(node) is nodes.Name else []
    if not any(isinstance(each, (*DEFS, nodes.ImportFrom)) for each in bindings):
        return False
    for assignment in (each.parent for each in bindings if each.frame() is node.frame()):
        if type(assignment) is nodes.Assign and type(assignment.value) is nodes.Call:
            is_earlier = span_of(assignment)[3:] <= span_of(node)[1:3]
            if is_earlier and evidence.tasks_made_by(assignment.value):
                return True
    return False


def _runs_no_task(evidence: Evidence, node: Node) -> bool:
    """Whether it is an annotation, or is in a test or main guard, where `save` stores nothing."""
    path = path_of(node)
    if evidence.is_test(path) and not evidence.is_dag_file(path):
        return True
    for parent, child in ancestors(node):
        if type(parent) is nodes.If and child in parent.body and _is_main_guard(parent.test):
            return True
        if type(parent) is nodes.Arguments:
            return all(child is not value for _, value in signature_of(parent.parent).defaults)
        if child is getattr(parent, "annotation", None) or child is getattr(
            parent, "returns", None
        ):
            return True
    return False


def _is_main_guard(test: Node) -> bool:
    if type(test) is not nodes.Compare or last_name(test.left) != "__name__":
        return False
    return [(op, constant(right)) for op, right in test.ops] == [("==", "__main__")]
