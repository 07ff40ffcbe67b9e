"""Work-items hit one bank of local memory at different addresses.

A bank serves one word at a time, so the work-items that share it queue.

    __kernel void flip(__global float *board) {
        __local float tile[32][32];
        int x = get_local_id(0), y = get_local_id(1), at = get_group_id(0) * 1024 + y * 32 + x;
        tile[y][x] = board[at];
        barrier(CLK_LOCAL_MEM_FENCE);
        board[at] = tile[x][y];
    }

Pad each row, and a column spreads over all the banks:

    __kernel void flip(__global float *board) {
        __local float tile[32][32 + 1];
        int x = get_local_id(0), y = get_local_id(1), at = get_group_id(0) * 1024 + y * 32 + x;
        tile[y][x] = board[at];
        barrier(CLK_LOCAL_MEM_FENCE);
        board[at] = tile[x][y];
    }

The fix pads the rows. It is unsafe, since it changes the array's layout and size. Where the group's shape is not
stated, a warp is taken to lie along dimension 0; `--local-size` or `reqd_work_group_size` sharpens that.
"""

import re
from collections.abc import Iterator

from maplint.api import Edit, Finding, Fix, Kernel, KernelAccess, Pattern, Severity, Space, rule
from maplint_rules._words import others

_LAST_LENGTH = re.compile(rb"(?:\s*\[[^\]\[]*\])+?\s*\[([^\]\[]*)\](?!\s*\[)")


@rule("bank-conflict", Severity.WARNING)
def check(kernel: Kernel) -> Iterator[Finding]:
    causes: dict[object, list[KernelAccess]] = {}
    for access in kernel.accesses:
        if access.space is Space.LOCAL and access.banks and access.banks.ways > 1 and _is_avoidable(access):
            causes.setdefault((access.variable, access.stride), []).append(access)
    for accesses in causes.values():
        access = accesses[0]
        assert access.banks
        row = access.row
        advice = (
            f"make the stride between work-items in `{access.variable}` an odd number of words, "
            "or put the local id in the last subscript"
        )
        if row and row.better:
            advice = f"pad the rows of `{access.variable}` from {row.length} to {row.better} elements"
        yield Finding(
            access.place,
            f"{access.banks.ways} work-items queue at one bank of local memory for `{access.text}`",
            help=advice,
            related=others(accesses, "has the same conflict"),
            impact=sum(each.weight for each in accesses) * access.banks.ways,
            fix=_pad(kernel, access),
        )


def _is_avoidable(access: KernelAccess) -> bool:
    """Consecutive elements need all the words that they take, and one lane costs no more than its whole vector."""
    return not access.lane_of_vector and access.stride.pattern is not Pattern.UNIT


def _pad(kernel: Kernel, access: KernelAccess) -> Fix | None:
    row, source = access.row, kernel.source
    if not row or not row.better or row.declaration.path != source.path:
        return None
    found = _LAST_LENGTH.match(source.data, source.span(row.declaration)[1])
    if not found:
        return None
    place = source.place(*found.span(1))
    old = source.text(place)
    new = f"{old if re.fullmatch(r'[^<>&|^?]+', old) else f'({old})'} + {row.better - row.length}"
    name = source.text(row.declaration)
    assumes = f"nothing depends on the rows of `{name}` being adjacent, and there is local memory to spare"
    return Fix(f"Pad the rows of `{name}` to {row.better}", (Edit(place, new),), (assumes,))
