"""A loop."""

from collections.abc import Iterable, Sequence
from enum import StrEnum, auto
from typing import Literal, NamedTuple, Protocol

from maplint.directives import Directive
from maplint.facts.accesses import Access, Group, Mention
from maplint.facts.bounds import Overrun
from maplint.facts.costs import Bottleneck, Cost
from maplint.facts.dependences import (
    Dependence,
    FalseSharing,
    LaneStride,
    Obstacle,
    Overlap,
    Reduction,
    Reordering,
    SharedArgument,
    Unchecked,
    Verdict,
    Violation,
)
from maplint.facts.expressions import CheaperForms, DoublePromotion, Invariants, MissedVectorization, Rewrite
from maplint.facts.nests import Cycles, Interchange, Promotion, Tiling, UnrollAndJam
from maplint.facts.restructurings import Restructurings
from maplint.results import Remark
from maplint.source import Place, Source
from maplint.targets import Cpu
from maplint.targets.compilers import Optimization


class LoopAccess(Access, Protocol):
    @property
    def alignment(self) -> Literal["aligned", "unaligned", "unknown"]: ...

    @property
    def masked(self) -> bool:
        """It runs in only some iterations."""


class Fault(StrEnum):
    """Why an access is misaligned, and so what `Misalignment.bytes` measures."""

    POINTER = auto()  # the offset from a boundary of a pointer that is asserted to be aligned
    START = auto()  # the offset of the first address
    STEP = auto()  # the stride
    NEIGHBOUR = auto()  # the distance from another access that is asserted to be aligned


class Misalignment(NamedTuple):
    access: Access
    boundary: int
    bytes: int
    fault: Fault
    asserted_by: str | None = None  # the intrinsic, the clause or the pragma
    counter: str | None = None  # of the loop that takes the wrong step
    others: tuple[Mention, ...] = ()  # the neighbour, or further accesses through the pointer
    by_pragma: bool = False  # `#pragma vector aligned` asserts it


