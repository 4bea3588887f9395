"""Finding the mistakes in catalogue tables."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from xcomlint.catalog.schema import NOT_TYPES, ROLES, DagFacts, OperatorFacts, Rule, TypeFacts
from xcomlint.catalog.tables import Rows
from xcomlint.catalog.words import TABLE, Words
from xcomlint.model.dag import Runs
from xcomlint.model.payload import PayloadKind, Shape
from xcomlint.model.spelling import did_you_mean
from xcomlint.model.value_type import Kind

_RECORDS: dict[str, Any] = {"type": TypeFacts, "operator": OperatorFacts, "makes_dag": DagFacts}
_TOML_TYPES = {bool: "true or false", int: "a whole number", str: "a string"}


def faults(tables: Mapping[str, Rows], whole: Mapping[str, Rows]) -> Iterator[str]:
    """What is wrong in `tables`, which may refer to any type in the `whole` catalogue."""
    types = [name for name, rows in whole.items() if "type" in rows]
    results = [*types, *NOT_TYPES]
    choices: dict[str, Collection[str]] = {
        "returns": results,
        "given": results,
        "bases": types,
        "small_with": types,
        "source": list(PayloadKind),
        "kind": list(PayloadKind),
        "shape": list(Shape),
        "python": list(Kind),
        "role": ROLES,
        "runs": list(Runs),
    }
    for name, rows in tables.items():
        for key, row in rows.items():
            found = (
                _list_faults(key, row)
                if name == TABLE
                else _row_faults(row, _RECORDS.get(key, Rule), choices)
            )
            yield from (f'["{name}"] {key}: {fault}' for fault in found)


def _list_faults(name: str, row: Any) -> Iterator[str]:
    if name not in Words._fields:
        yield _not_among(name, Words._fields)
    elif _texts(row, ()) is None:
        yield "must be a list of strings"


def _row_faults(row: Any, record: Any, choices: Mapping[str, Collection[str]]) -> Iterator[str]:
    if record is Rule and isinstance(row, str):
        row = {"returns": row}
    if not isinstance(row, dict):
        yield "must be a table in braces"
        return
    for field, value in row.items():
        if field not in record._fields:
            yield _not_among(field, record._fields) + ' (a dotted table name needs quotes: ["a.b"])'
        elif field == "result":
            yield from _row_faults(value, Rule, choices)
        elif (texts := _texts(value, record._field_defaults[field])) is None:
            yield f"`{field}` must be {_expected(record._field_defaults[field])}"
        elif field in choices:
            unknown = (text for text in texts if text not in choices[field])
            yield from (_not_among(text, choices[field]) for text in unknown)


def _texts(value: Any, default: Any) -> list[str] | None:
    """The strings in a value, or None if it is not of its default's type."""
    if type(default) in _TOML_TYPES:
        return [str(value)] if type(value) is type(default) else None
    if not isinstance(value, dict if isinstance(default, Mapping) else list):
        return None
    texts = list(value.values() if isinstance(value, dict) else value)
    return texts if all(isinstance(text, str) for text in texts) else None


def _expected(default: Any) -> str:
    container = "a table" if isinstance(default, Mapping) else "a list"
    return _TOML_TYPES.get(type(default), f"{container} of strings")


def _not_among(word: str, known: Collection[str]) -> str:
    return f"`{word}` is unknown; {did_you_mean(word, map(str, known))}"
