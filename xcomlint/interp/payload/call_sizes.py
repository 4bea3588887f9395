"""How large the result of a library call is, by its rule and its arguments."""

import re

from xcomlint.catalog.schema import Rule
from xcomlint.interp.machine import Machine
from xcomlint.interp.payload import http
from xcomlint.interp.payload.names import holds_settings
from xcomlint.interp.payload.sql import columns_of, tables_in
from xcomlint.interp.payload.value_sizes import bulk_of, is_small, mark_use, new_bulk, source_bulk
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.bulk import Bulk
from xcomlint.interp.values.joins import known_int, known_text, present, text_in, walk
from xcomlint.interp.values.kinds import NONE, TABLE, Const, Data, Map, Seq, Slice, Str, Value
from xcomlint.model.payload import PayloadKind

_CELLS = re.compile(r"(?:!|^(?=\w+:))[A-Z]{1,3}(\d{1,9})(?::[A-Z]{1,3}(\d{1,9}))?$")  # Sheet!A1:D9
_MOST_ID_COLUMNS = 2

Size = tuple[Bulk | None, bool]  # the bulk, and whether it is known to be small


def size_of(it: Machine, rule: Rule, receiver: Data | None, args: Args) -> Size:
    if rule.small or _within_limit(it, rule, args) or _asks_for_little(it, rule, args):
        return None, True
    inputs: list[Value] = [receiver] if receiver and not rule.source else []
    if rule.from_arguments:
        inputs += _data_arguments(it, args)
        it.step(args.node, len(walk(inputs)) // 4)
        for each in present(inputs[-1]) if inputs and rule.source == PayloadKind.FRAME else ():
            if type(each) is Data:
                mark_use(each, TABLE)
        if bulk := bulk_of(*inputs, handles=True):
            return bulk, False
        names_a_file = rule.path and any(type(each) is Str for each in present(args.first))
        if all(map(is_small, inputs)) and not names_a_file:
            return None, True
        if rule.source and (bulk := source_bulk(*inputs)):
            return bulk._replace(weak=False), False
    if rule.source == PayloadKind.FRAME and (parsed := bulk_of(args.first, handles=True)):
        return parsed, False  # read from data that is already here, whose trail goes on
    if rule.source:
        return _new(it, rule, args), False
    if receiver and not rule.from_arguments:
        return receiver.bulk, receiver.small
    return None, False


def _asks_for_little(it: Machine, rule: Rule, args: Args) -> bool:
    if rule.small_with and args.positional:
        return all(
            type(each) is Data and each.table.name == rule.small_with for each in args.positional
        )
    query = args.named(rule.sql) if rule.sql else None
    if type(query) is Data and query.small and query.table.facts.role != "small":
        return True  # a query that was built as an object, with a bound
    words = it.catalog.words
    if (queries := _queries(rule, args)) and all(
        any(table in words.metadata_tables for table in tables_in(each)) for each in queries
    ):
        return True
    if rule.source == PayloadKind.HTTP:
        return http.asks_for_little(it, args)
    if rule.prefix and (prefix := args.named(rule.prefix)):
        # One that is computed is taken to name the objects of one run or day.
        return any(known_text(each) is None for each in present(prefix))
    if rule.source == PayloadKind.ROWS and not rule.sql:
        ranges = filter(None, (_CELLS.search(text_in(each) or "") for each in args.values()))
        return any(int(each[2] or each[1]) - int(each[1]) < it.max_items for each in ranges)
    if rule.source == PayloadKind.FILE and not it.in_task and _in_loop(it):
        return True  # files that are read one by one outside a task are settings
    return bool(rule.path) and holds_settings(words, text_in(args.named(rule.path)))


def _in_loop(it: Machine) -> bool:
    return any(region.repeats for region in it.region.outwards())


def _data_arguments(it: Machine, args: Args) -> list[Value]:
    """Leave out options such as `columns=names`, whose size says nothing."""
    named = [each for each in args.keywords.values() if bulk_of(each, handles=True)]
    extra = [args.more_positional] if args.more_positional else []
    first = args.positional[:1] or [
        each for key, each in args.keywords.items() if key in it.catalog.words.data_arguments
    ]
    return first + [each for each in args.positional[1:] if bulk_of(each)] + named + extra


def _new(it: Machine, rule: Rule, args: Args) -> Bulk:
    kind, queries = PayloadKind(rule.source), _queries(rule, args)
    if kind is PayloadKind.ROWS and queries and all(_asks_for_ids(it, each) for each in queries):
        kind = PayloadKind.NAMES
    step = "queried here, with no small LIMIT" if queries else "loaded here"
    bulk = new_bulk(kind, rule.label or _LABELS[rule.source], args.node, step)
    return bulk._replace(queries=queries)


def _asks_for_ids(it: Machine, query: str) -> bool:
    columns, words = columns_of(query), it.catalog.words
    return 0 < len(columns) <= _MOST_ID_COLUMNS and all(
        each in words.id_columns for each in columns
    )


_LABELS: dict[str, str] = {
    PayloadKind.FRAME: "a DataFrame",
    PayloadKind.JSON: "records from an API",
    PayloadKind.HTTP: "an HTTP response body",
    PayloadKind.FILE: "the contents of a file",
    PayloadKind.ROWS: "the rows of a query",
    PayloadKind.ARRAY: "an array",
    PayloadKind.NAMES: "a list of object names",
}


def _queries(rule: Rule, args: Args) -> tuple[str, ...]:
    if not rule.sql:
        return ()
    given = present(args.named(rule.sql) or NONE)
    statements = [each for one in given for each in (one.items if type(one) is Seq else [one])]
    return tuple(filter(None, map(text_in, statements)))


def _within_limit(it: Machine, rule: Rule, args: Args) -> bool:
    limit = args.named(rule.limit) if rule.limit else None
    if rule.limit_key:
        dicts = (each.entries for each in walk(args.values()) if type(each) is Map)
        limit = next(
            (each[key] for each in dicts for key in rule.limit_key.split() if key in each), limit
        )
    if limit is None or limit is NONE:
        return 0 < rule.default_limit <= it.max_items
    return is_few(it, limit)


def is_few(it: Machine, count: Value) -> bool:
    """Whether a bound is small. One that we cannot read is taken to be."""
    if type(count) is Seq and count.items:
        return is_few(it, count.items[0])
    if (number := known_int(count)) is not None:
        return 0 <= number <= it.max_items
    return not (
        type(count) is Data and count.table.name == "count" and count.bulk
    ) and not isinstance(count, (Const, Slice))


def is_short_slice(it: Machine, index: Slice, scale: int = 1) -> bool:
    lower = 0 if index.lower is NONE else known_int(index.lower)
    if index.upper is NONE:
        return lower is not None and -it.max_items * scale <= lower < 0
    upper = known_int(index.upper)
    if lower is None:
        return False  # one batch among many
    if upper is None:
        return is_few(it, index.upper)
    return (upper >= 0 or lower < 0) and upper - lower <= it.max_items * scale


def loop_bulk(it: Machine) -> Bulk | None:
    return next((region.bulk for region in it.region.outwards() if region.bulk), None)
