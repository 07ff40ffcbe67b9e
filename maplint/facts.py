"""What the analysis knows about files, loops and kernels: all that rules and reports see.

The small records are frozen. `Function`, `Loop`, `Kernel` and the accesses are views that work each fact out when it
is first read, so a run pays only for what it asks. They may be read only while their file is open.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Literal, Protocol

from maplint.datatypes import Space
from maplint.directives import Directive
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
    chosen: bool = False  # a test chooses it, and one of the choices is a number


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


@dataclass(frozen=True, slots=True)
class Declaration:
    name: str
    place: Place  # of the name
    parameter: bool


@dataclass(frozen=True, slots=True)
class Record:
    """The struct that each element of an array is, and the members of it that are used."""

    name: str
    size: int
    members: tuple[str, ...]


class Indirection(StrEnum):
    """Why an address has no stride."""

    INDEX = auto()  # it is worked out from a loaded value
    ROWS = auto()  # its pointer is loaded from a table
    HASH = auto()  # a loaded value is scrambled to make it
    CURSOR = auto()  # it is a variable that moves on, if by a changing amount
    NUDGE = auto()  # it has a stride, and a loaded value is added to that
    FORMULA = auto()  # it is a function of the counters that is not linear


@dataclass(frozen=True, slots=True)
class Group:
    """Accesses that move together, a fixed distance apart, and so share cache lines. Short loops count as unrolled."""

    accesses: Sequence[Access]
    stride: Stride
    used: int | None  # the bytes that one step touches
    lines: int  # the cache lines, or the transactions, that those bytes lie in
    record: Record | None
    footprint: int | None  # no more bytes of cache than this are ever needed for it
    index: Mention | None = None  # of a gather, the load that its address comes from
    indirection: Indirection | None = None  # of a gather, or an irregular access


class ObstacleKind(StrEnum):
    DEPENDENCE = auto()  # a cycle through memory
    RECURRENCE = auto()  # a cycle through a variable
    CHASE = auto()  # each iteration loads where the next one is, as in a linked list
    CALL = auto()
    EXIT = auto()
    BOUND = auto()  # the loop changes what its test compares with
    VOLATILE = auto()  # or atomic
    JUMP = auto()  # a `goto` or a `case` lands inside


@dataclass(frozen=True, slots=True)
class Obstacle:
    """One thing that keeps a loop from vectorizing, whatever is checked at run time and however sums are ordered."""

    kind: ObstacleKind
    at: Mention
    name: str | None = None  # of the function or the variable
    dependence: Dependence | None = None
    free: tuple[Place, ...] = ()  # the statements that could vectorize in a loop of their own
    invariant: bool = False  # the call's arguments, or the address that is read, are the same in every iteration
    elementwise: bool = False  # the call is of a function elsewhere, and takes no pointers
    floating: bool = False  # what goes round the cycle is a floating-point number
    jumps: bool = False  # the exit is a `break`, a `return` or a `goto`, rather than a part of the loop's test


@dataclass(frozen=True, slots=True)
class Reordering:
    """A backward dependence, and the order of the statements or the earlier load that turns it forward."""

    dependence: Dependence
    statements: tuple[Mention, ...]  # in their new order; empty where no order of whole statements will do


@dataclass(frozen=True, slots=True)
class Overlap:
    """A store and another access that conflict only if their pointers overlap."""

    store: Access
    other: Mention
    other_variable: str | None
    bound: bool  # the other access reads the loop's bound
    bound_type: str
    pointer: Declaration | None  # the pointer that `restrict` would have to go on


@dataclass(frozen=True, slots=True)
class Misalignment:
    access: Access
    boundary: int
    remainder: int
    iteration: int  # the first that is misaligned, from 0
    asserted_by: str | None  # the intrinsic, the clause or the pragma


@dataclass(frozen=True, slots=True)
class Violation:
    """A dependence that a pragma says is not there."""

    directive: Directive
    dependence: Dependence
    threads: bool  # iterations go to threads, rather than to the lanes of a vector
    clause: str | None  # what would make the pragma true: "private(t)", "reduction(+ : sum)", "safelen(4)"
    others: tuple[Mention, ...] = ()  # further accesses to the same variable that take part
    assumes: tuple[str, ...] = ()  # what must hold for the clause to keep the results of the serial loop


@dataclass(frozen=True, slots=True)
class Sharing:
    """A store by which different threads keep writing one cache line."""

    store: Access
    apart: int  # the bytes between the places of neighbouring threads
    schedule: str | None  # the clause that deals the iterations out so finely, if that is the cause


@dataclass(frozen=True, slots=True)
class Interchange:
    """A quicker order of the nest around an innermost loop."""

    counters: tuple[str, ...]  # of the loops that change places, in their new order from the outside in
    outer: Place  # the loop that should be innermost
    cured: tuple[Group, ...]
    lines_before: float  # the cache lines brought in for each iteration
    lines_after: float
    splits: bool  # other statements of the outer loops need loops of their own first
    accumulator: tuple[str, str] | None  # a variable, and the element that must stand in for it
    assumes: tuple[str, ...]
    plan: "Plan | None"  # None where the text cannot be rewritten mechanically


@dataclass(frozen=True, slots=True)
class Piece:
    """Statements that go into a nest of their own, under the headers of the loops that are around them now."""

    levels: int  # how many loops of the nest, from the outside in
    statements: tuple[Place, ...]
    repeated: tuple[Place, ...]  # assignments of temporaries, from further out, that must come before them


@dataclass(frozen=True, slots=True)
class Plan:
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

    source: Source
    counter: str | None
    counted: bool  # a counter runs up against a bound, whatever else may end the loop sooner
    loaded_bound: bool  # that bound is read from memory in each iteration
    hot: bool  # innermost but for short loops, not short itself, and not given over to calls, input, output or exits
    weight: float  # a guess at how often its body runs, to rank findings by
    hand_vectorized: bool  # it works on vectors already
    directives: Sequence[Directive]
    fits_simd: bool  # with its reductions named, `#pragma omp simd` would be true of it
    forced: bool  # a pragma makes the compiler vectorize it
    promised_independent: bool  # a pragma tells the compiler not to fear overlaps
    guesses: Sequence[str]  # of the parser, on which the facts of this loop rest

    groups: Sequence[Group]
    obstacles: Sequence[Obstacle]
    sole_obstacle: Obstacle | None  # the obstacle, if there is just one
    straight: bool  # it is innermost, and has no call, early exit or volatile access
    unobstructed: bool  # it is innermost, and there is none
    reordering: Reordering | None
    overlaps: Sequence[Overlap]
    ordered_reductions: Sequence[Reduction]  # of floating-point numbers, with no leave to reorder them
    misalignments: Sequence[Misalignment]
    violations: Sequence[Violation]
    sharings: Sequence[Sharing]
    interchange: Interchange | None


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


@dataclass(frozen=True, slots=True)
class Step:
    """One link of the chain from a work-item's id to a value that differs between work-items."""

    place: Place
    reason: str


