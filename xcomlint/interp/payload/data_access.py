"""The methods, attributes, subscripts and items of library values."""

from xcomlint.catalog.schema import Rule
from xcomlint.interp.machine import Machine
from xcomlint.interp.payload.call_sizes import is_short_slice
from xcomlint.interp.payload.library import apply_rule
from xcomlint.interp.payload.names import parameter_name
from xcomlint.interp.payload.records import is_record
from xcomlint.interp.payload.value_sizes import SCALARS_PER_ITEM, bounded, mark_use
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import join
from xcomlint.interp.values.kinds import (
    COLLECTION,
    PLAIN,
    RECEIPT,
    Const,
    Data,
    Items,
    Map,
    Seq,
    Slice,
    Str,
    Value,
)
from xcomlint.source.tree import Node


def call_member(it: Machine, receiver: Data, name: str, args: Args) -> Value | None:
    table = receiver.table
    rule = table.member(name) or table.member("*")
    if rule is None:
        return None
    return _look_up(it, receiver, args) if rule.lookup else apply_rule(it, rule, receiver, args)


def member(it: Machine, receiver: Data, name: str, node: Node) -> Value:
    table = receiver.table
    rule = table.member("." + name) or table.member(name) or table.member(".*") or table.member("*")
    return PLAIN if rule is None else apply_rule(it, rule, receiver, Args(node))


def _look_up(it: Machine, receiver: Data, args: Args) -> Value:
    found = item(it, receiver, args.first, args.node)
    default = args.get(1, "default")
    if type(found) is Data and type(default) is Seq and receiver.table.facts.role == "data":
        mark_use(found, COLLECTION)  # if the default is a list, so is the value
    return found if default is None or isinstance(default, (Seq, Map)) else join(found, default)


def item(it: Machine, data: Data, index: Value, node: Node) -> Value:
    if type(index) is Seq and index.kind == "tuple" and len(index.items) == 2:
        rows = item(it, data, index.items[0], node)
        if type(rows) is not Data or type(index.items[1]) is Slice or rows.table.member("[,]"):
            return rows
        return item(it, rows, index.items[1], node)
    table = data.table
    if type(index) is Slice:
        rule = table.member("[:]") or Rule(returns="self")
        whole = apply_rule(it, rule, data, Args(node))
        scale = SCALARS_PER_ITEM if table.facts.shape in ("text", "bytes") else 1
        return bounded(it, whole, node) if is_short_slice(it, index, scale) else whole
    if type(index) is Str:
        keys = [f"[{index.text.lower()}]", "[*]"]
    elif type(index) is Const or (type(index) is Data and index.table.facts.shape == "scalar"):
        keys = ["[0]", "[*]"]
    else:
        keys = ["[?]", "[*]"]
    found = table.member(keys[0]) or table.member(keys[1])
    result = PLAIN if found is None else apply_rule(it, found, data, Args(node))
    if (
        type(result) is Data
        and result.bulk
        and is_record(data)
        and result.table.facts.role == "part"
    ):
        result.bulk = result.bulk._replace(weak=True)  # a list inside one record is usually short
    holds_data = type(result) is Data and result.table.facts.role == "data"
    if type(index) is Str and (holds_data or table.facts.role == "item"):
        mark_use(data, COLLECTION)  # it holds data, or it is an item with fields
    elif type(index) is Str and parameter_name(index.text) in it.catalog.words.receipt_fields:
        mark_use(data, RECEIPT)
    return result


def iterate(it: Machine, data: Data, node: Node) -> Items:
    mark_use(data, COLLECTION)
    rule = data.table.member("__iter__")
    if rule is None:
        return Items([], PLAIN, open=not data.small)
    element = apply_rule(it, rule, data, Args(node))
    few = rule.small or data.small
    bulk = None if few else data.bulk
    return Items(
        [], element, not few, bulk._replace(grouped=True) if bulk and rule.groups else bulk
    )


def unpack(it: Machine, data: Data, node: Node) -> Items:
    """What `a, b = data` gives."""
    if rule := data.table.member("__unpack__"):
        key = data.table.member("__key__")
        first = [apply_rule(it, key, data, Args(node))] if key else []
        return Items(first, apply_rule(it, rule, data, Args(node)))
    # Unpacking a part of a response shows it to be short, not to be a collection of data.
    return Items([], data) if data.table.facts.role == "part" else iterate(it, data, node)
