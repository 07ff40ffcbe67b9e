"""A costly value that does not change is computed in each iteration, and the compiler cannot hoist it.

    #include <math.h>
    void fade(float *v, int n, float decay, int step) {
        for (int i = 0; i < n; i++)
            v[i] *= powf(decay, step);
    }

`powf` may set `errno`, so gcc and clang call it each time, and leave the loop scalar. Call it once:

    #include <math.h>
    void fade(float *v, int n, float decay, int step) {
        const float pow_step = n > 0 ? powf(decay, step) : 0;
        for (int i = 0; i < n; i++)
            v[i] *= pow_step;
    }

| the invariant | stays in the loop since | the fix is |
|---|---|---|
| A maths call, or a helper that makes one | It may set `errno`. | Safe under a guard, unless the file reads `errno`. |
| A maths call in a helper whose other arguments change | Likewise. | Unsafe: a `static` helper gets a parameter. |
| A maths call that changes only with the inner counter | Likewise. | A table, which is safe if it is short. |
| `strlen`, `strcmp` and the like | A store or a call may change the string. | Unsafe: it assumes that none does. |
| A pointer or a size in an address, as in `im->data[i]` | A store may change it. | Unsafe, likewise. |

The fix names the value before the outermost loop that it can leave, and takes the temporaries that it needs along. What
may trap or set `errno` is guarded by the tests of the loops. A bound that alone is reloaded is left to
`vectorization-blocker`.

The rule is silent about what both compilers hoist: arithmetic, all maths calls under `-fno-math-errno` or
`-ffast-math`, and `strlen` in a loop that stores nothing. What only gcc hoists, such as `sinf`, is a note unless the
build names clang. So is a reload in a loop that lies in no nest. A loop that only copies gets no finding for one.
"""

from collections.abc import Iterator

from maplint.api import Finding, Invariant, Loop, Related, Severity, rule
from maplint_rules._savings import assumed_flags, fix, is_worth_having, severity
from maplint_rules._words import listing, the_loop


@rule("loop-invariant", Severity.WARNING, speed=True, stands_in_for=("vectorization-blocker",))
def check(loop: Loop) -> Iterator[Finding]:
    if not (found := loop.invariants) or not is_worth_having(found.saving):
        return
    first, *others = sorted(found.values, key=lambda each: -len(each.compilers))
    advice = "compute it once" if first.is_call else "copy it to a local"
    advice += f" for each `{first.counter}`, in a table" * bool(first.counter)
    advice += f" before the `{first.outside}` loop" if first.outside else " before the loop"
    advice += f", and pass it to `{first.helper}`" * bool(first.helper)
    advice += f", so that {the_loop(loop)} can vectorize" * found.saving.vectorizes
    is_sure = len(first.compilers) == len(loop.optimization.compilers) and (first.is_call or _is_long(loop))
    yield Finding(
        first.at.place,
        _message(loop, first),
        help=f"if it is not meant to change, {advice}" if first.writer else advice + assumed_flags(loop),
        related=tuple(Related(each.at.place, f"`{each.at.text}` does not change either") for each in others),
        severity=severity(found.saving) if is_sure else Severity.NOTE,
        impact=found.saving.cycles,
        gain=found.saving.gain,
        if_scalar=found.saving.vectorizes,
        fix=fix("Hoist it out of the loop", found.rewrite),
    )


def _is_long(loop: Loop) -> bool:
    """A lone loop over a buffer is often short. One over rows and columns is not."""
    return loop.depth > 1 or "*" in (loop.trip_count or "")


def _message(loop: Loop, value: Invariant) -> str:
    text, where = value.at.text, the_loop(loop)
    if not value.writer:
        inside = f" in `{value.helper}`" * bool(value.helper)
        calls = f"{listing(value.compilers)} compute{'s' * (len(value.compilers) == 1)}"
        steady = f"changes only with `{value.counter}`" if value.counter else f"does not change in {where}"
        return f"`{text}`{inside} {steady}, but {calls} it in each iteration, since it may set `errno`"
    done = "scans its string again" if value.scans else "is computed again" if value.is_call else "is loaded again"
    return f"`{text}` {done} in each iteration of {where}, since `{value.writer.text}` could change it"
