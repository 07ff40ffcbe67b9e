"""The help and the fix of a `Restructuring`."""

from maplint.api import Fix, Loop, Place, Restructuring, Tiling, UnrollAndJam
from maplint_rules._words import legal_if

# The rules whose findings in a loop go away with its rewrite.
SYMPTOMS = (
    "missed-vectorization",
    "irregular-access",
    "unvectorizable-access",
    "unprofitable-vectorization",
    "loop-carried-dependence",
)


def covered(loop: Loop) -> tuple[Place, ...]:
    accesses = (access for group in loop.groups for access in group.accesses)
    return (loop.place, *(each.place for each in accesses), *(each.at.place for each in loop.obstacles))


def advice(steps: str, rewrite: Restructuring) -> str:
    return steps + legal_if(rewrite.assumes)


def fix(title: str, rewrite: Restructuring | Tiling | UnrollAndJam, flag: str = "") -> Fix | None:
    return Fix(title, rewrite.edits, (*rewrite.assumes, *rewrite.edits_assume), flag) if rewrite.edits else None
