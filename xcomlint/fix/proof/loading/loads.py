"""Puts `load` in one reader, or says why there is no place for it."""

from astroid import nodes

from xcomlint.fix.advice import BACKEND_STEP
from xcomlint.fix.code.reads import WrittenRead
from xcomlint.fix.code.syntax import ancestors, last_name, uses_of
from xcomlint.fix.edits import Action, DeclinedError, Edit, refusal
from xcomlint.fix.proof.evidence import Evidence, check_runs_in_worker, named
from xcomlint.fix.proof.loading.fields import load_field
from xcomlint.fix.proof.loading.keys import Keys, is_loaded, is_loaded_first, keys_used_of
from xcomlint.fix.proof.loading.macros import load_in_template
from xcomlint.fix.proof.loading.mapping import check_can_be_mapped, load_before_mapping
from xcomlint.fix.proof.privacy import check_argument_is_private
from xcomlint.fix.proof.results import ResultUses
from xcomlint.fix.proof.rows import Holds, Row
from xcomlint.model.dag import PullVia, Runs
from xcomlint.model.index import PullUse, TaskUse
from xcomlint.source.queries import text_pattern
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node, span_of

_HAS_KEYS = (Holds.VALUES, Holds.FRAMES)


def load_in_reader(
    evidence: Evidence, row: Row, reader: PullUse | WrittenRead, uses: ResultUses
) -> list[Edit]:
    """No edits if it loads already."""
    if isinstance(reader, WrittenRead):
        return _load_unfollowed(row, reader.node)
    pull = reader.pull
    if pull.via is PullVia.FORMATTED:
        reason = f"it is formatted into a template of {named(reader.task)}"
        step = "spell that template out with `ti.xcom_pull`, or pass the result itself"
        raise DeclinedError(reason, pull.span, step)
    if pull.via is PullVia.TEMPLATE:
        return load_in_template(evidence, row, reader)
    if pull.via is PullVia.CALL:
        check_runs_in_worker(reader.task)
        return _load_call(row, evidence.node_at(pull.span, nodes.Call))
    check_can_be_mapped(evidence, row, reader)
    while_mapping = load_before_mapping(evidence, row, reader, uses)
    if while_mapping is not None and pull.transformed:
        return while_mapping
    try:
        return _load_argument(evidence, row, reader)
    except DeclinedError:
        if while_mapping is None:
            raise
        return while_mapping


def _load_unfollowed(row: Row, node: Node) -> list[Edit]:
    if isinstance(node, (nodes.Const, nodes.JoinedStr, nodes.BinOp)):
        reason = "a template or query may read it here, and no task was seen to run that"
        raise refusal(node, reason, "delete it if it is unused, or give it to an operator directly")
    if type(node) is not nodes.Call:
        reason = "it may be read here, in a way that `load` cannot wrap"
        raise refusal(node, reason, "read it with a plain call of `ti.xcom_pull`")
    return _load_call(row, node)


def _load_call(row: Row, call: Node) -> list[Edit]:
    result = call.parent if type(call.parent) is nodes.Await else call
    if last_name(call.func) in ("axcom_pull", "aget_one") and result is call:
        raise refusal(call, "the pull is awaited somewhere else", "await it where it is made")
    keys = keys_used_of([result]) if row.holds in _HAS_KEYS else None
    if row.spares(keys) or is_loaded(result, keys):
        return []
    if any(_shows_own_source(each) for each, _ in ancestors(call)):
        raise refusal(call, "the f-string prints the text of the pull", "remove its `=`")
    return [Edit(result, Action.LOAD, keys=keys)]


def _load_argument(evidence: Evidence, row: Row, reader: PullUse) -> list[Edit]:
    links, task, pull = reader
    check_runs_in_worker(task)
    if task.runs is Runs.CUSTOM:
        return load_field(evidence, reader)
    keyword, function_span = pull.keyword, pull.function
    if pull.field == "templates_dict":
        keyword, function_span = pull.field, task.function
    if function_span is None or pull.field is None:
        reason = f"{named(task)} ({task.operator}) reads it, and has no place for `load`"
        raise DeclinedError(reason, pull.span, BACKEND_STEP)
    function = evidence.function_at(function_span)
    receivers = _receivers(function, reader, keyword)
    check_argument_is_private(evidence, TaskUse(links, task), pull.field, keyword)
    if pull.ignored:
        return []
    if pull.parameter and row.holds in _HAS_KEYS and not pull.nested:
        receivers[pull.parameter] = keys_used_of(uses_of(function, pull.parameter))
        if row.spares(receivers[pull.parameter]):
            return []
    if type(function) is nodes.Lambda:
        return [
            e for name, keys in receivers.items() for e in _load_in_lambda(function, name, keys)
        ]
    return [
        Edit(function, Action.LOAD_FIRST, name, keys=keys)
        for name, keys in receivers.items()
        if not is_loaded_first(function, name, keys)
    ]


def _receivers(function: Node, reader: PullUse, keyword: str | None) -> dict[str, Keys]:
    """The parameters that may get the argument. `**kwargs` also holds the context, hence keys."""
    signature, pull = signature_of(function), reader.pull
    if name := pull.parameter or (keyword if keyword in signature.names else None):
        return {name: None}
    if keyword and signature.kwarg:
        return {signature.kwarg: frozenset([keyword])}
    later = (
        [] if pull.position is None else [*signature.by_position[pull.position :], signature.vararg]
    )
    if any(later):
        return dict.fromkeys(filter(None, later))
    reason = f"which parameter of {named(reader.task)} gets it is not known from the source"
    raise DeclinedError(reason, pull.span, "pass it as one named argument")


def _load_in_lambda(function: Node, parameter: str, keys: Keys) -> list[Edit]:
    """A lambda cannot rebind its parameter, so the one use of it is wrapped."""
    uses = uses_of(function, parameter)
    if len(uses) != 1 or uses[0].scope() is not function:
        reason = f"the lambda does not use `{parameter}` exactly once"
        raise DeclinedError(reason, span_of(function), "make it a `def`")
    return [] if is_loaded(uses[0], keys) else [Edit(uses[0], Action.LOAD, keys=keys)]


def _shows_own_source(node: Node) -> bool:
    """As `f"{x=}"` does."""
    texts = map(text_pattern, node.values) if type(node) is nodes.JoinedStr else ()
    return any("xcom_pull" in text and text.rstrip().endswith("=") for text in texts)
