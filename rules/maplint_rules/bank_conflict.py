"""Work-items hit one bank of local memory at different addresses.

A bank serves one word at a time, so their accesses are serialized.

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

The fix pads the rows, and is offered only where that leaves no conflict in any iteration. It is unsafe, since it
changes the array's layout and size.

An access in a loop is judged over its iterations: the message gives the worst, and the cost follows from the
average. Where the group's shape is not stated, it is assumed to be 256 work-items along dimension 0; `--local-size` or
`reqd_work_group_size` makes that exact. A two-way conflict is a note, since it often has no fix.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from maplint.api import (
    Edit,
    Finding,
    Fix,
    Kernel,
    KernelAccess,
    Pattern,
    Related,
    Severity,
    Space,
    TokenStream,
    rule,
    top_level,
)
from maplint_rules._words import launched, others

_ROW = 8  # elements: a shorter stride is read as interleaved values
_DIMENSION = rb"\s*\[([^\]\[]*)\]"
_ARITHMETIC = re.compile(rb"[\w\s+\-*/%()]*")  # nothing in it binds less tightly than `+`


@rule("bank-conflict", Severity.WARNING, speed=True)
def check(kernel: Kernel) -> Iterator[Finding]:
    causes: dict[object, list[KernelAccess]] = {}
    for access in kernel.accesses:
        if access.space is Space.LOCAL and access.banks and access.banks.ways > 1 and _is_avoidable(access):
            causes.setdefault(_cause(access), []).append(access)
    for accesses in causes.values():
        accesses.sort(key=lambda each: -each.cycles_lost)
        access = accesses[0]
        assert access.banks
        worst = (Related(loop, f"the worst is in iteration {number}") for loop, number in access.banks.worst_at)
        is_two_way = all(each.banks and each.banks.ways == 2 for each in accesses)
        lost = sum(each.cycles_lost for each in accesses)
        yield Finding(
            access.place,
            _message(access),
            help=_help(access, access.banks.width),
            related=(*others(accesses, "conflicts too"), *worst, *launched(kernel)),
            impact=lost,
            gain=kernel.gain(lost),
            fix=_pad(kernel, access),
            severity=Severity.NOTE if is_two_way else None,
            counted=access,
        )


def _cause(access: KernelAccess) -> object:
    """What it shares with the others of its finding. A fix must remove them all."""
    if access.row and access.row.declaration:
        return access.array, access.row.better
    return access.stride if _has_stride(access) else access.array


def _message(access: KernelAccess) -> str:
    banks = access.banks
    assert banks
    conflict = f"{banks.ways} work-items conflict at one bank of local memory for `{access.text}`"
    given = f" (with groups of {banks.group})" if banks.group else ""
    if banks.at_least:
        return f"at least {conflict}{given}"
    return f"up to {conflict}, depending on the iteration{given}" if banks.worst_at else f"{conflict}{given}"


def _has_stride(access: KernelAccess) -> bool:
    """Whether most neighbours are one stride apart, so that it is the stride which makes them conflict."""
    step, lanes = abs(access.stride.step or 0), zip(access.lanes, access.lane_offsets or (), strict=False)
    even = [abs(later - earlier) == step * (other - one) for (one, earlier), (other, later) in pairwise(lanes)]
    return step > (access.size or 1) and sum(even) >= 0.8 * len(even) > 0


def _is_avoidable(access: KernelAccess) -> bool:
    """Consecutive elements need all the words that they take, and one component costs no more than its whole vector."""
    banks, step = access.banks, access.stride.step or 0
    assert banks
    skewed = access.stride.pattern in (Pattern.IRREGULAR, Pattern.GATHER) or step % (2 * banks.width) == banks.width
    padded = skewed and banks.ways == 2  # padding often leaves a pair, as where two rows of a narrow group touch
    is_serial_anyway = access.atomic and not step
    return not (access.lane_of_vector or access.stride.pattern is Pattern.UNIT or padded or is_serial_anyway)


def _help(access: KernelAccess, word: int) -> str:
    name, row, step, size = f"`{access.name}`", access.row, abs(access.stride.step or 0), access.size or 1
    index = f"index {name} so that neighbours use neighbouring elements"
    if row and row.better:
        padding = f"pad the rows of {name} from {row.length} to {row.better} elements"
        return padding if row.declaration else f"{padding}, or {index}"
    if len(set(access.lane_offsets or ())) == 1:
        return "let one work-item store it"
    if row and row.partly:
        length, ways = row.partly
        return (
            f"{index}; padding its rows from {row.length} to {length} elements only reduces the conflict to {ways} ways"
        )
    if access.member and step:
        return f"give each member of {name} its own array, or pad the struct to an odd number of {word}-byte words"
    if step % size or not _has_stride(access) or (row and step >= row.length * size):
        return f"{index}, or skip one after each row of banks"
    apart, padded = step // size, step // size + max(1, word // size)
    if apart >= _ROW:
        return f"{index}, or elements that are {padded} apart instead of {apart}"
    return f"keep the {apart} interleaved parts of {name} in separate planes, or space them {padded} elements apart"


def _pad(kernel: Kernel, access: KernelAccess) -> Fix | None:
    row, source = access.row, kernel.source
    if not row or not row.better or not row.declaration or row.declaration.path != source.path:
        return None
    # With fewer brackets than dimensions, the last one is in a `typedef`.
    found = re.compile(_DIMENSION * row.rank).match(source.tokens.code, source.span(row.declaration)[1])
    if not found:
        return None
    place = source.place(found.start(row.rank), found.start(row.rank) + len(found[row.rank].rstrip()))
    old = source.text(place)
    new = f"{old if _is_sum(found[row.rank], source.tokens) else f'({old})'} + {row.better - row.length}"
    name = source.text(row.declaration)
    assumes = f"nothing depends on the rows of `{name}` being adjacent, and there is local memory to spare"
    return Fix(f"Pad the rows of `{name}` to {row.better}", (Edit(place, new),), (assumes,))


def _is_sum(code: bytes, tokens: TokenStream, depth: int = 4) -> bool:
    """Whether `+ 1` after an expression surely adds one, as it does not after a macro for `1 << 5`."""
    outside = top_level(code)
    for name in re.findall(rb"\b[A-Za-z_]\w*", outside):
        definitions = (tokens.code[line.rest : line.end] for line in tokens.directives if line.word == b"define")
        bodies = [found[1] for each in definitions if (found := re.match(rb"(?s)\s*%b\b(.*)" % name, each))]
        if not bodies or not depth or not all(_is_sum(body, tokens, depth - 1) for body in bodies):
            return False
    return bool(_ARITHMETIC.fullmatch(outside))
