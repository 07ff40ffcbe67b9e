"""The kinds of value in the IR.

Memory is one more variable, as in LLVM's MemorySSA: its values are the stores, the calls, and the joins of those.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from maplint.datatypes import LONG
from maplint.frontend.syntax import Node
from maplint.ir.nodes import Callee, GroupFunction, Loop, Path, Query, Reference, Value, Variable
from maplint.library import LibraryFunction

_OPERATION = LibraryFunction()  # one that the source does not write as a call


@dataclass(slots=True, eq=False, repr=False)
class Constant(Value):
    number: int | float


@dataclass(slots=True, eq=False, repr=False)
class Symbol(Value):
    """A constant whose value the source does not give."""

    name: str
    positive: bool = False
    thread_count: bool = False  # it is what `omp_get_max_threads` or the like returns
    type_size: bool = False  # it is the `sizeof` of a type that the parser could not lay out


@dataclass(slots=True, eq=False, repr=False)
class Parameter(Value):
    variable: Variable


@dataclass(slots=True, eq=False, repr=False)
class ObjectAddress(Value):
    """The address of a variable that lives in memory."""

    variable: Variable


@dataclass(slots=True, eq=False, repr=False)
class Allocation(Value):
    """The address of fresh memory."""

    alignment: int | None
    factors: tuple[Value, ...] = ()  # of its size in bytes. They are no operands: the address does not depend on them.
    origin: Node = field(init=False)


@dataclass(slots=True, eq=False, repr=False)
class Undefined(Value):
    """A variable before its first assignment, and memory on entry."""


@dataclass(slots=True, eq=False, repr=False)
class Unknown(Value):
    """Any value, or any state of memory."""


@dataclass(slots=True, eq=False, repr=False)
class LaunchQuery(Value):
    """An id or a size of the launch or the team."""

    query: Query
    dimension: Value | None = None  # where it is no constant
    origin: Node = field(init=False)

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.dimension,) if self.dimension else ()


@dataclass(slots=True, eq=False, repr=False)
class Copy(Value):
    """The same value as `source`, with a name or a promise attached."""

    source: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.source,)


@dataclass(slots=True, eq=False, repr=False)
class Assign(Copy):
    variable: Variable
    origin: Node = field(init=False)


@dataclass(slots=True, eq=False, repr=False)
class Restrict(Copy):
    """The pointer is restricted for as long as the variable lives."""

    variable: Variable


@dataclass(slots=True, eq=False, repr=False)
class AssumeAligned(Copy):
    boundary: int
    remainder: int
    origin: Node = field(init=False)


@dataclass(slots=True, eq=False, repr=False)
class Cast(Value):
    source: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.source,)


@dataclass(slots=True, eq=False, repr=False)
class Binary(Value):
    operator: str  # one of `operators`, "exact /", "min" or "max"
    left: Value
    right: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.left, self.right


@dataclass(slots=True, eq=False, repr=False)
class PointerAdd(Value):
    """`pointer + count * size`, in bytes."""

    pointer: Value
    count: Value
    size: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.pointer, self.count, self.size


@dataclass(slots=True, eq=False, repr=False)
class PureCall(Value):
    """A function of its arguments alone. Two with one name are the same function."""

    name: str | None
    arguments: tuple[Value, ...]
    library: LibraryFunction = _OPERATION

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.arguments


@dataclass(slots=True, eq=False, repr=False)
class ImageRead(Value):
    arguments: tuple[Value, ...]  # the image, and then the sampler and the coordinates

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.arguments


@dataclass(slots=True, eq=False, repr=False)
class Aggregate(Value):
    offsets: tuple[int, ...]  # in bytes
    parts: tuple[Value, ...]

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.parts


@dataclass(slots=True, eq=False, repr=False)
class Extract(Value):
    whole: Value
    offset: int

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.whole,)


@dataclass(slots=True, eq=False, repr=False)
class Insert(Value):
    whole: Value
    part: Value
    offset: int

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.whole, self.part


@dataclass(slots=True, eq=False, repr=False)
class Join(Value):
    """A value that is one of its `inputs`, depending on the path taken."""

    @property
    def inputs(self) -> tuple[Value, ...]:
        return self.operands


@dataclass(slots=True, eq=False, repr=False)
class Select(Join):
    test: Value
    then: Value
    otherwise: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.test, self.then, self.otherwise

    @property
    def inputs(self) -> tuple[Value, ...]:
        return self.then, self.otherwise


@dataclass(slots=True, eq=False, repr=False)
class Phi(Join):
    paths: tuple[Path, ...]  # one for each of `incoming`
    incoming: tuple[Value, ...]

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.incoming


@dataclass(slots=True, eq=False, repr=False)
class HeaderPhi(Join):
    """Memory or a variable at the start of an iteration."""

    initial: Value
    next: Value
    loop: Loop = field(init=False)

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.initial, self.next


@dataclass(slots=True, eq=False, repr=False)
class VariablePhi(HeaderPhi):
    variable: Variable


@dataclass(slots=True, eq=False, repr=False)
class ExitPhi(Join):
    """A value as it leaves a loop. As in LLVM's loop-closed SSA form, no value leaves otherwise."""

    source: Value
    exited: Loop

    @property
    def operands(self) -> tuple[Value, ...]:
        return (self.source,)


@dataclass(slots=True, eq=False, repr=False)
class MemoryOperation(Value):
    memory: Value  # the state that it sees
    origin: Node = field(init=False)

    @property
    def data_operands(self) -> tuple[Value, ...]:
        return self.operands[1:]


@dataclass(slots=True, eq=False, repr=False)
class MemoryAccess(MemoryOperation):
    address: Value
    size: Value
    reference: Reference


@dataclass(slots=True, eq=False, repr=False)
class Load(MemoryAccess):
    @property
    def operands(self) -> tuple[Value, ...]:
        return self.memory, self.address, self.size


@dataclass(slots=True, eq=False, repr=False)
class Store(MemoryAccess):
    value: Value

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.memory, self.address, self.size, self.value


@dataclass(slots=True, eq=False, repr=False)
class CallSite(MemoryOperation):
    arguments: tuple[Value, ...]
    callee: Callee | GroupFunction

    @property
    def operands(self) -> tuple[Value, ...]:
        return self.memory, *self.arguments


@dataclass(slots=True, eq=False, repr=False)
class Call(CallSite):
    callee: Callee


@dataclass(slots=True, eq=False, repr=False)
class GroupCall(CallSite):
    callee: GroupFunction


Effectful = Load | Store | Call | GroupCall
MemoryDef = Store | Call | GroupCall  # each is also the state of memory after it


def constant_at(place: Value, number: int) -> Constant:
    """A constant operand for a value that an analysis creates."""
    constant = Constant(number).insert_at(place, LONG)
    constant.constant, constant.index = number, -1
    return constant


def derivation(pointer: Value) -> Iterator[Value]:
    """A pointer, and then each one that it is derived from by an offset, a copy, a cast or the steps of a loop."""
    while isinstance(pointer, (PointerAdd, Copy, Cast, HeaderPhi)):
        yield pointer
        if isinstance(pointer, PointerAdd):
            pointer = pointer.pointer
        else:
            pointer = pointer.initial if isinstance(pointer, HeaderPhi) else pointer.source
    yield pointer


def strip_copies(value: Value) -> Value:
    while isinstance(value, Copy):
        value = value.source
    return value


def strip_casts(value: Value) -> Value:
    """Strips copies too."""
    while isinstance(value, (Copy, Cast)):
        value = value.source
    return value
