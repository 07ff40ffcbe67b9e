"""The report as one JSON value, from which its every format is made."""

from collections.abc import Callable, Iterable
from typing import Any

from maplint.results import FileResult, Json


def build(files: Iterable[FileResult], name: Callable[[str], str]) -> Json:
    """The rows are taken over, and the paths in them rewritten by `name`."""
    rows = [
        {
            "path": file.path,
            "status": "failed" if file.failure else "partial" if file.skipped else "analysed",
            "failure": file.failure,
            "skipped": list(file.skipped),
            "functions": [function.row for function in file.functions],
        }
        for file in files
    ]
    _rename(rows, name)
    return {"version": 1, "files": rows}


def _rename(value: list[Any] | Json, name: Callable[[str], str]) -> None:
    if isinstance(value, dict) and "path" in value:
        value["path"] = name(value["path"])
    for part in value.values() if isinstance(value, dict) else value:
        if part and type(part) in (dict, list):
            _rename(part, name)
