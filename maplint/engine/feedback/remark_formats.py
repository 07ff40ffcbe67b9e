"""Reads what clang's and gcc's loop vectorizers decided. A remark's `path` is still as the compiler spells it."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from maplint.project.errors import UsageError
from maplint.results import Remark

_GCC_LINE = re.compile(r"(?m)^(.+?):(\d+):(\d+): (optimized|missed|note): +(.*)")
_VECTORIZED, _SCALAR = "loop vectorized", "couldn't vectorize loop"
_MAX_REASONS = 2

_Position = tuple[str, int, int]


def parse(text: str) -> list[Remark]:
    if re.search(r"(?m)^--- !\w", text):
        return list(_clang(text))
    if re.match(r"\s*\[\s*\{", text):
        return list(_gcc(_gcc_record(json.loads(text)[2])))
    if rows := _GCC_LINE.findall(text):
        return list(_gcc(((file, int(line), int(column)), message) for file, line, column, _, message in rows))
    if text.strip():
        raise UsageError(
            "not a compiler's record; pass what -fsave-optimization-record writes, or gcc's -fopt-info-vec-all=FILE"
        )
    return []  # what a source without loops gives


def _clang(text: str) -> Iterator[Remark]:
    """The analyses of a loop, which may point into its body, come before the verdict."""
    reasons: list[str] = []
    for kind, record in _clang_records(text):
        message = "".join(value for each in record.get("Args", ()) for value in each.values() if isinstance(value, str))
        reason = message.partition("loop not vectorized: ")[2] or message
        if kind.startswith("Analysis"):
            reasons.append(reason)
            continue
        if kind == "Missed" and record["Name"] != "MissedDetails":
            reasons.append(reason)
        if place := record.get("DebugLoc"):
            is_vector = kind == "Passed" and record["Name"] == "Vectorized"  # it may be only interleaved
            why = "" if is_vector else ", and ".join(list(dict.fromkeys(reasons))[:_MAX_REASONS])
            yield Remark(place["File"], int(place["Line"]), int(place["Column"]), "clang", is_vector, why)
        reasons = []


def _clang_records(text: str) -> Iterator[tuple[str, Any]]:
    """Those of the loop vectorizer. The rest, which is most, is not parsed."""
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # it makes only strings, lists and mappings
    for document in re.split(r"(?m)^--- !", text)[1:]:
        if re.search(r"(?m)^Pass: +'?loop-vectorize'?$", document):
            kind, _, body = document.partition("\n")
            try:
                yield kind.strip(), yaml.load(body, loader)
            except yaml.YAMLError as error:
                raise UsageError(f"not valid YAML: {' '.join(str(error).split())}") from error


def _gcc_record(records: list[Any]) -> Iterator[tuple[_Position, str]]:
    """The messages that `-fopt-info-vec` would print, and in its order: the record has a reason before its verdict."""
    last: tuple[_Position, str] | None = None
    for record in records:
        if place := record.get("location"):
            parts = (each if isinstance(each, str) else _operand(each) for each in record["message"])
            found = (place["file"], int(place["line"]), int(place["column"])), "".join(parts).strip().split("\n")[0]
            if found[1].startswith((_VECTORIZED, _SCALAR)):
                yield found
                yield last or (found[0], "")
                last = None
            elif record["kind"] == "failure":
                last = found


def _operand(item: dict[str, Any]) -> str:
    return str(item.get("expr") or item.get("stmt") or item.get("symtab_node") or "")


def _gcc(messages: Iterable[tuple[_Position, str]]) -> Iterator[Remark]:
    listed = list(messages)
    for (position, message), (_, following) in zip(listed, [*listed[1:], (None, "")], strict=False):
        if message.startswith(_VECTORIZED):
            yield Remark(*position, "gcc", True, "")
        elif message.startswith(_SCALAR):
            # What follows a colon is a statement in gcc's own names.
            reason = following.removeprefix("not vectorized:").strip().partition(": ")[0].rstrip(".:")
            yield Remark(*position, "gcc", False, "" if following.startswith((_VECTORIZED, _SCALAR)) else reason)
