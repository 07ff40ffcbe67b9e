"""Polynomials with integer coefficients, over atoms.

A loop counter and a work-item id are both axes, each with a bit of its own. Every atom knows along which axes it
varies, so one test of a mask says whether a polynomial stays the same in a loop or across a work-group.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import lru_cache
from math import gcd, inf
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from maplint.ir.instructions import VariablePhi
from maplint.ir.nodes import Loop, Query, Value

if TYPE_CHECKING:
    from maplint.symbolic.formula import Formula

LOCAL_IDS = 0b000_111  # a bit for each dimension
GROUP_IDS = 0b111_000
WORK_ITEMS = LOCAL_IDS | GROUP_IDS
THREAD = 1 << 6


def bit(loop: Loop) -> int:
    return 1 << 7 + loop.number


class Form(IntEnum):
    """Beside each: its `data`, and its (arguments). Those from FLOOR on are functions of their arguments alone."""

    AXIS = auto()  # Loop: counts 0, 1, 2, ... whatever the source's start and step
    QUERY = auto()  # Query: an id or a size of the launch
    SYMBOL = auto()  # a parameter, the address of an object, or a name that the source leaves open
    OPAQUE = auto()  # Value: nothing is known of it
    RECURRENCE = auto()  # VariablePhi: a variable with no fixed step, or what its loop has added to it so far
    LOAD = auto()  # Cell, or an image read (address)
    FLOOR = auto()  # (dividend, positive constant): rounds down
    MOD = auto()  # the same: the remainder
    DIVIDE = auto()  # (dividend, divisor): rounds toward zero, as C does
    REMAINDER = auto()  # the same: the remainder
    SELECT = auto()  # Formula (then, otherwise)
    APPLY = auto()  # name (operands)


@dataclass(slots=True, eq=False, repr=False)
class Atom:
    """Created by an `Algebra`, which interns them, so equal atoms are one object."""

    form: Form
    data: object  # what identifies it, apart from its arguments. The properties below give it its type.
    args: "tuple[Poly, ...]"
    serial: int
    formulas: "dict[Hashable, Formula]"  # all those of its algebra, which are interned too
    varies: int = 0
    inputs: "Sequence[Atom]" = ()  # those in its arguments and its test
    condition: "Formula | None" = None  # of a SELECT
    gathers: int = 0  # the axes along which it varies because it is loaded from memory
    obscure: int = 0  # those along which it is unknown whether or how it varies
    low: float = -inf
    high: float = inf
    pointer: bool = False
    primed: bool = False  # it belongs to the second of two instances
    value: Value | None = None  # an IR value that it represents
    poly: "Poly" = field(init=False)  # itself

    def __post_init__(self) -> None:
        for inner in self.inputs:
            self.varies |= inner.varies
            self.gathers |= inner.gathers
            self.obscure |= inner.obscure
        self.poly = Poly({(self,): 1}, 0, self.varies)

    @property
    def loop(self) -> Loop:
        assert isinstance(self.data, Loop)
        return self.data

    @property
    def query(self) -> "FixedQuery":
        assert isinstance(self.data, Query) and self.data.dimension is not None
        return FixedQuery(self.data.name, self.data.dimension)

    @property
    def phi(self) -> VariablePhi:
        assert isinstance(self.data, VariablePhi)
        return self.data

    @property
    def test(self) -> "Formula":
        assert self.condition
        return self.condition


class Traits(TypedDict, total=False):
    """The fields of an `Atom` that do not identify it."""

    gathers: int
    obscure: int
    low: float
    high: float
    pointer: bool
    value: Value | None


class FixedQuery(NamedTuple):
    """A `Query` whose dimension is a constant, as that of every atom is."""

    name: str
    dimension: int


class Cell(NamedTuple):
    """The `data` of a LOAD from memory."""

    state: Value | None  # the last change to memory that may matter; None for its state on entry
    kind: Hashable  # the type that is read


Monomial = tuple[Atom, ...]
_SERIAL = attrgetter("serial")


class Poly:
    """Immutable, and compared by value."""

    __slots__ = ("_hash", "constant", "terms", "varies")

    def __init__(self, terms: dict[Monomial, int], constant: int = 0, varies: int | None = None) -> None:
        self.terms = terms
        self.constant = constant
        self._hash: int | None = None
        if varies is None:
            varies = 0
            for monomial in terms:
                for atom in monomial:
                    varies |= atom.varies
        self.varies: int = varies

    @staticmethod
    def of(atom: Atom) -> "Poly":
        return atom.poly

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((frozenset(self.terms.items()), self.constant))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.constant == other.constant and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms or self.constant)

    def __add__(self, other: "Poly | int") -> "Poly":
        if isinstance(other, int):
            return Poly(self.terms, self.constant + other, self.varies) if other else self
        return self.plus(other, 1)

    def __sub__(self, other: "Poly | int") -> "Poly":
        if isinstance(other, int):
            return Poly(self.terms, self.constant - other, self.varies) if other else self
        return self.plus(other, -1)

    def __neg__(self) -> "Poly":
        return self.times(-1)

    def plus(self, other: "Poly", factor: int) -> "Poly":
        constant = self.constant + factor * other.constant
        if not other.terms or not factor:
            return self if constant == self.constant else Poly(self.terms, constant, self.varies)
        if not self.terms and factor == 1:
            return Poly(other.terms, constant, other.varies) if self.constant else other
        terms = self.terms.copy()
        return Poly(terms, constant, None if add_terms(terms, other, factor) else self.varies | other.varies)

    def times(self, factor: int, offset: int = 0) -> "Poly":
        """`self * factor + offset`."""
        if factor == 1:
            return self + offset
        if not factor or not self.terms:
            return number(factor * self.constant + offset)
        terms = self.terms.copy()
        for monomial in terms:
            terms[monomial] *= factor
        return Poly(terms, factor * self.constant + offset, self.varies)

    def __mul__(self, other: "Poly | int") -> "Poly":
        if isinstance(other, int):
            return self.times(other)
        if not other.terms:
            return self.times(other.constant)
        if not self.terms:
            return other.times(self.constant)
        terms = self.times(other.constant).terms.copy() if other.constant else {}
        own = (*self.terms.items(), ((), self.constant)) if self.constant else self.terms.items()
        for theirs, factor in other.terms.items():
            for mine, coefficient in own:
                monomial = mine + theirs
                if mine and mine[-1].serial > theirs[0].serial:
                    monomial = tuple(sorted(monomial, key=_SERIAL))
                if total := terms.get(monomial, 0) + factor * coefficient:
                    terms[monomial] = total
                else:
                    del terms[monomial]
        return Poly(terms, self.constant * other.constant, self.varies | other.varies)

    @property
    def number(self) -> int | None:
        return None if self.terms else self.constant

    @property
    def atom(self) -> Atom | None:
        """The atom that this is, if it is no more than one."""
        if len(self.terms) != 1 or self.constant:
            return None
        ((monomial, coefficient),) = self.terms.items()
        return monomial[0] if coefficient == 1 and len(monomial) == 1 else None

    @property
    def shape(self) -> "Poly":
        """Without its constant."""
        return Poly(self.terms, 0, self.varies) if self.constant else self

    @property
    def content(self) -> int:
        """The greatest common divisor of the coefficients, the constant aside."""
        return gcd(*self.terms.values())

    @property
    def linear(self) -> bool:
        return sum(map(len, self.terms)) == len(self.terms)

    def atoms(self) -> list[Atom]:
        return [atom for monomial in self.terms for atom in monomial]

    def part(self, axes: int) -> "Poly":
        """The terms that vary along any of these axes."""
        if not self.varies & axes:
            return ZERO
        return Poly({monomial: each for monomial, each in self.terms.items() for a in monomial if a.varies & axes})

    def slope(self, axis: Atom, of_atom: "Callable[[Atom], Poly | None] | None" = None) -> "Poly | None":
        """What it gains at each step along an axis, if that is fixed. `of_atom` gives the same for other atoms."""
        total, axes = ZERO, axis.varies
        for monomial, coefficient in self.terms.items() if self.varies & axes else ():
            moving = None
            for atom in monomial:
                if atom.varies & axes:
                    if moving:
                        return None
                    moving = atom
            if moving:
                own = ONE if moving is axis else of_atom(moving) if of_atom else None
                if own is None:
                    return None
                steady = _without(monomial, (moving,)) if len(monomial) > 1 else None
                total = total + own * Poly({steady: coefficient}) if steady else total.plus(own, coefficient)
        return total

    def divide(self, divisor: "Poly") -> "tuple[Poly, Poly]":
        """A quotient and what is left over, such that `quotient * divisor + rest` is this."""
        lead, factor = max(divisor.terms.items(), key=lambda term: len(term[0]), default=((), divisor.constant))
        terms = {}
        for monomial, coefficient in (*self.terms.items(), ((), self.constant)):
            if coefficient and coefficient % factor == 0 and (others := _without(monomial, lead)) is not None:
                terms[others] = coefficient // factor
        if not terms:
            return ZERO, self
        constant = terms.pop((), 0)
        quotient = Poly(terms, constant)
        return quotient, self - quotient * divisor

    def exactly(self, divisor: "Poly") -> "Poly | None":
        """The quotient, if nothing is left over."""
        if not divisor.terms:
            if (by := divisor.constant) == 1:
                return self
            if not by or self.constant % by or self.content % by:
                return None
            return self.floored(by)
        quotient, rest = self.divide(divisor)
        return None if rest else quotient

    def floored(self, divisor: int) -> "Poly":
        """Divided by a number that divides each coefficient. The constant is rounded down."""
        terms = self.terms.copy()
        for monomial in terms:
            terms[monomial] //= divisor
        return Poly(terms, self.constant // divisor, self.varies)

    def bounds(self) -> tuple[float, float]:
        """No value lies outside these."""
        low: float = self.constant
        high: float = self.constant
        for monomial, coefficient in self.terms.items():
            least, most = monomial[0].low, monomial[0].high
            if len(monomial) > 1:
                least, most = _product_bounds(monomial)
            if coefficient < 0:
                least, most = most, least
            low += coefficient * least
            high += coefficient * most
        return low, high


def _product_bounds(monomial: Monomial) -> tuple[float, float]:
    least: float = 1
    most: float = 1
    for atom in monomial:
        low, high = atom.low, atom.high
        if not (low or high):
            return 0, 0
        if least >= 0 <= low:
            least, most = least * low, most * high
        elif most == inf == -least or high == inf == -low:
            least, most = -inf, inf
        else:
            ends = [x * y if x and y else 0 for x in (least, most) for y in (low, high)]
            least, most = min(ends), max(ends)
    return least, most


def _without(monomial: Monomial, factors: Monomial) -> Monomial | None:
    """The monomial divided by some factors, or None if it lacks one."""
    for atom in factors:
        if atom not in monomial:
            return None
        at = monomial.index(atom)
        monomial = monomial[:at] + monomial[at + 1 :]
    return monomial


def add_terms(terms: dict[Monomial, int], poly: Poly, factor: int) -> bool:
    """Adds a multiple of a polynomial's terms to some others, and returns whether any cancelled."""
    cancelled = False
    for monomial, coefficient in poly.terms.items():
        if total := terms.get(monomial, 0) + factor * coefficient:
            terms[monomial] = total
        else:
            del terms[monomial]
            cancelled = True
    return cancelled


def combination(terms: dict[Monomial, int], constant: int, multiples: Iterable[tuple[Poly, int]]) -> Poly:
    """`terms`, which is modified, plus a multiple of each of some polynomials."""
    for poly, factor in multiples:
        constant += factor * poly.constant
        add_terms(terms, poly, factor)
    return Poly(terms, constant) if terms else number(constant)


def sum_text(terms: Iterable[tuple[bool, str]]) -> str:
    """A sum in C's syntax, from whether each term is subtracted, and its text."""
    text = "".join(f" {'-' if negative else '+'} {term}" for negative, term in terms)
    return text[3:] if text[1] == "+" else f"-{text[3:]}"


@lru_cache(1 << 12)
def number(value: int) -> Poly:
    return Poly({}, value, 0)


ZERO = number(0)
ONE = number(1)
