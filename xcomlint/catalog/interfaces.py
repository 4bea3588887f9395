"""What each major version of Airflow offers to task code, as interfaces.toml has it."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class Parameters(NamedTuple):
    """What a function takes."""

    by_position: Sequence[str]
    by_keyword: Sequence[str]
    required: Sequence[str]
    more_positional: bool = False  # it has `*args`
    more_keywords: bool = False


class Interface(NamedTuple):
    major: int
    context: frozenset[str]
    withheld: frozenset[str]
    local: frozenset[str]
    dated: frozenset[str]
    dropped_arguments: frozenset[str]
    methods: Mapping[str, Parameters]  # by owner and name: "ti.xcom_pull"
    instead: Mapping[str, str]

    def given(self, *, by_assets: bool = False) -> frozenset[str]:
        """The context names that a task's function and templates get."""
        return self.context - self.withheld - (self.dated if by_assets else frozenset())


@cache
def interfaces(major: int | None) -> tuple[Interface, ...]:
    """Those that the code may run against. Airflow 1's calls are a subset of Airflow 2's."""
    if major is None:
        return interfaces(2) + interfaces(3)
    tables, number = _tables(), 3 if major >= 3 else 2
    return (_interface(number, tables["both"], tables[str(number)]),)


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _interface(major: int, shared: dict[str, Any], own: dict[str, Any]) -> Interface:
    lists = {name: frozenset(words + own.get(name, [])) for name, words in shared.items()}
    methods = {
        name: _parameters(text) for names, text in own["methods"].items() for name in names.split()
    }
    return Interface(major, methods=methods, instead=own["instead"], **lists)


def _parameters(text: str) -> Parameters:
    words = text.replace("*", "").split()
    by_position = text.partition("*")[0].split()
    return Parameters(
        [word.strip("[]") for word in by_position],
        [word.strip("[]") for word in words],
        [word for word in words if not word.startswith("[")],
    )
