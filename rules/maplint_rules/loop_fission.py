"""Peeling the edges off a loop's range, or splitting its body, frees the rest to vectorize.

A test, a clamp or a remainder that only matters in the first and last iterations is paid for in all of them.

    void smooth(int n, const float *restrict in, float *restrict out) {
        for (int i = 0; i < n; i++) {
            int left = i > 0 ? i - 1 : i, right = i < n - 1 ? i + 1 : i;
            out[i] = in[left] + in[i] + in[right];
        }
    }

The fix keeps the body for the edges, and gives the interior a loop of its own:

    void smooth(int n, const float *restrict in, float *restrict out) {
        int i = 0;
        for (; i < n && i < 1; i++) {
            int left = i > 0 ? i - 1 : i, right = i < n - 1 ? i + 1 : i;
            out[i] = in[left] + in[i] + in[right];
        }
        for (; i + 1 < n; i++) {
            int left = i - 1, right = i + 1;
            out[i] = in[left] + in[i] + in[right];
        }
        for (; i < n; i++) {
            int left = i > 0 ? i - 1 : i, right = i < n - 1 ? i + 1 : i;
            out[i] = in[left] + in[i] + in[right];
        }
    }

Edges may be clamped, mirrored, periodic or skipped, also in a macro, a helper or a short inner loop. The iterations
keep their order, so pointers may overlap.

The rule also finds a body in which a recurrence or a floating-point sum keeps much other work scalar. That work gets a
loop of its own, where the wait for the recurrence does not hide it anyway. This fix is unsafe if pointers could
overlap.
"""

from collections.abc import Iterator

from maplint.api import Finding, Loop, Related, Restructuring, Severity, rule
from maplint_rules import _restructurings
from maplint_rules._copies import fills_table
from maplint_rules._words import listing, the_loop


@rule(
    "loop-fission",
    Severity.WARNING,
    stands_in_for=_restructurings.SYMPTOMS,
    speed=True,
    if_scalar=True,
)
def check(loop: Loop) -> Iterator[Finding]:
    if rewrite := loop.restructurings.peeling:
        first, *others = rewrite.parts
        message = f"`{first.text}` matters only at the edges of {the_loop(loop)}, but slows down every iteration"
        steps = "give the first and last iterations loops of their own, and leave the tests out of the rest"
        related = [Related(each.place, f"`{each.text}` is known in the interior") for each in (first, *others)]
        yield _finding(loop, rewrite, message, steps, related, "Peel the edges off the range")
    elif rewrite := loop.restructurings.distribution:
        lines = [str(line) for line in sorted({each.place.line for each in rewrite.parts})]
        which = f"line{'s' * (len(lines) > 1)} {listing(lines)}"
        message = f"{which} could vectorize, but the rest of {the_loop(loop)} must run in order"
        related = [Related(each.place, "this lies on no cycle of dependences") for each in rewrite.parts]
        yield _finding(loop, rewrite, message, f"move {which} into a separate loop", related, "Split the loop")


def _finding(
    loop: Loop, rewrite: Restructuring, message: str, steps: str, related: list[Related], title: str
) -> Finding:
    return Finding(
        loop.place,
        message,
        help=_restructurings.advice(steps, rewrite),
        related=tuple(related),
        severity=Severity.NOTE if fills_table(loop) else None,
        impact=rewrite.saved,
        gain=rewrite.gain,
        covers=_restructurings.covered(loop),
        fix=_restructurings.fix(title, rewrite),
    )
