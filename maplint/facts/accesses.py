"""Accesses, and how their addresses move."""

from collections.abc import Sequence
from enum import StrEnum, auto
from typing import Literal, NamedTuple, Protocol

from maplint.source import Place


class Pattern(StrEnum):
    """How an address moves from one iteration, or one work-item, to the next."""

    UNIFORM = auto()
    UNIT = auto()
    CONSTANT = auto()
    GATHER = auto()
    IRREGULAR = auto()
    UNKNOWN = auto()


Mode = Literal["read", "write"]


class Mention:
    """A piece of source, and how a message quotes it."""

    def __init__(self, place: Place, text: str) -> None:
        self.place, self.text = place, text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mention) and (self.place, self.text) == (other.place, other.text)

    def __hash__(self) -> int:
        return hash(self.place)


class Stride(Protocol):
    """Two are equal if all their facts are."""

    @property
    def pattern(self) -> Pattern: ...

    @property
    def step(self) -> int | None:
        """The stride or the usual stride in bytes, where that is a number."""

    @property
    def chosen(self) -> bool:
        """A test selects it, and one of the choices is a constant."""

    @property
    def elements(self) -> str | None:
        """A C expression. None if there is no stride, or the bytes do not divide."""

    @property
    def bytes(self) -> str | None:
        """Also None where no variable holds it at the access."""

    @property
    def usual(self) -> str | None:
        """Of an irregular access, the elements that it moves by except at its edges."""

    @property
    def magnitude(self) -> str | None:
        """The first of `elements`, `usual` and `bytes` that is given, without its sign."""


class Access(Protocol):
    """A read or a write of an array element, or of memory behind a pointer."""

    @property
    def place(self) -> Place: ...

    @property
    def text(self) -> str: ...

    @property
    def variable(self) -> str | None:
        """The variable at the root of the expression."""

    @property
    def name(self) -> str | None:
        """What a message calls its array: `m->c->pos`, where `variable` is `m`."""

    @property
    def mode(self) -> Mode: ...

    @property
    def via(self) -> tuple[str, ...]:
        """The inlined functions that lead to it, the outermost first."""

    @property
    def member(self) -> bool:
        """Whether it is a member of a struct."""

    @property
    def size(self) -> int | None:
        """In bytes."""

    @property
    def stride(self) -> Stride: ...


class Record(NamedTuple):
    """The struct that each element of an array is, and the members of it that are used."""

    name: str
    size: int
    members: tuple[str, ...]


class Indirection(StrEnum):
    """Why an address has no stride."""

    INDEX = auto()  # it is computed from a loaded value
    ROWS = auto()  # its pointer is loaded from a table
    OBJECTS = auto()  # it is a flag, a count or a link in a struct whose pointer is loaded from a table
    TABLE = auto()  # the part that has no stride is limited to a small range by its type, a mask or a clamp
    HASH = auto()  # it is a hash of a value
    CURSOR = auto()  # it advances by a varying amount, under a test or by rounding
    DISPLACED = auto()  # it has a stride, and a loaded value is added to that
    RELOAD = auto()  # a pointer or an index is reloaded from one place, which a call may have changed
    FORMULA = auto()  # it is a function of the counters that is not linear


class Group(Protocol):
    """Accesses that move together, a fixed distance apart, and so share cache lines. Short loops count as unrolled."""

    @property
    def accesses(self) -> Sequence[Access]: ...

    @property
    def stride(self) -> Stride: ...

    @property
    def size_guessed(self) -> bool:
        """The size of its elements is unknown, so its numbers of bytes are estimates that a message must not state."""

    @property
    def used(self) -> int | None:
        """The bytes that one step touches."""

    @property
    def addresses(self) -> int:
        """How many different ones it accesses in one step."""

    @property
    def lines(self) -> int:
        """The cache lines, or the transactions, that those bytes lie in."""

    @property
    def sparse(self) -> bool:
        """It has a stride of more than 16 bytes, uses less than half of each line, and may outgrow the L1 cache."""

    @property
    def scattered(self) -> bool:
        """It has no stride, each step is likely to reach another line, and it may outgrow the L1 cache."""

    @property
    def record(self) -> Record | None: ...

    @property
    def footprint(self) -> int | None:
        """An upper bound on the bytes of cache that it needs."""

    @property
    def index(self) -> Mention | None:
        """Of a gather, the load that its address comes from."""

    @property
    def indirection(self) -> Indirection | None:
        """Of a gather, or an irregular access."""

    @property
    def repeated_by(self) -> Mention | None:
        """An outer loop that loads the same values again in each iteration."""

    @property
    def walked_by(self) -> Mention | None:
        """An outer loop whose next iteration uses the same cache lines, further along."""

    @property
    def on_stack(self) -> bool:
        """It accesses a local variable-length array, which is seldom large."""
