"""Accounts for every use of a task's result while its DAG is built."""

from collections.abc import Iterator
from typing import NamedTuple

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.code.held import ITEM, RETURNED, Held, In, Layer, Onward
from xcomlint.fix.code.syntax import (
    attributes_in,
    call_given,
    call_of,
    constant,
    function_of,
    is_logged,
    last_name,
    settings_in,
    storage_name,
)
from xcomlint.fix.edits import DeclinedError, refusal
from xcomlint.fix.proof.evidence import Evidence, asked_once
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.model.dag import PullVia
from xcomlint.model.index import TaskUse
from xcomlint.model.links import Links
from xcomlint.model.names import RETURN_KEY, is_known, may_match
from xcomlint.source.queries import argument, called_name, decorators_of
from xcomlint.source.tree import Node, span_of

_OPERATOR = Layer(In.OPERATOR)
_RENDERED = "template_fields"
_TRANSFORMS = ("map", "zip", "concat")
# Where a DAG or a task gives out other tasks, and how it holds them.
_LOOKUPS = {
    "get_task": RETURNED,
    "task_dict": Layer(In.MAPPING),
    **dict.fromkeys(("tasks", "leaves", "roots", "upstream_list", "downstream_list"), ITEM),
}


class ResultUses(NamedTuple):
    """The expressions through which Airflow takes the result apart."""

    transformed: list[Node]  # by `.map`, `.zip` or `.concat`
    loaded: list[Node]  # by `.map(load)`
    expanded: list[Node]


def uses_of_result(evidence: Evidence, producer: TaskUse, key: str) -> ResultUses:
    """Declines unless each use only orders tasks, or hands the row to a reader that is known."""
    links, task = producer
    if task.function and key == RETURN_KEY:
        for decorator in decorators_of(evidence.function_at(task.function)):
            if called_name(decorator) == "result":
                raise _handed_out(decorator)
    call = evidence.call_making(task)
    is_operator = not task.operator.startswith("@")
    if call is None or (is_operator and not _takes_outputs(evidence, links)):
        return ResultUses([], [], [])
    return _uses_from(evidence, links, call, key, is_operator)


@asked_once
def _takes_outputs(evidence: Evidence, links: Links) -> bool:
    return bool(evidence.trees_spelling(links, "output", "XComArg"))


@asked_once
def _uses_from(
    evidence: Evidence, links: Links, call: Node, key: str, is_operator: bool
) -> ResultUses:
    search = _ResultSearch(evidence, links, call, key)
    for held in evidence.tracer(links).uses(search.starts(is_operator), search.account):
        # Unseen code that is handed a task leaves a gap in the DAG, which is refused elsewhere.
        if not any(layer.kind in (In.OPERATOR, In.RESULT) for layer in held.layers):
            reason = "its result is used here in a way that would get the reference, not the data"
            raise refusal(held.node, reason, "pass the result to a task as an argument, as it is")
    return search.uses


