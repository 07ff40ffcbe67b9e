"""A better order for a nest of loops, and the edits that give it."""

from typing import NamedTuple

from maplint.facts.accesses import Group
from maplint.findings import Edit


class Interchange(NamedTuple):
    """A faster order of the nest around an innermost loop."""

    counters: tuple[str, ...]  # of the loops that change places, in their new order from the outside in
    improved: tuple[Group, ...]
    lines_before: float  # the cache lines brought in for each iteration
    lines_after: float
    only_if: tuple[str, ...]  # what must be so for the new order to be the faster one
    splits: bool  # other statements of the outer loops need loops of their own first
    accumulators: tuple[tuple[str, str | None], ...]  # each a variable, and any element that can replace it
    stepped: tuple[str, ...]  # variables that must be computed from the counters, and no longer stepped
    uncollapsed: str | None  # the counter of the first loop that a `collapse` further out must no longer cover
    assumes: tuple[str, ...]
    edits: tuple[Edit, ...]  # none where the text cannot be rewritten mechanically
    edits_assume: tuple[str, ...]


class Promotion(NamedTuple):
    """How to keep in locals the accumulators that a loop has in memory."""

    elements: tuple[str, ...]
    simd_clauses: tuple[str, ...]  # which name the locals
    loads: str  # the lines that go before the loop and its pragma
    edits: tuple[Edit, ...]  # in the loop and after it
