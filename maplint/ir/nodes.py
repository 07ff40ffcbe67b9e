"""The structure of a function in the IR: its variables, paths, loops and branches.

A function is a list of values in the order in which they run. Control flow is not in the list: each value names the
innermost `Loop` around it and the `Path` of tests that leads to it. `instructions` has the kinds of value. Everything
here compares by identity.
"""

from bisect import bisect_left
from copy import copy
from dataclasses import dataclass, field
from enum import IntEnum, auto
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

from maplint.datatypes import Field, Space, Type
from maplint.directives import Clause, Directive
from maplint.frontend import syntax
from maplint.frontend.syntax import Node
from maplint.library import LibraryFunction
from maplint.targets.compilers import Optimization

if TYPE_CHECKING:
    from maplint.ir.instructions import Effectful, HeaderPhi, Join, ObjectAddress, VariablePhi

_INDEX, _IS_HEAVY = attrgetter("index"), attrgetter("heavy")
_V = TypeVar("_V", bound="Value")


class Query(NamedTuple):
    """`get_local_id(1)` is ("local_id", 1). `omp_get_thread_num()` is ("thread", 0)."""

    name: str
    dimension: int | None


class Effect(IntEnum):
    """The most that a call may do to the program's memory."""

    READS = auto()
    OUTSIDE = auto()  # changes state that the program cannot name, as output does
    ARGUMENTS = auto()  # and writes through its arguments
    ANYTHING = auto()


class Callee(NamedTuple):
    name: str
    effect: Effect
    external: bool  # the unit has no body for it
    heavy: bool = False  # input, output, allocation or a lock, which outweighs the loop around it
    indirect: bool = False  # the first argument is the pointer that is called
    library: LibraryFunction | None = None
    function: syntax.Function | None = None  # of a direct call of a function outside the library

    @property
    def operation(self) -> str:
        return self.library.operation if self.library else ""


class GroupFunction(NamedTuple):
    """A barrier, or another function that all work-items of a group must call."""

    name: str
    library: LibraryFunction
    fences: frozenset[Space] = frozenset()
    uniform: bool = False  # all of the group get one result
    whole_group: bool = True  # or else a sub-group


@dataclass(slots=True, eq=False, repr=False)
class Variable:
    """One declaration. Each call of an inlined function has its own."""

    name: str
    type: Type
    origin: Node
    parameter: bool = False
    alignment: int | None = None
    first: int = -1  # it lives from this value to `last`
    last: int = 1 << 60
    static: bool = False
    per_thread: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Reference:
    """The source-level form of a memory access."""

    type: Type
    variable: str | None
    listed: bool  # an array element or behind a pointer, rather than a variable or its field
    bounds: tuple[tuple["Value", "Value"], ...] = ()  # each subscript, with the length of its dimension
    field: Field | None = None  # the last step, if that selects a member
    record: Type | None = None  # the array element that it is a part of
    subscripted: bool = False
    typed: bool = True  # the strict aliasing rule applies to it
    atomic: bool = False
    masked: bool = False  # it may leave some of its bytes unchanged
    alignment: int | None = None  # what an intrinsic demands
    lane: bool = False  # some lanes of a vector

    @property
    def bit_field(self) -> bool:
        return self.field is not None and self.field.bit_field


@dataclass(slots=True, eq=False, repr=False)
class Region:
    """The statement under a pragma."""

    directive: Directive
    first: int  # the index of its first value
    operands: "dict[Clause, Value]" = field(default_factory=dict)  # of its clauses. They are in no list of values.


@dataclass(slots=True, eq=False, repr=False)
class Context:
    """What the values of one statement share."""

    statement: Node | None  # of the function itself, never of a callee
    via: tuple[str, ...] = ()  # the inlined callees, the outermost first
    calls: tuple[Node, ...] = ()  # and their calls
    regions: tuple[Region, ...] = ()


@dataclass(slots=True, eq=False, repr=False)
class Path:
    """A way to reach code: the way to `parent`, and one more step.

    The step is a `test` that `holds` or not; any of several `alternatives`; the start of an iteration of the loop
    that it `enters`; or the way out of the loop that it `leaves`, by the path `inner`. With none of these, nothing is
    known of it.
    """

    parent: "Path | None"
    depth: int
    test: "Value | None" = None
    holds: bool = True
    family: "list[Path] | None" = None  # the steps from `parent` of which exactly one is taken
    alternatives: "tuple[Path, ...]" = ()
    enters: "Loop | None" = None
    leaves: "Loop | None" = None
    inner: "Path | None" = None


