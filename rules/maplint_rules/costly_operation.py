"""A division, a remainder or a maths call rules a loop's time, and has a cheaper form.

    #include <math.h>
    void cube(float *restrict volume, const float *restrict side, int n) {
        for (int i = 0; i < n; i++)
            volume[i] = powf(side[i], 3);
    }

`powf` handles every exponent, and keeps the loop from vectorizing. Two products do neither:

    void cube(float *restrict volume, const float *restrict side, int n) {
        for (int i = 0; i < n; i++)
            volume[i] = side[i] * side[i] * side[i];
    }

| written | the fix | safe |
|---|---|---|
| `pow(x, 3)`, `pow(x, -1.5)`: halves up to 6 | Products, `sqrt` and a reciprocal. | No: the last bits may change. |
| `pow(2, x)` | `exp2(x)` | No, likewise. |
| `pow(-1, k)` | A test of the lowest bit. | Yes. |
| `hypot(x, y)`, `fmod(x, y)` | `sqrt` of the squares; `trunc` of the quotient. | No: they lose range or accuracy. |
| `x / d`, four times or more, where each `d` is fixed | `x * (1.0 / d)` | No: the last bits may change. |
| `at = (at + 1) % n` | Divides only when the sum is out of range. | Yes. |
| `a[(offset + i) % n]`, or with a mask | Splits the range where it wraps. | Yes, unless an unsigned sum may wrap. |
| `a[i] / d`, `a[i] % d` on `int` | Divides in `double`, which vectorizes. | No: `-ffast-math` makes it inexact. |

The rule is silent about what gcc and clang do by themselves: `pow(x, 2)`, a constant integer divisor, and all
powers under `-ffast-math`.
"""

from collections.abc import Iterator

from maplint.api import Finding, Loop, Operation, Related, Restructuring, Severity, rule
from maplint_rules import _restructurings
from maplint_rules._savings import fix, is_worth_having, severity
from maplint_rules._words import the_loop

_WORTH_ACCURACY = 2.5  # the gain for which most would give up some
_REASONS = {
    Operation.POWER: "calls the general power function",
    Operation.MATHS: "pays for a range and an accuracy that few callers need",
    Operation.INTEGER_DIVISION: "divides integers one at a time",
    Operation.DIVISION: "is one of many divisions by fixed numbers",
    Operation.WRAP: "makes the next step wait for a division",
}


@rule("costly-operation", Severity.WARNING, stands_in_for=_restructurings.SYMPTOMS, speed=True)
def check(loop: Loop) -> Iterator[Finding]:
    if rewrite := loop.restructurings.unwrapping:
        yield _wrapped_subscript(loop, rewrite)
    else:
        yield from _cheaper_forms(loop)


def _wrapped_subscript(loop: Loop, rewrite: Restructuring) -> Finding:
    first, *others = rewrite.parts
    return Finding(
        first.place,
        f"`{first.text}` is computed in each iteration of {the_loop(loop)}, though it only steps by one until it wraps",
        help="split the range where it wraps, and step through each run; that pays unless the period is very short",
        related=tuple(Related(each.place, "this wraps too") for each in others),
        impact=rewrite.saved,
        gain=rewrite.gain,
        covers=_restructurings.covered(loop),
        fix=_restructurings.fix("Split the range where the subscript wraps", rewrite),
    )


def _cheaper_forms(loop: Loop) -> Iterator[Finding]:
    if not loop.worth_checking or not (found := loop.cheaper_forms) or not is_worth_having(found.saving):
        return
    first, *others = found.forms
    is_trade = first.operation is Operation.MATHS and found.saving.gain < _WORTH_ACCURACY
    yield Finding(
        first.at.place,
        f"`{first.at.text}` {_REASONS[first.operation]} in each iteration of {the_loop(loop)}",
        help=f"write `{first.replacement}`" + ", and the loop can vectorize" * found.saving.vectorizes,
        related=tuple(Related(each.at.place, f"this can be `{each.replacement}`") for each in others),
        severity=Severity.NOTE if is_trade else severity(found.saving),
        impact=found.saving.cycles,
        gain=found.saving.gain,
        if_scalar=found.saving.vectorizes,
        covers=(loop.place,),
        fix=fix("Use the cheaper form", found.rewrite),
    )
