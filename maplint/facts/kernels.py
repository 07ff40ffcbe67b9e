"""A kernel, across its work-items."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Literal, NamedTuple, Protocol

from maplint.datatypes import Space
from maplint.facts.accesses import Access, Group, Mention
from maplint.facts.bounds import MisalignedCast, Overrun, UnwrittenRead
from maplint.facts.dependences import Condition, Unchecked, Violation
from maplint.facts.expressions import DoublePromotion
from maplint.kernel_launch import KernelLaunch
from maplint.source import Place, Source
from maplint.targets import Device

Among = Literal["row", "group", "range"]


class Transactions(NamedTuple):
    """The transactions of `size` bytes that the `lanes` work-items of a warp need for an access to global memory.

    In a loop, they are those of the worst iteration.
    """

    needed: int
    fewest: int
    size: int
    lanes: int
    estimated: bool  # the stride is a symbol or comes from data, and is taken to be large
    excess: float = 0  # `needed - fewest`, on average over the iterations
    varies: bool = False  # other iterations need fewer


@dataclass(frozen=True, slots=True)
class Banks:
    """How an access to local memory falls on the banks. In a loop, that is in the worst iteration."""

    ways: int  # 1 where there is no conflict
    count: int
    width: int  # in bytes
    phase: Sequence[int] = ()  # the active lanes that are served together in the worst conflict
    waits: float = 0  # `ways - 1`, on average over the iterations
    worst_at: Sequence[tuple[Place, int]] = ()  # if the iterations differ: each loop, and its iteration from 1
    at_least: bool = False  # the addresses of some lanes cannot be compared, so there may be more ways
    group: int | None = None  # the size of a group that was assumed, if `ways` depends on it
    broadcast: bool = True  # lanes that ask for one word are served as one


class Step(NamedTuple):
    """One link of the chain from a work-item's id to a value that differs between work-items."""

    place: Place
    reason: str


class Guard(NamedTuple):
    """A test that lets only some work-items through."""

    test: Mention
    one_of: Among | None  # where it picks a single one
    outermost: Place  # the first of all the tests that keep some work-items out


class Row(NamedTuple):
    """The last dimension of the array that an access goes into."""

    length: int
    declaration: Place | None  # of the array's name, if a longer last dimension there pads the rows for every access
    better: int | None  # a greater length that leaves the access no bank conflict, chosen once for the whole array
    rank: int = 0  # the dimensions of that declaration
    partly: tuple[int, int] | None = None  # or else a length that reduces the conflict, and its ways


class KernelAccess(Access, Protocol):
    """Its stride compares work-items that are neighbours in dimension 0."""

    @property
    def space(self) -> Space: ...

    @property
    def divergent_control(self) -> bool:
        """False is a proof that all the work-items of a group run it, or none."""

    @property
    def transactions(self) -> Transactions | None: ...

    @property
    def banks(self) -> Banks | None: ...

    @property
    def lanes(self) -> Sequence[int]:
        """The numbers of the active lanes of a warp, in the iteration that costs most."""

    @property
    def lane_offsets(self) -> Sequence[int] | None:
        """The byte that each of those starts at, where that can be told."""

    @property
    def assumed_offsets(self) -> Sequence[int] | None:
        """Where it cannot, those that the cost assumes: lanes are far apart unless their distance is known."""

    @property
    def guard(self) -> Guard | None: ...

    @property
    def lane_of_vector(self) -> bool: ...

    @property
    def atomic(self) -> bool: ...

    @property
    def array(self) -> object:
        """The same for all the accesses to one array, by whatever pointer."""

    @property
    def of_argument(self) -> bool:
        """Whether the array is an argument of the kernel."""

    @property
    def staged(self) -> bool:
        """Whether it is a load that goes straight into local memory."""

    @property
    def row(self) -> Row | None:
        """Where there is a bank conflict in an array of rows."""

    @property
    def weight(self) -> float:
        """How often a warp runs it in one run of the program."""

    @property
    def cycles_lost(self) -> float:
        """To extra transactions, bank conflicts or serialized reads of constant memory, in one run of the program."""


class WarpRequest(NamedTuple):
    """The bytes that the active lanes of a warp ask for together."""

    lanes: Sequence[int]
    offsets: Sequence[int]  # at which each lane starts
    ranges: Sequence[tuple[int, int]]  # that each touches, from there
    assumed: bool  # some distances are not known, and are taken to be large


class Coalescing(NamedTuple):
    """What a group of accesses to global memory costs a warp."""

    group: Group
    transactions: Transactions
    swap_with: int | None  # the dimension along which it is consecutive
    run: Mention | None  # the loop in which each work-item walks through consecutive elements of its own
    transposes: bool  # an order that suits it would scatter other accesses
    may_be_short: bool  # the stride is a symbol, and nothing shows that it is large
    cycles_lost: float
    by_key: bool  # it is a gather by an index that the work-items are given, and do not compute
    block: object  # the same for all the groups that lie in one block of an array for each work-item
    request: WarpRequest  # the one that `transactions` counts