class _ResultSearch:
    def __init__(self, evidence: Evidence, links: Links, call: Node, key: str) -> None:
        self._evidence = evidence
        self._links = links
        self._call = call
        place = key if is_known(key) else None
        self._row = () if key == RETURN_KEY else (Layer(In.RESULT, place),)
        self._ids = [each.task.task_id for each in evidence.tasks_made_by(call)]
        self.uses = ResultUses([], [], [])

    def starts(self, is_operator: bool) -> Iterator[Held]:
        yield Held(self._call, (_OPERATOR,) * is_operator + self._row)
        for tree in self._evidence.trees_spelling(self._links, *_LOOKUPS):
            for name, layer in _LOOKUPS.items():
                yield from (
                    Held(n, (layer, _OPERATOR, *self._row)) for n in attributes_in(tree, name)
                )

    def account(self, held: Held) -> Onward:
        node, parent = held.node, held.node.parent
        if getattr(parent, "op", "") in (">>", "<<", ">>=", "<<="):
            return [held.at(parent)] if node is getattr(parent, "right", None) else []
        if isinstance(parent, nodes.With):  # as a teardown's scope
            bound = (name for value, name in parent.items if value is node and name)
            return None if any(bound) else []
        if type(parent) is nodes.Return and _builds_a_dag(function_of(parent)):
            if not held.layers and self._links.dag.airflow_major != 2:
                raise _handed_out(parent)
            return []
        if is_logged(node):
            return []
        if call := call_given(node):
            return self._given(held, call)
        if held.outer is In.OPERATOR:
            return _of_operator(held)
        return self._of_result(held) if held.outer in (None, In.RESULT) else None

    def _of_result(self, held: Held) -> Onward:
        node, parent, member = held.node, held.node.parent, last_name(held.node.parent)
        if type(parent) is nodes.Subscript and node is parent.value:
            # `result["key"]` is another row. Of this one it tells nothing.
            return held.taken(parent, constant(parent.slice)) if held.layers else []
        if member in _TRANSFORMS and not held.layers:
            self._transformed(node)
            return []
        if member == "operator":
            return [held.at(parent, _OPERATOR)]
        if member in ("as_setup", "as_teardown"):
            return [held.at(parent, RETURNED)]
        if member:  # a result has no other member that gives it out; `resolve` counts as a read
            return None if member.startswith("__") else []
        # It cannot be called or iterated, so the variable holds something else here.
        is_iterated = isinstance(parent, (nodes.For, nodes.Comprehension))
        return [] if call_of(node) or is_iterated or type(parent) is nodes.Compare else None

    def _given(self, held: Held, call: Node) -> Onward:
        name, node = called_name(call), held.node
        if name in built_in_words().wiring_functions:
            return []
        if name == "XComArg" and held.outer is In.OPERATOR:
            result, key = held.opened(call), argument(call, "key", 1)
            if key is None or constant(key) == RETURN_KEY:
                return [result]
            return result.taken(call, constant(key)) if result.layers else []
        if name in _TRANSFORMS and type(call.func) is nodes.Attribute and not held.layers:
            self._transformed(node)
            return []
        if name in MAPPING_METHODS and not held.layers:
            self.uses.expanded.append(node)
        if self._is_argument_of_a_task(node, call):
            return []
        if not self._evidence.tasks_made_by(call) and self._makes_a_rendered_object(call):
            reason = "its result is put into an object, in which `load` does not look"
            raise refusal(node, reason, "pass the result to the task as an argument of its own")
        return None

    def _makes_a_rendered_object(self, call: Node) -> bool:
        references = self._evidence.references
        own = (each for each in references.definitions(call.func) if type(each) is nodes.ClassDef)
        return argument(call, _RENDERED) is not None or any(
            _RENDERED in cls.locals or settings_in(cls, _RENDERED)
            for each in own
            for cls in references.lineage(each)
        )

    def _transformed(self, node: Node) -> None:
        call = call_of(node.parent)
        is_loaded = call and call.args and storage_name(call.args[0]) == "load"
        (self.uses.loaded if is_loaded else self.uses.transformed).append(node)

    def _is_argument_of_a_task(self, node: Node, call: Node) -> bool:
        """Whether the analysis saw a task get a result here, which makes that a known reader."""
        if span_of(node) in self._evidence.model.pull_sites:
            return True
        return any(
            may_match(name, ours)
            for task_use in self._evidence.tasks_made_by(call)
            for pull in task_use.task.pulls
            if pull.via in (PullVia.ARGUMENT, PullVia.EXPAND)
            for name in pull.task_ids or ()
            for ours in self._ids
        )


def _of_operator(held: Held) -> Onward:
    parent = held.node.parent
    if last_name(parent) == "output":
        return [held.opened(parent)]
    if last_name(parent) in (*MAPPING_METHODS, "as_setup", "as_teardown"):
        return [held.at(parent, RETURNED)]
    return None


def _builds_a_dag(function: Node) -> bool:
    return any(called_name(each) == "dag" for each in decorators_of(function))


def _handed_out(node: Node) -> DeclinedError:
    reason = "it is the DAG's result, which Airflow 3's API hands to its clients"
    return refusal(node, reason, "make a task that returns only what those clients need the result")
