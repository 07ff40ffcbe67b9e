"""Vectorizing a loop is legal and pays, but the compiler does not do it under the flags in force.

    #include <math.h>
    void roots(float *restrict root, const float *restrict x, int n) {
        for (int i = 0; i < n; i++)
            root[i] = sqrtf(x[i]);
    }

`sqrtf` must set `errno` for a negative number, so gcc and clang test each element. The help names the flag that lifts
this, here `-fno-math-errno`, or an edit. A loop with no such call needs neither:

    void squares(float *restrict square, const float *restrict x, int n) {
        for (int i = 0; i < n; i++)
            square[i] = x[i] * x[i];
    }

| the loop has | gcc needs | clang needs |
|---|---|---|
| `sqrt` | `-fno-math-errno` | The same, unless the argument is a sum of squares. |
| `exp`, `log`, `pow`, `sin`, `cos`, `tan` | `-ffast-math`, and glibc | `-fno-math-errno -fveclib=libmvec` |
| `tanh`, `erf`, `atan2` and most others | `-ffast-math`, and glibc 2.35 | |
| Floating-point arithmetic under a test; `floor`, `ceil`, `round` | `-fno-trapping-math` | Nothing. |
| `fmin`, `fmax` | A comparison in their place, or `-ffinite-math-only -fno-signed-zeros` | Nothing. |
| Anything, at `-O2` | `-O3` | Nothing. |
| Anything, at `-O1` | `-O3` | `-O3` |

It is a warning where the loop lies in a nest, each compiler in question refuses it, and the flag changes no result.
Flags and the compiler's name come from [the build](../settings.md). Where those of an optimized build are not known,
gcc and clang at `-O3` are assumed, and the help says so. The rule is silent under `-Os` and `-fno-vectorize`, and
where no flag is likely to be enough: with gathers, tests of the counter, or more than ten run-time checks.

With [`--remarks`](../profiles.md#remarks), the compiler's own verdict and reason count. A loop that it left scalar for
a reason that the table lacks gets a note too.
"""

from collections.abc import Iterator, Sequence

from maplint.api import Finding, Loop, MissedVectorization, Refusal, Related, Remark, Severity, rule
from maplint_rules._copies import fills_table
from maplint_rules._savings import assumed_flags
from maplint_rules._words import listing, the_loop

_WORTH_A_FLAG = 2.0
_WORTH_A_REMARK = 1.5  # the loop is known to be scalar, so only the gain is in doubt


@rule("missed-vectorization", Severity.NOTE, speed=True, if_scalar=True)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.worth_checking or not (missed := loop.missed_vectorization):
        return
    remark = loop.remark if loop.remark and not loop.remark.vectorized else None
    if not remark and fills_table(loop):
        return
    if missed.saving.gain >= (_WORTH_A_REMARK if remark else _WORTH_A_FLAG):
        yield _unexplained(loop, missed, remark) if remark and not missed.refusals else _refused(loop, missed, remark)


def _refused(loop: Loop, missed: MissedVectorization, remark: Remark | None) -> Finding:
    refusals = missed.refusals
    compilers = list(dict.fromkeys(each.compiler for each in refusals))
    first = max(refusals, key=lambda each: (not each.exact, each.at is not None))
    is_exact = all(each.exact for each in refusals)
    is_sure = is_exact and (remark or len(compilers) == len(loop.optimization.compilers)) and loop.depth > 1
    return Finding(
        loop.place,
        f"{the_loop(loop)} could vectorize, but {listing(compilers)} leave{'s' * (len(compilers) == 1)} it scalar: "
        + first.reason
        + (f"; it says: {remark.reason}" if remark and remark.reason else ""),
        help=_advice(refusals, compilers) + "; the last bits may change" * (not is_exact) + assumed_flags(loop),
        related=tuple({each.at.place: Related(each.at.place, each.reason) for each in refusals if each.at}.values()),
        severity=Severity.WARNING if is_sure else Severity.NOTE,
        impact=missed.saving.cycles,
        gain=missed.saving.gain,
    )


def _unexplained(loop: Loop, missed: MissedVectorization, remark: Remark) -> Finding:
    ways = []
    if not loop.optimization.level:
        ways.append("if the record is of a lower level, compile with `-O3`")
    if loop.forced:
        ways.append("see that the pragma is in force: OpenMP's needs `-fopenmp-simd`")
    elif (clauses := loop.simd_clauses) is not None:
        condition = f"if {listing(loop.checks)}, " if loop.checks else ""
        pragma = " ".join(["#pragma omp simd", *clauses])
        ways.append(f"{condition}add `{pragma}`, compile with `-fopenmp-simd`, and time it")
    else:
        ways.append("remove what the compiler's reason names")
    return Finding(
        loop.place,
        f"{the_loop(loop)} could vectorize, but {remark.compiler} left it scalar"
        + f": {remark.reason}" * bool(remark.reason),
        help="; or, ".join(ways),
        impact=missed.saving.cycles,
        gain=missed.saving.gain,
    )


def _advice(refusals: Sequence[Refusal], compilers: Sequence[str]) -> str:
    if all(each.edit for each in refusals):
        return f"{refusals[0].edit}, or compile with `{_flags(refusals)}`"
    flags = {name: _flags([each for each in refusals if each.compiler == name]) for name in compilers}
    if len(set(flags.values())) == 1:
        return f"compile with `{flags[compilers[0]]}`"
    return "compile with " + ", or ".join(f"`{own}` under {name}" for name, own in flags.items())


def _flags(refusals: Sequence[Refusal]) -> str:
    """`-ffast-math` holds the other flags about arithmetic."""
    flags = dict.fromkeys(flag for each in refusals for flag in each.flags)
    return " ".join(each for each in flags if "-ffast-math" not in flags or each.startswith(("-O", "-ffast")))
