"""Converts findings to LSP diagnostics."""

from lsprotocol import types

from maplint.results import Diagnostic
from maplint.server.markup import label
from maplint.server.text import Locate

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


def diagnostic(finding: Diagnostic, locate: Locate) -> types.Diagnostic:
    related = [types.DiagnosticRelatedInformation(locate(place), label(text)) for place, text in finding.related]
    return types.Diagnostic(
        range=locate(finding.place).range,
        message=label(finding.message) + (f"\nhelp: {label(finding.help)}" if finding.help else ""),
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source="maplint",
        related_information=related or None,
    )
