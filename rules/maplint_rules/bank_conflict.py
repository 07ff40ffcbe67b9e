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
stated, a warp is taken to lie along dimension 0; `--local-size` or `reqd_work_group_size` sharpens that. A
conflict of two ways, or one that adds little to the whole kernel, is a note.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from maplint.api import Edit, Finding, Fix, Kernel, KernelAccess, Pattern, Severity, Space, rule
from maplint_rules._words import others

_ROW = 8  # elements: a shorter stride is taken for interleaved values
_WORTH = 1 / 2  # waits for each transaction of the kernel's effort: fewer are a note
_LAST_LENGTH = re.compile(rb"(?:\s*\[[^\]\[]*\])+?\s*\[([^\]\[]*)\](?!\s*\[)")


@rule("bank-conflict", Severity.WARNING)
def check(kernel: Kernel) -> Iterator[Finding]:
    causes: dict[object, list[KernelAccess]] = {}
    for access in kernel.accesses:
        if access.space is Space.LOCAL and access.banks and access.banks.ways > 1 and _is_avoidable(access):
            by_stride = _is_even(access) and not access.row  # each array of rows has its own fix
            causes.setdefault(access.stride if by_stride else access.array, []).append(access)
    for accesses in causes.values():
        accesses.sort(key=lambda each: -_waits(each))
        access, waits = accesses[0], sum(map(_waits, accesses))
        assert access.banks
        yield Finding(
            access.place,
            f"{access.banks.ways} work-items queue at one bank of local memory for `{access.text}`",
            help=_help(access, access.banks.width),
            related=others(accesses, "conflicts too"),
            impact=waits,
            fix=_pad(kernel, access),
            severity=Severity.NOTE if access.banks.ways == 2 or waits < _WORTH * kernel.effort else None,
        )


def _waits(access: KernelAccess) -> float:
    assert access.banks
    return access.weight * (access.banks.ways - 1)


def _is_even(access: KernelAccess) -> bool:
    """Whether most neighbours are one stride apart, so that it is the stride which makes them conflict."""
    step, offsets = abs(access.stride.step or 0), access.lane_offsets or ()
    gaps = [abs(later - earlier) for earlier, later in pairwise(offsets)]
    return step > (access.size or 1) and gaps.count(step) >= 0.8 * len(gaps)


def _is_avoidable(access: KernelAccess) -> bool:
    """Consecutive elements need all the words that they take, and one lane costs no more than its whole vector."""
    banks, step = access.banks, access.stride.step or 0
    assert banks
    skewed = access.stride.pattern is Pattern.IRREGULAR or step % (2 * banks.width) == banks.width
    padded = skewed and banks.ways == 2  # padding often leaves a pair, as where two rows of a narrow group touch
    queues_anyway = access.atomic and not step
    return not (access.lane_of_vector or access.stride.pattern is Pattern.UNIT or padded or queues_anyway)


def _help(access: KernelAccess, word: int) -> str:
    name, row, step, size = f"`{access.variable}`", access.row, abs(access.stride.step or 0), access.size or 1
    if row and row.better:
        return f"pad the rows of {name} from {row.length} to {row.better} elements"
    if len(set(access.lane_offsets or ())) == 1:
        return "let one work-item store it"
    if access.member and step:
        return f"give each member of {name} its own array, or pad the struct to an odd number of {word}-byte words"
    if step % size or not _is_even(access):
        return f"index {name} so that neighbours use neighbouring elements, or skip one after each row of banks"
    apart, padded = step // size, step // size + max(1, word // size)
    if apart >= _ROW:
        return f"pad the rows of {name} from {apart} to {padded} elements, or let the local id run along them"
    return f"keep the {apart} interleaved parts of {name} in separate planes, or space them {padded} elements apart"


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
