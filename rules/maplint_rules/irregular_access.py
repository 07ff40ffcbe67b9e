"""A loop gathers, scatters, or moves through memory by a changing amount.

The processor cannot fetch ahead for it, and a vector must be filled element by element.

    void pick(float *restrict out, const float *restrict in, const int *restrict at, int n) {
        for (int i = 0; i < n; i++)
            out[i] = in[at[i]];
    }

Where the same order is used more than once, put the data in that order beforehand:

    void pick(float *restrict out, const float *restrict picked, int n) {
        for (int i = 0; i < n; i++)
            out[i] = picked[i];
    }

Tables that fit the first-level cache, clamped or wrapped indices, cursors that only move on, and loops that are serial
anyway get no finding.
"""

from collections.abc import Iterator

from maplint.api import Finding, Loop, ObstacleKind, Pattern, Severity, rule
from maplint_rules._words import others, outgrows_cache, the_loop


@rule("irregular-access", Severity.NOTE)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.hot or not loop.counted:
        return
    groups = [
        group
        for group in loop.groups
        if group.stride.pattern is Pattern.GATHER
        or (group.stride.pattern is Pattern.IRREGULAR and group.stride.usual is None and group.stride.step is None)
        if outgrows_cache(group, loop) and not group.cursor
    ]
    if not groups or any(obstacle.kind is not ObstacleKind.DEPENDENCE for obstacle in loop.obstacles):
        return
    causes: dict[object, list[int]] = {}
    for number, group in enumerate(groups):
        causes.setdefault(group.index or group.accesses[0].variable, []).append(number)
    for numbers in causes.values():
        group, accesses = groups[numbers[0]], [access for number in numbers for access in groups[number].accesses]
        access = accesses[0]
        if group.index:
            writes = any(each.mode == "write" for each in group.accesses)
            message = f"`{access.text}` is a {'scatter' if writes else 'gather'}: its address comes from `{group.index.text}` in each iteration"
            advice = f"if that order is used again, store `{access.variable}` in it beforehand, or sort the indices so that neighbours stay near"
        else:
            message = f"`{access.text}` moves by a different amount in each iteration of {the_loop(loop)}"
            advice = "if the loop is hot, arrange the data or the index so that it moves by a fixed step"
        yield Finding(access.place, message, advice, others(accesses, "moves with it"), impact=loop.weight * 4)
