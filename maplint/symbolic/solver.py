"""Whole-number solutions of a formula, through isl.

Each atom and each product of atoms is a variable. Those that are functions of others get their definitions where
these are linear, and are left free where not, so "no solution" is a proof but a solution needs checking. isl's own
limits do not bound its time, so the size of a problem is capped here.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import inf, prod

from maplint.symbolic.formula import FALSE, Formula, Shape, negate
from maplint.symbolic.poly import Atom, Form, Monomial, Poly

_MOST_VARIABLES = 36
_MOST_EFFORT = 900  # convex pieces, weighted by the divisions in them

Point = dict[Atom, int]


class TooHard(Exception):
    """The problem is past the caps."""


def solve(formula: Formula, least: Sequence[Poly] = ()) -> Point | None:
    """A solution, or None if there is none. It makes the first of `least` as small as can be, then the second..."""
    if formula is FALSE:
        return None
    problem = _Problem()
    goals = [f"g{index} = {problem.poly(goal)}" for index, goal in enumerate(least)]
    text = " and ".join([*goals, problem.require(formula), *problem.definitions])
    names = [*(f"g{index}" for index in range(len(least))), *problem.names.values(), *problem.helpers]
    if len(names) > _MOST_VARIABLES or problem.cases * (1 + len(problem.helpers)) ** 2 > _MOST_EFFORT:
        raise TooHard
    found = _solve(f"{{ [{', '.join(names)}] : {text} }}", len(least))
    if found is None:
        return None
    pairs = zip(problem.names, found[len(least) :], strict=False)
    return {monomial[0]: value for monomial, value in pairs if len(monomial) == 1}


@lru_cache(maxsize=4096)
def _solve(text: str, goals: int) -> tuple[int, ...] | None:
    import islpy  # costs as much as all the rest of a small run

    # The convex pieces are kept apart, since isl may take an empty one's least value to be 0.
    pieces = [piece.to_set() for piece in islpy.Set(text).get_basic_sets() if not piece.is_empty()]
    if not pieces:
        return None
    dimension = islpy.dim_type.set
    for index in range(goals):
        lows = [piece.dim_min_val(index) for piece in pieces]
        if all(low.is_int() for low in lows):
            lowest = min(lows, key=islpy.Val.to_python)
            best = (piece for piece, low in zip(pieces, lows, strict=True) if low.eq(lowest))
            pieces = [piece.fix_val(dimension, index, lowest) for piece in best]
    points = pieces[0]
    point = points.sample_point()
    return tuple(point.get_coordinate_val(dimension, index).to_python() for index in range(points.dim(dimension)))


def _cases(formula: Formula) -> int:
    if formula.shape < Shape.ALL:
        return 1
    return (prod if formula.shape is Shape.ALL else sum)(map(_cases, formula.parts))


class _Problem:
    """Writes formulas in isl's notation, naming variables in the order met so that like problems read the same."""

    def __init__(self) -> None:
        self.names: dict[Monomial, str] = {}
        self.helpers: list[str] = []
        self.definitions: list[str] = []
        self.cases = 1

    def require(self, formula: Formula) -> str:
        self.cases *= _cases(formula)
        return self._formula(formula)

    def _formula(self, formula: Formula) -> str:
        if formula.shape is Shape.UNKNOWN:
            return "true"
        if formula.shape < Shape.ALL:
            return f"{self.poly(formula.poly)} {'=' if formula.shape is Shape.ZERO else '>='} 0"
        word, empty = (" and ", "true") if formula.shape is Shape.ALL else (" or ", "false")
        return f"({word.join(map(self._formula, formula.parts)) or empty})"

    def poly(self, poly: Poly) -> str:
        terms = "".join(f"{each:+}{self._variable(monomial)}" for monomial, each in poly.terms.items())
        return f"({poly.constant}{terms})"

    def _variable(self, monomial: Monomial) -> str:
        name = self.names.get(monomial)
        if name is None:
            if len(self.names) > _MOST_VARIABLES:
                raise TooHard
            name = self.names[monomial] = f"v{len(self.names)}"
            low, high = Poly({monomial: 1}).bounds()
            self.definitions += [f"{name} >= {int(low)}"] if low > -inf else []
            self.definitions += [f"{name} <= {int(high)}"] if high < inf else []
            if len(monomial) > 1:
                for atom in monomial:
                    self._variable((atom,))
            elif definition := self._define(name, monomial[0]):
                self.definitions.append(definition)
        return name

    def _define(self, name: str, atom: Atom) -> str | None:
        if atom.form is Form.SELECT:
            arms = zip((atom.data, negate(atom.data)), atom.args, strict=True)
            self.cases *= _cases(atom.data) + _cases(negate(atom.data))
            return (
                "(" + " or ".join(f"({self._formula(test)} and {name} = {self.poly(arm)})" for test, arm in arms) + ")"
            )
        if not Form.FLOOR <= atom.form <= Form.REMAINDER:
            for poly in atom.args if atom.form is Form.APPLY and isinstance(atom.data, str) else ():
                self.poly(poly)  # so that a solution gives all that is needed to check it
            return None
        dividend, divisor, by = self.poly(atom.args[0]), self.poly(atom.args[1]), atom.args[1].number
        if not by:
            if atom.form is Form.DIVIDE:
                return None
            self.cases *= 3
            below = f"{name} < {divisor} and {name} > -{divisor}"
            return f"({divisor} <= 0 or ({below} and ({dividend} < 0 or 0 <= {name} <= {dividend})))"
        helper = f"h{len(self.helpers)}"
        self.helpers.append(helper)
        quotient, rest = (name, helper) if atom.form in (Form.FLOOR, Form.DIVIDE) else (helper, name)
        whole = f"{dividend} = {by}{quotient} + {rest}"
        if atom.form <= Form.MOD:
            return f"{whole} and 0 <= {rest} < {by}"
        self.cases *= 2
        return f"{whole} and (({dividend} >= 0 and 0 <= {rest} < {by}) or ({dividend} < 0 and -{by} < {rest} <= 0))"
