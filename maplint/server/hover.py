"""Hover text for the access, the loop, the branch or the variable under the pointer.

An editor may show only the first few lines, so each block's title is its conclusion.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from maplint.output.text import access_cost, cost_lines, dependence_lines, reduced, where
from maplint.results import Diagnostic, Json
from maplint.server import rows, verdicts
from maplint.server.document import Document
from maplint.server.markup import Block
from maplint.server.races import Races
from maplint.server.text import Point

_MAX_LISTED = 8
_PATTERNS = {
    "uniform": "at one address",
    "unit": "contiguous",
    "constant": "strided",
    "gather": "a gather",
    "irregular": "irregular",
    "unknown": "of no known pattern",
}


class Topic(NamedTuple):
    place: Json
    blocks: list[Block]


def topic(document: Document, point: Point, findings: Iterable[Diagnostic]) -> Topic | None:
    kernels = [function for function in document.rows if function["kernel"]]
    access = _access_topic(document.rows, point)
    variable = _variable_topic(kernels, document, point)
    if access:
        return Topic(access.place, access.blocks + (variable.blocks if variable else []))
    return variable or _control_topic(document.rows, point, Races(findings, document.path))


def _innermost(found: list[tuple[Json, Block]]) -> Topic | None:
    """The innermost of the rows that contain a point: those that start last, and then end first."""
    if not found:
        return None
    last = max(rows.start(row) for row, _ in found)
    place = min((row for row, _ in found if rows.start(row) == last), key=rows.end)
    blocks = [block for row, block in found if (rows.start(row), rows.end(row)) == (last, rows.end(place))]
    return Topic(place, _each_once(blocks))


def _each_once(blocks: Iterable[Block]) -> list[Block]:
    """Blocks with one conclusion become one. A point that does not hold for all of them names its context."""
    alike: dict[object, list[Block]] = defaultdict(list)
    for block in blocks:
        alike[block.title, *block.table].append(block)

    def joined(group: list[Block]) -> Block:
        shared = set(group[0].points).intersection(*(each.points for each in group))
        points = (point if point in shared else f"{point} ({each.context})" for each in group for point in each.points)
        contexts = _first_few(list(dict.fromkeys(each.context for each in group)))
        return group[0]._replace(points=list(dict.fromkeys(points)), context="; ".join(contexts))

    return [joined(group) for group in list(alike.values())[:_MAX_LISTED]]


def _access_topic(functions: list[Json], point: Point) -> Topic | None:
    found = [
        (access, _across_lanes(access)._replace(context=_context(access, work, f"kernel `{function['name']}`")))
        for function in functions
        if (work := function.get("work_items"))
        for access in work["accesses"]
        if rows.holds(access, point)
    ]
    # What a kernel shows of an access says more than its stride in a loop of one work-item.
    in_kernels = {rows.start(access) for access, _ in found}
    for function in functions:
        for loop in function["loops"]:
            for access in (each for each in loop["accesses"] if rows.holds(each, point)):
                if rows.start(access) not in in_kernels:
                    block = _along_loop(access, None if function["opencl"] else loop["line_bytes"])
                    found.append((access, block._replace(context=_context(access, loop, f"loop `{loop['site']}`"))))
    return _innermost(found)


def _context(access: Json, owner: Json, name: str) -> str:
    """The read and the write of `a[i] += x` get one context, and so one block if all else is the same."""
    twins = [each for each in owner["accesses"] if all(each[key] == access[key] for key in ("line", "column", "text"))]
    modes = " and ".join(sorted({each["mode"] for each in twins}))
    return f"{modes} in {name}" + "".join(f", through `{each}`" for each in access["via"])


def _pattern(access: Json) -> str:
    if access["pattern"] == "gather" and access["mode"] == "write":
        return "a scatter"
    return _PATTERNS[access["pattern"]]


def _stride(access: Json, between: str) -> Iterator[str]:
    if access["stride_bytes"] and access["pattern"] != "uniform":
        elements = f"`{access['stride']}` in elements, " if access["stride"] else ""
        yield f"stride: {elements}`{access['stride_bytes']}` in bytes, {between}"
    elif access["usual_stride"]:
        yield f"stride: `{access['usual_stride']}` in elements except at the edges, {between}"


def _along_loop(access: Json, line_bytes: int | None) -> Block:
    """`line_bytes` is None where the code does not run on a CPU."""
    title, points = f"`{access['text']}` is {_pattern(access)}", [*_stride(access, "from one iteration to the next")]
    if line_bytes:
        if access["pattern"] not in ("unknown", "uniform"):
            title += f": {_lines(access, line_bytes)}"
        points += f"alignment: {access['alignment']}", f"a cache line has {line_bytes} bytes"
    return Block(title, points + ["only some iterations run it"] * access["masked"])


def _lines(access: Json, line_bytes: int) -> str:
    step, size = abs(access["step_bytes"] or 0), access["size"]
    if not step:
        return "up to a new cache line in each iteration"
    rate = f"every {line_bytes / step:.3g} iterations" if step < line_bytes else "in each iteration"
    used = min(1, size / min(step, line_bytes)) if size else 1
    return f"a new cache line {rate}" + f", of which it uses {used:.0%}" * (used < 1)


def _across_lanes(access: Json) -> Block:
    cost, text = access_cost(access), access["text"]
    if moved := access["transactions"]:
        verdict = "uncoalesced" if verdicts.is_uncoalesced(access) else "coalesced"
        title = f"`{text}` is {'probably ' * moved['estimated']}{verdict}: {cost}, for {moved['lanes']} work-items"
    else:
        title = f"`{text}` has {'a ' * (access['banks']['ways'] > 1)}{cost}" if cost else f"`{text}`"
    pattern = f"{_pattern(access)} across work-items, in {access['space']} memory"
    points = [pattern, *_stride(access, "between neighbouring work-items")]
    if not cost:
        title += f" is {points.pop(0)}"
    return Block(title, points + ["only part of a work-group may run it"] * access["divergent_control"])


def _control_topic(functions: list[Json], point: Point, races: Races) -> Topic | None:
    found = [
        (branch, Block(f"this `{branch['keyword']}` is {_verdict(branch)}", [*_why(branch)], context=_inside(function)))
        for function in functions
        if function["kernel"]
        for branch in function["work_items"]["branches"]
        if rows.holds(branch, point)
    ]
    for function in functions:
        for loop in (each for each in function["loops"] if rows.holds(each, point)):
            if not function["opencl"]:
                block = _loop(loop, races.of_loop(loop, function["loops"]), races.touch(loop))
                found.append((loop, block._replace(context=f"loop `{loop['site']}`")))
            else:
                trips = f"`{loop['trip_count']}`" if loop["trip_count"] else "an unknown number of"
                found.append((loop, Block(f"a work-item runs {trips} iterations", context=f"loop `{loop['site']}`")))
    return _innermost(found)


def _inside(kernel: Json) -> str:
    return f"in kernel `{kernel['name']}`"


def _loop(loop: Json, races: list[str], has_race: bool) -> Block:
    """With a race, no gain is promised: the loop must be made right first."""
    points = _first_few([": ".join(map(str.strip, dependence_lines(each))) for each in loop["dependences"]])
    points += ["no dependences"] * (not points and not has_race)
    points += verdicts.patterns(loop["strides"])
    points.append(f"trip count: `{loop['trip_count']}`" if loop["trip_count"] else "trip count: unknown")
    points += (f"reduction of `{reduced(each)}` by `{each['operator']}`" for each in loop["reductions"])
    if has_race:
        return Block("; ".join(races) or "an access in this loop is part of a race", points)
    if (loop["max_safe_length"] or 0) > 1:
        points.append(f"at most {loop['max_safe_length']} iterations may run as one")
    points += (f"assumes: {each}" for each in loop["assumes"])
    return Block(verdicts.vectorizing(loop), points, [*cost_lines(loop["cost"], loop["cpu"])] if loop["cost"] else [])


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
    return Topic(place, _each_once(blocks)) if blocks else None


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
    return Block(
        f"`{value['name']}` is {verdict}", points, context=f"as set on line {value['line']}, {_inside(kernel)}"
    )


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
