"""`float` data is computed in `double`, through a literal or a maths function.

    __kernel void fade(__global float *v) {
        v[get_global_id(0)] *= 0.1;
    }

`0.1` is a `double`, so the element is converted, multiplied in `double` and converted back. Most GPUs do that at 1/16
to 1/64 of the rate, and some cannot at all. A CPU fits half as many in a vector, and `sin` is slower than `sinf`.

    __kernel void fade(__global float *v) {
        v[get_global_id(0)] *= 0.1f;
    }

It is a warning in a kernel, and a note in C, where it must slow a loop. The fix is unsafe, since the last bits may
change. The gain in a kernel assumes a rate of 1/32.

The rule is silent where `double` is asked for: by a cast, a variable or the type of the result, or by a type that
another build makes `double`. It is also silent where compilers stay in `float` since the result is the same, as for
`x * 0.5` or `sqrt(x)` alone, and under `-cl-single-precision-constant`.
"""

from collections.abc import Iterator

from maplint.api import DoublePromotion, Finding, Kernel, Loop, Related, Severity, rule
from maplint_rules._copies import fills_table
from maplint_rules._savings import fix, is_worth_having
from maplint_rules._words import quoted

_MAX_NAMED = 3
_LONGEST_QUOTE = 60


@rule("double-promotion", Severity.NOTE, speed=True)
def check(subject: Loop | Kernel) -> Iterator[Finding]:
    if hasattr(subject, "double_promotions"):
        yield from (_finding(each, Severity.WARNING) for each in subject.double_promotions)
    elif subject.worth_checking and (found := subject.double_promotion) and is_worth_having(found.saving):
        yield from () if fills_table(subject) else [_finding(found, Severity.NOTE)]


def _finding(found: DoublePromotion, severity: Severity) -> Finding:
    first, *others = found.expressions
    old, new = zip(*found.causes[:_MAX_NAMED], strict=True)
    what = f"`{first.text}`" if len(first.text) <= _LONGEST_QUOTE else "this expression"
    return Finding(
        first.place,
        f"{what} computes `float` data in `double`, because of {quoted(old)}",
        help=f"write {quoted(new)}" + ", and likewise for the rest" * (len(found.causes) > _MAX_NAMED),
        related=tuple(Related(each.place, "so does this") for each in others),
        severity=severity,
        impact=found.saving.cycles,
        gain=found.saving.gain,
        fix=fix("Compute in `float`", found.rewrite),
    )
