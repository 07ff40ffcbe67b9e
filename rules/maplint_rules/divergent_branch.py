"""Neighbouring work-items take different paths, so a warp runs each path in turn with some of its lanes idle.

    __kernel void weave(__global float *angle) {
        size_t i = get_global_id(0);
        float a = angle[i];
        if (i % 2)
            a = sin(a) * exp(a);
        else
            a = cos(a) * log(a);
        angle[i] = a;
    }

Distribute the work so that whole warps agree:

    __kernel void weave(__global float *angle, uint odd_from) {
        size_t i = get_global_id(0);
        float a = angle[i];
        if (i >= odd_from)
            a = sin(a) * exp(a);
        else
            a = cos(a) * log(a);
        angle[i] = a;
    }

Where data decides, the work must be sorted, so the test must be of a key that each work-item loads, such as its kind or
the length of its row. What the kernel computes, a search and an iteration to convergence get no finding. Nor do guards
at an edge, halo loads, tree reductions, grid-stride loops, and branches of a few operations.
"""

from collections.abc import Iterator

from maplint.api import Finding, Kernel, Severity, rule
from maplint_rules._words import trail

_BY_DATA = "sort or bin the work by what this tests, so that neighbours take the same path"
_BY_IDS = "renumber the work so that the lowest ids take one path and the rest take the other"
_BY_LENGTH = "give the work-items equal shares, for instance by pairing a long one with a short one"


@rule("divergent-branch", Severity.NOTE, speed=True)
def check(kernel: Kernel) -> Iterator[Finding]:
    for branch in kernel.divergent_branches if kernel.device.lanes else ():
        if branch.keyword in ("if", "switch"):
            effect = (
                f"{'may take' if branch.by_data else 'take'} different paths at `{branch.test.text}`, "
                "and a warp then runs each path in turn"
            )
            advice = _BY_DATA if branch.by_data else _BY_IDS
        else:
            effect = (
                f"{'may run' if branch.by_data else 'run'} this loop for different numbers of iterations, "
                "and a warp waits for its slowest lane"
            )
            advice = _BY_DATA if branch.by_data else _BY_LENGTH
        message, lost = f"neighbouring work-items {effect}", branch.cycles_lost
        gain = None if branch.by_data else kernel.gain(lost)
        yield Finding(branch.place, message, advice, trail(branch.chain), impact=lost, gain=gain)