class Hazard(StrEnum):
    """What is wrong with a pair of accesses that race, and so what would fix it."""

    UPDATE = auto()  # they are the read and the write of `x += ...`
    ONE_ELEMENT = auto()  # one store puts different values in one element
    GROUPS = auto()  # they are made by two groups, which no barrier orders
    SET_UP = auto()  # a plain store initializes a value that other groups update atomically
    COPY_IN_FLIGHT = auto()  # the earlier one is an async copy that nothing has waited for
    WEAK_BARRIER = auto()  # the barrier or fence between them does not order them
    NEXT_ITERATION = auto()  # they are in different iterations of a loop
    ONE_STATEMENT = auto()  # it reads one element, and writes another
    NO_BARRIER = auto()


class WeakBarrier(NamedTuple):
    """A barrier or a fence between two accesses that does not order them."""

    call: Mention
    name: str
    scope: Literal["", "work-group", "sub-group"]  # a fence has none


class BarrierPlace(NamedTuple):
    """Where a barrier would order two accesses."""

    before: Place | None = None  # a statement, in the file of the later access, if one starts on a line between them
    kept_by: Mention | None = None  # a test that may keep part of a group from that place


class Race(NamedTuple):
    later: Mention
    earlier: Mention
    variable: str | None
    space: Space
    witness: str
    groups_apart: int | None  # if the witness's two work-items are of different groups, a dimension in which they are
    hazard: Hazard
    loop: Place | None  # the one in different iterations of which they run
    weak_barrier: WeakBarrier | None
    conditions: tuple[Condition, ...]
    sized_by: Mention | None  # the access from whose array the size of the witness's groups was inferred
    barrier: BarrierPlace
    last_group: int  # the higher id of the witness's two groups, in the dimension of `groups_apart`
    across_groups: "Race | None"  # the race of two groups on the same accesses, if the witness is in one


class DivergentBarrier(NamedTuple):
    """A call that all of a group must reach, and the test that keeps some work-items from it."""

    call: Mention
    name: str
    test: Mention
    witness: str
    chain: tuple[Step, ...]
    conditions: tuple[Condition, ...]
    scope: str = "work-group"  # or "sub-group", or an OpenMP "team"


class DivergentBranch(NamedTuple):
    """A branch or a loop at which most warps diverge, unlike a guard at an edge."""

    place: Place
    keyword: str
    test: Mention
    by_data: bool  # rather than by their ids
    cycles_lost: float
    chain: tuple[Step, ...]


class Simd(NamedTuple):
    """`num_simd_work_items`, and the first number of `reqd_work_group_size`. A number that is not known is None."""

    width: int | None
    place: Place
    group_stated: bool
    group_size: int | None


class Branch(Protocol):
    @property
    def place(self) -> Place: ...

    @property
    def keyword(self) -> str: ...

    @property
    def divergent(self) -> bool: ...

    @property
    def chain(self) -> Sequence[Step]: ...


class Assignment(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def place(self) -> Place: ...

    @property
    def divergent(self) -> bool: ...

    @property
    def dimensions(self) -> Sequence[int]:
        """Those in which it may vary."""

    @property
    def stride(self) -> str | None:
        """Between neighbours in dimension 0."""

    @property
    def divergent_uses(self) -> Sequence[Place]: ...

    @property
    def chain(self) -> Sequence[Step]: ...


class Kernel(Protocol):
    """What happens across the work-items of a kernel, in the functions that it calls too."""

    @property
    def name(self) -> str: ...

    @property
    def place(self) -> Place: ...

    @property
    def device(self) -> Device: ...

    @property
    def launch(self) -> KernelLaunch:
        """What is stated of the launch that these facts are for. A rule is called once for each of several."""

    @property
    def accesses(self) -> Sequence[KernelAccess]: ...

    @property
    def branches(self) -> Sequence[Branch]: ...

    @property
    def values(self) -> Sequence[Assignment]: ...

    @property
    def source(self) -> Source: ...

    @property
    def guesses(self) -> Sequence[str]:
        """Of the parser, on which these facts rest."""

    @property
    def simd(self) -> Simd | None: ...

    @property
    def groups(self) -> Sequence[Group]:
        """Of the accesses to global and constant memory."""

    @property
    def coalescing(self) -> Sequence[Coalescing]:
        """For the groups of accesses to global memory that are neither consecutive nor uniform."""

    @property
    def baseline(self) -> float:
        """The cycles that a loss in it is a share of: those of all its warps. A transaction counts as one cycle."""

    def gain(self, cycles: float, /) -> float | None:
        """How many times as fast it runs without one loss of so many cycles, if its other losses stay."""

    @property
    def effort(self) -> float:
        """The estimated cycles of one warp, if every access were coalesced and free of conflicts."""

    @property
    def double_promotions(self) -> Sequence[DoublePromotion]: ...

    @property
    def divergent_branches(self) -> Sequence[DivergentBranch]: ...

    @property
    def races(self) -> Sequence[Race]: ...

    @property
    def divergent_barriers(self) -> Sequence[DivergentBarrier]: ...

    @property
    def overruns(self) -> Sequence[Overrun]: ...

    @property
    def unwritten_reads(self) -> Sequence[UnwrittenRead]: ...

    @property
    def misaligned_casts(self) -> Sequence[MisalignedCast]: ...

    @property
    def unchecked(self) -> Sequence[Unchecked]:
        """Where the lack of `races`, `violations` or `overruns` means nothing."""

    @property
    def violations(self) -> Sequence[Violation]:
        """Of the pragmas on its loops."""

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
