"""A loop moves so far at each step that most of every cache line is wasted.

    int by_day[20000][96];
    long total(int shop) {
        long sum = 0;
        for (int d = 0; d < 20000; d++)
            sum += by_day[d][shop];
        return sum;
    }

No order of the loops helps here, so the cure is a layout in which the loop's elements are neighbours:

    int by_shop[96][20000];
    long total(int shop) {
        long sum = 0;
        for (int d = 0; d < 20000; d++)
            sum += by_shop[shop][d];
        return sum;
    }

Accesses that move together are judged together. One channel of a small pixel, a tile, and data that fits the
first-level cache get no finding. Nor does a stride that the caller chooses, unless it is the size of something.
"""

from collections.abc import Iterator

from maplint.api import Finding, Group, Loop, Pattern, Severity, rule
from maplint_rules._words import distance, others, outgrows_cache, the_loop

_SMALL_PIXEL = 16  # bytes


@rule("strided-access", Severity.NOTE)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.hot or not loop.counted or loop.tiled:
        return
    line = loop.cpu.line_bytes
    for group in loop.groups:
        if _wastes(group, line) and outgrows_cache(group, loop) and (group.stride.step or loop.is_row_length(group)):
            access = group.accesses[0]
            moves = f"`{access.text}` moves by {distance(access)} in each iteration of {the_loop(loop)}"
            yield Finding(
                access.place,
                f"{moves}, {_waste(group, line)}",
                help="store the data so that this loop's elements are neighbours, or use more of each line at a time",
                related=others(group.accesses, "moves with it"),
                impact=loop.weight * (10 if group.stride.step else 5),
            )


def _waste(group: Group, line: int) -> str:
    if step := group.stride.step:
        return f"and uses {group.used} of every {min(abs(step), line * group.lines)} bytes that it brings in"
    unit = (group.accesses[0].size or 1) if group.stride.elements else 1
    return f"which is a new cache line each time if that is {line // unit} or more"


def _wastes(group: Group, line: int) -> bool:
    stride = group.stride
    if not group.used or stride.chosen or not (stride.pattern is Pattern.CONSTANT or stride.usual):
        return False
    span = min(abs(stride.step), line * group.lines) if stride.step is not None else line * group.lines
    return span > _SMALL_PIXEL and group.used * 2 < span
