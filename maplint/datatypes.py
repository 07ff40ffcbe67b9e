"""The types of C and OpenCL C, reduced to what decides an address or an overlap."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto


class Space(StrEnum):
    """An OpenCL address space. All of C's memory is generic."""

    GENERIC = auto()
    PRIVATE = auto()
    GLOBAL = auto()
    LOCAL = auto()
    CONSTANT = auto()


class Sort(Enum):
    VOID = auto()
    BOOL = auto()
    INTEGER = auto()  # enums too
    FLOAT = auto()
    POINTER = auto()
    ARRAY = auto()
    VECTOR = auto()
    RECORD = auto()
    OTHER = auto()  # functions, images, samplers, complex numbers, and types that the parser had to guess

    __hash__ = object.__hash__


class Extent:
    """Stands for the length of one variable-length array type, which is fixed where the type is declared."""

    __slots__ = ()


@dataclass(slots=True, eq=False)
class Type:
    sort: Sort
    name: str  # canonical and unqualified: "unsigned int", "struct account", "float4"
    size: int | None  # None where it is incomplete, variable or guessed
    signed: bool = False
    element: "Type | None" = None  # of a pointer, an array or a vector
    count: int | Extent | None = None  # of an array or a vector
    space: Space = Space.GENERIC  # where an object of this type lives
    const: bool = False
    volatile: bool = False
    atomic: bool = False
    restrict: bool = False
    may_alias: bool = False  # the attribute, as on `__m256`
    union: bool = False
    guessed: bool = False  # of a vector that error recovery has declared: its size is one of several
    integral: bool = False  # of the sort OTHER, and made of integers: `_BitInt(7)`, `_Complex int`
    bits: int | None = None  # of an FPGA's `ap_int`, which wraps before its bytes are full
    alignment: int | None = None  # only what an `aligned` attribute on a typedef or a record asks for


@dataclass(slots=True, eq=False)
class Field:
    """One object for each member of each record."""

    name: str
    record: Type
    offset: int | None  # in bytes; None where the layout is a guess
    size: int | None  # for a bit-field, of the whole run of adjacent bit-fields, which is one memory location
    bit_field: bool = False
    last: bool = False


VOID = Type(Sort.VOID, "void", None)
INT = Type(Sort.INTEGER, "int", 4, signed=True)
LONG = Type(Sort.INTEGER, "long", 8, signed=True)
