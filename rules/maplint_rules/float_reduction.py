"""Only the order of floating-point operations keeps a loop from vectorizing.

A vector adds in another order, which changes the last bits of the result, so the compiler needs permission.
Without it each addition waits for the one before.

    float total(const float *x, int n) {
        float sum = 0;
        for (int i = 0; i < n; i++)
            sum += x[i];
        return sum;
    }

Allow the reordering for this loop alone, and compile with `-fopenmp-simd`:

    float total(const float *x, int n) {
        float sum = 0;
        #pragma omp simd reduction(+ : sum)
        for (int i = 0; i < n; i++)
            sum += x[i];
        return sum;
    }

The fix adds that pragma. An accumulator in memory, such as `y[i]`, first moves to a local, and a short inner loop that
updates several, as `force[c] += ...` does, is written out. A pointer that walks beside the counter is declared
`linear`. A loop over all pairs that skips `j == i` runs once for each side of it.

The fix is unsafe, since the result may change. There is no fix where clang would refuse the pragma with a warning: for
a maximum or a minimum, an update under a test or in another precision, and a call such as `expf`, or `sqrtf` without
`-fno-math-errno`. clang may warn all the same where the loop passes structs by value.

The rule is silent under `-ffast-math` or a `#pragma GCC optimize` that asks for it, for `long double`, and where the
index of a maximum or a minimum is kept too, which a `reduction` would lose.
"""

import re
from collections.abc import Iterator, Sequence

from maplint.api import Finding, Fix, Loop, Related, Severity, editing, rule
from maplint_rules._savings import assumed_flags
from maplint_rules._words import listing, quoted, the_loop

_FAST_MATH = re.compile(r"Ofast|(no-)?(?:fast|unsafe)-math")
_PLAIN_HEADER = re.compile(r"for\s*\(\s*\w[^;]*;\s*\w")  # OpenMP takes no parentheses around its parts


@rule("float-reduction", Severity.NOTE, speed=True, if_scalar=True)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.worth_checking or not loop.counted or loop.hand_vectorized or not loop.straight:
        return
    if not loop.counter and not loop.affine:
        return  # it walks through no array, so it has nothing to put in a vector
    reductions = loop.ordered_reductions
    if not reductions or not loop.unobstructed or _has_fast_math_pragma(loop):
        return
    first = reductions[0]
    names = quoted(each.update.text if each.in_memory else each.variable for each in reductions)
    yield Finding(
        first.update.place,
        f"{the_loop(loop)} cannot vectorize because the floating-point updates of {names} must keep their order",
        related=tuple(Related(each.update.place, "another such update") for each in reductions[1:]),
        impact=loop.scalar_loss,
        gain=loop.cost and loop.cost.speedup,
        advice=lambda: (_help(loop, first.operator), _fix(loop, names)),
    )


def _help(loop: Loop, operator: str) -> str:
    advice = _advice(loop)
    if loop.calls_maths and "omp simd" not in advice:
        advice += "; the loop's maths functions need `-fno-math-errno` too, and all but `sqrt` a vector library"
    exact = "NaNs and signed zeros do not matter" if operator in ("min", "max") else "the last bits may change"
    return f"if {exact}, {advice}" + assumed_flags(loop)


def _has_fast_math_pragma(loop: Loop) -> bool:
    """Whether a `#pragma GCC optimize` that allows reordering is in force at the loop."""
    source, stack = loop.source, [False]
    for pragma in source.live_tokens.pragmas(0, source.span(loop.place)[0]) if b"optimize" in source.data else ():
        match [token.text for token in pragma]:
            case ["GCC", "optimize", *options]:
                for option in _FAST_MATH.finditer(" ".join(options)):
                    stack[-1] = not option[1]
            case ["GCC", "push_options"]:
                stack.append(stack[-1])
            case ["GCC", "pop_options"]:
                stack = stack[:-1] or stack
            case ["GCC", "reset_options"]:
                stack[-1] = False
    return stack[-1]


def _advice(loop: Loop) -> str:
    if split := loop.restructurings.diagonal:
        test = split.parts[0].text
        return f"run the loop once for each side of `{test}`, under `omp simd reduction`, and use `-fopenmp-simd`"
    if any(each.in_memory for each in loop.reductions):
        if not loop.promotion:
            return "keep the accumulator in a local, and allow the compiler to reorder its updates"
        pragma = _pragma(loop.promotion.simd_clauses)
        return f"sum in locals and not in {quoted(loop.promotion.elements)}, add `{pragma}` and use `-fopenmp-simd`"
    if not loop.simd_clauses:
        return "keep several independent accumulators, or compile with `-ffast-math`"
    advice = f"add `{_pragma(loop.simd_clauses)}` and compile with `-fopenmp-simd`"
    return f"{advice}; that also promises that {listing(loop.checks)}" if loop.checks else advice


def _pragma(clauses: Sequence[str]) -> str:
    return f"#pragma omp simd {' '.join(clauses)}"


def _fix(loop: Loop, names: str) -> Fix | None:
    source, place = loop.source, loop.place
    promotion = loop.promotion if any(each.in_memory for each in loop.reductions) else None
    clauses = promotion.simd_clauses if promotion else loop.simd_clauses
    split = loop.restructurings.diagonal
    if not (clauses or split) or not editing.starts_line(source, place) or not _PLAIN_HEADER.match(source.text(place)):
        return None
    if loop.directives or editing.pragmas_before(source, place) or editing.follows_macro(source, place):
        return None
    if editing.is_collapsed(source, place) or editing.in_parentheses(source, place):
        return None
    assumes = tuple(loop.assumes) or (f"the updates of {names} may be reordered",)
    if others := loop.conditionals[:3]:
        assumes += (f"the loop may vectorize in other builds too, which may change {' or '.join(others)}",)
    title = f"Let the updates of {names} be reordered (needs `-fopenmp-simd`)"
    if split:
        return Fix(title, split.edits, (*assumes, *split.edits_assume), flag="-fopenmp-simd")
    pragma = editing.indentation(source, place.line) + _pragma(clauses or ())
    if not promotion:
        return Fix(title, (editing.line_before(place, pragma),), assumes, flag="-fopenmp-simd")
    assumes += (f"{quoted(promotion.elements)} may be read and written even if the loop is empty",)
    edits = *promotion.edits, editing.line_before(place, pragma)
    return Fix(title, edits, assumes, flag="-fopenmp-simd")
