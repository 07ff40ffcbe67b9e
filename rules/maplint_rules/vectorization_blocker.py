"""One call, one early exit or one changing bound keeps a loop from vectorizing.

    void restock(int *shelf, const int *restrict delivery, const int *lines) {
        for (int k = 0; k < *lines; k++)
            shelf[k] += delivery[k];
    }

A store to `shelf` could change `*lines`, so the compiler cannot count the iterations. A local cannot change:

    void restock(int *shelf, const int *restrict delivery, const int *lines) {
        const int end = *lines;
        for (int k = 0; k < end; k++)
            shelf[k] += delivery[k];
    }

The fix makes that copy. It is unsafe, since it assumes that the loop is not meant to change its bound. Loops with
several obstacles, loops that do input, output, allocation or locking, and searches through text get no finding.
"""

from collections.abc import Iterator

from maplint.api import (
    Finding,
    Loop,
    Obstacle,
    ObstacleKind,
    Overlap,
    Related,
    Severity,
    editing,
    rule,
)
from maplint_rules._savings import fix
from maplint_rules._words import the_loop


@rule("vectorization-blocker", Severity.NOTE, speed=True, if_scalar=True)
def check(loop: Loop) -> Iterator[Finding]:
    if not loop.worth_checking or (loop.straight and not loop.loaded_bound) or loop.hand_vectorized or not loop.affine:
        return
    if not loop.straight and (obstacle := loop.sole_obstacle) and (words := _words(loop, obstacle)):
        message = f"{words[0]} keeps {the_loop(loop)} from vectorizing"
        yield Finding(obstacle.at.place, message, words[1], impact=loop.scalar_loss)
    elif overlap := _overlapped_bound(loop):
        yield Finding(
            overlap.other.place,
            f"the store at `{overlap.store.text}` could change the bound `{overlap.other.text}`, "
            f"so the compiler cannot count the iterations of {the_loop(loop)}",
            related=(Related(overlap.store.place, "this store may overlap it"),),
            impact=loop.scalar_loss,
            gain=loop.gain(loop.scalar_loss),
            advice=lambda: (
                f"copy `{overlap.other.text}` to a local before the loop",
                fix(f"Copy `{overlap.other.text}` to a local", loop.copy_of_bound(overlap)),
            ),
        )


def _overlapped_bound(loop: Loop) -> Overlap | None:
    found = next((overlap for overlap in loop.overlaps if overlap.bound), None) if loop.straight else None
    return found if found and loop.cost and not _reads_bound_once(loop) else None


def _reads_bound_once(loop: Loop) -> bool:
    """OpenMP evaluates the bound of its loops once."""
    return loop.promised_independent or editing.is_collapsed(loop.source, loop.place)


def _words(loop: Loop, obstacle: Obstacle) -> tuple[str, str] | None:
    """What the obstacle is and how to remove it, if there is a way."""
    if obstacle.kind is ObstacleKind.BOUND:
        if _reads_bound_once(loop) or all(each.variable != obstacle.name for each in loop.dependences):
            return None
        return (
            f"a possible change of the bound `{obstacle.at.text}`",
            "if it is not meant to change, copy it to a local before the loop",
        )
    if obstacle.kind is ObstacleKind.EXIT and loop.counted and obstacle.jumps:
        return "this early exit", "find where to stop in a loop of its own, or test once for each block of iterations"
    if obstacle.kind is not ObstacleKind.CALL or not (obstacle.invariant or (loop.counted and obstacle.elementwise)):
        return None
    if obstacle.invariant:
        return (
            f"the call of `{obstacle.name}`",
            "its arguments never change: if its result does not either, call it once before the loop",
        )
    return (
        f"the call of `{obstacle.name}`",
        "let the compiler see its body (`static inline` in a header, and called by name), "
        "or make the calls in a loop of their own",
    )
