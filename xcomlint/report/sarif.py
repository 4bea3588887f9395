"""SARIF 2.1.0, for code scanning. It quotes no source text."""

import json
import os
import re
from urllib.parse import quote

from xcomlint import __version__
from xcomlint.model.finding import Finding, severity_of
from xcomlint.model.span import Note, Span
from xcomlint.report.page import Page
from xcomlint.report.plain import relative
from xcomlint.rules import LintRule, all_rules

_DESCRIPTION_LENGTH = 1024  # GitHub's limit


def render(page: Page) -> str:
    rules = all_rules()
    indexes = {rule.code: index for index, rule in enumerate(rules)}
    driver = {"name": "xcomlint", "version": __version__, "rules": list(map(_rule, rules))}
    results = [
        _result(finding, indexes[finding.code], fingerprint)
        for finding, fingerprint in zip(page.findings, page.fingerprints(), strict=True)
    ]
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
        ],
    }
    return json.dumps(log, indent=2) + "\n"


def _rule(rule: LintRule) -> dict[str, object]:
    introduction = " ".join(rule.page.partition("\n\n")[0].split()) or rule.summary
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary[:_DESCRIPTION_LENGTH]},
        "fullDescription": {"text": introduction[:_DESCRIPTION_LENGTH]},
        "help": {"text": rule.page, "markdown": rule.page},
        "defaultConfiguration": {"level": severity_of(rule.code)},
    }


def _result(finding: Finding, rule_index: int, fingerprint: str) -> dict[str, object]:
    related = list(enumerate(dict.fromkeys(finding.related), 1))
    # GitHub shows a related location only where the message links to it.
    references = [f"[{_literal(note.text)}]({number})" for number, note in related]
    told = map(_literal, [finding.message, *finding.notes, finding.suggestion])
    result: dict[str, object] = {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": "\n".join([*told, *references])},
        "locations": [{"physicalLocation": _physical(finding.span)}],
        "partialFingerprints": {"xcomlint/v1": fingerprint},
    }
    if related:
        result["relatedLocations"] = [{"id": number, **_step(note)} for number, note in related]
    if finding.trail:
        steps = [
            *finding.trail,
            Note(finding.span, finding.label or finding.code),
            *finding.related,
        ]
        locations = [{"location": _step(note)} for note in steps]
        result["codeFlows"] = [{"threadFlows": [{"locations": locations}]}]
    return result


def _step(note: Note) -> dict[str, object]:
    return {"physicalLocation": _physical(note.span), "message": {"text": _literal(note.text)}}


def _physical(span: Span) -> dict[str, object]:
    return {
        "artifactLocation": {"uri": quote(os.fsencode(relative(os.path.realpath(span.path))))},
        "region": {
            "startLine": span.line,
            "startColumn": span.column,
            "endLine": span.end_line,
            "endColumn": span.end_column,
        },
    }


def _literal(text: str) -> str:
    """In a SARIF message, square brackets make a link and braces a placeholder."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")
