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

Accesses that move together are judged together, and a loop gets one finding for each stride. One channel of a
pixel, a tile, a local array of variable length, data that fits the first-level cache, and a loop with a call get none.
Nor does a stride that the caller chooses, unless it is the size of something.
"""

from collections.abc import Iterator

from maplint.api import Finding, Group, Loop, ObstacleKind, Pattern, Severity, rule
from maplint_rules._caches import may_miss
from maplint_rules._words import distance, others, the_loop

_SMALL_PIXEL = 16  # bytes


@rule("strided-access", Severity.NOTE)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.hot or not loop.counted or loop.tiled:
        return
    # An array of structs is kept apart, since `array-of-structs` may stand in for it.
    alike: dict[object, list[Group]] = {}
    for group in loop.groups:
        if _wastes(group, loop.cpu.line_bytes) and may_miss(group, loop) and _is_news(group, loop):
            alike.setdefault((group.record, group.stride.bytes), []).append(group)
    for first, *rest in alike.values():
        access, accesses = first.accesses[0], [each for group in (first, *rest) for each in group.accesses]
        moves = f"`{access.text}` moves by {distance(access)} in each iteration of {the_loop(loop)}"
        yield Finding(
            access.place,
            f"{moves}, {_waste(first, loop.cpu.line_bytes)}",
            help="store the data so that this loop's elements are neighbours, or use more of each line at a time",
            related=others(accesses, "moves as far"),
            impact=loop.weight * (10 if first.stride.step else 5),
        )


def _is_news(group: Group, loop: Loop) -> bool:
    """Not where the caller chooses the stride, nor in a search through structs or beside a call, which costs more."""
    if not group.stride.step and not loop.is_row_length(group):
        return False
    if loop.straight:
        return True
    return not group.record and all(each.kind is not ObstacleKind.CALL for each in loop.obstacles)


def _waste(group: Group, line: int) -> str:
    if step := group.stride.step:
        return f"and uses {group.used} of every {min(abs(step), line * group.lines)} bytes that it brings in"
    unit = (group.accesses[0].size or 1) if group.stride.elements or group.stride.usual else 1
    return f"which is a new cache line each time if that is {line // unit} or more"


def _wastes(group: Group, line: int) -> bool:
    stride = group.stride
    if not group.used or stride.chosen or not (stride.pattern is Pattern.CONSTANT or stride.usual):
        return False
    span = min(abs(stride.step), line * group.lines) if stride.step is not None else line * group.lines
    return span > _SMALL_PIXEL and group.used * 2 < span
