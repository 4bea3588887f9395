"""Methods of objects that we know nothing about, where the method's name may still tell."""

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.objects.functions import call_unseen
from xcomlint.interp.payload.library import apply_rule
from xcomlint.interp.payload.value_sizes import mark_use, new_bulk
from xcomlint.interp.syntax.annotations import annotation_name
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import is_unknown, known_text, present, why_unknown
from xcomlint.interp.values.kinds import PLAIN, TABLE, Data, External, Reason, Unknown, Value
from xcomlint.model.payload import PayloadKind
from xcomlint.source.tree import Node

_ANY_OBJECT = "any"


def call_method(it: Machine, receiver: Value, name: str, args: Args) -> Value:
    result = it.host.call_unknown_method(name, args) or by_method_name(it, receiver, name, args)
    if result is not None:
        return result
    trusted = (
        why_unknown(receiver) is not Reason.UNSEEN or name in it.catalog.words.harmless_methods
    )
    result = call_unseen(it, name, args, trusted=trusted)
    return receiver if result is PLAIN and isinstance(receiver, Unknown) else result


def by_method_name(it: Machine, receiver: Value, name: str, args: Args) -> Value | None:
    rule = it.catalog.type(_ANY_OBJECT).member(name)
    if rule is None or not it.in_task:
        return None
    if rule.returns != "self":
        return apply_rule(it, rule, None, args)
    if name in it.catalog.words.oriented_methods and not _has_orientation(it, args):
        return None
    return it.call_method(_as_frame(it, receiver, args), name, args)


def _has_orientation(it: Machine, args: Args) -> bool:
    first = known_text(args.get(0)) or ""
    return "orient" in args.keywords or first in it.catalog.words.frame_orientations


def _as_frame(it: Machine, receiver: Value, args: Args) -> Value:
    """The receiver is a DataFrame, and so is the variable that holds it from here on."""
    table = it.catalog.type("pandas.DataFrame")
    bulk = new_bulk(PayloadKind.FRAME, table.facts.label, args.node, "used as one here")
    frame = Data(table, args.node, bulk)
    if type(receiver) is Data:
        mark_use(receiver, TABLE)
    names, name = it.frame.scope.names, _variable_of(args.node)
    if name in names and all(
        is_unknown(each) or type(each) is External for each in present(names[name])
    ):
        names[name] = frame
    return frame


def _variable_of(call: Node) -> str:
    """The variable that a method call shows to be a frame, or ""."""
    holder: Node = getattr(getattr(call, "func", None), "expr", None)
    if type(holder) is nodes.Subscript and _sets_a_column(call, holder.value):
        holder = holder.value
    return str(holder.name) if type(holder) is nodes.Name else ""


def _sets_a_column(call: Node, frame: Node) -> bool:
    """As `data["mean"] = data["close"].rolling(7).mean()` does; a dict may hold a frame too."""
    targets = (
        each for each in getattr(call.statement(), "targets", ()) if type(each) is nodes.Subscript
    )
    return type(frame) is nodes.Name and any(
        annotation_name(each) == frame.name for each in targets
    )
