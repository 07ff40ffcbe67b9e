"""Several iterations of an outer loop at once would share loads and stores, or hide a latency.

Each addition to a floating-point sum waits for the one before it, and the compiler may not reorder them.

    void apply(int n, const float *restrict a, const float *restrict x, float *restrict y) {
        for (int i = 0; i < n; i++) {
            float sum = 0;
            for (int j = 0; j < n; j++)
                sum += a[i * n + j] * x[j];
            y[i] = sum;
        }
    }

Four sums at once fill the wait, and each still adds in the same order, so the results keep every bit:

    void apply(int n, const float *restrict a, const float *restrict x, float *restrict y) {
        for (int i = 0; i < n - n % 4; i += 4) {
            float sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
            for (int j = 0; j < n; j++) {
                sum0 += a[i * n + j] * x[j];
                sum1 += a[(i + 1) * n + j] * x[j];
                sum2 += a[(i + 2) * n + j] * x[j];
                sum3 += a[(i + 3) * n + j] * x[j];
            }
            y[i] = sum0, y[i + 1] = sum1, y[i + 2] = sum2, y[i + 3] = sum3;
        }
        for (int i = n - n % 4; i < n; i++) {
            float sum = 0;
            for (int j = 0; j < n; j++)
                sum += a[i * n + j] * x[j];
            y[i] = sum;
        }
    }

A loop that already vectorizes, such as `c[i][j] += a[i][k] * b[k][j]`, is bound by its loads and stores. With several
`k` at once, `c[i][j]` is loaded and stored once for all of them, and with several `i`, so is `b[k][j]`.
That is register blocking.

`--fix` writes the unrolled nest, and keeps the old one for the last iterations. Where an interchange is advised too, it
comes first. The fix is unsafe if pointers or rows could overlap; `restrict` makes it safe. A small gain is a note.
"""

from collections.abc import Iterator

from maplint.api import Finding, Loop, Related, Severity, rule
from maplint_rules._restructurings import fix
from maplint_rules._words import legal_if, listing, quoted, the_loop

_WORTH_A_WARNING = 1.4


@rule("unroll-and-jam", Severity.WARNING, speed=True)
def check(loop: Loop) -> Iterator[Finding]:
    if not (change := loop.unroll_and_jam):
        return
    counters = [counter for counter, _ in change.copies]
    others = f"the iterations of the {quoted(counters)} loop{'s' * (len(counters) > 1)}"
    if change.waits or not change.shared:
        message = f"each step of {the_loop(loop)} waits for the one before it, while {others} could overlap"
    else:
        message = f"{the_loop(loop)} goes over {quoted(change.shared)} again in each of {others}"
    amounts = listing(f"{count} iterations of the `{counter}` loop" for counter, count in change.copies)
    title = f"Unroll the {quoted(counters)} loop{'s' * (len(counters) > 1)}, and jam the copies"
    yield Finding(
        change.place,
        message,
        help=f"do {amounts} in one pass of {the_loop(loop)}{legal_if(change.assumes)}",
        related=(Related(loop.place, "the copies would share this loop"),),
        impact=loop.saving(change.cycles),
        gain=change.cycles.gain,
        fix=fix(title, change),
        severity=None if change.cycles.gain >= _WORTH_A_WARNING else Severity.NOTE,
    )
