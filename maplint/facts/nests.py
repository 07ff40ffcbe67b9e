"""A better order for a nest of loops, and how to write it."""

from typing import NamedTuple

from maplint.facts.accesses import Group
from maplint.source import Place


class Piece(NamedTuple):
    """Statements that go into a nest of their own, under the headers of the loops that are around them now."""

    levels: int  # how many loops of the nest, from the outside in
    statements: tuple[Place, ...]
    repeated: tuple[Place, ...]  # assignments of temporaries, from further out, that must come before them


class Plan(NamedTuple):
    """How to carry an interchange out. The places of statements may lack their closing semicolons."""

    headers: tuple[Place, ...]  # of the loops as they are, from the outside in
    extents: tuple[Place, ...]
    new_headers: tuple[str, ...]
    before: tuple[Piece, ...]
    body: Piece
    after: tuple[Piece, ...]
    perfect: bool  # only the headers need change
    replaced: tuple[tuple[Place, str], ...]  # the accumulator's mentions
    assumes: tuple[str, ...]  # beyond what the interchange does


class Interchange(NamedTuple):
    """A quicker order of the nest around an innermost loop."""

    counters: tuple[str, ...]  # of the loops that change places, in their new order from the outside in
    outer: Place  # the loop that should be innermost
    cured: tuple[Group, ...]
    lines_before: float  # the cache lines brought in for each iteration
    lines_after: float
    splits: bool  # other statements of the outer loops need loops of their own first
    accumulator: tuple[str, str] | None  # a variable, and the element that must stand in for it
    assumes: tuple[str, ...]
    plan: Plan | None  # None where the text cannot be rewritten mechanically
