"""Conditions on polynomials, with every negation pushed down to the comparisons.

That makes a formula monotone: to put TRUE for a comparison that cannot be judged gives all that may happen, and to put
FALSE gives what must.
"""

from collections.abc import Callable, Iterable
from enum import IntEnum, auto
from math import gcd
from operator import is_

from maplint.symbolic.polynomial import ZERO, Atom, Poly


class Shape(IntEnum):
    AT_LEAST_ZERO = auto()
    ZERO = auto()
    UNKNOWN = auto()
    ALL = auto()
    ANY = auto()


class Formula:
    """Immutable, and compared by value."""

    __slots__ = ("_hash", "_literals", "parts", "poly", "shape", "varies")

    def __init__(self, shape: Shape, poly: Poly = ZERO, parts: "tuple[Formula, ...]" = (), varies: int = 0) -> None:
        self.shape, self.poly, self.parts, self.varies = shape, poly, parts, varies
        self._hash: int | None = None
        self._literals: tuple[Formula, ...] | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(self.parts or self.poly) + self.shape
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Formula):
            return False
        return self.shape is other.shape and self.parts == other.parts and self.poly == other.poly

    def literals(self) -> "tuple[Formula, ...]":
        """Each once. Formulas share parts, so a plain walk could take exponential time."""
        if self.shape < Shape.ALL:
            return (self,)
        if self._literals is None:
            self._literals = tuple(dict.fromkeys(each for part in self.parts for each in part.literals()))
        return self._literals

    def atoms(self) -> list[Atom]:
        return list(dict.fromkeys(atom for literal in self.literals() for atom in literal.poly.atoms()))

    def conjuncts(self) -> "tuple[Formula, ...]":
        return self.parts if self.shape is Shape.ALL else (self,)

    def rewrite(
        self, change: "Callable[[Formula], Formula]", done: "dict[Formula, Formula] | None" = None
    ) -> "Formula":
        """With each comparison, and each UNKNOWN, replaced. `done` may hold what the same change made of others."""
        done = {} if done is None else done
        if (result := done.get(self)) is None:
            if self.shape < Shape.ALL:
                result = change(self)
            else:
                parts = [part.rewrite(change, done) for part in self.parts]
                combine = all_of if self.shape is Shape.ALL else any_of
                result = self if all(map(is_, parts, self.parts)) else combine(parts)
            done[self] = result
        return result

    def about(self, poly: Poly) -> "Formula":
        """The same comparison of another polynomial."""
        if self.shape is Shape.UNKNOWN or poly is self.poly:
            return self
        return is_zero(poly) if self.shape is Shape.ZERO else at_least_zero(poly)


TRUE = Formula(Shape.ALL)
FALSE = Formula(Shape.ANY)
UNKNOWN = Formula(Shape.UNKNOWN)


def at_least_zero(poly: Poly) -> Formula:
    if not poly.terms:
        return TRUE if poly.constant >= 0 else FALSE
    return Formula(Shape.AT_LEAST_ZERO, _reduced(poly), (), poly.varies)


def is_zero(poly: Poly) -> Formula:
    if not poly.terms or poly.constant % poly.content:
        return FALSE if poly else TRUE
    return Formula(Shape.ZERO, _reduced(poly), (), poly.varies)


def _reduced(poly: Poly) -> Poly:
    divisor = gcd(*poly.terms.values())
    return poly if divisor == 1 else poly.floored(divisor)


def compare(operator: str, difference: Poly) -> Formula:
    """`difference <operator> 0`."""
    if operator == "==":
        return is_zero(difference)
    if operator == "!=":
        return negate(is_zero(difference))
    return at_least_zero(difference.times(1 if operator[0] == ">" else -1, -(len(operator) == 1)))


def all_of(parts: Iterable[Formula]) -> Formula:
    return _combine(parts, TRUE, FALSE)


def any_of(parts: Iterable[Formula]) -> Formula:
    return _combine(parts, FALSE, TRUE)


def _combine(parts: Iterable[Formula], neutral: Formula, decisive: Formula) -> Formula:
    kept: dict[Formula, None] = {}
    varies = 0
    for part in parts:
        if part is decisive:
            return decisive
        varies |= part.varies
        for each in part.parts if part.shape is neutral.shape else (part,):
            kept[each] = None
    if len(kept) < 2:
        return next(iter(kept), neutral)
    return Formula(neutral.shape, ZERO, tuple(kept), varies)


def negate(formula: Formula) -> Formula:
    match formula.shape:
        case Shape.AT_LEAST_ZERO:
            return at_least_zero(formula.poly.times(-1, -1))
        case Shape.ZERO:
            return any_of((at_least_zero(formula.poly - 1), at_least_zero(formula.poly.times(-1, -1))))
        case Shape.ALL:
            return any_of(map(negate, formula.parts))
        case Shape.ANY:
            return all_of(map(negate, formula.parts))
    return formula


def decide(formula: Formula) -> Formula:
    """Settles each comparison that the ranges of its atoms settle."""
    return formula.rewrite(_by_range) if formula.parts else _by_range(formula)


def _by_range(literal: Formula) -> Formula:
    if literal.shape >= Shape.UNKNOWN:
        return literal
    low, high = literal.poly.bounds()
    if literal.shape is Shape.ZERO:
        return FALSE if low > 0 or high < 0 else TRUE if low == high else literal
    return TRUE if low >= 0 else FALSE if high < 0 else literal
