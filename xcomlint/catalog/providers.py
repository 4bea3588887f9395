"""Which arguments of the official providers' operators are templates, in the newest release.

tools/template_fields.py writes the table. It is read when the first such operator is met.
"""

import json
import os
from functools import cache
from typing import NamedTuple

_TABLE = os.path.join(os.path.dirname(__file__), "template_fields.json")


class ProviderFields(NamedTuple):
    """An argument that is in neither set may be rendered: fields vary by release."""

    templated: frozenset[str]
    plain: frozenset[str]  # the class takes these, and their values reach no template field


@cache
def provider_fields(dotted: str) -> ProviderFields | None:
    """By whichever of Airflow's paths the class was imported."""
    row = _rows().get(dotted.rpartition(".")[2]) if dotted.startswith("airflow.") else None
    if row is None:
        return None
    return ProviderFields(frozenset(row["templated"].split()), frozenset(row["plain"].split()))


@cache
def _rows() -> dict[str, dict[str, str]]:
    with open(_TABLE, encoding="utf-8") as file:
        rows: dict[str, dict[str, str]] = json.load(file)["operators"]
    return rows
