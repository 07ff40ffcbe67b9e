"""Neighbouring work-items take different ways, so a warp runs each way in turn with some of its lanes idle.

    __kernel void weave(__global float *angle) {
        size_t i = get_global_id(0);
        float a = angle[i];
        if (i % 2)
            a = sin(a) * exp(a);
        else
            a = cos(a) * log(a);
        angle[i] = a;
    }

Share the work out so that whole warps agree:

    __kernel void weave(__global float *angle, uint odd_from) {
        size_t i = get_global_id(0);
        float a = angle[i];
        if (i >= odd_from)
            a = sin(a) * exp(a);
        else
            a = cos(a) * log(a);
        angle[i] = a;
    }

Guards at an edge, halo loads, tree reductions, loops that stride over the range, and branches of a few operations get
no finding.
"""

from collections.abc import Iterator

from maplint.api import Finding, Kernel, Severity, rule
from maplint_rules._words import trail

_BY_IDS = "renumber the work so that neighbours do alike, with one way for the lowest ids and the other for the rest"
_BY_LENGTH = "give the work-items equal shares, for instance by pairing a long one with a short one"


@rule("divergent-branch", Severity.NOTE)
def check(kernel: Kernel) -> Iterator[Finding]:
    for split in kernel.splits if kernel.device.lanes else ():
        if split.keyword in ("if", "switch"):
            does = (
                f"{'may take' if split.by_data else 'take'} different ways at `{split.test.text}`, "
                "and a warp then runs each way in turn"
            )
        else:
            does = (
                f"{'may run' if split.by_data else 'run'} this loop for different lengths, "
                "and a warp waits for its slowest"
            )
        advice = (
            "sort or bin the work so that neighbours do alike"
            if split.by_data
            else _BY_IDS
            if split.keyword in ("if", "switch")
            else _BY_LENGTH
        )
        yield Finding(split.place, f"neighbouring work-items {does}", advice, trail(split.chain), impact=split.work)
