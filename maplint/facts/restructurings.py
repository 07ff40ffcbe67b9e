"""Loops that are joined, divided or shared out, and the edits that do so."""

from typing import NamedTuple, Protocol

from maplint.facts.accesses import Mention
from maplint.findings import Edit


class Restructuring(NamedTuple):
    """Another way to write a loop."""

    parts: tuple[Mention, ...]  # what it is about; each of `Restructurings` says which
    gain: float
    saved: float  # cycles in one run of the program
    assumes: tuple[str, ...]  # for it to be legal
    edits: tuple[Edit, ...]  # none where the text cannot be rewritten mechanically
    edits_assume: tuple[str, ...] = ()


class Fusion(NamedTuple):
    rewrite: Restructuring  # its parts are the headers of all the loops
    arrays: tuple[str, ...]  # that several of them sweep


class Parallelization(NamedTuple):
    rewrite: Restructuring  # it has no parts
    pragma: str
    threads: int  # on which its gain is estimated


class Restructurings(Protocol):
    """Those that gain clearly."""

    @property
    def fusion(self) -> Fusion | None:
        """Of a run of loops in which this is the second."""

    @property
    def peeling(self) -> Restructuring | None:
        """Its parts are the tests, clamps and remainders that matter only at the edges of the range."""

    @property
    def unwrapping(self) -> Restructuring | None:
        """It splits the range where its parts, which are remainders in subscripts, wrap."""

    @property
    def diagonal(self) -> Restructuring | None:
        """It splits the range at its part, a test such as `j == i`, and lets the sums of both halves be reordered."""

    @property
    def distribution(self) -> Restructuring | None:
        """Its parts are the statements that vectorize once they are split off."""

    @property
    def parallelization(self) -> Parallelization | None:
        """None if a loop around it has one."""
