"""Neighbouring work-items touch global memory far apart, so a warp needs many transactions where a few would do.

    __kernel void brighten(__global float *image, int width) {
        int row = get_global_id(0), column = get_global_id(1);
        image[row * width + column] += 1;
    }

Work-items that are neighbours in dimension 0 run together, so let that dimension run along the rows:

    __kernel void brighten(__global float *image, int width) {
        int column = get_global_id(0), row = get_global_id(1);
        image[row * width + column] += 1;
    }

Accesses that move together are judged together, on the `--device` chosen. A gather is a note, since the data decides
what it costs; so is an access that a few work-items of each group make once. A store by one work-item of each group,
and one channel of a small pixel, get no finding.
"""

from collections.abc import Iterator

from maplint.api import Finding, Indirection, Kernel, Pattern, Severity, Spread, rule
from maplint_rules._pixels import is_pixel
from maplint_rules._words import distance, others

_WASTE = 2  # times the fewest transactions: more than this is reported
_SMALL_TABLE = 16_384  # bytes, which stay in cache


@rule("uncoalesced-access", Severity.WARNING)
def check(kernel: Kernel) -> Iterator[Finding]:
    causes: dict[object, list[Spread]] = {}
    for spread in filter(_is_wasteful, kernel.spreads):
        group = spread.group
        cause = spread.swap_with or spread.run or group.index or group.stride
        causes.setdefault(cause, []).append(spread)
    for spreads in causes.values():
        spread, accesses = spreads[0], [access for each in spreads for access in each.group.accesses]
        cost, index = spread.transactions, spread.group.index
        impact = sum(each.weight * (each.transactions.needed - each.transactions.fewest) for each in spreads)
        bill = (
            f"{cost.lanes} work-items need {'up to ' * cost.estimated}{cost.needed} transactions where "
            f"{cost.fewest} would do"
        )
        if spread.group.stride.pattern is Pattern.GATHER:
            source = f"`{index.text}`" if index else "data"
            message, severity = f"`{accesses[0].text}` takes its address from {source}, so {bill}", Severity.NOTE
            advice = "order the indices or the data so that neighbouring work-items stay near each other"
        else:
            stride = spread.group.stride
            apart = f"is {distance(accesses[0])} apart" if stride.bytes or stride.usual else "is scattered"
            message = f"`{accesses[0].text}` {apart} in neighbouring work-items, so {bill}"
            slight = all(each.transactions.lanes < kernel.device.lanes and each.weight <= 1 for each in spreads)
            severity = Severity.NOTE if slight else Severity.WARNING
            advice = _help(spread)
        yield Finding(accesses[0].place, message, advice, others(accesses, "is scattered too"), severity, impact)


def _is_wasteful(spread: Spread) -> bool:
    group, cost = spread.group, spread.transactions
    if group.stride.pattern is not Pattern.CONSTANT and group.footprint is not None and group.footprint <= _SMALL_TABLE:
        return False
    if group.stride.pattern is Pattern.GATHER:
        return group.indirection is not Indirection.NUDGE and cost.needed >= _WASTE * cost.fewest
    return cost.needed > _WASTE * cost.fewest and not is_pixel(group) and not group.stride.chosen


def _help(spread: Spread) -> str:
    if spread.swap_with and spread.transposes:
        return (
            "other accesses need the present order, "
            "so stage a tile in `__local` memory and let both sides of it run along rows"
        )
    if spread.swap_with:
        return (
            f"swap the ids of dimensions 0 and {spread.swap_with}, here and in the launch, "
            "so that dimension 0 runs along the rows"
        )
    if spread.run:
        return (
            f"each work-item walks its own run of elements in the loop on line {spread.run.place.line}: "
            "let it start at its id and stride by the global size, or if each run is a row of its own, "
            "store the rows transposed"
        )
    group = spread.group
    advice = f"lay `{group.accesses[0].variable}` out so that neighbouring work-items use neighbouring elements"
    pitch = group.stride.elements or group.stride.usual
    return f"if `{pitch}` is more than a few, {advice}" if pitch and group.stride.step is None else advice
