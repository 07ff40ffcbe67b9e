"""Faster forms of a nest of loops, and the edits that give them."""

from typing import NamedTuple

from maplint.facts.accesses import Group
from maplint.findings import Edit
from maplint.source import Place


class Cycles(NamedTuple):
    """What one iteration of the innermost loop takes, before and after a transformation."""

    before: float
    after: float

    @property
    def gain(self) -> float:
        return self.before / self.after


class Interchange(NamedTuple):
    """A faster order of the nest around an innermost loop."""

    counters: tuple[str, ...]  # of the loops that change places, in their new order from the outside in
    improved: tuple[Group, ...]  # none where the gain is only that a sum no longer waits
    cycles: Cycles
    only_if: tuple[str, ...]  # what must be so for the new order to be the faster one
    splits: bool  # other statements of the outer loops need loops of their own first
    accumulators: tuple[tuple[str, str | None], ...]  # each a variable, and any element that can replace it
    stepped: tuple[str, ...]  # variables that must be computed from the counters, and no longer stepped
    uncollapsed: str | None  # the counter of the first loop that a `collapse` further out must no longer cover
    assumes: tuple[str, ...]
    edits: tuple[Edit, ...]  # none where the text cannot be rewritten mechanically
    edits_assume: tuple[str, ...]

    @property
    def is_safe(self) -> bool:
        """Whether it has a fix that assumes nothing."""
        return bool(self.edits) and not (self.assumes or self.edits_assume or self.only_if)


class Promotion(NamedTuple):
    """How to keep in locals the accumulators that a loop has in memory."""

    elements: tuple[str, ...]
    simd_clauses: tuple[str, ...]  # which name the locals
    edits: tuple[Edit, ...]  # all but the pragma


class UnrollAndJam(NamedTuple):
    """Several iterations of outer loops at once, around an innermost loop."""

    place: Place  # the header of the outermost of them
    copies: tuple[tuple[str, int], ...]  # each counter from the outside in, with the iterations to do at once
    waits: bool  # the innermost loop waits for its own last result now
    shared: tuple[str, ...]  # the elements that several copies would use
    cycles: Cycles
    assumes: tuple[str, ...]
    edits: tuple[Edit, ...]
    edits_assume: tuple[str, ...]

    @property
    def is_safe(self) -> bool:
        """Whether it has a fix that assumes nothing."""
        return bool(self.edits) and not (self.assumes or self.edits_assume)


class Tiling(NamedTuple):
    """Blocks of iterations whose data stays in the cache."""

    place: Place  # the header of the outermost loop to be tiled
    counters: tuple[str, ...]
    size: int  # iterations along each edge
    strided: tuple[Group, ...]  # that cross rows in the present order
    cycles: Cycles
    assumes: tuple[str, ...]
    edits: tuple[Edit, ...]
    edits_assume: tuple[str, ...]
