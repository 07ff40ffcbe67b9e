"""Tells maplint's own output from any other file, by its content alone: a settings file may replace nothing else."""

import json
import re
from collections.abc import Collection

from maplint.output.diff import MARK

_COUNTS = re.compile(rb"[\d,]+ files?, [\d,]+ loops?, [\d,]+ kernels?(?::.*)?")
_FIRST_LINE = re.compile(
    rb".+:\d+:\d+: (?:(?:error|warning|note): .*\]|loop \S+ in \S+|kernel \S+|.+ was (?:left out|not read))"
    rb"|.+: not analysed|Left out: .* of the profile\..*|::(?:error|warning|notice) file=.*title=maplint .*"
)
_HTML = re.compile(rb"<!doctype html>\n(?:.*\n){1,9}<title>maplint report</title>\n")
_PATCH = (
    rb'--- "?a/.+\.(?:c|h|cl)["\t]?\n\+\+\+ "?b/.+\n((?:@@ -[\d,]+ \+[\d,]+ @@%b\n(?:(?!--- "?a/)[-+ \\].*\n)++)++)'
)
# Release 0.1.0 did not mark its patches, but each of its fixes changes a line with one of these.
_OLD_FIX = re.compile(rb"(?m)^[-+].*\b(?:for|while|omp|acc|restrict|(?:__)?local|\w*private|reduction|linear)\b")
_GITLAB_KEYS = ["description", "check_name", "fingerprint", "severity", "location"]


def is_own_output(data: bytes, rules: Collection[str]) -> bool:
    """In any format, of this release or an earlier one. An empty file is the patch of a run with nothing to fix."""
    return not data or bool(_HTML.match(data)) or _is_text(data) or _is_patch(data) or _is_json(data, rules)


def _is_text(data: bytes) -> bool:
    lines = re.sub(rb"\x1b\[[\d;]*m", b"", data).splitlines() or [b""]
    return bool(_COUNTS.fullmatch(lines[-1]) and (len(lines) == 1 or _FIRST_LINE.fullmatch(lines[0])))


def _is_patch(data: bytes) -> bool:
    if re.fullmatch(rb"(?:%b)++" % (_PATCH % MARK), data):
        return True
    unmarked = _PATCH % b""
    return bool(re.fullmatch(rb"(?:%b)++" % unmarked, data)) and all(map(_OLD_FIX.search, re.findall(unmarked, data)))


def _is_json(data: bytes, rules: Collection[str]) -> bool:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return False
    match document:
        case {"version": 1, "findings": list(), "totals": {"files": _, "loops": _, "kernels": _}}:
            return True
        case {"version": 1, "findings": list(rows), **rest} if not rest:  # a baseline
            return _all_have(rows, "path", "rule", "function", "code")
        case {"version": 1, "files": list(rows), **rest} if rows or rest.keys() <= {"coverage"}:
            return _all_have(rows, "path", "status", "skipped", "functions")
        case {"runs": [{"tool": {"driver": {"name": "maplint"}}}]}:
            return True
        case list(rows) if _all_have(rows, *_GITLAB_KEYS):
            return not rows or any(str(row["check_name"]) in rules for row in rows)
    return False


def _all_have(rows: list[object], *keys: str) -> bool:
    return all(isinstance(row, dict) and row.keys() >= {*keys} for row in rows)
