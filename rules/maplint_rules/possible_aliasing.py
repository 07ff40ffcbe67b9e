"""Only a possible overlap of two pointers stands in the way of vectorizing.

The compiler must test for it each time that the loop starts, and keep a scalar copy of the loop. That is cheap for
long loops, so this rule is off unless it is selected.

    void scale(float *out, const float *in, int n) {
        for (int i = 0; i < n; i++)
            out[i] = in[i] * 2;
    }

If callers never pass overlapping arrays, say so:

    void scale(float *restrict out, const float *in, int n) {
        for (int i = 0; i < n; i++)
            out[i] = in[i] * 2;
    }

The fix adds `restrict`. It is unsafe, since it binds the callers.
"""

from collections.abc import Iterator

from maplint.api import Edit, Finding, Fix, Loop, Overlap, Related, Severity, rule
from maplint_rules import _text
from maplint_rules._words import quoted, the_loop


@rule("possible-aliasing", Severity.NOTE, default=False)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.hot or loop.hand_vectorized or not loop.unobstructed or loop.promised_independent:
        return
    overlaps = [overlap for overlap in loop.overlaps if not overlap.bound]
    if not overlaps:
        return
    first = overlaps[0]
    written = dict.fromkeys(overlap.store.variable or overlap.store.text for overlap in overlaps)
    advice = (
        f"declare {quoted(written)} `restrict`"
        if all(each.pointer for each in overlaps)
        else f"write through a local `restrict` copy of the pointer in `{first.store.text}`"
    )
    yield Finding(
        loop.place,
        f"`{first.store.text}` may overlap `{first.other.text}`, "
        f"so {the_loop(loop)} vectorizes only behind a run-time test",
        help=f"if they never overlap, {advice}",
        related=(Related(first.store.place, "the store"), Related(first.other.place, "what it may overlap")),
        impact=loop.weight / 10,
        fix=_fix(loop, overlaps),
    )


def _fix(loop: Loop, overlaps: list[Overlap]) -> Fix | None:
    pointers = dict.fromkeys(overlap.pointer for overlap in overlaps)
    edits = []
    for pointer in pointers:
        if not pointer or pointer.place.path != loop.place.path or loop.source.text(pointer.place) != pointer.name:
            return None
        before = _text.code_before(loop.source, pointer.place)
        if not before.endswith(("*", "*const", "* const")):
            return None
        edits.append(Edit(_text.at_start(pointer.place), "restrict "))
    names = quoted(pointer.name for pointer in pointers if pointer)
    return Fix(
        f"Declare {names} `restrict`",
        tuple(edits),
        (f"no caller passes {names} overlapping anything else that the function uses",),
    )
