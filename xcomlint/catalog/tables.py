"""Looking up a library name, or a member of a library type."""

import sys
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import Any

from xcomlint.catalog.schema import DagFacts, OperatorFacts, Rule, TypeFacts
from xcomlint.catalog.words import TABLE, WordList, Words
from xcomlint.model.reads import Need

Rows = Mapping[str, Any]

_MAKERS = ("operator", "makes_dag")  # the rows that say that it makes tasks or DAGs


def as_rule(row: Any) -> Rule:
    return Rule(returns=row) if isinstance(row, str) else Rule(**row)


class Table:
    """A module or a type, with a rule for each of its members."""

    def __init__(self, name: str, rows: Rows, catalog: "Catalog") -> None:
        self.name = name
        self.is_type = "type" in rows
        self.facts = TypeFacts(**rows.get("type", {}))
        self._rows = rows
        self._catalog = catalog
        self.member = cache(self._member)

    @cached_property
    def operator(self) -> OperatorFacts | None:
        if (row := self._rows.get("operator")) is None:
            return None
        result = as_rule(row["result"]) if "result" in row else None
        return OperatorFacts(**{**row, "result": result})

    @cached_property
    def makes_dag(self) -> DagFacts | None:
        return DagFacts(**self._rows["makes_dag"]) if "makes_dag" in self._rows else None

    def _member(self, name: str) -> Rule | None:
        """The rule under this name or a pattern for it, here or in a base."""
        row = next(self._matching_rows(name), None)
        return None if row is None else as_rule(row)

    def _matching_rows(self, name: str) -> Iterator[Any]:
        lineage = self._lineage()
        yield from (table._members[name] for table in lineage if name in table._members)
        if name not in ("*", ".*", "[*]"):
            for table in lineage:
                yield from (row for pattern, row in table._patterns if _fits(name, pattern))

    def _lineage(self) -> list["Table"]:
        lineage = [self]
        for table in lineage:
            bases = map(self._catalog.type, table.facts.bases)
            lineage += [base for base in bases if base not in lineage]
        return lineage

    @cached_property
    def _members(self) -> dict[str, Any]:
        rows = (item for item in self._rows.items() if item[0] not in ("type", *_MAKERS))
        return {name: row for names, row in rows for name in names.split()}

    @cached_property
    def _patterns(self) -> list[tuple[str, Any]]:
        patterns = (item for item in self._members.items() if "*" in item[0])
        return [item for item in patterns if item[0] not in ("*", ".*", "[*]")]


def _fits(name: str, pattern: str) -> bool:
    head, _, tail = pattern.partition("*")
    return name.startswith(head) and name.endswith(tail) and (name[0] == "[") == (pattern[0] == "[")


def _makes(rows: Rows) -> bool:
    return any(row in rows for row in _MAKERS)


def _is_library(name: str, rows: Rows) -> bool:
    """Whether the table is a library's own, and so no shared type, and has no operator."""
    return name != "any" and not _makes(rows) and ("." in name or "type" not in rows)


class Catalog:
    def __init__(self, tables: Mapping[str, Rows]) -> None:
        self.words = Words(**{name: WordList(row) for name, row in tables[TABLE].items()})
        self._rows = tables = {name: rows for name, rows in tables.items() if name != TABLE}
        # The interpreter asks the same few questions at every call.
        self.type, self.named = cache(self._type), cache(self._named)
        self.function, self.need_of = cache(self._function), cache(self._need_of)
        self.is_trusted = cache(self._is_trusted)
        # A library that has operators or DAGs may have other ways to make tasks.
        makers = {name.partition(".")[0] for name, rows in tables.items() if _makes(rows)}
        self.operator_packages = tuple(f"{package}." for package in makers)
        self.packages = {
            name.partition(".")[0] for name, rows in tables.items() if _is_library(name, rows)
        } - (makers - {"airflow"})

    def _type(self, name: str) -> Table:
        return Table(name, self._rows[name], self)

    def _is_trusted(self, dotted: str) -> bool:
        """Whether a library is known to leave DAGs, tasks and `ti` alone."""
        package = dotted.partition(".")[0]
        return package in sys.stdlib_module_names or package in self.packages

    def _named(self, dotted: str) -> Table | None:
        """The table of a class, by whichever of its package's paths it was imported."""
        package, last = dotted.partition(".")[0], dotted.rpartition(".")[2]
        names = (dotted, f"{package}.{last}") if "." in dotted else ()
        return next((self.type(name) for name in names if name in self._rows), None)

    def _need_of(self, dotted: str) -> Need | None:
        """What a library's function takes as its first argument."""
        lists = ((need, getattr(self.words, f"takes_{need.name.lower()}", ())) for need in Need)
        return next((need for need, names in lists if dotted in names), None)

    def _function(self, dotted: str) -> Rule | None:
        """What calling a library's function or class gives."""
        if (own := self.named(dotted)) and own.is_type:
            return own.member("__init__") or Rule(returns=own.name)
        *path, name = dotted.split(".")
        owners = [".".join(path[:depth]) for depth in range(len(path), 0, -1)]
        tables = [
            self.type(owner)
            for owner in owners
            if _is_library(owner, self._rows.get(owner, {"operator": ""}))
        ]
        if owners and (owning_class := self.named(owners[0])):
            tables.insert(0, owning_class)
        rules = (table.member(key) for table in tables for key in (name, "*"))
        return next((rule for rule in rules if rule is not None), None)
