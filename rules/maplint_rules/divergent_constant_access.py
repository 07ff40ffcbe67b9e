"""Work-items read different addresses of `__constant` memory, which serves one address at a time.

    __kernel void postage(__global const uchar *zone, __constant float *price, __global float *due) {
        size_t i = get_global_id(0);
        due[i] = price[zone[i]];
    }

Read such a table through the ordinary cache, or from local memory:

    __kernel void postage(__global const uchar *zone, __global const float *restrict price, __global float *due) {
        size_t i = get_global_id(0);
        due[i] = price[zone[i]];
    }

The rule applies only for a `--device` on which that costs something, and not for the load that copies a table to
local memory.
"""

from collections.abc import Iterator

from maplint.api import Finding, Kernel, KernelAccess, Pattern, Severity, Space, rule
from maplint_rules._words import others


@rule("divergent-constant-access", Severity.NOTE, speed=True)
def check(kernel: Kernel) -> Iterator[Finding]:
    tables: dict[str | None, list[KernelAccess]] = {}
    for access in kernel.accesses if kernel.device.constant_broadcast else ():
        if access.space is Space.CONSTANT and _differs(access) and not access.staged:
            tables.setdefault(access.variable, []).append(access)
    for name, accesses in tables.items():
        lost = sum(access.cycles_lost for access in accesses)
        yield Finding(
            accesses[0].place,
            f"neighbouring work-items read `{accesses[0].text}` at different addresses, "
            "and `__constant` memory serves them one by one",
            help=(
                f"pass `{name}` as `__global const restrict`, or copy it to `__local` memory"
                if accesses[0].of_argument
                else f"copy `{name}` to `__local` memory, or pass it as a `__global const restrict` argument"
            ),
            related=others(accesses, "differs too"),
            impact=lost,
            gain=kernel.gain(lost) if all(each.lane_offsets for each in accesses) else None,
        )


def _differs(access: KernelAccess) -> bool:
    """Within one warp."""
    if access.stride.pattern in (Pattern.UNIFORM, Pattern.UNKNOWN) or (access.guard and access.guard.one_of):
        return False
    return access.stride.step != 0 if access.lane_offsets is None else len(set(access.lane_offsets)) > 1