@dataclass(frozen=True, slots=True)
class Guard:
    """A test that lets only some work-items through."""

    test: Mention
    single: bool  # just one of each group


@dataclass(frozen=True, slots=True)
class Row:
    """The last dimension of the array that an access goes into."""

    length: int
    declaration: Place  # of the array's name
    better: int | None  # the least greater length that leaves no bank conflict


class KernelAccess(Access, Protocol):
    """Its stride compares work-items that are neighbours in dimension 0."""

    space: Space
    divergent_control: bool  # False is a proof that all the work-items of a group run it, or none
    transactions: Transactions | None
    banks: Banks | None
    lane_offsets: Sequence[int] | None  # the byte that each work-item of a warp starts at, where that can be told
    guard: Guard | None
    lane_of_vector: bool
    row: Row | None  # where there is a bank conflict in an array of rows
    weight: float  # a guess at how often a work-item runs it


@dataclass(frozen=True, slots=True)
class Spread:
    """What a group of accesses to global memory costs a warp."""

    group: Group
    transactions: Transactions
    swap_with: int | None  # the dimension along which it is consecutive
    run: Mention | None  # the loop in which each work-item walks on through its own elements
    transposes: bool  # swapping the dimensions would scatter as many other accesses
    weight: float


@dataclass(frozen=True, slots=True)
class Race:
    later: Mention
    earlier: Mention
    variable: str | None
    space: Space
    witness: str
    across_groups: bool  # the two work-items are of different groups, which no barrier orders
    wraps: bool  # the later access is in the next iteration of a loop
    update: bool  # they are the read and the write of `x += ...`
    both_write: bool
    one_statement: bool
    atomic: bool  # one of them is
    unfenced: Mention | None  # a barrier between them whose flags leave this memory out


@dataclass(frozen=True, slots=True)
class Parting:
    """A call that all of a group must reach, and the test that keeps part of one away."""

    call: Mention
    name: str
    test: Mention
    witness: str
    chain: tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Split:
    """A branch or a loop at which neighbouring work-items part, other than at an edge, with real work at stake."""

    place: Place
    keyword: str
    test: Mention
    by_data: bool  # rather than by their ids
    work: int  # roughly, the operations that some sit out
    chain: tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Simd:
    """`num_simd_work_items`, and the first number of `reqd_work_group_size`. A number that is a guess is None."""

    width: int | None
    place: Place
    group_stated: bool
    group_size: int | None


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

    source: Source
    guesses: Sequence[str]  # of the parser, on which these facts rest
    simd: Simd | None
    groups: Sequence[Group]  # of the accesses to global and constant memory
    spreads: Sequence[Spread]
    splits: Sequence[Split]
    races: Sequence[Race]
    partings: Sequence[Parting]
    violations: Sequence[Violation]  # of the pragmas on its loops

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
