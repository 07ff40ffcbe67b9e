"""Two work-items touch one address, one of them writing, with nothing to order them.

    __kernel void reverse(__global float *data, __local float *tile) {
        size_t me = get_local_id(0);
        tile[me] = data[get_global_id(0)];
        data[get_global_id(0)] = tile[get_local_size(0) - 1 - me];
    }

A barrier orders the work-items of one group, in the memory that its flags name:

    __kernel void reverse(__global float *data, __local float *tile) {
        size_t me = get_local_id(0);
        tile[me] = data[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = tile[get_local_size(0) - 1 - me];
    }

The finding gives the two work-items and the element. It never rests on what an array holds, on a special relation
among the arguments, or on a launch that the kernel was plainly not written for. Work-items are never taken to run in
lockstep. Stores of one and the same value are not reported.
"""

from collections.abc import Iterator

from maplint.api import Finding, Kernel, Race, Related, Severity, rule


@rule("work-item-race", Severity.ERROR)
def check(kernel: Kernel) -> Iterator[Finding]:
    for race in () if kernel.guesses else kernel.races:
        who = "work-items of different groups" if race.across_groups else "work-items"
        related = [Related(race.earlier.place, f"the other access, `{race.earlier.text}`")] * (
            race.earlier.place != race.later.place
        )
        related += (
            [Related(race.unfenced.place, f"this barrier does not fence {race.space} memory")] if race.unfenced else []
        )
        yield Finding(race.later.place, f"{who} race on `{race.variable}`: {race.witness}", _help(race), tuple(related))


def _help(race: Race) -> str:
    flag = f"CLK_{race.space.upper()}_MEM_FENCE"
    if race.unfenced:
        return f"add `{flag}` to the flags of the barrier on line {race.unfenced.place.line}"
    if race.update:
        return (
            f"update `{race.later.text}` with an atomic, "
            "or give each work-item its own element and combine them afterwards"
        )
    if race.both_write and race.earlier.place == race.later.place:
        return "give each work-item its own element, or let only one of them store"
    if race.across_groups:
        return "no barrier orders two groups: write the results to a second buffer, or split the kernel in two"
    if race.one_statement and not race.wraps:
        return f"read into a private variable, then `barrier({flag})`, and only then store"
    where = "at the end of the loop's body" if race.wraps else f"after line {race.earlier.place.line}"
    return f"put `barrier({flag})` {where}, where all the work-items reach it"
