"""Reading the built-in catalogue and a team's additions to it."""

import os
import tomllib
from collections.abc import Sequence
from functools import cache
from typing import Any

from xcomlint.catalog.tables import Catalog
from xcomlint.catalog.words import TABLE, WordList, Words

_DATA = os.path.join(os.path.dirname(__file__), "data")

Tables = dict[str, dict[str, Any]]


class CatalogError(Exception):
    """A team's catalogue file is wrong; the message names the file and the cause."""


def load_catalog(files: Sequence[str] = ()) -> Catalog:
    """A row in a later file replaces the row of the same name, but word lists add up."""
    tables = dict(built_in_tables())
    additions = {path: _read_addition(path) for path in files}
    for addition in additions.values():
        for name, rows in addition.items():
            tables[name] = tables.get(name, {}) | rows
    for path, addition in additions.items():
        from xcomlint.catalog.validate import faults

        if fault := next(faults(addition, tables), None):
            raise CatalogError(f"{path}: {fault}")
    lists = [each.get(TABLE, {}) for each in (built_in_tables(), *additions.values())]
    tables[TABLE] = {
        name: [word for each in lists for word in each.get(name, ())] for name in tables[TABLE]
    }
    return Catalog(tables)


@cache
def built_in_words() -> Words:
    """For discovery, and for the fix, whose proof a team's additions must not loosen."""
    lists = _built_in("words.toml")[TABLE]
    return Words(**{name: WordList(row) for name, row in lists.items()})


@cache
def built_in_tables() -> Tables:
    tables: Tables = {}
    for name in sorted(os.listdir(_DATA)):
        for table, rows in _built_in(name).items():
            tables[table] = tables.get(table, {}) | rows
    return tables


@cache
def _built_in(name: str) -> Tables:
    return _read(os.path.join(_DATA, name))


def _read_addition(path: str) -> Tables:
    try:
        tables = _read(path)
    except (OSError, ValueError) as error:
        raise CatalogError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    for name, rows in tables.items():
        if not isinstance(rows, dict):
            raise CatalogError(f'{path}: `{name}` must stand in a table such as ["my_package"]')
    return tables


def _read(path: str) -> Tables:
    with open(path, encoding="utf-8-sig") as file:
        return tomllib.loads(file.read())
