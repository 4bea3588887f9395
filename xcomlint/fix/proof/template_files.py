"""The pulls in the template files that a DAG's code names, seen in use or not."""

import os
from collections.abc import Iterator

from xcomlint.fix.code.addresses import Address
from xcomlint.fix.code.templates import address_of, included_names, template_names
from xcomlint.fix.proof.evidence import Evidence, asked_once
from xcomlint.model.links import Links
from xcomlint.model.span import Span
from xcomlint.source.written_calls import written_pulls


@asked_once
def reads_in_template_files(evidence: Evidence, links: Links) -> list[tuple[Span, Address]]:
    paths = template_files(evidence, links)
    # A JSON file that is too large to read is data.
    evidence.files.check_readable(path for path in paths if not path.endswith(".json"))
    return [each for path in paths for each in _reads_in(evidence, path)]


@asked_once
def template_files(evidence: Evidence, links: Links) -> list[str]:
    """Those that the code names, and those that they include."""
    files = evidence.files
    is_lost = any(task.lacks_only_templates for task in links.dag.tasks)
    home = "" if is_lost else os.path.dirname(links.dag.path) + os.sep
    pending = sorted({n for path in evidence.reach(links) for n in _names_in(evidence, path)})
    seen, found = set(pending), set()
    for name in pending:
        # A computed name such as f"{table}.sql" may be any such file below the DAG's folder,
        # or anywhere if the analysis looked for one in vain.
        is_computed = name.startswith((".", "_", "-"))
        for path in files.ending_in(name):
            if os.path.basename(path) == name or (is_computed and path.startswith(home)):
                found.add(path)
                fresh = _names_in(evidence, path) - seen
                seen |= fresh
                pending += sorted(fresh)
    return sorted(found)


@asked_once
def _names_in(evidence: Evidence, path: str) -> set[str]:
    files = evidence.files
    if path.endswith(".py"):
        return template_names(files.tree(path))
    return included_names(files.text(path)) if files.spells(path, "{%") else set()


@asked_once
def _reads_in(evidence: Evidence, path: str) -> list[tuple[Span, Address]]:
    is_searched = evidence.files.spells(path, "xcom_pull") and not path.endswith(".py")
    return list(_reads(path, evidence.files.text(path))) if is_searched else []


def _reads(path: str, text: str) -> Iterator[tuple[Span, Address]]:
    for pull in written_pulls(text):
        line = text.count("\n", 0, pull.start) + 1
        if pull.arguments is not None or "{" in text[: pull.start].rpartition("\n")[2]:
            yield Span(path, line, 1, line, 1), address_of(pull)
