"""A loop gathers the same elements again and again, or walks down a table of rows.

The processor cannot prefetch for it, and a vector must be filled element by element.

    void mix(float *restrict out, const float *gain, const float *in, const int *at, int takes, int n) {
        for (int t = 0; t < takes; t++)
            for (int i = 0; i < n; i++)
                out[t * n + i] = gain[t] * in[at[i]];
    }

Put the data in that order once:

    void mix(float *restrict out, float *restrict picked, const float *gain, const float *in, const int *at,
             int takes, int n) {
        for (int i = 0; i < n; i++)
            picked[i] = in[at[i]];
        for (int t = 0; t < takes; t++)
            for (int i = 0; i < n; i++)
                out[t * n + i] = gain[t] * picked[i];
    }

An address from an index array or a nonlinear formula is reported only where an outer loop repeats the same loads. A
sparse product, a permutation, a histogram and a look-up are scattered by nature. A small table, a scaled or wrapped
index and a cursor stay near their last address. A loop that only copies a column to or from a packed array is the
cure for the loops that use it.
"""

from collections.abc import Iterator

from maplint.api import Finding, Group, Indirection, Loop, Severity, rule
from maplint_rules._copies import is_packing
from maplint_rules._words import others, the_loop


@rule("irregular-access", Severity.NOTE, speed=True)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.worth_checking or not loop.countable:
        return
    scattered = (
        group
        for group in loop.groups
        if group.scattered and not (group.indirection is Indirection.ROWS and is_packing(loop))
    )
    if groups := [group for group in scattered if group.indirection is Indirection.ROWS or group.repeated_by]:
        accesses = [access for group in groups for access in group.accesses]
        related, lost = others(accesses, "is irregular too"), loop.cache_loss(groups)
        yield Finding(accesses[0].place, *_words(loop, groups[0]), related, impact=lost, gain=loop.gain(lost))


def _words(loop: Loop, group: Group) -> tuple[str, str]:
    text, index = group.accesses[0].text, group.index.text if group.index else None
    if group.indirection is Indirection.ROWS or not group.repeated_by:
        return (
            f"`{text}` is in another row, `{index}`, in each iteration of {the_loop(loop)}",
            "let the inner loop run along a row, keeping a row of partial results if need be; "
            "if the rows are short, put them side by side in one array",
        )
    how = f"is a gather by `{index}`" if index else f"moves by a different amount in each iteration of {the_loop(loop)}"
    return (
        f"`{text}` {how}, and the loop on line {group.repeated_by.place.line} repeats the same loads",
        "copy those elements to an array of their own before that loop, in the order of their use",
    )
