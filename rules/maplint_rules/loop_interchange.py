"""Another order of a nest of loops would walk memory in the order in which it lies.

An inner loop that moves by a row brings in a whole cache line for each element that it uses.

    void halve(float *g, int n) {
        for (int x = 0; x < n; x++)
            for (int y = 0; y < n; y++)
                g[y * n + x] *= 0.5f;
    }

With the loops swapped, each line serves sixteen iterations, and the loop can vectorize:

    void halve(float *g, int n) {
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++)
                g[y * n + x] *= 0.5f;
    }

An order is advised only if every dependence allows it, or would unless two pointers overlap, and if the whole nest
gains: not for a transpose or a tile. An order that turns an update into a serial sum gains only on large arrays,
so that finding is a note. So is one for a nest whose order a test of the loops' lengths may have chosen.

A sum over a sliding window, as in a convolution, walks memory in order but waits for each of its additions. It is
reported where the loop over the results can move inside and vectorize.

`--fix` rewrites the nest. It splits off the statements around the inner loop, computes new bounds for triangular
loops, moves an accumulator into the element that it is stored to, and adds a test where a bound would go wrong without
the loop that was around it. The fix is unsafe if pointers could overlap; `restrict` makes it safe.
"""

from collections.abc import Iterator

from maplint.api import Access, Finding, Fix, Interchange, Loop, Pattern, Related, Severity, rule
from maplint_rules._words import distance, legal_if, listing, quoted, the_loop


@rule(
    "loop-interchange",
    Severity.WARNING,
    stands_in_for=(
        "strided-access",
        "irregular-access",
        "array-of-structs",
        "float-reduction",
        "loop-carried-dependence",
    ),
    speed=True,
)
def check(loop: Loop) -> Iterator[Finding]:
    if not (change := loop.interchange) or loop.hand_vectorized:
        return
    accesses = {access.place: access for group in change.improved for access in group.accesses}
    related = [
        Related(place, f"`{access.text}` would move through memory in order") for place, access in accesses.items()
    ]
    yield Finding(
        loop.place,
        _message(loop, next(iter(accesses.values()), None)),
        help=_help(loop, change),
        related=tuple(related),
        impact=loop.saving(change.cycles),
        gain=change.cycles.gain,
        covers=(*(access.place for access in loop.accesses), *(each.update.place for each in loop.reductions)),
        fix=_fix(change),
        severity=Severity.NOTE if change.only_if else None,
    )


def _message(loop: Loop, first: Access | None) -> str:
    if not first:
        return f"each addition in {the_loop(loop)} waits for the one before it, while a loop around it could vectorize"
    moves = "goes to another row" if first.stride.pattern is Pattern.GATHER else "jumps"
    if first.stride.bytes or first.stride.usual:
        moves = f"moves by {distance(first)}"
    return f"`{first.text}` {moves} in each iteration of {the_loop(loop)}"


def _help(loop: Loop, change: Interchange) -> str:
    steps = [f"use `{element}` in place of `{variable}`" for variable, element in change.accumulators if element]
    if unstored := [variable for variable, element in change.accumulators if not element]:
        steps.append(f"keep a copy of {quoted(unstored)} for each `{change.counters[-1]}` in an array")
    if change.stepped:
        steps.append(f"compute {quoted(change.stepped)} from the counters")
    if change.splits:
        steps.append("move the statements around the inner loop into loops of their own")
    if change.uncollapsed:
        steps.append(f"end the `collapse` above the `{change.uncollapsed}` loop")
    if loop.directives:
        steps.append(f"drop the pragma on {the_loop(loop)}")
    counters = change.counters
    steps.append(
        f"make the `{counters[-1]}` loop the inner one"
        if len(counters) == 2
        else f"order the loops {quoted(counters)}, from the outside in"
    )
    faster = "".join(f"; it is faster only if {each}" for each in change.only_if)
    return listing(steps) + legal_if(change.assumes) + faster


def _fix(change: Interchange) -> Fix | None:
    if not change.edits:
        return None
    assumes = (*change.assumes, *change.edits_assume, *change.only_if)
    return Fix(f"Make the `{change.counters[-1]}` loop the inner one", change.edits, assumes)
