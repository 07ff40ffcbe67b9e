"""What iterations hand to each other, and what that does to vectors and threads."""

from enum import StrEnum, auto
from typing import Literal, NamedTuple

from maplint.directives import Directive
from maplint.facts.accesses import Access, Mention
from maplint.source import Place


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


DependenceKind = Literal["RAW", "WAR", "WAW"]


class Dependence(NamedTuple):
    """Two iterations touch one place, one of them writing. A call's unseen effects have no variable."""

    kind: DependenceKind
    variable: str | None
    certainty: Certainty
    distance: int | None
    source: Mention
    sink: Mention
    witness: str | None = None  # of a proven one: the two iterations and the element, in words


class Reduction(NamedTuple):
    variable: str
    operator: str  # "+", "*", "&", "|", "^", "&&", "||", "min" or "max"
    update: Mention
    floating: bool
    in_memory: bool


class Declaration(NamedTuple):
    name: str
    place: Place  # of the name
    parameter: bool


class ObstacleKind(StrEnum):
    DEPENDENCE = auto()  # a cycle through memory
    RECURRENCE = auto()  # a cycle through a variable
    CHASE = auto()  # each iteration loads where the next one is, as in a linked list
    CALL = auto()
    EXIT = auto()
    BOUND = auto()  # the loop changes what its test compares with
    VOLATILE = auto()  # or atomic
    JUMP = auto()  # a `goto` or a `case` lands inside


class Obstacle(NamedTuple):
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


class Reordering(NamedTuple):
    """A backward dependence, and the order of the statements or the earlier load that turns it forward."""

    dependence: Dependence
    statements: tuple[Mention, ...]  # in their new order; empty where no order of whole statements will do


class Overlap(NamedTuple):
    """A store and another access that conflict only if their pointers overlap."""

    store: Access
    other: Mention
    other_variable: str | None
    bound: bool  # the other access reads the loop's bound
    bound_type: str
    pointer: Declaration | None  # the pointer that `restrict` would have to go on


class Violation(NamedTuple):
    """A dependence that a pragma says is not there."""

    directive: Directive
    dependence: Dependence
    threads: bool  # iterations go to threads, rather than to the lanes of a vector
    clause: str | None  # what would make the pragma true: "private(t)", "reduction(+ : sum)", "safelen(4)"
    others: tuple[Mention, ...] = ()  # further accesses to the same variable that take part
    assumes: tuple[str, ...] = ()  # what must hold for the clause to keep the results of the serial loop


class Sharing(NamedTuple):
    """A store by which different threads keep writing one cache line."""

    store: Access
    apart: int  # the bytes between the places of neighbouring threads
    schedule: str | None  # the clause that deals the iterations out so finely, if that is the cause
