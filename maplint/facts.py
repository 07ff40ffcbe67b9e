"""What the analysis knows about files, loops and kernels: all that rules and reports see.

The small records are frozen. `Function`, `Loop`, `Kernel` and the accesses are views that work each fact out when it
is first read, so a run pays only for what it asks. They may be read only while their file is open.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Literal, Protocol

from maplint.datatypes import Space
from maplint.source import Place, Source
from maplint.targets import Cpu, Device


class Pattern(StrEnum):
    """How an address moves from one iteration, or one work-item, to the next."""

    UNIFORM = auto()
    UNIT = auto()
    CONSTANT = auto()
    GATHER = auto()
    IRREGULAR = auto()
    UNKNOWN = auto()


class Certainty(StrEnum):
    PROVEN = "proven"
    POSSIBLE = "possible"
    IF_ALIASED = "if-aliased"


class Verdict(StrEnum):
    YES = "yes"
    WITH_CHECKS = "with-checks"
    WITH_REASSOCIATION = "with-reassociation"
    NO = "no"
    UNKNOWN = "unknown"


Mode = Literal["read", "write"]
DependenceKind = Literal["RAW", "WAR", "WAW"]


@dataclass(frozen=True, slots=True)
class Mention:
    """A piece of source, and how a message quotes it."""

    place: Place
    text: str


@dataclass(frozen=True, slots=True)
class Stride:
    pattern: Pattern
    elements: str | None = None  # a C expression; None if there is no stride, or the bytes do not divide
    bytes: str | None = None
    usual: str | None = None  # of an irregular access, the elements that it moves by except at its edges
    step: int | None = None  # the stride or the usual stride in bytes, where that is a number


class Access(Protocol):
    """A read or a write of an array element, or of memory behind a pointer."""

    place: Place
    text: str
    variable: str | None  # the name that the expression starts from
    mode: Mode
    via: tuple[str, ...]  # the functions on the way to it
    size: int | None  # in bytes
    stride: Stride


class LoopAccess(Access, Protocol):
    alignment: Literal["aligned", "unaligned", "unknown"]
    masked: bool  # only some iterations run it


@dataclass(frozen=True, slots=True)
class Dependence:
    """Two iterations touch one place, one of them writing. A call's unseen effects have no variable."""

    kind: DependenceKind
    variable: str | None
    certainty: Certainty
    distance: int | None
    source: Mention
    sink: Mention
    witness: str | None = None  # of a proven one: the two iterations and the element, in words


@dataclass(frozen=True, slots=True)
class Reduction:
    variable: str
    operator: str  # "+", "*", "&", "|", "^", "&&", "||", "min" or "max"
    update: Mention
    floating: bool
    in_memory: bool


@dataclass(frozen=True, slots=True)
class CostItem:
    """One line of the bill for an iteration, in cycles for each source iteration."""

    what: str  # "unit load, aligned", "gather", "arithmetic", "loop control"
    count: int
    scalar: float
    vector: float


@dataclass(frozen=True, slots=True)
class Cost:
    """Estimated cycles. The costs are the sums of the items, and every other figure follows from those here."""

    vector_length: int
    trip_count: int
    trip_count_assumed: bool
    scalar_cost: float
    vector_cost: float
    overhead: float
    items: tuple[CostItem, ...]

    @property
    def vectors(self) -> int:
        return self.trip_count // self.vector_length

    @property
    def remainder(self) -> int:
        return self.trip_count % self.vector_length

    @property
    def scalar_total(self) -> float:
        return self.trip_count * self.scalar_cost

    @property
    def vector_total(self) -> float:
        full = self.vectors * self.vector_length * self.vector_cost
        return self.overhead + full + self.remainder * self.scalar_cost

    @property
    def speedup(self) -> float:
        return round(self.scalar_total / self.vector_total, 2)

    @property
    def pays_from(self) -> int | None:
        """The least trip count at which the vector loop is the quicker one, if there is one."""
        saved = (self.scalar_cost - self.vector_cost) * self.vector_length
        return (int(self.overhead / saved) + 1) * self.vector_length if saved > 0 else None


