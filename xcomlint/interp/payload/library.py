"""Applying the catalogue: the value that one of its rules gives."""

from xcomlint.catalog.schema import NOT_TYPES, Rule
from xcomlint.catalog.tables import Table
from xcomlint.interp.machine import Machine
from xcomlint.interp.payload import http
from xcomlint.interp.payload.call_sizes import loop_bulk, size_of
from xcomlint.interp.payload.names import is_secret_name, mentions_secret
from xcomlint.interp.payload.value_sizes import bulk_of, mark_parsed
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.bulk import Bulk
from xcomlint.interp.values.joins import options, present, text_in
from xcomlint.interp.values.kinds import NONE, PLAIN, Data, Value
from xcomlint.model.payload import PayloadKind
from xcomlint.model.value_type import Kind


def apply_rule(it: Machine, rule: Rule, receiver: Data | None, args: Args) -> Value:
    node, returns = args.node, _result_type(it, rule, receiver, args)
    subject = receiver if receiver and not (rule.from_arguments and args.positional) else args.first
    if rule.unpacks and not args.keywords and (packed := _packed(subject)):
        return packed
    if rule.unpacks and type(subject) is Data and subject.table.facts.secret:
        return it.small(subject.node, "stored_secret")
    if returns == "argument":
        return args.first if args.positional else next(iter(args.keywords.values()), PLAIN)
    if rule.fills:
        _fill(it, rule, receiver, args)
    if rule.keeps and receiver and returns == "none":
        receiver.text = text_in(args.named(rule.keeps))
    if returns in ("none", "unknown"):
        return NONE if returns == "none" else PLAIN
    if returns == "self" and receiver is None:
        return PLAIN
    table = receiver.table if receiver and returns == "self" else it.catalog.type(returns)
    if table.facts.role in ("item", "small"):
        return Data(table, node, small=True)
    has_items = table.facts.kind or table.facts.shape in ("json", "list")
    parsed = mark_parsed(subject) if has_items else None
    bulk, small = size_of(it, rule, receiver, args)
    is_json = Kind.JSON_TEXT in table.facts.python  # it keeps what it packs, and its own type
    if bulk is None and (rule.packs or rule.unpacks) and _is_part(subject) and not is_json:
        return subject  # encoding it does not tell its size
    result = Data(table, node, _converted(bulk, table), small)
    result.original = parsed
    result.text = text_in(args.named(rule.keeps)) if rule.keeps else getattr(receiver, "text", None)
    if rule.packs:
        twice = any(type(each) is Data and each.table is table for each in options(subject))
        inner = None if twice else _packed(subject)
        result.packed = inner or (subject if subject is not receiver else None)
    if rule.wraps:
        result.writes_to = receiver or (args.first if type(args.first) is Data else None)
    if rule.through and (function := args.named(rule.through) or NONE) is not NONE:
        return it.call(function, Args(node, [result]))
    return result


def _result_type(it: Machine, rule: Rule, receiver: Data | None, args: Args) -> str:
    """What the rule's `returns` becomes with these arguments."""
    returns = rule.returns
    for spelling, other in rule.given.items():
        if (argument := args.named(spelling)) and it.truth(argument, args.node) is not False:
            returns = other
    if rule.secret_name:
        words, name = it.catalog.words, text_in(args.named(rule.secret_name))
        if returns not in NOT_TYPES and it.catalog.type(returns).facts.secret:
            return returns if mentions_secret(words, name) else "scalar"
        return "secret" if is_secret_name(words, name) else returns
    if rule.method or rule.source == PayloadKind.HTTP:
        return http.response_type(it, rule, receiver, args, returns)
    return returns


def _packed(value: Value) -> Value | None:
    found = present(value)
    return found[0].packed if len(found) == 1 and type(found[0]) is Data else None


def _is_part(value: Value) -> bool:
    return any(
        type(each) is Data and each.table.facts.role in ("part", "item") for each in options(value)
    )


def _converted(bulk: Bulk | None, table: Table) -> Bulk | None:
    facts = table.facts
    if bulk and facts.kind:
        kind = PayloadKind(facts.kind)
        return bulk._replace(kind=kind, description=facts.label, weak=False, grouped=False)
    if bulk and facts.form:
        return bulk._replace(description=f"{bulk.description.partition(' as ')[0]} {facts.form}")
    return bulk


def _fill(it: Machine, rule: Rule, receiver: Data | None, args: Args) -> None:
    target = receiver if rule.fills == "self" else args.named(rule.fills)
    if not any(type(each) is Data for each in options(target or NONE)):
        return
    assert target is not None
    sources = [each for each in (receiver, *args.values()) if each and each is not target]
    if rule.source:
        bulk, small = size_of(it, rule, None if target is receiver else receiver, args)
    else:
        bulk, small = bulk_of(*sources, handles=True) or loop_bulk(it), False
    for each in options(target):
        while type(each) is Data and (rule.source or (bulk and not each.bulk)):
            each.bulk, each.small = _converted(bulk, each.table), small
            each = each.writes_to or NONE
