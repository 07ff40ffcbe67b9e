"""How long a loop runs, from the tests between its header and its back edge.

Whatever the syntax, a loop continues while every test between its start and its back edge holds. A test that is linear
in the iteration and falls is a limit, and a loop with nothing but limits is counted.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from maplint.datatypes import Sort
from maplint.ir import operators, paths
from maplint.ir.instructions import Binary, strip_copies
from maplint.ir.nodes import Loop, Path, Value
from maplint.symbolic.formula import FALSE, TRUE, Formula, Shape, all_of, at_least_zero, compare, negate
from maplint.symbolic.polynomial import ZERO, Atom, Form, Poly, bit
from maplint.symbolic.values import Values, is_exact


@dataclass(slots=True)
class TripCounts:
    stays: dict[Path, Formula] = field(default_factory=dict)  # the condition of each step to the back edge
    limits: list[Poly] = field(default_factory=list)  # for each limit, the iteration at which it first fails, or less
    other: list[tuple[Path, Formula]] = field(default_factory=list)  # the tests that are no limits
    back_edges: Poly | None = None  # how often a counted loop takes the back edge; negative means never


def highest(poly: Poly, depth: int = 2) -> float:
    """An upper bound that sees through a minimum, as in the length of a tile: `min(start + 8, n) - start`."""
    for monomial, factor in poly.terms.items() if depth else ():
        atom = monomial[0]
        if len(monomial) == 1 and atom.form is Form.SELECT and factor > 0:
            then, otherwise = atom.args
            least = atom.test in (at_least_zero(otherwise - then), at_least_zero(otherwise - then - 1))
            arms = (highest(poly.plus(arm - Poly.of(atom), factor), depth - 1) for arm in atom.args)
            return min(poly.bounds()[1], min(arms) if least else max(arms))
    return poly.bounds()[1]


def comparisons(test: Value, holds: bool) -> Iterator[tuple[Value, str]]:
    """Splits a test into parts that all hold: each a value and its operator, or the value and "true" or "false"."""
    test = strip_copies(test)
    if isinstance(test, Binary) and is_exact(test.type):
        first, second = test.operands
        inner = strip_copies(first)
        logical = isinstance(inner, Binary) and (
            inner.operator in operators.COMPARISONS or inner.operator in ("&&", "||")
        )
        if test.operator == ("&&" if holds else "||"):
            yield from comparisons(first, holds)
            yield from comparisons(second, holds)
        elif test.operator in ("==", "!=") and second.constant == 0 and logical:
            yield from comparisons(first, holds == (test.operator == "!="))
        elif test.operator in operators.COMPARISONS and is_exact(first.type) and is_exact(second.type):
            yield test, test.operator if holds else operators.NEGATED[test.operator]
        else:
            yield test, "true" if holds else "false"
    else:
        yield test, "true" if holds else "false"


def count(values: Values, loop: Loop, axis: Atom) -> TripCounts:
    counting = TripCounts()
    if loop.back is None:
        counting.back_edges = ZERO
        return counting
    for step in list(paths.steps(loop.back, loop.start))[::-1]:
        tests = [_stay(values, loop, axis, *part) for part in comparisons(step.test, step.holds)] if step.test else []
        counting.stays[step] = stay = all_of(tests) if step.test else values.step(step)
        for part in stay.conjuncts():
            rate = part.poly.slope(axis) if part.shape is Shape.AT_LEAST_ZERO else None
            if rate and all(each < 0 for each in rate.terms.values() or (rate.constant,)):
                room = part.poly - rate * Poly.of(axis) - rate
                floor, divide = values.algebra.floor, values.algebra.divide
                counting.limits.append(divide(room, -rate) if rate.terms else floor(room, -rate.constant))
            elif part.varies & bit(loop) or part.shape is Shape.UNKNOWN or not paths.extends(loop.body, step):
                counting.other.append((step, part))
    if counting.limits and not counting.other and not loop.irreducible:
        counting.back_edges = counting.limits[0]
        for limit in counting.limits[1:]:
            counting.back_edges = values.algebra.extreme("min", counting.back_edges, limit)
    if any(stay is FALSE and paths.extends(loop.body, step) for step, stay in counting.stays.items()):
        counting.back_edges = ZERO
    return counting


def _stay(values: Values, loop: Loop, axis: Atom, test: Value, operator: str) -> Formula:
    """One test of a loop. Where it counts toward a bound, it is the inequality that holds until the bound is met."""
    inequality = _inequality(values, loop, axis, test, operator)
    if inequality:
        return inequality
    holds = operator == "true" or (isinstance(test, Binary) and operator == test.operator)
    return values.test(test) if holds else negate(values.test(test))


def _inequality(values: Values, loop: Loop, axis: Atom, test: Value, operator: str) -> Formula | None:
    if operator in ("true", "false") or not isinstance(test, Binary):
        if not is_exact(test.type) or (isinstance(test, Binary) and test.operator == "||"):
            return None
        left, right, kind, operator = values.poly(test), ZERO, test.type, "!=" if operator == "true" else "=="
    else:
        left, right, kind = values.poly(test.left), values.poly(test.right), test.left.type
    if not left.varies & bit(loop):
        left, right, operator = right, left, operators.SWAPPED[operator]
    if operator == "==" or not left.varies & bit(loop) or not (rate := (gap := left - right).slope(axis)):
        return None
    low, high = rate.bounds()
    unsigned = kind.sort is Sort.INTEGER and not kind.signed
    if unsigned and right.number is not None and right.constant == operators.limits(kind)[1]:
        gap = left + 1  # `i != -1`
    if operator == "!=":
        if low <= 0 <= high:
            return None
        ahead = -gap if low > 0 else gap
        start = ahead + rate * Poly.of(axis) * (1 if low > 0 else -1)
        meets = abs(low) == abs(high) == 1 and (start.bounds()[0] >= 0 or (unsigned and high < 0 and not right))
        return (
            at_least_zero(ahead - 1) if meets or _is_only_exit(loop, test) else None
        )  # a loop with no other exit must reach it
    if not unsigned:
        return compare(operator, gap)
    start = left - rate * Poly.of(axis)
    if operator[0] == "<" and high < 0 and not right.varies & bit(loop):  # down, until it wraps past zero
        return all_of((at_least_zero(left), compare(operator, start - right)))
    if operator[0] == "<":
        return all_of((compare(operator, gap), TRUE if start.terms else at_least_zero(start)))
    room = right.bounds()[0] + (operator == ">")
    safe = low >= 0 or room >= -low or (low == -1 and operator == ">")
    return compare(operator, gap) if safe or ((right or operator == ">") and _is_only_exit(loop, test)) else None


def _is_only_exit(loop: Loop, test: Value) -> bool:
    way = loop.exits[0] if len(loop.exits) == 1 else None
    return [part for part, _ in (comparisons(way.test, not way.holds) if way and way.test else ())] == [test]
