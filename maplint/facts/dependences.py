"""Loop-carried dependences, and their effect on vectorization and threads."""

from enum import StrEnum, auto
from typing import Literal, NamedTuple

from maplint.directives import Clause, Directive
from maplint.facts.accesses import Access, Group, Mention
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
    path: str | None = None  # from the variable to the array, as in `m->c->pos`

    @property
    def name(self) -> str | None:
        """What a message calls it."""
        return self.path or self.variable


class Reduction(NamedTuple):
    variable: str
    operator: str  # "+", "*", "&", "|", "^", "&&", "||", "min" or "max"
    update: Mention
    floating: bool
    in_memory: bool


class Declaration(NamedTuple):
    name: str
    place: Place  # of the name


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
    elementwise: bool = False  # the call is of a function elsewhere, on numbers that change
    jumps: bool = False  # the exit is a `break`, a `return` or a `goto`, under a test of consecutive numbers
    integer: bool = False  # the recurrence is of an integer in a register


class Reordering(NamedTuple):
    """A backward dependence, and the order of the statements or the earlier load that turns it forward."""

    dependence: Dependence
    statements: tuple[Mention, ...]  # in their new order; empty where no order of whole statements will do


class Overlap(NamedTuple):
    """A store and another access that conflict only if their pointers overlap."""

    store: Access
    other: Mention
    bound: bool  # the other access reads the loop's bound
    bound_type: str | None  # None for a bit-field, whose type no variable can have
    pointer: Declaration | None  # the pointer that `restrict` would have to go on, if the language has that


class Cause(StrEnum):
    """Why iterations conflict, which decides the fix."""

    VARIABLE = auto()  # they share a local variable
    CLAUSE = auto()  # a clause gives them copies of it, but of the wrong kind
    REDUCTION = auto()  # they combine values into the same memory
    SCRATCH = auto()  # each fills the same memory, and then uses it
    HIDDEN_REDUCTION = auto()  # either of those, in a static variable that no clause on the loop can reach
    HIDDEN_SCRATCH = auto()
    IN_CALLEE = auto()  # a callee that is not inlined updates the same memory
    ELEMENTS = auto()  # one touches an element that another writes
    GUARDS = auto()  # one end is under `atomic`, `critical` or a lock, and the other is not under the same
    INDIRECT = auto()  # data picks the element that they update
    LIBRARY = auto()  # they call a function with hidden state
    LOST = auto()  # they accumulate in copies that are thrown away
    DISCARDED = auto()  # they assign copies that are thrown away, and the original is read afterwards
    RESTARTED = auto()  # each thread counts positions in one array with its own copy
    OPERATOR = auto()  # a `reduction` combines their copies by another operator than they use
    OVERWRITTEN = auto()  # they assign a reduction's variable afresh
    SECTION = auto()  # they update elements outside a reduction's array section
    UNSET = auto()  # they read a private copy that nothing sets
    NOT_MAPPED = auto()  # they leave the array section of a data clause
    NOT_AWAITED = auto()  # what they write under `async` is used before a `wait`
    NOT_COPIED_IN = auto()  # they read what a data clause does not copy to the device
    NOT_COPIED_OUT = auto()  # the host reads what they write, and a data clause does not copy it back


class ClauseFix(NamedTuple):
    """A clause that would make a pragma true."""

    clause: str  # "private(t)", "reduction(+ : sum)", "safelen(4)"
    variable: str | None  # that it lists
    replaces: str | None  # the clause that lists the variable now: "shared"
    enough: bool  # nothing else need change
    assumes: tuple[str, ...] = ()  # what must hold for it to keep the results of the serial loop


class SharedArgument(NamedTuple):
    """A caller passes pointers into one object for two parameters."""

    caller: str
    first: str
    second: str


class HiddenState(NamedTuple):
    """Of a library function."""

    reentrant: str  # the function to use in its place
    locked: bool  # common libraries guard the state with a lock
    through: str | None  # the callee that calls it


class Condition(NamedTuple):
    """Something that a witness needs and that nothing shows, such as a second work-group."""

    clause: str  # "if ..." or "unless ..."
    is_usual: bool  # ordinary use meets it. Otherwise the code is often meant to be used in the way that avoids it.


class Violation(NamedTuple):
    """A dependence that a pragma says is not there."""

    directive: Directive
    dependence: Dependence
    threads: bool  # iterations go to threads, rather than to the lanes of a vector
    cause: Cause
    fix: ClauseFix | None
    others: tuple[Mention, ...]  # further accesses to the same variable that take part
    unseen: tuple[str, ...] = ()  # there is none if these functions, whose bodies are not seen, synchronize
    safe_callers: tuple[str, ...] = ()  # no known call leads to it: they are these, and there may be others
    shared_argument: SharedArgument | None = None  # it exists only in this call
    guesses: tuple[str, ...] = ()  # of the parser, in the callees that other files define
    clause: Clause | None = None  # the one at fault
    state: HiddenState | None = None
    conditions: tuple[Condition, ...] = ()  # on the data


class Unchecked(NamedTuple):
    """A check for wrong code that the analysis gave up."""

    what: str  # a pragma, an array or an access
    place: Place
    reason: str
    help: str = ""  # none where it only reached a limit of its own
    detector: str = "a race detector, such as ThreadSanitizer"  # what finds the fault in a run


class LaneStride(NamedTuple):
    """Accesses in an offloaded loop that move by a fixed stride from one lane to the next."""

    group: Group
    along_rows: str | None  # the counter of another loop, which moves them by one element
    is_inner: bool  # that loop is inside this one
    runs: float  # how often they run in one iteration


class FalseSharing(NamedTuple):
    """A store by which different threads keep writing one cache line."""

    store: Access
    apart: int  # the bytes between the places of neighbouring threads
    schedule: str | None  # the clause whose chunks are too small, if that is the cause
    others: tuple[Mention, ...] = ()  # further stores to the same line
    at_most: bool = False  # `apart` is only a bound
