"""How many rows a query can give."""

import math
import re
from functools import lru_cache
from typing import Any

from xcomlint import limits
from xcomlint.model.names import HOLE

UNBOUNDED = math.inf
_DIALECTS = ("postgres", "mysql", "bigquery", "snowflake", "tsql", "oracle", "clickhouse")
_COMMENT = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|\{%.*?(?:%\}|\Z)|\{#.*?(?:#\}|\Z)", re.S)
_PLACEHOLDER = re.compile(r"\{\{.*?(?:\}\}|\Z)|%\(\w+\)s|%s|\$\d+|\{\w*\}|" + HOLE, re.S)
_BOUND_WORD = re.compile(r"\b(?:limit|top|fetch|rownum|into)\b", re.I)
_COLUMNS = re.compile(r"\s*select\s([\w\s.,\"`]{1,300}?)\bfrom\b[^;]*;?\s*\Z", re.I)
_FROM = re.compile(r"\bfrom\s+(\S+)", re.I)
_FROM_FUNCTION = re.compile(r"\A\s*select\s+\*\s+from\s+[\w.]+\(", re.I)
_PLAIN_SELECT = re.compile(r"\s*select\b[^(;]*?\bfrom\b[^;]*;?\s*\Z", re.I)
_NO_DATA = re.compile(
    r"\s*(insert|update|delete|merge|create|drop|alter|truncate|copy|grant|show|describe|pragma)\b",
    re.I,
)
_GRAPH_QUERY = re.compile(r"\s*(?:optional\s+match|match|unwind|for\s+\w+\s+in)\b", re.I)
_RETURNS = re.compile(r"\breturn\s+(?!(?:count|sum|avg|min|max)\s*\()", re.I)
_LIMIT = re.compile(r"\blimit\s+(\d{1,9})?", re.I)
_READS = re.compile(r"(?:\A|;)[\s(]*(?:select|with)\b", re.I)


def columns_of(sql: str) -> list[str]:
    """The lower-case names of the columns, if it is one query that selects plain columns alone."""
    match = _COLUMNS.match(_COMMENT.sub(" ", sql))
    columns = match[1].lower().split(",") if match else []
    return [re.split(r"[\s.]", each.strip())[-1].strip('"`') for each in columns]


def tables_in(sql: str) -> list[str]:
    """What follows each FROM, in lower case."""
    return [name.lower().strip('"`[];)') for name in _FROM.findall(_COMMENT.sub(" ", sql))]


@lru_cache(maxsize=1024)
def most_rows(sql: str) -> float | None:
    """The bound on the last statement's rows, UNBOUNDED, or None when the text does not tell."""
    text = _PLACEHOLDER.sub("xcm_value", _COMMENT.sub(" ", sql))
    if _GRAPH_QUERY.match(text):
        return _graph_rows(text)
    if not _READS.search(text):
        return 0 if _NO_DATA.match(text) else None
    if _FROM_FUNCTION.search(text) and not _BOUND_WORD.search(text):
        return None  # often a procedure that is called for its effect
    # Most queries are settled here, which spares loading sqlglot.
    if _PLAIN_SELECT.match(text) and not _BOUND_WORD.search(text):
        return UNBOUNDED
    if statement := _parse_last(text):
        return _rows_of(statement)
    return 0 if _BOUND_WORD.search(text) else None


def _graph_rows(text: str) -> float:
    """Cypher and AQL, which sqlglot does not parse."""
    if limits_found := _LIMIT.findall(text):
        return int(limits_found[-1] or 0)
    return UNBOUNDED if _RETURNS.search(text) else 0


def _parse_last(text: str) -> Any:
    import logging

    import sqlglot

    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    for dialect in ("", *_DIALECTS) if len(text) < limits.SQL_LENGTH else ():
        try:
            statements = [each for each in sqlglot.parse(text, read=dialect) if each]
        except Exception:  # sqlglot raises more than its own errors on odd input
            continue
        return statements[-1] if statements else None
    return None


def _rows_of(query: Any, outer: tuple[Any, ...] = ()) -> float:
    from sqlglot import exp

    if not isinstance(query, exp.Query):
        return 0
    ctes = (*getattr(query, "ctes", ()), *outer)
    if limit := query.args.get("limit"):
        count = limit.args.get("expression") or limit.args.get("count")
        if count is None or count.name.upper() != "ALL":
            # A limit given as a parameter is a bound that we cannot read.
            stated = int(count.name) if count is not None and count.is_int else 0
            return min(stated, _rows_without_limit(query, ctes))
    return _rows_without_limit(query, ctes)


def _rows_without_limit(query: Any, ctes: tuple[Any, ...]) -> float:
    from sqlglot import exp

    if isinstance(query, exp.SetOperation):
        return _rows_of(query.left, ctes) + _rows_of(query.right, ctes)
    if not isinstance(query, exp.Select):
        return _rows_of(query.this, ctes)
    source = query.args.get("from_") or query.args.get("from")
    if source is None or query.args.get("into"):
        return 1
    aggregates = (found for column in query.expressions for found in column.find_all(exp.AggFunc))
    collapses = any(each.find_ancestor(exp.Window, exp.Select) is query for each in aggregates)
    if collapses and not query.args.get("group"):
        return 1
    if (where := query.args.get("where")) and "rownum" in where.sql().lower():
        return 0
    if query.args.get("joins"):
        return UNBOUNDED
    if isinstance(source.this, exp.Subquery):
        return _rows_of(source.this, ctes)
    for cte in ctes:
        if cte.alias == source.this.name:
            return _rows_of(cte.this, tuple(other for other in ctes if other is not cte))
    return UNBOUNDED
