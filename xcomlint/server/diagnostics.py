"""Findings as the editor shows them."""

from lsprotocol import types as lsp

from xcomlint.model.finding import Finding, Severity
from xcomlint.server.documents import Positions

_SEVERITIES = {
    Severity.ERROR: lsp.DiagnosticSeverity.Error,
    Severity.WARNING: lsp.DiagnosticSeverity.Warning,
}


def diagnostic(finding: Finding, positions: Positions) -> lsp.Diagnostic:
    related = [
        lsp.DiagnosticRelatedInformation(positions.location(note.span), note.text)
        for note in finding.trail + finding.related
    ]
    return lsp.Diagnostic(
        range=positions.range(finding.span),
        message="\n".join([finding.message, *finding.notes, f"help: {finding.suggestion}"]),
        severity=_SEVERITIES[finding.severity],
        code=finding.code,
        source="xcomlint",
        related_information=related or None,
    )
