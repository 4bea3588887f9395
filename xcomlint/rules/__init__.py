"""Rules: functions from the model to findings. Each module in `checks` is one rule."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from xcomlint.model.facts import Flow
from xcomlint.model.finding import Finding
from xcomlint.model.masking import masked
from xcomlint.model.span import Note, Span
from xcomlint.rules import checks
from xcomlint.rules.project import ProjectModel


class LintRule(NamedTuple):
    code: str
    name: str
    summary: str  # one sentence
    page: str  # Markdown: why it matters, with a bad and a good example
    check: Callable[[ProjectModel], Iterable[Finding]]


@cache
def _load_rules() -> tuple[LintRule, ...]:
    rules = []
    for found in pkgutil.iter_modules(checks.__path__):
        module = importlib.import_module(f"{checks.__name__}.{found.name}")
        name = found.name.partition("_")[2].replace("_", "-")
        summary, _, page = (module.__doc__ or "").partition("\n\n")
        rules.append(LintRule(module.CODE, name, summary, page.strip(), module.check))
    return tuple(sorted(rules, key=lambda rule: rule.code))


def all_rules() -> list[LintRule]:
    return list(_load_rules())


def run_rules(flow: Flow, *, object_storage: bool = False) -> list[Finding]:
    """Every finding in source order. `object_storage` says that big values skip the database."""
    project = ProjectModel(flow, object_storage=object_storage)
    found: dict[tuple[Span, str], Finding] = {}
    for rule in _load_rules():
        for finding in rule.check(project):
            site = finding.span, finding.code
            if first := found.get(site):
                finding = first._replace(uses=first.uses + finding.uses)
            found[site] = finding
    return [_without_secrets(found[site]) for site in sorted(found)]


def _without_secrets(finding: Finding) -> Finding:
    def notes(places: tuple[Note, ...]) -> tuple[Note, ...]:
        return tuple(Note(each.span, masked(each.text)) for each in places)

    return finding._replace(
        message=masked(finding.message),
        suggestion=masked(finding.suggestion),
        notes=tuple(map(masked, finding.notes)),
        trail=notes(finding.trail),
        related=notes(finding.related),
    )
