"""The findings as JSON."""

from maplint.output.escape import dump
from maplint.output.run import Run
from maplint.results import Diagnostic, Json
from maplint.source import Place


def render(run: Run) -> str:
    counts = {"totals": run.totals._asdict(), "coverage": run.coverage._asdict()}
    return dump({"version": 1, "findings": findings(run), **counts})


def findings(run: Run) -> list[Json]:
    return [_finding(each, run) for each in run.diagnostics]


def _finding(diagnostic: Diagnostic, run: Run) -> Json:
    def at(place: Place) -> Json:
        return {**place._asdict(), "path": run.name(place.path)}

    fix = next(iter(diagnostic.fixes), None)
    return {
        "rule": diagnostic.rule,
        "severity": diagnostic.severity,
        **at(diagnostic.place),
        "message": diagnostic.message,
        "help": diagnostic.help,
        "gain": diagnostic.gain,
        "share": diagnostic.share,
        "variant": list(diagnostic.variant),
        "fingerprint": diagnostic.fingerprint,
        "related": [{**at(place), "message": message} for place, message in diagnostic.related],
        "parts": [_finding(each, run) for each in diagnostic.parts],
        "fix": fix
        and {
            "title": fix.title,
            "safe": not fix.assumes,
            "assumes": fix.assumes,
            "flag": fix.flag or None,
            "edits": [{**at(place), "text": text} for place, text in fix.edits],
        },
    }
