"""Applying the catalogue: the value that one of its rules gives."""

from xcomlint.catalog.schema import Rule
from xcomlint.catalog.tables import Table
from xcomlint.interp.machine import Machine
from xcomlint.interp.payload.call_sizes import loop_bulk, size_of, text_in, urls_in
from xcomlint.interp.payload.names import endpoint_of, is_secret_name
from xcomlint.interp.payload.value_sizes import bulk_of
from xcomlint.interp.values.joins import known_text, options, present
from xcomlint.interp.values.kinds import (
    NONE,
    PLAIN,
    Args,
    Bulk,
    Data,
    Map,
    Value,
)
from xcomlint.model.payload import PayloadKind


def apply_rule(it: Machine, rule: Rule, receiver: Data | None, args: Args) -> Value:
    node = args.node
    if rule.secret_name and is_secret_name(it.catalog.words, text_in(args.named(rule.secret_name))):
        return it.small(node, "secret")
    returns = rule.returns
    for spelling, other in rule.given.items():
        if (argument := args.named(spelling)) and it.truth(argument, node) is not False:
            returns = other
    if rule.method and not _is_get(args.named(rule.method), receiver) and not _is_query(it, args):
        returns = "http.Reply"
    subject = receiver if receiver and not (rule.from_arguments and args.positional) else args.first
    if rule.unpacks and (packed := _packed(subject)):
        return packed
    if returns == "argument":
        return args.first if args.positional else next(iter(args.keywords.values()), PLAIN)
    if rule.fills:
        _fill(it, rule, receiver, args)
    if returns in ("none", "unknown"):
        return NONE if returns == "none" else PLAIN
    if returns == "self" and receiver is None:
        return PLAIN
    table = receiver.table if receiver and returns == "self" else it.catalog.type(returns)
    role = table.facts.role
    if role in ("item", "small"):
        return Data(table, node, small=True)
    bulk, small = size_of(it, rule, receiver, args)
    if bulk is None and (rule.packs or rule.unpacks) and _is_part(subject):
        return subject  # encoding it does not tell its size
    result = Data(table, node, _converted(bulk, table), small)
    result.text = text_in(args.named(rule.keeps)) if rule.keeps else getattr(receiver, "text", None)
    if rule.packs:
        result.packed = _packed(subject) or (subject if subject is not receiver else None)
    if rule.wraps:
        result.writes_to = receiver or (args.first if type(args.first) is Data else None)
    if rule.through and (function := args.named(rule.through) or NONE) is not NONE:
        return it.call(function, Args(node, [result]))
    return result


def _is_get(method: Value | None, client: Data | None) -> bool:
    """A client such as HttpHook is told its method when it is made."""
    stated = known_text(method) if method else client.text if client else None
    return (stated or "").upper() == "GET"


def _is_query(it: Machine, args: Args) -> bool:
    """GraphQL and search APIs read through POST."""
    bodies = [each for each in present(args.get(None, "json") or NONE) if type(each) is Map]
    texts = [text_in(body.entries["query"]) or "" for body in bodies if "query" in body.entries]
    if texts:
        return any("{" in text and "mutation" not in text for text in texts)
    return any(endpoint_of(url) in it.catalog.words.search_urls for url in urls_in(args))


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
        return bulk._replace(kind=PayloadKind(facts.kind), description=facts.label, weak=False)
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
