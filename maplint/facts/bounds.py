"""Accesses that miss their object: past its ends, before it is written, or off its alignment."""

from enum import StrEnum, auto
from typing import NamedTuple

from maplint.facts.accesses import Mention


class Evidence(StrEnum):
    """What shows the size of an object."""

    DECLARATION = auto()
    ALLOCATION = auto()
    CALLER = auto()
    HOST = auto()
    GUARD = auto()  # a kernel's test of an id, which the access passes
    LOOSE_GUARD = auto()  # the same, and it lets through the work-item whose id is the size
    MISSING_GUARD = auto()  # the same, and the access is not under it


class Overrun(NamedTuple):
    access: Mention
    witness: str  # "iteration `i = 8` writes `a[8]` (with `n = 8`)"
    before: bool  # it precedes the start, and does not pass the end
    whole: str  # the object, the row or the member, as written
    size: str  # "8 elements", or the bound of a guard. Empty if it cannot be given.
    evidence: Evidence
    shown_by: Mention | None  # the declaration, the allocation, the call, the launch or the guarded access
    condition: str = ""  # what must hold besides, as in "`N` keeps its default"
    walks_rows: bool = False  # it leaves its row for whole rows after it, which is often meant
    counts_rows: bool = False  # the bound of a guard is a number of rows
    element: int | None = None  # its number, if it is a fixed one of a declared array


class UnwrittenRead(NamedTuple):
    access: Mention
    witness: str
    stores: tuple[Mention, ...]  # the earlier ones to the same array, which all miss the element
    condition: str = ""  # as in `Overrun`


class MisalignedCast(NamedTuple):
    access: Mention
    witness: str
    vector: str  # the type
    boundary: int
    bytes: int  # past the boundary
