"""The report, for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from maplint.output.escape import inert, paint, plural, visible
from maplint.output.lines import unread
from maplint.results import COLD, Coverage, Json

_WIDEST_CELL = 60


def render(report: Json, color: bool = False) -> str:
    is_narrowed = "findings" in report
    blocks = _by_share([block for file in report["files"] for block in _file(file)], keep_cold=is_narrowed)
    if is_narrowed and report["coverage"]["loops"] + report["coverage"]["kernels"]:
        blocks += list(map(_finding, report["findings"])) or [["There is no finding here."]]
    coverage = Coverage(**report["coverage"])
    counts = plural(len(report["files"]), "file"), plural(coverage.loops, "loop"), plural(coverage.kernels, "kernel")
    summary = ": ".join(filter(None, [", ".join(counts), unread(coverage)]))
    texts = ["\n  ".join([paint(visible(title), "bold", color), *map(visible, rest)]) for title, *rest in blocks]
    return inert("\n\n".join([*texts, summary]) + "\n")


class _Block(NamedTuple):
    lines: list[str]
    share: float | None = None  # of the profile, in a loop
    nest_share: float = 0  # the same for the outermost loop around it


def _by_share(blocks: list[_Block], keep_cold: bool) -> list[list[str]]:
    """With a profile, the hottest nest comes first, and cold loops are only counted."""
    kept = [each for each in blocks if keep_cold or each.share is None or each.share >= COLD]
    ranked = [each.lines for each in sorted(kept, key=lambda each: -each.nest_share)]
    if cold := len(blocks) - len(kept):
        ranked.append(
            [f"Left out: {plural(cold, 'loop')} with less than {COLD:.0%} of the profile. FILE:LINE shows one."]
        )
    return ranked


def _finding(row: Json) -> list[str]:
    title = f"{where(row)}: {row['severity']}: {row['message']} [{row['rule']}]"
    fix = row["fix"] and f"{'fix' if row['fix']['safe'] else 'unsafe fix'}: {row['fix']['title']}"
    return [title, *filter(None, [row["help"] and f"help: {row['help']}", fix])]


def _file(file: Json) -> Iterator[_Block]:
    yield from map(_Block, _left_out(file))
    path = file["path"]
    for function in file["functions"]:
        name = function["name"] + f" with {' '.join(function.get('variant', ()))}" * bool(function.get("variant"))
        if function["kernel"]:
            yield _Block([f"{path}:{where(function)}: kernel {name}", *_kernel(function["work_items"])])
        for loop in function["loops"]:
            place = where(loop) if "path" in loop else f"{path}:{where(loop)}"
            around = [each for each in function["loops"] if _holds(each, loop)]
            lines = [f"{place}: loop {loop['site']} in {name}", *_loop(loop), *_measured(loop, around)]
            yield _Block(lines, loop["share"], max(each["share"] or 0 for each in (loop, *around)))


def _holds(outer: Json, loop: Json) -> bool:
    extent, start = outer["extent"], (loop["line"], loop["column"])
    return outer["depth"] < loop["depth"] and (
        (extent["line"], extent["column"]) <= start <= (extent["end_line"], extent["end_column"])
    )


def _measured(loop: Json, around: Sequence[Json]) -> Iterator[str]:
    if loop["compiler"]:
        yield from _labelled("compiler", [": ".join(filter(None, [loop["compiler"], loop["compiler_reason"]]))])
    yield from _labelled("findings", [", ".join(loop["rules"])] if loop["rules"] else [])
    if loop["share"] is None:
        return
    lines = [f"{loop['share']:.1%} of the profile"]
    # A short loop inside one that has a bound is judged as part of that.
    is_judged = loop["bound"] and not any(each["bound"] for each in around)
    if is_judged and loop["share"] >= COLD:
        bound = f"by the estimate it is bound by {loop['bound']}"
        is_improvable = any(each["improvable"] for each in (loop, *around))
        lines.append(bound if is_improvable else f"hot, with nothing to improve that maplint knows of; {bound}")
    yield from _labelled("share", lines)


def _left_out(file: Json) -> Iterator[list[str]]:
    path = file["path"]
    if file["failure"]:
        yield [f"{path}: not analysed", file["failure"]]
    for row in file["skipped"]:
        yield [f"{path}:{where(row)}: `{row['name']}` was left out", *filter(None, [row["reason"], row["remedy"]])]
    for row in file["unread"]:
        what = f"{row['kind']} `{row['name']}`" if row["name"] else f"a {row['kind']}"
        yield [f"{path}:{where(row)}: {what} was not read", row["reason"], row["remedy"]]


def _loop(loop: Json) -> Iterator[str]:
    yield f"depth {loop['depth']}, trip count {loop['trip_count'] or 'unknown'}"
    yield from _labelled("strides", [shares(loop["strides"])] if loop["accesses"] else [])
    yield from _labelled(
        "dependences", [line for each in loop["dependences"] for line in dependence_lines(each)] or ["none"]
    )
    yield from _labelled("reductions", [f"`{reduced(each)}` ({each['operator']})" for each in loop["reductions"]])
    if verdict := loop["vectorizable"]:
        limited = loop["max_safe_length"] and loop["max_safe_length"] > 1
        yield from _labelled("vectorizable", [verdict + f", at most {loop['max_safe_length']} at once" * bool(limited)])
    yield from _labelled("assumes", loop["assumes"])
    yield from _labelled("flags", [f"assumed: {loop['assumed_flags']}"] if verdict and loop["assumed_flags"] else [])
    yield from _accesses(loop["accesses"], ("alignment", "masked"))
    if loop["cost"]:
        yield from cost_lines(loop["cost"], loop["cpu"])
    yield from _held_back(loop)


def _held_back(subject: Json) -> Iterator[str]:
    for row in subject["held_back"]:
        yield from _labelled("held back", [f"{row['rule']} at {where(row)}: {row['message']}", row["reason"]])


def reduced(reduction: Json) -> str:
    return str(reduction["update"]["text"] if reduction["in_memory"] else reduction["variable"])


def dependence_lines(row: Json) -> Iterator[str]:
    distance = f", distance {row['distance']}" if row["distance"] is not None else ""
    source, sink = (f"`{row[end]['text']}` at {where(row[end])}" for end in ("source", "sink"))
    on = f"on `{row['name']}`" if row["name"] else "through a call"
    yield f"{row['kind']} {on}, {row['certainty']}{distance}: from {source} to {sink}"
    if row["witness"]:
        yield f"  {row['witness']}"


def cost_lines(cost: Json, cpu: str) -> Iterator[str]:
    """The sum behind a speed-up, with every figure that is needed to redo it."""
    items = [[item["what"], *(_number(item[key]) for key in ("count", "scalar", "vector"))] for item in cost["items"]]
    heading = [f"cycles an iteration, on {cpu}", "count", "scalar", "vector"]
    yield from _table([heading, *items, ["sum", "", _number(cost["scalar_cost"]), _number(cost["vector_cost"])]])
    for label, step in cost_steps(cost):
        yield from _labelled(label, [step])


def cost_steps(cost: Json) -> Iterator[tuple[str, str]]:
    """From the cycles of an iteration to the speed-up."""
    length, trips, vectors, remainder = (cost[key] for key in ("vector_length", "trip_count", "vectors", "remainder"))
    scalar, vector, overhead, scalar_total, vector_total = (
        _number(cost[key]) for key in ("scalar_cost", "vector_cost", "overhead", "scalar_total", "vector_total")
    )
    assumed = " (assumed)" * cost["trip_count_assumed"]
    yield "iterations", f"{trips}{assumed} = {vectors} vectors of {length} + {remainder} left over"
    yield "scalar loop", f"{trips} x {scalar} = {scalar_total}"
    parts = f"{overhead} set-up + {vectors} x {length} x {vector} + {remainder} x {scalar}"
    yield "vector loop", f"{parts} = {vector_total}"
    pays = f"pays from {cost['pays_from']} iterations" if cost["pays_from"] else "never pays"
    yield "speed-up", f"{scalar_total} / {vector_total} = {cost['speedup']:.2f}; vectorizing {pays}"


def _kernel(kernel: Json) -> Iterator[str]:
    yield f"on {kernel['device']}, " + ("work-items may diverge" if kernel["has_divergence"] else "all is uniform")
    yield from _labelled("strides", [shares(kernel["strides"])] if kernel["accesses"] else [])
    accesses = [
        {**row, "control": "divergent" if row["divergent_control"] else "uniform", "cost": access_cost(row)}
        for row in kernel["accesses"]
    ]
    yield from _accesses(accesses, ("space", "control", "cost"))
    branches = [[where(row), row["keyword"], uniformity(row)] for row in kernel["branches"]]
    yield from _table([["place", "branch", "uniformity"], *branches])
    values = [[where(row), row["name"], uniformity(row)] for row in kernel["values"]]
    yield from _table([["place", "value", "uniformity"], *values])
    yield from _held_back(kernel)


def access_cost(row: Json) -> str:
    if moved := row["transactions"]:
        about = "about " * moved["estimated"]
        return f"{about}{plural(moved['needed'], 'transaction')} of {moved['size']} B, {moved['fewest']} at best"
    if banks := row["banks"]:
        return f"{banks['ways']}-way bank conflict" if banks["ways"] > 1 else "no bank conflict"
    return ""


def uniformity(row: Json) -> str:
    if not row["divergent"]:
        uses = ", ".join(map(where, row.get("divergent_uses", ())))
        return f"uniform, but divergent where read at {uses}" if uses else "uniform"
    text = "divergent"
    if dimensions := row.get("dimensions"):
        text += f" in dimension{'s' * (len(dimensions) > 1)} {', '.join(map(str, dimensions))}"
    if row.get("stride"):
        text += f", stride {row['stride']}"
    # The earlier links of the chain are in the rows of the values that it runs through.
    reasons = ", so ".join(step["reason"] for step in row["chain"][-2:])
    return f"{text}: {reasons}" if reasons else text


def _accesses(rows: Sequence[Json], columns: Sequence[str]) -> Iterator[str]:
    def cells(row: Json) -> list[str]:
        stride = row["stride"] or (f"{row['stride_bytes']} bytes" if row["stride_bytes"] else "")
        stride = stride or (f"usually {row['usual_stride']}" if row["usual_stride"] else "")
        text = row["text"] if len(row["text"]) <= _WIDEST_CELL else row["text"][: _WIDEST_CELL - 3] + "..."
        common = [str(row["id"]), where(row), text, row["mode"], row["name"] or "", row["pattern"], stride]
        return [*common, *("yes" if row[key] is True else row[key] or "" for key in columns), " > ".join(row["via"])]

    heading = ["id", "place", "access", "mode", "variable", "pattern", "stride", *columns, "function"]
    return _table([heading, *map(cells, rows)])


def shares(strides: Json) -> str:
    total = sum(strides.values())
    always = ("unit", "constant", "variable")
    names = [*always, *(name for name in strides if name not in always and strides[name])]
    return ", ".join(f"{strides[name] / total:.0%} {name}" for name in names)


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first row is the heading. A column with nothing under it is left out."""
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()


def _labelled(label: str, lines: Iterable[str]) -> Iterator[str]:
    return (f"{'' if number else label + ':':<14}{line}" for number, line in enumerate(lines))


def where(place: Json) -> str:
    return f"{place['path'] + ':' if 'path' in place else ''}{place['line']}:{place['column']}"


def _number(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".")
