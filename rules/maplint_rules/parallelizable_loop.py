"""The iterations of a loop are proven independent, and big enough for threads.

    void apply(int n, float a[restrict][1000], const float *restrict x, float *restrict y) {
        int j;
        for (int i = 0; i < n; i++) {
            y[i] = 0;
            for (j = 0; j < 1000; j++)
                y[i] += a[i][j] * x[j];
        }
    }

The fix adds the pragma, with the clauses that its variables need:

    void apply(int n, float a[restrict][1000], const float *restrict x, float *restrict y) {
        int j;
        #pragma omp parallel for private(j) if (n > 100)
        for (int i = 0; i < n; i++) {
            y[i] = 0;
            for (j = 0; j < 1000; j++)
                y[i] += a[i][j] * x[j];
        }
    }

Only the outermost such loop of a nest is reported. Where its length alone decides the amount of work, an `if` keeps
short runs on one thread. The pragma has no effect without `-fopenmp`. The fix is unsafe if pointers could overlap, or
if it reorders a floating-point sum.

The rule is off by default, since a program may have threads of its own, or want none.
"""

from collections.abc import Iterator

from maplint.api import Finding, Loop, Severity, rule
from maplint_rules import _restructurings
from maplint_rules._words import the_loop


@rule("parallelizable-loop", Severity.NOTE, default=False, speed=True)
def check(loop: Loop) -> Iterator[Finding]:
    if not (found := loop.restructurings.parallelization):
        return
    rewrite, pragma, threads = found
    steps = f"add `{pragma}` and compile with `-fopenmp`, to run it on {threads} threads, say"
    yield Finding(
        loop.place,
        f"the iterations of {the_loop(loop)} are independent, and can be shared out among threads",
        help=_restructurings.advice(steps, rewrite),
        impact=rewrite.saved,
        gain=rewrite.gain,
        fix=_restructurings.fix("Run the loop on several threads (needs `-fopenmp`)", rewrite, "-fopenmp"),
    )
