"""A kernel asks for SIMD, and one of its loads or stores cannot be vectorized across work-items.

An FPGA compiler then warns that the "vectorized kernel contains loads/stores that cannot be vectorized", but does not
say which. Accesses merge into one wide access only if they are consecutive, and all the lanes make them.

    __attribute__((num_simd_work_items(4))) __attribute__((reqd_work_group_size(64, 1, 1)))
    __kernel void halve(__global const float *restrict in, __global float *restrict out) {
        size_t i = get_global_id(0);
        out[i] = in[2 * i];
    }

Read consecutive elements, and pick from them afterwards:

    __attribute__((num_simd_work_items(4))) __attribute__((reqd_work_group_size(64, 1, 1)))
    __kernel void halve(__global const float2 *restrict in, __global float *restrict out) {
        size_t i = get_global_id(0);
        float2 pair = in[i];
        out[i] = pair.x;
    }

The reasons given are a stride, a loaded index, and a test that lets only some work-items through. Local memory is
built to suit the kernel, so only global and constant memory are judged.
"""

from collections.abc import Iterator

from maplint.api import Finding, Kernel, KernelAccess, Mention, Pattern, Place, Related, Severity, Space, rule
from maplint_rules._words import distance


@rule("unvectorizable-access", Severity.WARNING, stands_in_for=("uncoalesced-access",))
def check(kernel: Kernel) -> Iterator[Finding]:
    if not kernel.simd or kernel.simd.width == 1:
        return
    whole = {
        id(access)
        for group in kernel.groups
        if group.stride.step and group.used == abs(group.stride.step)
        for access in group.accesses
    }
    indices = {id(access): group.index for group in kernel.groups for access in group.accesses}
    places: dict[Place, list[KernelAccess]] = {}
    for access in kernel.accesses:
        if access.space is not Space.LOCAL:
            places.setdefault(access.place, []).append(access)
    for accesses in places.values():
        found = [(each, words) for each in accesses if (words := _reason(each, id(each) in whole, indices[id(each)]))]
        if found:
            (access, (reason, advice)), modes = found[0], {each.mode for each, _ in found}
            what = "load and store of" if len(modes) > 1 else "store to" if "write" in modes else "load of"
            guard = access.guard
            yield Finding(
                access.place,
                f"the {what} `{access.text}` cannot be vectorized: {reason}",
                help=advice,
                related=(Related(guard.test.place, "this test lets only some work-items through"),) if guard else (),
                impact=access.weight * 10,
            )


def _reason(access: KernelAccess, fills_stride: bool, index: Mention | None) -> tuple[str, str] | None:
    """Why it cannot be vectorized, and what to do."""
    pattern, guard = access.stride.pattern, access.guard
    if guard and guard.one_of:
        among = "" if guard.one_of == "range" else f" of each {guard.one_of}"
        return (
            f"only one work-item{among} runs it, under `{guard.test.text}`",
            "that costs little outside a loop; to be rid of it, write these results from a separate kernel",
        )
    if pattern is Pattern.GATHER:
        return (
            f"its index is loaded from {f'`{index.text}`' if index else 'memory'}",
            "put the data in order beforehand, so that the index follows the work-item's id",
        )
    if pattern is Pattern.IRREGULAR:
        return (
            "its address does not move by a fixed step between work-items",
            "index it by the work-item's id, and pad the data at its edges",
        )
    if pattern is Pattern.CONSTANT and not fills_stride:
        return (
            f"it is {distance(access)} apart in neighbouring work-items",
            "lay the data out so that neighbouring work-items use neighbouring elements",
        )
    if guard:
        return (
            f"only the work-items that `{guard.test.text}` lets through run it",
            "let all the work-items run it: pad the buffer, or choose the value rather than the access",
        )
    return None
