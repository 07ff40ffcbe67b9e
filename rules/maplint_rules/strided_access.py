"""A loop's stride is so large that most of every cache line is wasted.

    int by_day[20000][96];
    long total(int shop) {
        long sum = 0;
        for (int d = 0; d < 20000; d++)
            sum += by_day[d][shop];
        return sum;
    }

No order of the loops helps here, so the fix is a layout in which the loop's elements are neighbours:

    int by_shop[96][20000];
    long total(int shop) {
        long sum = 0;
        for (int d = 0; d < 20000; d++)
            sum += by_shop[shop][d];
        return sum;
    }

Accesses that move together are judged together, and a loop gets one finding for all its strides. A stride of 16 bytes
or less is interleaved data, such as the channels of a pixel, and is not reported. A symbolic stride counts as large if
it is the length of a row, and otherwise as 1. A loop that only copies columns to or from a packed array is that
change of layout, and gets no finding; `loop-tiling` judges a transposition.
"""

from collections.abc import Iterator

from maplint.api import Finding, Group, Loop, Severity, rule
from maplint_rules._copies import is_packing
from maplint_rules._words import distance, others, the_loop


@rule("strided-access", Severity.NOTE, speed=True)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.worth_checking or not loop.countable:
        return
    # An array of structs is kept apart, since `array-of-structs` may replace its finding.
    alike: dict[object, list[Group]] = {}
    for group in loop.groups:
        if group.sparse and not (group.stride.step is None and is_packing(loop)):
            alike.setdefault(group.record, []).append(group)
    for first, *rest in alike.values():
        access, accesses = first.accesses[0], [each for group in (first, *rest) for each in group.accesses]
        moves = f"`{access.text}` moves by {distance(access)} in each iteration of {the_loop(loop)}"
        lost = loop.cache_loss([first, *rest])
        yield Finding(
            access.place,
            f"{moves}, {_waste(first, loop.cpu.line_bytes)}",
            help=_help(first),
            related=others(accesses, "has a large stride too"),
            impact=lost,
            gain=loop.gain(lost),
        )


def _help(group: Group) -> str:
    layout = "store the data so that this loop's elements are neighbours"
    if outer := group.walked_by:
        return f"the loop on line {outer.place.line} uses the rest of those lines: work in tiles of both, or {layout}"
    return f"{layout}, or use more of each line at a time"


def _waste(group: Group, line: int) -> str:
    if group.size_guessed:
        return "and uses only a part of each cache line" + " if that is large" * (group.stride.step is None)
    if step := group.stride.step:
        return f"and uses {group.used} of every {min(abs(step), line * group.lines)} bytes that it brings in"
    unit = (group.accesses[0].size or 1) if group.stride.elements or group.stride.usual else 1
    return f"which is a new cache line each time if that is {line // unit} or more"
