"""The report as one JSON value, from which its every format is made."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from maplint.results import Coverage, FileResult, Json, Unread

_NESTING = frozenset((dict, list))


def build(files: Iterable[FileResult], coverage: Coverage, name: Callable[[str], str]) -> Json:
    """The rows are taken over, and the paths in them rewritten by `name`."""
    rows = [
        {
            "path": file.path,
            "status": "failed" if file.failure else "partial" if file.skipped or _lacks_much(file) else "analysed",
            "failure": file.failure,
            "skipped": list(file.skipped),
            "unread": [_unread_row(each) for each in file.unread if not each.skipped],
            "functions": [row for function in file.functions for row in function.rows],
        }
        for file in files
    ]
    for row in rows_with_path(rows):
        row["path"] = name(row["path"])
    return {"version": 1, "files": rows, "coverage": coverage._asdict()}


def _lacks_much(file: FileResult) -> bool:
    return any(each.kind != "loop" for each in file.unread)


def _unread_row(site: Unread) -> Json:
    line, column = site.head or (site.line, site.column)
    place = {"line": line, "column": column, "end_line": line, "end_column": column}
    return {"kind": site.kind, "name": site.name, **place, "reason": site.reason, "remedy": site.help}


def rows_with_path(value: list[Any] | Json) -> Iterator[Json]:
    """At any depth. Rows may be shared, and each comes once."""
    parts, seen = [value], set()
    for part in parts:
        for each in part.values() if isinstance(part, dict) else part:
            if type(each) in _NESTING and id(each) not in seen:
                seen.add(id(each))
                parts.append(each)
    return (part for part in parts if isinstance(part, dict) and "path" in part)
