"""Finds the tasks that pull a heavy value and push it again, which are one piece of work."""

from collections.abc import Sequence

from xcomlint.model.finding import Category, Finding
from xcomlint.model.span import Span


def with_relays(findings: Sequence[Finding]) -> list[tuple[Finding, list[Finding]]]:
    """Each finding that stands by itself, with those that only hand its value on."""
    heavy = {each.span: each for each in findings if each.category is Category.PAYLOAD}
    groups: dict[tuple[Span, str], tuple[Finding, list[Finding]]] = {}
    relays = []
    for finding in findings:
        way = _way_back(finding, heavy)
        if way:
            relays.append((len(way), way[-1], finding))
        else:
            groups[finding.span, finding.code] = finding, []
    for _, origin, relay in sorted(relays, key=lambda each: each[0]):
        groups[origin.span, origin.code][1].append(relay)
    return list(groups.values())


def _way_back(finding: Finding, heavy: dict[Span, Finding]) -> list[Finding]:
    """The findings that its value came through, nearest first; none if they lead in a ring."""
    way = [finding]
    # A value that is handed on as it came has a trail that ends with a push and a pull.
    while way[-1].category is Category.PAYLOAD and len(trail := way[-1].trail) > 1:
        if (source := heavy.get(trail[-2].span)) is None or source is way[-1]:
            break
        if any(source is each for each in way):
            return []
        way.append(source)
    return way[1:]