class Loop(Protocol):
    @property
    def place(self) -> Place:
        """From the keyword to the closing parenthesis."""

    @property
    def extent(self) -> Place:
        """The whole statement, with its body."""

    site: str  # "f.1" for the first loop of `f`, unless a comment names it
    remark: Remark | None  # what the compiler did with it, by `--remarks`
    measured: bool  # a profile says how hot it is, so the estimate must not call it cold

    @property
    def depth(self) -> int:
        """1 for an outermost loop."""

    @property
    def trip_count(self) -> str | None: ...

    @property
    def accesses(self) -> Sequence[LoopAccess]:
        """Those whose innermost loop is this one."""

    @property
    def dependences(self) -> Sequence[Dependence]: ...

    @property
    def reductions(self) -> Sequence[Reduction]: ...

    @property
    def vectorizable(self) -> Verdict | None:
        """None for a loop with loops inside, unless all have a few constant trips. Those count as unrolled."""

    @property
    def max_safe_length(self) -> int | None: ...

    @property
    def assumes(self) -> Sequence[str]: ...

    @property
    def cost(self) -> Cost | None:
        """None where the loop cannot vectorize."""

    @property
    def cpu(self) -> Cpu: ...

    @property
    def source(self) -> Source: ...

    @property
    def counter(self) -> str | None: ...

    @property
    def counted(self) -> bool:
        """A counter is compared with a bound, though another exit may end the loop sooner."""

    @property
    def countable(self) -> bool:
        """Its trip count is fixed when it starts, so it is no search."""

    @property
    def affine(self) -> bool:
        """It walks through an array, and all its addresses have fixed strides."""

    @property
    def loaded_bound(self) -> bool:
        """Its bound is read from memory in each iteration."""

    @property
    def hot(self) -> bool:
        """It is innermost once short loops are unrolled, and runs often enough that a loss may pass the threshold."""

    @property
    def worth_checking(self) -> bool:
        """The test for a rule with `speed=True`: like `hot`, but cheaper, and also true of cold loops."""

    @property
    def weight(self) -> float:
        """How often its body is estimated to run in one run of the program."""

    @property
    def cycles(self) -> float:
        """The estimated cycles of one run of the program that it takes, with the loops written inside it."""

    @property
    def bottleneck(self) -> Bottleneck | None:
        """What takes most of an iteration, by the estimate. None where that is an inner loop."""

    @property
    def offloaded(self) -> bool:
        """A pragma moves it to a GPU."""

    @property
    def baseline(self) -> float:
        """The cycles that a note's loss is a share of: those of its function, plus the shortest run worth timing."""

    @property
    def own_baseline(self) -> float:
        """The same without the rest of the function. A warning has a definite fix, so it is compared with this."""

    @property
    def scalar_loss(self) -> float:
        """The cycles that it would surely save in one run if nothing kept it from vectorizing."""

    def gain(self, cycles: float, /) -> float | None:
        """How many times as fast it runs without a loss of so many cycles."""

    def cache_loss(self, groups: Iterable[Group], /) -> float:
        """The cycles of one run that it waits for bytes which these groups fetch and do not use.

        The other work of an iteration hides the wait, so a loop with calls loses little.
        """

    @property
    def calls_maths(self) -> bool:
        """It calls a maths function that is no single instruction."""

    @property
    def hand_vectorized(self) -> bool:
        """It works on vectors already."""

    @property
    def directives(self) -> Sequence[Directive]: ...

    @property
    def simd_clauses(self) -> Sequence[str] | None:
        """The clauses that make `#pragma omp simd` correct, given its `checks`. None if compilers would refuse it."""

    @property
    def conditionals(self) -> Sequence[str]:
        """What another build may compile differently in it, such as "`#ifdef DEBUG`" or "`TRACE`"."""

    @property
    def promotion(self) -> Promotion | None:
        """The `simd_clauses` and their edits, where some accumulators are in memory and can be moved to locals."""

    @property
    def checks(self) -> Sequence[str]:
        """Those of `assumes` that a compiler would test at run time."""

    @property
    def forced(self) -> bool:
        """A pragma makes the compiler vectorize it."""

    @property
    def promised_independent(self) -> bool:
        """A pragma tells the compiler to assume that pointers do not overlap."""

    @property
    def guesses(self) -> Sequence[str]:
        """Of the parser, on which the facts of this loop rest."""

    @property
    def groups(self) -> Sequence[Group]: ...

    @property
    def obstacles(self) -> Sequence[Obstacle]: ...

    @property
    def sole_obstacle(self) -> Obstacle | None:
        """The obstacle, if there is just one."""

    @property
    def straight(self) -> bool:
        """It is innermost, and has no call, early exit or volatile access."""

    @property
    def unobstructed(self) -> bool:
        """It is innermost, and has no obstacle."""

    @property
    def reordering(self) -> Reordering | None: ...

    @property
    def shared_arguments(self) -> Sequence[SharedArgument]:
        """The parameters of its function for which a known caller passes one object. Asking may parse other files."""

    @property
    def overlaps(self) -> Sequence[Overlap]: ...

    def copy_of_bound(self, overlap: Overlap) -> Rewrite:
        """Reads the bound of one of its `overlaps` once, into a local."""

    @property
    def ordered_reductions(self) -> Sequence[Reduction]:
        """The floating-point reductions that the compiler may not reorder."""

    @property
    def optimization(self) -> Optimization: ...

    @property
    def invariants(self) -> Invariants | None:
        """Those that are costly, and that a compiler computes in each iteration."""

    @property
    def missed_vectorization(self) -> MissedVectorization | None: ...

    @property
    def double_promotion(self) -> DoublePromotion | None: ...

    @property
    def cheaper_forms(self) -> CheaperForms | None: ...

    @property
    def restructurings(self) -> Restructurings: ...

    @property
    def misalignments(self) -> Sequence[Misalignment]: ...

    @property
    def overruns(self) -> Sequence[Overrun]:
        """Without those of the loops inside it."""

    @property
    def unchecked(self) -> Sequence[Unchecked]:
        """Where the lack of `violations` or `overruns` means nothing."""

    @property
    def violations(self) -> Sequence[Violation]: ...

    @property
    def false_sharing(self) -> Sequence[FalseSharing]: ...

    @property
    def lane_strides(self) -> Sequence[LaneStride]:
        """Empty unless `omp target` or OpenACC gives neighbouring iterations to neighbouring lanes of a GPU."""

    @property
    def interchange(self) -> Interchange | None: ...

    def saving(self, change: Cycles) -> float:
        """The cycles that a transformation of its nest saves in one run of the program."""

    @property
    def unroll_and_jam(self) -> UnrollAndJam | None:
        """None where an interchange can be written: that comes first."""

    @property
    def tiling(self) -> Tiling | None:
        """None where either of those is advised."""
