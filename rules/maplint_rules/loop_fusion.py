"""Neighbouring loops sweep the same data, and may be one.

An array that is too big for the cache comes from memory again in each loop.

    void step(long n, float *restrict x, float *restrict v, const float *restrict f, float dt) {
        for (long i = 0; i < n; i++)
            v[i] += dt * f[i];
        for (long i = 0; i < n; i++)
            x[i] += dt * v[i];
        for (long i = 0; i < n; i++)
            v[i] *= 0.99f;
    }

One loop fetches each element once:

    void step(long n, float *restrict x, float *restrict v, const float *restrict f, float dt) {
        for (long i = 0; i < n; i++) {
            v[i] += dt * f[i];
            x[i] += dt * v[i];
            v[i] *= 0.99f;
        }
    }

Two floating-point sums gain at any size, since in one loop they wait for their additions side by side. Nests are joined
as deep as their dependences allow.

The loops must have the same range, and no calls. They are left alone where their data is known to stay in the cache,
and where one vectorizes and the joined loop might not. The fix is unsafe if pointers could overlap; `restrict` makes it
safe.
"""

from collections.abc import Iterator

from maplint.api import Finding, Loop, Related, Severity, rule
from maplint_rules import _restructurings
from maplint_rules._words import quoted


@rule("loop-fusion", Severity.WARNING, speed=True)
def check(loop: Loop) -> Iterator[Finding]:
    if not (fusion := loop.restructurings.fusion) or loop.hand_vectorized:
        return
    rewrite, arrays = fusion
    first, _, *later = rewrite.parts
    data = quoted(arrays) if arrays else "the same data"
    yield Finding(
        loop.place,
        f"{len(rewrite.parts)} loops in a row make separate passes over {data}",
        help=_restructurings.advice("join them into one loop", rewrite),
        related=(Related(first.place, "the first pass"), *(Related(each.place, "another pass") for each in later)),
        impact=rewrite.saved,
        gain=rewrite.gain,
        fix=_restructurings.fix(f"Join the {len(rewrite.parts)} loops", rewrite),
    )
