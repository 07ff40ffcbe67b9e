"""Rules out most races by the ranges of ids and counters alone, far faster than the solver.

It is the GCD test and Banerjee's, applied again after each choice of a value for the term with the longest step.
"""

from collections.abc import Iterable, Mapping
from itertools import accumulate, product
from math import gcd, inf, prod

from maplint.symbolic.formula import FALSE, Formula, Shape
from maplint.symbolic.polynomial import Atom, Form, Monomial, Poly

_MAX_CHOICES = 8  # for one term
_MAX_STEPS = 64

Range = tuple[float, float]
Ranges = Mapping[Atom, Range]


def implied(formula: Formula) -> dict[Atom, Range] | None:
    """Ranges that the atoms keep to wherever a formula holds, or None if they show that it never does."""
    ranges: dict[Atom, Range] = {}
    for part in formula.conjuncts():
        for sign in {Shape.AT_LEAST_ZERO: (1,), Shape.ZERO: (1, -1)}.get(part.shape, ()):
            terms = {monomial: factor * sign for monomial, factor in part.poly.terms.items()}
            most = {each: factor * _range(each, ranges)[factor > 0] for each, factor in terms.items()}
            if sum(most.values(), part.poly.constant * sign) < 0:
                return None
            for monomial, factor in terms.items():
                slack = sum([most[each] for each in terms if each is not monomial], part.poly.constant * sign)
                if len(monomial) == 1 and slack < inf:
                    (low, high), end = _range(monomial, ranges), slack // abs(factor)
                    ranges[monomial[0]] = (max(low, -end), high) if factor > 0 else (low, min(high, end))
    return None if formula is FALSE else ranges


def may_reach(poly: Poly, target: Range, ranges: Ranges, ids: Iterable[tuple[Atom, Atom]]) -> bool:
    """False is a proof that a polynomial has no value in a range, given that the two of some pair of `ids` differ."""
    factors, terms, may_differ = dict(poly.terms), list[tuple[int, float, float, bool]](), False
    for mine, theirs in ids:
        (low, high), (other_low, other_high) = _range((mine,), ranges), _range((theirs,), ranges)
        step = factors.get((mine,))
        if step and factors.get((theirs,)) == -step:  # one term, for the distance between the two
            del factors[mine,], factors[theirs,]
            terms.append((abs(step), *_signed(step, low - other_high, high - other_low), True))
        else:
            may_differ |= not low == high == other_low == other_high
    sums: dict[int, Range] = {}
    for monomial, step in factors.items():
        (low, high), (least, most) = _signed(step, *_range(monomial, ranges)), sums.get(abs(step), (0, 0))
        sums[abs(step)] = least + low, most + high
    terms += [(step, low, high, False) for step, (low, high) in sums.items()]
    return _may_sum_to(sorted(terms), target[0] - poly.constant, target[1] - poly.constant, may_differ)


def _may_sum_to(terms: list[tuple[int, float, float, bool]], low: float, high: float, differs: bool) -> bool:
    """Each term is a step, its range of multiples, and whether any multiple but 0 makes the two work-items differ."""
    least = list(accumulate([step * first for step, first, _, _ in terms], initial=0))
    most = list(accumulate([step * last for step, _, last, _ in terms], initial=0))
    units = list(accumulate([each[0] for each in terms], gcd, initial=0))
    stack = [(len(terms), low, high, differs)]
    for _ in range(_MAX_STEPS):
        if not stack:
            return False
        left, low, high, differs = stack.pop()
        if not left:
            if differs and low <= 0 <= high:
                return True
        elif -_floor(-low, units[left]) <= _floor(high, units[left]):
            step, first, last, tells_apart = terms[left := left - 1]
            first, last = max(first, -_floor(most[left] - low, step)), min(last, _floor(high - least[left], step))
            if last - first >= _MAX_CHOICES:
                return True
            for times in range(int(first), int(last) + 1):
                stack.append((left, low - step * times, high - step * times, differs or (tells_apart and times != 0)))
    return True


def _range(monomial: Monomial, ranges: Ranges) -> Range:
    if len(monomial) > 1:
        corners = [prod(ends) if all(ends) else 0 for ends in product(*(_range((each,), ranges) for each in monomial))]
        return min(corners), max(corners)
    if known := ranges.get(atom := monomial[0]):
        return known
    low, high = -inf, inf
    if atom.form is Form.FLOOR:
        low, high = (_floor(end, atom.args[1].constant) for end in _bounds(atom.args[0], ranges))
    elif atom.form is Form.SELECT and atom.test.shape is Shape.AT_LEAST_ZERO:
        least, most = _bounds(atom.test.poly, ranges)
        if least >= 0 or most < 0:
            low, high = _bounds(atom.args[most < 0], ranges)
    return max(low, atom.low), min(high, atom.high)


def _bounds(poly: Poly, ranges: Ranges) -> list[float]:
    ends = [sorted(factor * end for end in _range(each, ranges)) for each, factor in poly.terms.items()]
    return [sum(each) for each in zip((poly.constant, poly.constant), *ends, strict=True)]


def _signed(step: int, low: float, high: float) -> Range:
    return (low, high) if step > 0 else (-high, -low)


def _floor(dividend: float, divisor: int) -> float:
    return dividend if abs(dividend) == inf else dividend // divisor
