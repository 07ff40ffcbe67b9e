"""What the page is given: the report, the lines of the files that it points into, and the sums in words."""

from collections.abc import Callable, Iterator
from typing import Any

from maplint.output.escape import visible
from maplint.output.text import access_cost, cost_steps, uniformity
from maplint.results import Json
from maplint.source import Source


def page_data(report: Json, source: Callable[[str], Source]) -> Json:
    """The rows are taken over."""
    names = {each["path"] for each in report["files"] if each["functions"] or each["skipped"]}
    names.update(_paths([each["functions"] for each in report["files"]]), _paths(report["findings"]))
    for function in (function for file in report["files"] for function in file["functions"]):
        _put_in_words(function)
    return {**report, "sources": [[name, _lines(source(name))] for name in sorted(names)]}


def _put_in_words(function: Json) -> None:
    for loop in function["loops"]:
        if loop["cost"]:
            loop["cost"]["steps"] = list(cost_steps(loop["cost"]))
    if kernel := function.get("work_items"):
        for access in kernel["accesses"]:
            access["cost"] = access_cost(access)
        for row in (*kernel["branches"], *kernel["values"]):
            row["uniformity"] = uniformity(row)


def _paths(value: list[Any] | Json) -> Iterator[str]:
    pending = [value]
    while pending:
        part = pending.pop()
        if isinstance(part, dict) and "path" in part:
            yield part["path"]
        pending += [each for each in (part.values() if isinstance(part, dict) else part) if type(each) in (dict, list)]


def _lines(source: Source) -> list[str]:
    """Each character keeps its column, and none can turn the direction of the text."""
    lines = (source.line(number) for number in range(1, source.line_count + 1))
    return ["\t".join(map(visible, line.split("\t"))) for line in lines]
