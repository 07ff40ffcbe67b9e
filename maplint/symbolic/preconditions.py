"""Conditions that a witness must meet, though they are on no path: no division by zero, a pragma's `if` clause."""

from collections.abc import Iterable, Iterator, Mapping

from maplint.symbolic import solver
from maplint.symbolic.algebra import Algebra, Substitution, leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, Shape, all_of, at_least_zero, compare, decide
from maplint.symbolic.polynomial import Atom, Form, Poly, number
from maplint.traversal import reachable

_INT_BITS = 31
_AMPLE = 1 << 20


def at(algebra: Algebra, point: Mapping[Atom, int]) -> Substitution:
    return Substitution(algebra, lambda atom: number(point[atom]) if atom in point else None)


def is_defined(polys: Iterable[Poly]) -> Formula:
    """That no divisor is zero, and no shift too far. The arms of a choice are left out: either may be unused."""
    parts, starts = [], (atom for poly in polys for atom in poly.atoms())
    for atom in reachable(
        starts, lambda each: () if each.form < Form.FLOOR or each.form is Form.SELECT else each.inputs
    ):
        if atom.form in (Form.DIVIDE, Form.REMAINDER):
            parts.append(compare("!=", atom.args[1]))
        elif atom.form is Form.APPLY and atom.data in ("<<", ">>"):
            parts += at_least_zero(atom.args[1]), at_least_zero(number(_INT_BITS - 1) - atom.args[1])
    return decide(all_of(parts)) if parts else TRUE


def is_possible(algebra: Algebra, formula: Formula) -> bool:
    """False is a proof that no values satisfy it."""
    if formula is TRUE or formula is FALSE:
        return formula is TRUE
    atoms = leaves(literal.poly for literal in formula.literals())
    if at(algebra, {atom: int(min(atom.high, _AMPLE)) for atom in atoms}).formula(formula) is TRUE:
        return True  # the usual case, which avoids loading the solver
    return solver.may_hold(formula)


def linear_part(formula: Formula) -> Formula:
    """With TRUE for each comparison whose solution by the solver need not be a real one."""
    return formula.rewrite(lambda each: TRUE if each.shape is Shape.UNKNOWN or is_nonlinear(each.poly) else each)


def is_nonlinear(poly: Poly) -> bool:
    """Whether it holds a product, or a function that the solver has no definition of."""
    return not poly.linear or any(
        atom.form is Form.APPLY
        or (atom.form <= Form.REMAINDER and bool(atom.args[1].terms))
        or any(map(is_nonlinear, atom.args))
        for atom in poly.atoms()
        if atom.form >= Form.FLOOR
    )


def nearest(algebra: Algebra, wanted: Mapping[Atom, int], premise: Formula) -> dict[Atom, int] | None:
    """Values that satisfy a premise, each in turn as close as possible to the one wanted."""
    if premise is TRUE:
        return dict(wanted)
    if (key := (premise, *wanted.items())) not in algebra.nearest:
        algebra.nearest[key] = _nearest(algebra, wanted, premise)
    found = algebra.nearest[key]
    return found and dict(found)


def _nearest(algebra: Algebra, wanted: Mapping[Atom, int], premise: Formula) -> dict[Atom, int] | None:
    if is_possible(algebra, at(algebra, wanted).formula(premise)):
        return dict(wanted)
    chosen: dict[Atom, int] = {}
    for atom, value in wanted.items():
        rest = at(algebra, chosen).formula(premise)
        inside = (each for each in _near(atom, value, rest) if atom.low <= each <= atom.high)
        found = next((each for each in inside if is_possible(algebra, at(algebra, {atom: each}).formula(rest))), None)
        if found is None:
            return None
        chosen[atom] = found
    return chosen


def _near(atom: Atom, value: int, premise: Formula) -> Iterator[int]:
    yield value
    found = []
    for distance in (Poly.of(atom) - value, number(value) - Poly.of(atom)):
        try:
            point = solver.solve(all_of((premise, at_least_zero(distance))), [distance])
        except solver.TooHard:
            continue
        found += [point[atom]] if point else []
    found += (value ^ 1 << bit for bit in range(_INT_BITS))  # the solver cannot read a test of bits
    yield from sorted(found, key=lambda each: (each < 0 <= value, abs(each - value)))
