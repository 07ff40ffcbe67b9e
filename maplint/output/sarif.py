"""SARIF 2.1.0, as GitHub's code scanning reads it."""

import os
import re
from itertools import groupby
from urllib.parse import quote
from zlib import compress

from maplint import __version__
from maplint.output.escape import dump, plural, visible
from maplint.output.run import Run
from maplint.results import Diagnostic, Json, Patch, RuleInfo
from maplint.source import Place

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# GitHub refuses a file past these limits. It takes 1,000 locations in a result, but keeps only 100.
_LONGEST_DESCRIPTION = 1024
_MAX_RESULTS = 25_000
_MAX_LOCATIONS = 100
_MAX_GZIPPED_BYTES = 9_500_000  # of 10 MB; the upload action adds a hash to each result


def render(run: Run) -> str:
    results = [_result(each, run) for each in run.diagnostics[:_MAX_RESULTS]]
    text = _log(results, run)
    while results and len(text) > _MAX_GZIPPED_BYTES and (size := len(compress(text.encode()))) > _MAX_GZIPPED_BYTES:
        del results[len(results) * _MAX_GZIPPED_BYTES // size * 9 // 10 :]
        text = _log(results, run)
    if notice := _omission(results, run):
        run.notify(notice)
    return text


def _log(results: list[Json], run: Run) -> str:
    driver = {"name": "maplint", "version": __version__, "rules": [_rule(rule) for rule in run.rules.values()]}
    body: Json = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    if notice := _omission(results, run):
        notification = {"level": "warning", "message": {"text": notice}}
        body["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [notification]}]
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [body]})


def _omission(results: list[Json], run: Run) -> str:
    counts = f"{len(results):,} of {len(run.diagnostics):,}"
    notice = f"the SARIF holds the worst {counts} findings, as GitHub takes no more; --format json has them all"
    return notice if len(results) < len(run.diagnostics) else ""


def _rule(rule: RuleInfo) -> Json:
    opening = " ".join(" ".join(rule.page.split("\n\n")[:2]).split())
    return {
        "id": rule.name,
        "shortDescription": {"text": _braces(rule.summary)[:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": _braces(opening)[:_LONGEST_DESCRIPTION]},
        "help": {"text": _braces(rule.page), "markdown": _braces(rule.page)},
        "defaultConfiguration": {"level": rule.severity, "enabled": rule.default},
    }


def _result(diagnostic: Diagnostic, run: Run) -> Json:
    related = list(enumerate(diagnostic.related[: _MAX_LOCATIONS - 1], 1))
    # GitHub shows a related place only where the message links to it.
    links = [f"[{_link_text(message or 'here')}]({number})" for number, (_, message) in related]
    lines = [_text(diagnostic.message), *([f"Help: {_text(diagnostic.help)}"] if diagnostic.help else []), *links]
    if more := len(diagnostic.related) - len(related):
        lines.append(f"and {plural(more, 'more place')}")
    result = {
        "ruleId": diagnostic.rule,
        "ruleIndex": list(run.rules).index(diagnostic.rule),
        "level": diagnostic.severity,
        "message": {"text": "\n".join(lines)},
        "locations": [_location(diagnostic.place, run)],
        # Not `primaryLocationLineHash`: the upload action computes that, and warns of any other value.
        "partialFingerprints": {"maplint/v1": diagnostic.fingerprint},
        "relatedLocations": [
            {"id": number, **_location(place, run), "message": {"text": _text(message)}}
            for number, (place, message) in related
        ],
    }
    if diagnostic.fix:
        result["fixes"] = [_fix(fix, run) for fix in diagnostic.fixes]
    return result


def _fix(fix: Patch, run: Run) -> Json:
    assumes = f" (unsafe, assuming: {'; '.join(fix.assumes)})" if fix.assumes else ""
    changes = [
        {
            "artifactLocation": _artifact(path, run),
            "replacements": [
                {"deletedRegion": _region(place), "insertedContent": {"text": text}} for place, text in edits
            ],
        }
        for path, edits in groupby(fix.edits, key=lambda edit: edit[0].path)
    ]
    description = {"text": _text(fix.title + assumes)}
    return {"description": description, "artifactChanges": changes, "properties": {"safe": not fix.assumes}}


def _location(place: Place, run: Run) -> Json:
    return {"physicalLocation": {"artifactLocation": _artifact(place.path, run), "region": _region(place)}}


def _artifact(path: str, run: Run) -> Json:
    return {"uri": quote(os.fsencode(run.name(path)))}


def _region(place: Place) -> Json:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), place[1:], strict=True))


def _text(text: str) -> str:
    """A message with no placeholder in it, and no link: `a[i](1)` would be one."""
    return _link_text(text) if "](" in text else _braces(visible(text))


def _link_text(text: str) -> str:
    return re.sub(r"[\\\[\]]", r"\\\g<0>", _braces(visible(text)))


def _braces(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
