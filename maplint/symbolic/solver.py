"""Integer solutions of a formula.

Each atom and each product of atoms is a variable. Those that are functions of others get their definitions where
these are linear, and are left free where not, so "no solution" is a proof but a solution needs checking. isl's own
limits do not bound its time, so the size of a problem is capped here.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import inf, prod

from maplint.symbolic.formula import FALSE, Formula, Shape, all_of, any_of, at_least_zero, is_zero, negate
from maplint.symbolic.linear import Choice, Row, System, Terms
from maplint.symbolic.polynomial import Atom, Form, Monomial, Poly

_MAX_VARIABLES = 36
_MAX_EFFORT = 900  # convex pieces, weighted by the divisions in them

Point = dict[Atom, int]


class TooHard(Exception):
    """The problem exceeds the size limits."""


def solve(formula: Formula, least: Sequence[Poly] = ()) -> Point | None:
    """A solution, or None if there is none. It makes the first of `least` as small as can be, then the second..."""
    if formula is FALSE:
        return None
    problem = _Problem(least)
    problem.split(_cases(formula))
    system = problem.given(formula)
    from maplint.symbolic.polyhedra import least_point  # many runs need no isl, which is slow to load

    found = least_point(system, problem.width, len(least))
    if found is None:
        return None
    return {each[0]: found[n] for each, n in problem.items() if len(each) == 1}


def may_hold(formula: Formula) -> bool:
    """False is a proof that there is no solution. A problem that is too big counts as having one."""
    try:
        return solve(formula) is not None
    except TooHard:
        return True


def linearize(formula: Formula, named: Sequence[Poly]) -> System | None:
    """A formula as plain data, in which the first variables equal some polynomials. None if it is too big."""
    try:
        return None if formula is FALSE else _Problem(named, _MAX_VARIABLES + 2 * len(named)).given(formula)
    except TooHard:
        return None


def _cases(formula: Formula) -> int:
    if formula.shape < Shape.ALL:
        return 1
    return (prod if formula.shape is Shape.ALL else sum)(map(_cases, formula.parts))


class _Problem(dict[Monomial, int]):
    """Numbers the variables in order of appearance, so that similar problems are equal. The goals come first."""

    def __init__(self, goals: Sequence[Poly], most_variables: int = _MAX_VARIABLES) -> None:
        self.width, self._most_variables = len(goals), most_variables
        self._cases, self._divisions = 1, 0
        self._rows: list[Row] = []
        self._choices: list[Choice] = []
        for n, goal in enumerate(goals):
            self._rows.append(Row(True, goal.constant, (*self._terms(goal), (n, -1))))

    def split(self, cases: int) -> None:
        """Counts a further choice, and gives up as soon as the problem is too big."""
        self._cases *= cases
        if self._cases * (1 + self._divisions) ** 2 > _MAX_EFFORT:
            raise TooHard

    def given(self, formula: Formula) -> System:
        self._require(formula)
        return System(tuple(self._rows), tuple(self._choices))

    def _require(self, formula: Formula) -> None:
        """It goes before the definitions of its variables, since the first choice is the first to be split on."""
        row, choice = len(self._rows), len(self._choices)
        self._rows[row:row], self._choices[choice:choice] = self._system(formula)

    def _system(self, formula: Formula) -> System:
        rows, choices = [], []
        for part in formula.conjuncts():
            if part.shape < Shape.UNKNOWN:
                rows.append(Row(part.shape is Shape.ZERO, part.poly.constant, self._terms(part.poly)))
            elif part.shape is Shape.ANY:
                choices.append(tuple(map(self._system, part.parts)))
        return System(tuple(rows), tuple(choices))

    def _terms(self, poly: Poly) -> Terms:
        return tuple([(self[monomial], factor) for monomial, factor in poly.terms.items()])

    def _variable(self) -> int:
        if self.width >= self._most_variables:
            raise TooHard
        self.width += 1
        return self.width - 1

    def __missing__(self, monomial: Monomial) -> int:
        n = self[monomial] = self._variable()
        atom, *others = monomial
        self._rows += _within(n, *(Poly({monomial: 1}).bounds() if others else (atom.low, atom.high)))
        if others:
            self._terms(Poly({(each,): 1 for each in monomial}))
        elif atom.form >= Form.FLOOR:
            self._define(atom, n)
        return n

    def _define(self, atom: Atom, n: int) -> None:
        if atom.form is Form.SELECT:
            tests = atom.test, negate(atom.test)
            self.split(sum(map(_cases, tests)))
            ways = zip(tests, atom.args, strict=True)
            self._require(any_of(all_of((test, is_zero(Poly.of(atom) - arm))) for test, arm in ways))
        elif atom.form is not Form.APPLY or isinstance(atom.data, str):
            operands = list(map(self._terms, atom.args))  # so that a solution gives all that is needed to check it
            if atom.form is not Form.APPLY and atom.args[1].number:
                self._divide(atom, n, operands[0])
            elif atom.form is Form.REMAINDER:
                self.split(3)
                self._require(_remainder(Poly.of(atom), *atom.args))

    def _divide(self, atom: Atom, n: int, dividend: Terms) -> None:
        """By a constant. The other half of the division gets a variable too."""
        self._divisions += 1
        self.split(1 if atom.form <= Form.MOD else 2)
        constant, divisor, other = atom.args[0].constant, atom.args[1].constant, self._variable()
        quotient, rest = (n, other) if atom.form in (Form.FLOOR, Form.DIVIDE) else (other, n)
        self._rows.append(Row(True, constant, (*dividend, (quotient, -divisor), (rest, -1))))
        if atom.form <= Form.MOD:
            self._rows += _within(rest, 0, divisor - 1)
            return
        negated = tuple((variable, -factor) for variable, factor in dividend)
        natural = Row(False, constant, dividend), *_within(rest, 0, divisor - 1)
        negative = Row(False, -constant - 1, negated), *_within(rest, 1 - divisor, 0)
        self._choices.append((System(natural, ()), System(negative, ())))


@lru_cache(maxsize=1024)
def _within(variable: int, low: float, high: float) -> tuple[Row, ...]:
    ends = (-low, 1), (high, -1)
    return tuple(Row(False, int(end), ((variable, sign),)) for end, sign in ends if end < inf)


def _remainder(rest: Poly, dividend: Poly, divisor: Poly) -> Formula:
    """All that is linear of a remainder by an unknown: it is smaller than the divisor, and than the dividend."""

    def between(poly: Poly, most: Poly) -> Formula:
        return all_of((at_least_zero(poly), at_least_zero(most - poly)))

    within = any_of((at_least_zero(-dividend - 1), between(rest, dividend)))
    return any_of((at_least_zero(-divisor), all_of((between(rest + divisor - 1, divisor * 2 - 2), within))))
