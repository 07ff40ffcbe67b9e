"""Conditions on polynomials, with every negation pushed down to the comparisons.

That makes a formula monotone: to put TRUE for a comparison that cannot be judged gives all that may happen, and to put
FALSE gives what must.
"""

from collections.abc import Callable, Hashable, Iterable
from enum import IntEnum, auto
from math import gcd

from maplint.symbolic.polynomial import ZERO, Atom, Poly

_Table = dict[Hashable, "Formula"]


class Shape(IntEnum):
    AT_LEAST_ZERO = auto()
    ZERO = auto()
    UNKNOWN = auto()
    ALL = auto()
    ANY = auto()


class Formula:
    """Immutable. The functions below intern them in a table that their atoms share, so equal ones are one object."""

    __slots__ = ("_literals", "negation", "parts", "poly", "shape", "table", "varies")

    def __init__(self, shape: Shape, poly: Poly, parts: "tuple[Formula, ...]", varies: int, table: _Table) -> None:
        self.shape, self.poly, self.parts, self.varies, self.table = shape, poly, parts, varies, table
        self.negation: Formula | None = None  # once it has been asked for
        self._literals: tuple[Formula, ...] | None = None

    def literals(self) -> "tuple[Formula, ...]":
        """Each once. Formulas share parts, so a plain walk could take exponential time."""
        if self._literals is None:
            if self.shape < Shape.ALL:
                return (self,)
            self._literals = tuple({each: None for part in self.parts for each in part.literals()})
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
            result = done[self] = change(self) if self.shape < Shape.ALL else self._with_rewritten_parts(change, done)
        return result

    def _with_rewritten_parts(
        self, change: "Callable[[Formula], Formula]", done: "dict[Formula, Formula]"
    ) -> "Formula":
        neutral, decisive = (TRUE, FALSE) if self.shape is Shape.ALL else (FALSE, TRUE)
        parts = []
        for part in self.parts:
            new = done.get(part) or part.rewrite(change, done)
            if new is decisive:
                return new
            if new is not neutral:
                parts.append(new)
        return self if tuple(parts) == self.parts else _combine(parts, neutral, decisive)

    def about(self, poly: Poly) -> "Formula":
        """The same comparison of another polynomial."""
        if self.shape is Shape.UNKNOWN or poly is self.poly:
            return self
        return is_zero(poly) if self.shape is Shape.ZERO else at_least_zero(poly)


TRUE = Formula(Shape.ALL, ZERO, (), 0, {})
FALSE = Formula(Shape.ANY, ZERO, (), 0, {})
UNKNOWN = Formula(Shape.UNKNOWN, ZERO, (), 0, {})


def at_least_zero(poly: Poly) -> Formula:
    if not poly.terms:
        return TRUE if poly.constant >= 0 else FALSE
    return _comparison(Shape.AT_LEAST_ZERO, poly)


def is_zero(poly: Poly) -> Formula:
    if not poly.terms or poly.constant % poly.content:
        return FALSE if poly else TRUE
    return _comparison(Shape.ZERO, poly)


def _comparison(shape: Shape, poly: Poly) -> Formula:
    if (divisor := gcd(*poly.terms.values())) != 1:
        poly = poly.floored(divisor)
    table, key = next(iter(poly.terms))[0].formulas, (shape, poly.constant, frozenset(poly.terms.items()))
    if (found := table.get(key)) is None:
        found = table[key] = Formula(shape, poly, (), poly.varies, table)
    return found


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
    varies, shape = 0, neutral.shape
    for part in parts:
        if part.shape is shape:
            for each in part.parts:
                kept[each] = None
        elif part is decisive:
            return decisive
        else:
            kept[part] = None
        varies |= part.varies
    if len(kept) < 2:
        return next(iter(kept), neutral)
    parts = tuple(kept)
    table = parts[0].table or parts[1].table  # only UNKNOWN has none
    if (found := table.get(key := (shape, parts))) is None:
        found = table[key] = Formula(shape, ZERO, parts, varies, table)
    return found


def negate(formula: Formula) -> Formula:
    if formula.negation is None:
        formula.negation = _negation(formula)
    return formula.negation


def _negation(formula: Formula) -> Formula:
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
