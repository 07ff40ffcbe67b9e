"""Hover text for the access, the loop, the branch or the variable under the pointer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from maplint.output.text import access_cost, cost_lines, dependence_lines, reduced, shares, where
from maplint.results import Json
from maplint.server import rows
from maplint.server.document import Document
from maplint.server.markup import Block
from maplint.server.text import Point

_MAX_LISTED = 8


class Topic(NamedTuple):
    place: Json
    blocks: list[Block]


def topic(document: Document, point: Point) -> Topic | None:
    loops = [loop for function in document.rows for loop in function["loops"]]
    kernels = [function for function in document.rows if function["kernel"]]
    access = _access_topic(loops, kernels, point)
    variable = _variable_topic(kernels, document, point)
    if access:
        return Topic(access.place, access.blocks + (variable.blocks if variable else []))
    return variable or _control_topic(loops, kernels, point)


def _innermost(found: list[tuple[Json, Block]]) -> Topic | None:
    """The innermost of the rows that contain a point: those that start last, and then end first."""
    if not found:
        return None
    last = max(rows.start(row) for row, _ in found)
    place = min((row for row, _ in found if rows.start(row) == last), key=rows.end)
    blocks = [block for row, block in found if (rows.start(row), rows.end(row)) == (last, rows.end(place))]
    return Topic(place, [block for number, block in enumerate(blocks) if block not in blocks[:number]][:_MAX_LISTED])


def _access_topic(loops: list[Json], kernels: list[Json], point: Point) -> Topic | None:
    found = [
        (access, Block(_title(access, kernel["work_items"], f"kernel `{kernel['name']}`"), [*_across_lanes(access)]))
        for kernel in kernels
        for access in kernel["work_items"]["accesses"]
        if rows.holds(access, point)
    ]
    found += [
        (access, Block(_title(access, loop, f"loop `{loop['site']}`"), [*_along_loop(access, loop["line_bytes"])]))
        for loop in loops
        for access in loop["accesses"]
        if rows.holds(access, point)
    ]
    return _innermost(found)


def _title(access: Json, owner: Json, name: str) -> str:
    """The read and the write of `a[i] += x` get one title, and so one block if all else is the same."""
    twins = [each for each in owner["accesses"] if all(each[key] == access[key] for key in ("line", "column", "text"))]
    modes = " and ".join(sorted({each["mode"] for each in twins}))
    return f"`{access['text']}`: {modes} in {name}" + "".join(f", through `{each}`" for each in access["via"])


def _movement(access: Json, between: str) -> Iterator[str]:
    yield f"pattern: {access['pattern']}"
    if access["stride_bytes"]:
        elements = f"`{access['stride']}` in elements, " if access["stride"] else ""
        yield f"stride: {elements}`{access['stride_bytes']}` in bytes, {between}"
    elif access["usual_stride"]:
        yield f"stride: `{access['usual_stride']}` in elements except at the edges, {between}"


def _along_loop(access: Json, line_bytes: int) -> Iterator[str]:
    yield from _movement(access, "from one iteration to the next")
    yield f"alignment: {access['alignment']}"
    if access["pattern"] != "unknown":
        yield f"cache lines of {line_bytes} bytes: {_lines(access, line_bytes)}"
    if access["masked"]:
        yield "masked: only some iterations run it"


def _lines(access: Json, line_bytes: int) -> str:
    step, size = access["step_bytes"], access["size"]
    if step is None:
        return "up to a new one in each iteration"
    if step == 0:
        return "the same in every iteration"
    step = abs(step)
    rate = f"a new one every {line_bytes / step:.3g} iterations" if step < line_bytes else "new in each iteration"
    used = min(1, size / min(step, line_bytes)) if size else None
    return rate + (f"; this access uses {used:.0%} of their bytes" if used else "")


def _across_lanes(access: Json) -> Iterator[str]:
    yield from _movement(access, "between neighbouring work-items")
    lanes = f" for {access['transactions']['lanes']} work-items" if access["transactions"] else ""
    cost = access_cost(access)
    yield f"{access['space']} memory{lanes}" + f": {cost}" * bool(cost)
    if access["divergent_control"]:
        yield "only part of a work-group may run it"


def _control_topic(loops: list[Json], kernels: list[Json], point: Point) -> Topic | None:
    found = [
        (branch, Block(f"`{branch['keyword']}` in kernel `{kernel['name']}`: {_verdict(branch)}", [*_why(branch)]))
        for kernel in kernels
        for branch in kernel["work_items"]["branches"]
        if rows.holds(branch, point)
    ]
    return _innermost(found + [(loop, _loop(loop)) for loop in loops if rows.holds(loop, point)])


def _loop(loop: Json) -> Block:
    points = [f"trip count: `{loop['trip_count']}`" if loop["trip_count"] else "trip count: unknown"]
    if loop["accesses"]:
        points.append(f"strides: {shares(loop['strides'])}")
    dependences = [": ".join(map(str.strip, dependence_lines(each))) for each in loop["dependences"]]
    points += _first_few(dependences) or ["no dependences"]
    points += (f"reduction of `{reduced(each)}` by `{each['operator']}`" for each in loop["reductions"])
    if (loop["max_safe_length"] or 0) > 1:
        points.append(f"at most {loop['max_safe_length']} iterations may run as one")
    points += (f"assumes: {each}" for each in loop["assumes"])
    verdict = f"vectorizable: {loop['vectorizable']}" if loop["vectorizable"] else "has loops inside"
    cost = [*cost_lines(loop["cost"], loop["cpu"])] if loop["cost"] else []
    return Block(f"loop `{loop['site']}`, {verdict}", points, cost)


def _variable_topic(kernels: list[Json], document: Document, point: Point) -> Topic | None:
    """Where a name is assigned, that value. Elsewhere, each value that its function gives it."""
    number, source = point[0], document.text.source
    tokens = source.tokens.tokenize(source.offset(number, 1), source.offset(number + 1, 1))
    at = next((at for at, each in enumerate(tokens) if each.start <= source.offset(*point) < each.end), None)
    if at is None or (at and tokens[at - 1].text in (".", "->")):
        return None
    word = tokens[at]
    place = source.place(word.start, word.end)._asdict()
    del place["path"]
    function = next((lines for lines in document.findings.last.extents.values() if number in lines), range(0))
    blocks: list[Block] = []
    for kernel in kernels:
        values = [each for each in rows.here(kernel["work_items"]["values"]) if each["name"] == word.text]
        nearby = [each for each in values if each["line"] in function]
        assigned = [each for each in nearby if rows.start(each) == rows.start(place)]
        blocks += (_value(value, kernel, point) for value in assigned or nearby)
    return Topic(place, blocks[:_MAX_LISTED]) if blocks else None


def _value(value: Json, kernel: Json, point: Point) -> Block:
    points = [*_why(value)]
    if value["divergent"] and value["dimensions"]:
        points.append(f"it may vary in dimension {' and '.join(map(str, value['dimensions']))}")
    if value["divergent"] and value["stride"]:
        points.append(f"stride: `{value['stride']}`, between neighbouring work-items")
    verdict = _verdict(value)
    if uses := value["divergent_uses"]:
        verdict += ", but divergent here" * any(rows.holds(use, point) for use in uses)
        points.append(f"it is read at {', '.join(map(where, uses))}, after a loop that they leave at different times")
    return Block(f"`{value['name']}` as set on line {value['line']}, in kernel `{kernel['name']}`: {verdict}", points)


def _verdict(row: Json) -> str:
    return "divergent" if row["divergent"] else "uniform"


def _why(row: Json) -> Iterator[str]:
    if row["divergent"]:
        yield from _first_few([f"{step['reason']} ({where(step)})" for step in row["chain"]])
    else:
        same = "go the same way" if "keyword" in row else "get the same value"
        yield f"the work-items of a group that get here together all {same}"


def _first_few(points: Sequence[str]) -> list[str]:
    more = len(points) - _MAX_LISTED
    return [*points[:_MAX_LISTED], *([f"and {more} more"] if more > 0 else [])]