class Loop(Protocol):
    place: Place  # from the keyword to the closing parenthesis
    extent: Place  # body and all
    site: str  # "f.1" for the first loop of `f`, unless a comment names it
    depth: int  # 1 for an outermost loop
    trip_count: str | None
    accesses: Sequence[LoopAccess]  # those whose innermost loop is this one
    dependences: Sequence[Dependence]
    reductions: Sequence[Reduction]
    vectorizable: Verdict | None  # None for a loop with loops inside
    max_safe_length: int | None
    assumes: Sequence[str]
    cost: Cost | None  # None where the loop cannot vectorize
    cpu: Cpu


@dataclass(frozen=True, slots=True)
class Transactions:
    """The transactions of `size` bytes that the `lanes` work-items of a warp need for an access to global memory."""

    needed: int
    fewest: int
    size: int
    lanes: int
    estimated: bool  # the stride is a symbol or comes from data, and is taken to be large


@dataclass(frozen=True, slots=True)
class Banks:
    """How an access to local memory falls on the banks."""

    ways: int  # 1 where there is no conflict
    count: int
    width: int  # in bytes


class KernelAccess(Access, Protocol):
    """Its stride compares work-items that are neighbours in dimension 0."""

    space: Space
    divergent_control: bool  # False is a proof that all the work-items of a group run it, or none
    transactions: Transactions | None
    banks: Banks | None
    lane_offsets: Sequence[int] | None  # the byte that each work-item of a warp starts at, where that can be told


@dataclass(frozen=True, slots=True)
class Step:
    """One link of the chain from a work-item's id to a value that differs between work-items."""

    place: Place
    reason: str


class Branch(Protocol):
    place: Place
    keyword: str
    divergent: bool
    chain: Sequence[Step]


class Assignment(Protocol):
    name: str
    place: Place
    divergent: bool
    dimensions: Sequence[int]  # those in which it may vary
    stride: str | None  # between neighbours in dimension 0
    divergent_uses: Sequence[Place]
    chain: Sequence[Step]


class Kernel(Protocol):
    """What happens across the work-items of a kernel, in the functions that it calls too."""

    name: str
    place: Place
    device: Device
    accesses: Sequence[KernelAccess]
    branches: Sequence[Branch]
    values: Sequence[Assignment]

    def has_divergence(self) -> bool:
        """Whether any value or branch may differ between the work-items of a group."""

    def is_uniform(self, value: Assignment) -> bool:
        """True is a proof that the work-items that make this assignment together all get one value."""

    def is_divergent(self, value: Assignment) -> bool:
        """Whether the value is not proven uniform."""

    def is_divergent_use(self, value: Assignment, use: Place) -> bool:
        """Whether the value may differ where it is read: also after a loop that work-items leave at different times."""

    def has_divergent_terminator(self, branch: Branch) -> bool:
        """Whether work-items that reach this `if`, `switch` or loop test together may go different ways."""


class Function(Protocol):
    name: str
    place: Place
    loops: Sequence[Loop]  # every `for`, `while` and `do`, in the order of the text
    kernel: Kernel | None


@dataclass(frozen=True, slots=True)
class Skipped:
    """A function with a loop, or a kernel, that was left out."""

    name: str
    place: Place
    reason: str
    cause: Place  # the error that keeps it out
    remedy: str  # the flag or the header that would let it in


@dataclass(frozen=True, slots=True)
class Failure:
    """Why nothing of a file could be read."""

    reason: str
    remedy: str


@dataclass(frozen=True, slots=True)
class File:
    source: Source
    functions: Sequence[Function]  # those defined here that hold a loop or are kernels
    skipped: Sequence[Skipped] = ()
    failure: Failure | None = None

    @property
    def status(self) -> Literal["analysed", "partial", "failed"]:
        return "failed" if self.failure else "partial" if self.skipped else "analysed"
