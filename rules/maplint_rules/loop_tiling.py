"""No order of a nest keeps its data in the cache, and blocks do.

A transpose or a rotation walks along the rows of one array and across those of another. Whichever loop is the inner
one, it brings in a whole cache line for each element of one of them, and the line is gone before the rest is used.

    void transpose(int n, const float *restrict a, float *restrict b) {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                b[j * n + i] = a[i * n + j];
    }

The lines of a small square of each array stay in the cache until all their elements are used:

    void transpose(int n, const float *restrict a, float *restrict b) {
        enum { TILE = 32 };
        for (int i0 = 0; i0 < n; i0 += TILE)
            for (int j0 = 0; j0 < n; j0 += TILE)
                for (int j = j0; j < n && j < j0 + TILE; j++)
                    for (int i = i0; i < n && i < i0 + TILE; i++)
                        b[j * n + i] = a[i * n + j];
    }

The gain grows with the arrays, and is largest where a row's length is a multiple of a large power of two. Nothing is
said of arrays that are known to fit the cache.

`--fix` writes the tiles, with their size in a constant. The fix is unsafe if pointers or rows could overlap; `restrict`
makes it safe.
"""

from collections.abc import Iterator

from maplint.api import Finding, Loop, Related, Severity, rule
from maplint_rules._restructurings import fix
from maplint_rules._words import legal_if, quoted, the_loop


@rule("loop-tiling", Severity.WARNING, stands_in_for=("strided-access", "irregular-access"), speed=True)
def check(loop: Loop) -> Iterator[Finding]:
    if not (change := loop.tiling) or loop.hand_vectorized:
        return
    accesses = {access.place: access.text for group in change.strided for access in group.accesses}
    first, loops = next(iter(accesses.values())), f"the {quoted(change.counters)} loops"
    yield Finding(
        change.place,
        f"`{first}` goes to another row in each iteration of {the_loop(loop)}, and no order suits all accesses",
        help=f"run {loops} in tiles of {change.size} by {change.size}{legal_if(change.assumes)}",
        related=tuple(Related(place, f"`{text}` would find its line in the cache") for place, text in accesses.items()),
        impact=loop.saving(change.cycles),
        gain=change.cycles.gain,
        covers=tuple(access.place for access in loop.accesses),
        fix=fix(f"Tile {loops}", change),
    )
