"""An access provably starts off a vector's boundary.

Where the source asserts alignment, by an aligned intrinsic, a vector type, an `aligned` clause or
`__builtin_assume_aligned`, that is an error: the program may fault.

    #include <immintrin.h>
    _Alignas(32) float in[1024], out[1032];
    void delay(void) {
        for (int i = 0; i < 1024; i += 8)
            _mm256_store_ps(out + i + 1, _mm256_load_ps(in + i));
    }

Use the unaligned form, or move the data:

    #include <immintrin.h>
    _Alignas(32) float in[1024], out[1032];
    void delay(void) {
        for (int i = 0; i < 1024; i += 8)
            _mm256_storeu_ps(out + i + 1, _mm256_load_ps(in + i));
    }

In a kernel, so is a pointer cast to a vector type, as in `*(__global float4 *)(in + i)`: use `vload4` or `vstore4`.

Elsewhere it is a note, for a loop that can vectorize over an array that was declared aligned: some of its vectors
straddle two cache lines. The neighbours in a stencil cannot all be aligned, and get no finding.
"""

from collections.abc import Iterator
from typing import cast

from maplint.api import Fault, Finding, Kernel, Loop, Misalignment, Pattern, Related, Severity, rule
from maplint_rules._words import counted


@rule("unaligned-access", Severity.NOTE, speed=True)
def check(code: Loop | Kernel) -> Iterator[Finding]:
    return _in_kernel(cast(Kernel, code)) if hasattr(code, "misaligned_casts") else _in_loop(code)


def _in_kernel(kernel: Kernel) -> Iterator[Finding]:
    for found in kernel.misaligned_casts:
        yield Finding(
            found.access.place,
            f"`{found.vector}` asserts alignment, but {found.witness}, "
            f"{counted(found.bytes, 'byte')} past a {found.boundary}-byte boundary",
            help="use `vload` or `vstore`, which need only the alignment of an element",
            severity=Severity.ERROR,
        )


def _in_loop(loop: Loop) -> Iterator[Finding]:
    for found in loop.misalignments:
        access = found.access
        if found.asserted_by:
            witness, advice = _explained(found)
            yield Finding(
                access.place,
                f"{found.asserted_by} asserts alignment, but {witness}",
                help=advice,
                related=tuple(
                    Related(each.place, f"`{each.text}` is asserted to be aligned too") for each in found.others
                ),
                severity=Severity.ERROR,
            )
        elif _can_be_aligned(found, loop):
            yield Finding(
                access.place,
                f"`{access.text}` starts {_past(found)}, so some of its vectors straddle two cache lines",
                help=(
                    f"pad `{access.name}` at the front, or peel the first iterations off, "
                    "so that the loop starts on a boundary"
                ),
                impact=loop.weight * (access.size or 0) / loop.cpu.line_bytes * loop.cpu.cycles["split"],
            )


def _past(found: Misalignment) -> str:
    return f"{counted(found.bytes, 'byte')} past a {found.boundary}-byte boundary"


def _explained(found: Misalignment) -> tuple[str, str]:
    """The witness, and the help."""
    name, gap, boundary = found.access.name, counted(found.bytes, "byte"), found.boundary
    unaligned = "drop the pragma" if found.by_pragma else "use an unaligned access"
    match found.fault:
        case Fault.POINTER:
            return (
                f"the pointer behind `{found.access.text}` is {_past(found)}",
                "promise it of the array's start and put the offset in the subscript, or drop the promise",
            )
        case Fault.STEP:
            which = f"the `{found.counter}` loop" if found.counter else "the loop"
            return (
                f"the first two iterations of {which} access `{name}` {gap} apart, "
                f"so one of them misses a {boundary}-byte boundary",
                f"{unaligned}, or make that step a multiple of {boundary} bytes",
            )
        case Fault.NEIGHBOUR:
            return (
                f"this address is {gap} from that of `{found.others[0].text}`, "
                f"so one of the two misses a {boundary}-byte boundary",
                unaligned,
            )
    return (
        f"the first access to `{name}` is {_past(found)}",
        f"{unaligned}, or start at a multiple of the vector length",
    )


def _can_be_aligned(found: Misalignment, loop: Loop) -> bool:
    """Whether the loop would load or store it as vectors, with no neighbour in a stencil at another offset."""
    access = found.access
    if (
        access.stride.pattern is not Pattern.UNIT
        or not loop.worth_checking
        or not loop.unobstructed
        or loop.hand_vectorized
    ):
        return False
    group = next(each for each in loop.groups if any(member is access for member in each.accesses))
    return group.addresses == 1 and access is group.accesses[0]
