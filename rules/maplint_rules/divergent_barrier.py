"""Only part of a work-group reaches a barrier, an async copy or a work-group function. The kernel may hang.

    __kernel void spread(__global float *data, __local float *tile, uint n) {
        uint i = get_global_id(0);
        if (i >= n)
            return;
        tile[get_local_id(0)] = data[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[i] = tile[0];
    }

Guard the work, and let every work-item reach the barrier:

    __kernel void spread(__global float *data, __local float *tile, uint n) {
        uint i = get_global_id(0);
        tile[get_local_id(0)] = i < n ? data[i] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < n)
            data[i] = tile[0];
    }

The finding gives two work-items that diverge for some input, or the load that the test depends on. A test that is
merely not proven uniform is not reported. If a smaller group avoids the divergence, the finding is a note that says so.

All the lanes of a sub-group must reach `sub_group_barrier`, `sub_group_reduce_add` and the like. These are reported
where two of eight neighbouring work-items diverge. The `non_uniform` functions, ballots and shuffles are exempt.

In OpenMP, the same holds of a team and its `barrier`, or the barrier at the end of `for`, `sections` or `single`: under
a test of the thread's number, or in a function that is called under `single`, `masked` or `critical`.
"""

from collections.abc import Iterator

from maplint.api import DivergentBarrier, Finding, Kernel, Place, Related, Severity, Threads, rule
from maplint_rules._conditions import clauses, severity
from maplint_rules._words import launched, trail


@rule("divergent-barrier", Severity.ERROR)
def check(subject: Kernel | Threads) -> Iterator[Finding]:
    member = "thread" if isinstance(subject, Threads) else "work-item"
    causes: dict[Place, list[DivergentBarrier]] = {}
    for barrier in subject.divergent_barriers:
        causes.setdefault(barrier.test.place, []).append(barrier)
    for first, *rest in causes.values():
        later = (Related(each.call.place, f"the same test keeps {member}s from this `{each.name}`") for each in rest)
        yield Finding(
            first.call.place,
            f"`{first.test.text}` keeps part of a {first.scope} from this `{first.name}`"
            f"{clauses(first.conditions)}: {first.witness}",
            help=(
                f"let every {member} reach it as often as the rest, "
                f"and keep only their own work under `{first.test.text}`"
            ),
            related=(
                Related(first.test.place, f"{member}s diverge here"),
                *trail(first.chain),
                *later,
                *(() if isinstance(subject, Threads) else launched(subject)),
            ),
            severity=severity(first.conditions),
        )