@dataclass(slots=True, eq=False, repr=False)
class Value:
    """A subclass's constructor takes the operands. The builder sets these fields when it inserts the value."""

    type: Type = field(init=False)
    origin: Node | None = field(init=False)  # None if the source has no expression for it
    loop: "Loop | None" = field(init=False)
    path: Path = field(init=False)
    context: Context = field(init=False)
    index: int = field(init=False)  # in `Function.values`; -1 for a constant
    constant: int | None = field(init=False)

    @property
    def operands(self) -> "tuple[Value, ...]":
        return ()

    @property
    def data_operands(self) -> "tuple[Value, ...]":
        """The operands other than memory."""
        return self.operands

    def hoisted_to(self, path: Path) -> Self:
        """A copy that runs whenever a path is taken. It is not inserted in the function."""
        hoisted = copy(self)
        hoisted.path = path
        return hoisted

    def insert_at(self, other: "Value", kind: Type, origin: Node | None = None) -> Self:
        """Gives a value that an analysis created the position of another. It is not inserted in the function."""
        self.type, self.origin, self.constant = kind, origin, None
        self.loop, self.path, self.context, self.index = other.loop, other.path, other.context, other.index
        return self


@dataclass(slots=True, eq=False, repr=False)
class Loop:
    origin: Node  # the statement, or the label of a backward `goto`
    keyword: str
    parent: "Loop | None"
    number: int  # unique in the function
    context: Context
    first: int  # its values are those from `first` up to `end`
    end: int = 0
    start: Path = field(init=False)  # of an iteration
    body: Path = field(init=False)  # past the test at the top
    back: Path | None = None  # on to the next iteration
    exits: list[Path] = field(default_factory=list)
    exit_origins: list[Node | None] = field(default_factory=list)  # each one's jump or call; None for the loop's test
    memory: "HeaderPhi" = field(init=False)
    carried: "list[VariablePhi]" = field(default_factory=list)
    calls: set[Callee] = field(default_factory=set)  # those in the loops inside it too
    children: "list[Loop]" = field(default_factory=list)
    directives: tuple[Directive, ...] = ()
    irreducible: bool = False  # a jump may land inside it
    reachable: bool = True
    depth: int = 1  # among the loops of the function that contains it in the source

    @property
    def is_goto(self) -> bool:
        return self.keyword == "goto"

    @property
    def phis(self) -> "list[HeaderPhi]":
        return [self.memory, *self.carried]

    @property
    def has_many_calls_or_exits(self) -> bool:
        """Whether it has too many calls or exits to be the inner loop of a computation."""
        return len(self.exits) > 2 or len(self.calls) > 1 or any(map(_IS_HEAVY, self.calls))

    def holds(self, value: Value) -> bool:
        return self.first <= value.index < self.end

    def within(self, values: list[_V]) -> list[_V]:
        """The values, of a list in program order, that lie in this loop."""
        return in_range(values, self.first, self.end)

    def nest(self) -> "list[Loop]":
        """This loop, and then all those inside it."""
        return [self, *(inner for child in self.children for inner in child.nest())]

    def chain(self) -> "list[Loop]":
        """The loops around this one from the outermost in, and then this one."""
        return [*self.parent.chain(), self] if self.parent else [self]


def in_range(values: list[_V], first: int, end: int) -> list[_V]:
    """The values, of a list in program order, whose indexes lie in a range."""
    return values[bisect_left(values, first, key=_INDEX) : bisect_left(values, end, key=_INDEX)]


@dataclass(slots=True, eq=False, repr=False)
class Branch:
    """An `if`, a `switch` or a loop of the source."""

    origin: Node
    keyword: str
    test: Value | None
    first: int  # the values of its arms are those from `first` up to `end`, and the second arm's from `middle`
    middle: int = 0
    end: int = 0
    loop: Loop | None = None  # the one that it is, or else the one around it


@dataclass(slots=True, eq=False, repr=False)
class Read:
    """A use of a variable whose value is a phi."""

    value: "Join"
    origin: Node
    before: int  # the index of the next value


@dataclass(slots=True, eq=False, repr=False)
class Function:
    name: str
    values: list[Value] = field(default_factory=list)
    effects: "list[Effectful]" = field(default_factory=list)  # the loads, stores and calls among them
    loops: list[Loop] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)
    statics: "list[ObjectAddress]" = field(default_factory=list)  # those that it names
    reachable: int = 0  # how many of the values can run; after them come loops in dead code
    parts: dict[syntax.Function, None] = field(default_factory=dict)  # itself, and what was inlined
    irregular: bool = False  # a jump into a block has made some variables unknown
    opencl: bool = False
    strict_aliasing: bool = True
    c89: bool = False
    wrapping: bool = False
    fast_math: bool = False
    optimization: Optimization = field(default_factory=Optimization)

    @property
    def guesses(self) -> list[str]:
        return list(dict.fromkeys(guess for part in self.parts for guess in part.guesses))
