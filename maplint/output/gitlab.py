"""GitLab's Code Quality report."""

from maplint.output.escape import dump, visible
from maplint.output.run import Run

_SEVERITIES = {"error": "critical", "warning": "major", "note": "info"}


def render(run: Run) -> str:
    rows = [
        {
            "description": visible(each.message + (f"; {each.help}" if each.help else "")),
            "check_name": each.rule,
            "fingerprint": each.fingerprint,
            "severity": _SEVERITIES[each.severity],
            "location": {
                "path": run.name(each.place.path),
                "lines": {"begin": each.place.line, "end": each.place.end_line},
            },
        }
        for each in run.diagnostics
    ]
    return dump(rows)
