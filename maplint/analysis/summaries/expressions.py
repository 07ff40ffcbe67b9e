"""Polynomials and tests over a function's arguments, in a form that passes between files.

`Exporter` makes them in the callee. `Instantiation` turns them into values of the caller, as inlining would.
"""

from collections.abc import Iterable, Sequence
from functools import cache, reduce
from math import prod
from typing import Any, NamedTuple

from maplint.datatypes import INT, LONG
from maplint.ir import paths
from maplint.ir.instructions import Binary, Call, constant_at
from maplint.ir.nodes import Path, Value
from maplint.symbolic.formula import Formula, Shape, all_of, any_of, at_least_zero, is_zero
from maplint.symbolic.polynomial import ZERO, Atom, Poly, number
from maplint.symbolic.values import is_exact

Expression = tuple[tuple[int, ...], ...]  # a sum of products: each is a factor, and then the positions of arguments

_MAX_LITERALS = 12  # of a test
_OPERATORS = {Shape.AT_LEAST_ZERO: ">=", Shape.ZERO: "==", Shape.ALL: "&&", Shape.ANY: "||"}


class Test(NamedTuple):
    """An expression compared with 0, or a combination of tests. The default always holds."""

    operator: str = "&&"
    expression: Expression = ()
    parts: "tuple[Test, ...]" = ()

    @staticmethod
    def from_json(row: Any) -> "Test":
        return Test(row[0], expression_from_json(row[1]), tuple(map(Test.from_json, row[2])))

    @property
    def positions(self) -> set[int]:
        return positions_in(self.expression).union(*(each.positions for each in self.parts))

    def formula(self, arguments: Sequence[Poly]) -> Formula:
        if self.operator in ("&&", "||"):
            return (all_of if self.operator == "&&" else any_of)(each.formula(arguments) for each in self.parts)
        return (is_zero if self.operator == "==" else at_least_zero)(evaluate(self.expression, arguments))


def expression_from_json(rows: Iterable[Iterable[int]]) -> Expression:
    return tuple(map(tuple, rows))


def positions_in(expression: Expression) -> set[int]:
    return {position for _, *positions in expression for position in positions}


def evaluate(expression: Expression, arguments: Sequence[Poly]) -> Poly:
    return sum((prod((arguments[at] for at in rest), start=number(factor)) for factor, *rest in expression), ZERO)


class Exporter:
    """Each method gives None for what depends on more than the arguments."""

    def __init__(self, parameters: Sequence[Poly]) -> None:
        self.positions: dict[Atom, int] = {atom: at for at, each in enumerate(parameters) if (atom := each.atom)}

    def expression(self, poly: Poly) -> Expression | None:
        if not all(atom in self.positions and atom.value and is_exact(atom.value.type) for atom in poly.atoms()):
            return None
        terms = sorted((factor, *sorted(self.positions[atom] for atom in term)) for term, factor in poly.terms.items())
        return (*terms, (poly.constant,)) if poly.constant else tuple(terms)

    def test(self, formula: Formula) -> Test | None:
        if formula.shape not in _OPERATORS or len(formula.literals()) > _MAX_LITERALS:
            return None
        expression = self.expression(formula.poly)
        parts = [part for each in formula.parts if (part := self.test(each))]
        if expression is None or len(parts) < len(formula.parts):
            return None
        return Test(_OPERATORS[formula.shape], expression, tuple(parts))


class Instantiation:
    """At one call. The values are not inserted in the function."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self.path = cache(self._path)  # accesses under one test share one path

    def value(self, expression: Expression) -> Value:
        def product(factor: int, *positions: int) -> Value:
            return self.joined("*", [constant_at(self._call, factor), *(self._call.arguments[at] for at in positions)])

        return self.joined("+", [product(*term) for term in expression] or [product(0)])

    def joined(self, operator: str, operands: Sequence[Value]) -> Value:
        kind = LONG if operator in ("+", "*") else INT
        return reduce(lambda left, right: Binary(operator, left, right).insert_at(self._call, kind), operands)

    def _truth(self, test: Test) -> Value:
        if test.operator in (">=", "=="):
            return self.joined(test.operator, [self.value(test.expression), constant_at(self._call, 0)])
        return self.joined(
            test.operator, [constant_at(self._call, test.operator == "&&"), *map(self._truth, test.parts)]
        )

    def _path(self, test: Test) -> Path:
        """That of the call, and on past a test in the callee."""
        return self._call.path if test == Test() else paths.fork(self._call.path, self._truth(test))[0]
