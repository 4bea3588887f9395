"""Ties findings and measured sizes to the XCom edges that they are about."""

from collections.abc import Iterable

from xcomlint.graph.measured import DagSizes, combine
from xcomlint.graph.xcom import Xcom
from xcomlint.model.dag import Push, PushVia
from xcomlint.model.finding import Category, Finding, Use
from xcomlint.model.grouping import grouped
from xcomlint.model.links import Links
from xcomlint.model.names import may_match


def attach_findings(xcoms: list[Xcom], uses: Iterable[tuple[Finding, Use]]) -> None:
    """`uses` are those of one DAG."""
    by_site = grouped(((use.task_id, use.site.span), (one, use)) for one, use in uses if use.site)
    for xcom in xcoms:
        found = [
            finding
            for push in xcom.pushes
            for finding, use in by_site.get((xcom.producer, push.span), ())
            if use.site == push or _holds_the_part(push, finding, use)
        ] + [
            finding
            for pull in (() if xcom.through_dict else xcom.pulls)
            for finding, use in by_site.get((xcom.consumer, pull.span), ())
            if use.site == pull and (not use.producers or xcom.producer in use.producers)
        ]
        xcom.findings = list({(each.span, each.code): each for each in found}.values())


def _holds_the_part(row: Push, finding: Finding, use: Use) -> bool:
    """Whether one key of a `multiple_outputs` return is what the return's finding is about."""
    if row.via is not PushVia.OUTPUT_KEY or not isinstance(use.site, Push):
        return False
    parts = {
        Category.PAYLOAD: row.content.payload,
        Category.SECRET: row.content.secret,
        Category.BROKEN: row.content.unserialisable,
    }
    return bool(parts.get(finding.category))


def attach_sizes(xcoms: list[Xcom], sizes: DagSizes, links: Links) -> None:
    """Set each edge's size, and add edges for rows that no known push or pull explains."""
    by_producer = grouped((xcom.producer, xcom) for xcom in xcoms if not xcom.outside)
    for (task_id, key), size in sizes.items():
        for task in links.tasks_named(task_id)[:1]:
            edges = by_producer[task.task_id]
            matching = [xcom for xcom in edges if xcom.key == key] or [
                xcom for xcom in edges if may_match(xcom.key, key)
            ]
            if not matching:
                matching = [Xcom(task.task_id, None, key)]
                edges += matching
                xcoms += matching
            for xcom in matching:
                xcom.size = combine(filter(None, (xcom.size, size)))
