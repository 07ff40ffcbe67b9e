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

The fix adds `restrict`. It is unsafe, since it binds the callers. There is none if a known caller passes one array
for two of the parameters.
"""

import re
from collections.abc import Iterator

from maplint.api import Edit, Finding, Fix, Loop, Overlap, Pattern, Place, Related, Severity, Source, editing, rule
from maplint_rules._words import quoted, the_loop

_BRACKET = re.compile(rb"(\s*\[)([^\]]*)")


@rule("possible-aliasing", Severity.NOTE, default=False, speed=True, threshold=False)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.hot or loop.hand_vectorized or not loop.unobstructed or loop.promised_independent:
        return
    overlaps = [overlap for overlap in loop.overlaps if not overlap.bound]
    if not overlaps:
        return
    first, trips = overlaps[0], loop.cost.trip_count if loop.cost else 1
    written = dict.fromkeys(overlap.store.name or overlap.store.text for overlap in overlaps)
    advice = f"work on a local copy of `{first.store.text}`, and store it after the loop"
    if all(each.pointer for each in overlaps):
        advice = f"declare {quoted(written)} `restrict`"
    elif first.store.stride.pattern is not Pattern.UNIFORM:
        advice = f"write `{first.store.text}` through a local `restrict` pointer"
    passed = next((each for each in loop.shared_arguments if {each.first, each.second} & written.keys()), None)
    advice = f"if they never overlap, {advice}"
    if passed:
        advice = (
            f"`{passed.caller}` passes one array for `{passed.first}` and `{passed.second}`, "
            "so `restrict` may be wrong; if no iteration uses what another writes, add `#pragma omp simd`"
        )
    yield Finding(
        loop.place,
        f"`{first.store.text}` may overlap `{first.other.text}`, "
        f"so {the_loop(loop)} vectorizes only behind a run-time test",
        help=advice,
        related=(Related(first.store.place, "the store"), Related(first.other.place, "what it may overlap")),
        impact=loop.weight / trips * len(overlaps) * loop.cpu.cycles["check"],
        fix=None if passed else _fix(loop, overlaps),
    )


def _fix(loop: Loop, overlaps: list[Overlap]) -> Fix | None:
    pointers = dict.fromkeys(overlap.pointer for overlap in overlaps)
    edits = [edit for each in pointers if each and (edit := _restrict(each.name, each.place, loop.source))]
    if len(edits) < len(pointers):
        return None
    names = quoted(pointer.name for pointer in pointers if pointer)
    assumption = f"no caller passes {names} overlapping anything else that the function uses"
    return Fix(f"Declare {names} `restrict`", tuple(edits), (assumption,))


def _restrict(name: str, place: Place, source: Source) -> Edit | None:
    """In `float *p` the keyword goes before the name, and in `float p[n]` inside the first bracket."""
    if place.path != source.path or source.text(place) != name:
        return None
    if bracket := _BRACKET.match(source.tokens.code, source.span(place)[1]):
        edit = Edit(source.place(bracket.end(1), bracket.end(1)), "restrict " if bracket[2] else "restrict")
        return None if b"restrict" in bracket[2] else edit  # then a macro has defined it away
    is_written = editing.follows(source, place, b"*", b"*const", b"* const")
    return Edit(editing.at_start(place), "restrict ") if is_written else None
