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

Accesses that move together are judged together, on the `--device` chosen, and over the iterations of the loops around
them. Work-items that load an index from one address count once. The finding is a note where the cost is not certain:

- The order has no stride, as in Morton order, or in a gather by one index for each work-item, which a sort helps.
- The stride is a variable that may be small, such as a number of channels, and the kernel walks what lies between.

No layout helps the rest, which get no finding: a variable stride that is the innermost one, an address that is computed
from data, as a histogram's is, the gather of a sparse product, a store by one work-item of each group, and one channel
of a small pixel.

Under OpenACC and `omp target`, the same holds of the loop whose iterations go to neighbouring lanes. There only fixed
strides are judged, and the finding is a note if other accesses need the present order.
"""

from collections.abc import Iterator
from typing import cast

from maplint.api import Coalescing, Finding, Indirection, Kernel, LaneStride, Loop, Pattern, Severity, rule
from maplint_rules._words import distance, launched, others, the_loop

_SCATTERED = 2  # times the fewest transactions
_SMALL_TABLE = 16_384  # bytes, which stay in the cache
_WIDEST_PIXEL = 16  # bytes: four floats, whose layout is given
_WIDEST_STRUCT = 8  # a larger one is the program's own choice


@rule("uncoalesced-access", Severity.WARNING, speed=True)
def check(subject: Kernel | Loop) -> Iterator[Finding]:
    return _in_loop(cast(Loop, subject)) if hasattr(subject, "lane_strides") else _in_kernel(subject)


def _in_loop(loop: Loop) -> Iterator[Finding]:
    scattered = sorted(filter(_is_far_apart, loop.lane_strides), key=lambda each: (not each.along_rows, -each.runs))
    if not scattered:
        return
    first, accesses = scattered[0], [access for each in scattered for access in each.group.accesses]
    in_order = sum(each.runs for each in loop.lane_strides if each.group.stride.pattern is Pattern.UNIT)
    is_better = first.along_rows and sum(each.runs for each in scattered if each.along_rows) > in_order
    advice = f"lay `{accesses[0].name}` out so that neighbouring iterations use neighbouring elements"
    if is_better:
        how = "share it out too, by a directive of its own or by `collapse`" if first.is_inner else "swap the two loops"
        advice = f"let the `{first.along_rows}` loop run across the lanes: if its iterations are independent, {how}"
    yield Finding(
        accesses[0].place,
        f"on a GPU {the_loop(loop)} runs across the lanes, and `{accesses[0].text}` is {distance(accesses[0])} apart "
        "in neighbouring lanes, so they need more transactions than neighbouring elements would",
        help=advice,
        related=others(accesses, "is scattered too"),
        severity=None if is_better else Severity.NOTE,
        impact=loop.own_baseline,
    )


def _is_far_apart(found: LaneStride) -> bool:
    group, step = found.group, found.group.stride.step
    if group.stride.pattern is Pattern.UNIT or (group.footprint is not None and group.footprint <= _SMALL_TABLE):
        return False
    return bool(found.along_rows) if step is None else abs(step) > _WIDEST_PIXEL


def _in_kernel(kernel: Kernel) -> Iterator[Finding]:
    causes: dict[object, list[Coalescing]] = {}
    scattered = [each for each in kernel.coalescing if _is_scattered(each) and _has_cure(each)]
    walked = {each.block for each in scattered if each.run and not each.swap_with and not each.may_be_short}
    for each in scattered:
        is_run = each.block in walked and _has_stride(each)
        causes.setdefault("rows" if is_run else _cause(each), []).append(each)
    for found in causes.values():
        found.sort(key=lambda each: (not each.run, -each.cycles_lost))
        accesses = [access for each in found for access in each.group.accesses]
        is_certain = any(_has_stride(each) and not each.may_be_short for each in found)
        lost = sum(each.cycles_lost for each in found)
        yield Finding(
            accesses[0].place,
            _message(found[0]),
            help=_help(found[0]),
            related=(*others(accesses, "is scattered too"), *launched(kernel)),
            severity=None if is_certain else Severity.NOTE,
            impact=lost,
            gain=kernel.gain(lost) if is_certain else None,
            counted=found[0],
        )


def _cause(scattered: Coalescing) -> object:
    """What it shares with the others of its finding. A row for each work-item is one cause, whatever its length."""
    stride = scattered.group.stride
    has_rows = stride.step is None and _has_stride(scattered) and not scattered.may_be_short
    return (
        scattered.swap_with
        or scattered.group.index
        or ("rows" if has_rows else stride.elements or stride.usual or stride)
    )


def _has_stride(scattered: Coalescing) -> bool:
    """Whether neighbours are one stride apart, except perhaps at edges."""
    stride = scattered.group.stride
    return bool(stride.bytes or stride.usual) and stride.step != 0


def _is_scattered(scattered: Coalescing) -> bool:
    group, cost = scattered.group, scattered.transactions
    if group.stride.pattern is not Pattern.CONSTANT and group.footprint is not None and group.footprint <= _SMALL_TABLE:
        return False
    if group.stride.pattern is Pattern.GATHER:
        return group.indirection is not Indirection.DISPLACED and cost.needed >= _SCATTERED * cost.fewest
    is_channel = 0 < abs(group.stride.step or 0) <= (_WIDEST_STRUCT if group.record else _WIDEST_PIXEL)
    return cost.needed > _SCATTERED * cost.fewest and not is_channel


def _has_cure(scattered: Coalescing) -> bool:
    """A stride that may be short is the innermost one, unless a loop or another id walks what lies between."""
    if scattered.group.stride.pattern is Pattern.GATHER:
        return scattered.by_key
    return not scattered.may_be_short or bool(scattered.swap_with or scattered.run)


def _message(scattered: Coalescing) -> str:
    group, cost = scattered.group, scattered.transactions
    access, needed = group.accesses[0], f"{'up to ' * (cost.estimated or cost.varies)}{cost.needed}"
    effect = f"so {cost.lanes} work-items need {needed} transactions where {cost.fewest} would do"
    if group.size_guessed:
        effect = f"so {cost.lanes} work-items need more transactions than neighbouring elements would"
    if group.stride.pattern is Pattern.GATHER:
        source = f"`{group.index.text}`" if group.index else "data"
        return f"`{access.text}` takes its address from {source}, {effect}"
    apart = f"{distance(access)} apart" if _has_stride(scattered) else "scattered"
    return f"`{access.text}` is {apart} in neighbouring work-items, {effect}"


def _help(scattered: Coalescing) -> str:
    if scattered.group.stride.pattern is Pattern.GATHER:
        if scattered.run:
            return f"let a warp share each run of the loop on line {scattered.run.place.line}, or interleave the runs"
        return "order the indices or the data so that neighbouring work-items stay near each other"
    if scattered.transposes:
        return (
            "other accesses need the present order, "
            "so stage a tile in `__local` memory and let both sides of it run along rows"
        )
    group = scattered.group
    stride = group.stride.elements or group.stride.usual
    unless_small = f"if `{stride}` is more than a few, " if stride and group.stride.step is None else ""
    if scattered.swap_with:
        return (
            f"{unless_small * scattered.may_be_short}swap the ids of dimensions 0 and {scattered.swap_with}, "
            "here and in the launch, so that dimension 0 runs along the rows"
        )
    if scattered.run:
        return (
            f"each work-item walks its own run of elements in the loop on line {scattered.run.place.line}: "
            "let it start at its id and stride by the global size, or if each run is a row of its own, "
            "store the rows transposed"
        )
    if group.accesses[0].member:
        return "keep the members that the kernel uses in arrays of their own"
    name = group.accesses[0].name
    return f"lay `{name}` out so that neighbouring work-items use neighbouring elements"
