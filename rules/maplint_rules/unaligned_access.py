"""An access provably starts off a vector's boundary.

Where the source asserts alignment, by an aligned intrinsic, an `aligned` clause or `__builtin_assume_aligned`, that is
an error: the program may fault.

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

Elsewhere it is a note, for a loop that can vectorize over an array that was declared aligned: some of its vectors
straddle two cache lines. The neighbours in a stencil cannot all be aligned, and get no finding.
"""

from collections.abc import Iterator

from maplint.api import Finding, Loop, Pattern, Severity, rule


@rule("unaligned-access", Severity.NOTE)
def check(loop: Loop) -> Iterator[Finding]:
    for found in loop.misalignments:
        access = found.access
        where = f"{found.remainder} bytes past a {found.boundary}-byte boundary"
        if found.asserted_by and not loop.guesses:
            when = "the second iteration" if found.iteration else "the first iteration"
            yield Finding(
                access.place,
                f"{found.asserted_by} asserts alignment, but in {when} `{access.variable}` is accessed {where}",
                help="use the unaligned form, or start and step by whole vectors",
                severity=Severity.ERROR,
            )
        elif access.stride.pattern is Pattern.UNIT and loop.hot and loop.unobstructed and not loop.hand_vectorized:
            group = next(each for each in loop.groups if any(member is access for member in each.accesses))
            if len({member.text for member in group.accesses}) == 1 and access is group.accesses[0]:
                yield Finding(
                    access.place,
                    f"`{access.text}` starts {where}, so some of its vectors straddle two cache lines",
                    help=(
                        f"pad `{access.variable}` at the front, or do the first iterations apart, "
                        "so that the loop starts on a boundary"
                    ),
                    impact=loop.weight / 4,
                )
