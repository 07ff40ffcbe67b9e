"""The interior of a loop's range: the iterations in which every test for an edge has one result.

`i > 0 ? i - 1 : 0`, `(i + 1) % n` and `i == n - 1` are all plain there. The interior begins as the whole range, and
each test that is decided narrows it by a margin at one end.
"""

from collections.abc import Callable

from maplint.analysis.canonical_loop import Header
from maplint.analysis.model import Model
from maplint.analysis.naming import counter_of
from maplint.ir import paths
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, Shape, all_of, at_least_zero, decide
from maplint.symbolic.polynomial import ZERO, Atom, Form, Poly, bit

LOW, HIGH = 0, 1  # the ends, by the counter's value
_WIDEST = 64  # iterations in a margin that is a number


class Interior:
    def __init__(self, model: Model, loop: Loop, header: Header, is_named: Callable[[Poly], bool]) -> None:
        """`is_named` says whether a margin that is no number can be written."""
        evolution = model.evolution
        counter, trips = counter_of(evolution, loop), evolution.trip_count(loop)
        assert counter and header.step and trips is not None
        self._model, self._loop, self._step, self._is_named = model, loop, header.step, is_named
        self._axis, self.counter = evolution.axis(loop), evolution.poly(counter)
        start = evolution.poly(counter.initial)
        self.ends = (start, start + (trips - 1) * header.step)[:: header.step]
        self._sizes = set(leaves([trips]))
        self.margins = [ZERO, ZERO]
        self.loops = [loop]  # whose counters it decides tests of, from the outside in
        self._resolved = Substitution(model.algebra, self._choose, bit(loop))

    def poly(self, poly: Poly) -> Poly:
        return self._resolved.poly(poly)

    def formula(self, test: Formula) -> Formula:
        return test.rewrite(self._literal, {})

    def condition(self, value: Value) -> Formula:
        """When an iteration of the interior computes a value."""
        evolution, steps = self._model.evolution, paths.steps(value.path, self._loop.body)
        own = (step for step in steps if not step.leaves and not any(step is each.body for each in self._loop.nest()))
        return all_of(self.formula(evolution.step(step)) for step in own)

    def _choose(self, atom: Atom) -> Poly | None:
        if atom.form is Form.SELECT:
            test, (then, otherwise) = self.formula(self._loosened(atom)), atom.args
            if test is TRUE or test is FALSE:
                return self.poly(then if test is TRUE else otherwise)
            return self._model.algebra.select(test, self.poly(then), self.poly(otherwise), value=atom.value)
        return self._remainder(atom) if atom.form in (Form.MOD, Form.REMAINDER) else None

    def _loosened(self, choice: Atom) -> Formula:
        """The test of a clamp may go either way where both its arms are equal, which saves an iteration."""
        test, gap = choice.test, choice.args[0] - choice.args[1]
        edge = self._edge(test) if test.shape is Shape.AT_LEAST_ZERO else None
        if not edge or (test.poly + edge[0]) not in (gap, -gap):
            return test
        return at_least_zero(test.poly + (1 if edge[0] else -1))

    def _remainder(self, atom: Atom) -> Poly | None:
        """Only for a constant shift. Any other may wrap in the middle of the range."""
        dividend, divisor = map(self.poly, atom.args)
        for quotient in (0, 1, 2, -1)[: 3 + (atom.form is Form.MOD)]:
            rest = dividend - divisor * quotient
            tests = [self._edge(at_least_zero(each)) for each in (rest, divisor - rest - 1)]
            found = [each for each in tests if each and each[0] and not each[2].terms]
            if len(found) == len(tests) and all(self._narrow(*each[1:]) for each in found):
                return rest
        return None

    def _literal(self, literal: Formula) -> Formula:
        if literal.shape is Shape.UNKNOWN or not literal.varies & bit(self._loop):
            return self._since_it_runs(literal)
        literal = decide(literal.about(self.poly(literal.poly)))
        edge = self._edge(literal)
        return (TRUE if edge[0] else FALSE) if edge and self._narrow(*edge[1:]) else literal

    def _since_it_runs(self, literal: Formula) -> Formula:
        """Settles a test of the loop's own length, such as the one for the sign of an unsigned bound."""
        length = self.ends[HIGH] - self.ends[LOW]
        if literal.shape is Shape.AT_LEAST_ZERO and length.terms:
            for result, poly in ((TRUE, literal.poly), (FALSE, -literal.poly - 1)):
                if (poly - length).bounds()[0] >= 0:
                    return result
        return literal

    def _edge(self, literal: Formula) -> tuple[bool, int, Poly] | None:
        """For a test of the counter: its result in the interior, and the end and the margin that this needs."""
        slope = literal.poly.slope(self._axis) if literal.shape in (Shape.AT_LEAST_ZERO, Shape.ZERO) else None
        if not slope or slope.number not in (1, -1):
            return None
        sign, is_equation = slope.constant * self._step, literal.shape is Shape.ZERO
        # It asks whether the counter is at this point, or else whether it has reached it.
        point = self.counter - literal.poly * sign + (sign < 0 and not is_equation)
        if not (extremes := self._extremes(point)):
            return None
        margins = extremes[1] + is_equation - self.ends[LOW], self.ends[HIGH] + 1 - extremes[0]
        near = [end for end in (LOW, HIGH) if self._is_near(margins[end])]
        if not near:
            return None
        end = min(near, key=lambda each: (len(margins[each].terms), margins[each].constant))
        return not is_equation and (end == LOW) == (sign > 0), end, margins[end]

    def _extremes(self, point: Poly) -> tuple[Poly, Poly] | None:
        """The least and the greatest over the iterations of the short loops inside."""
        evolution, below, above = self._model.evolution, 0, 0
        for inner in self._loop.nest()[1:]:
            axis, trips = evolution.axis(inner), evolution.trip_count(inner)
            if factor := point.terms.get((axis,), 0):
                if trips is None or trips.terms:
                    return None
                point, reach = point - Poly.of(axis) * factor, factor * max(0, trips.constant - 1)
                below, above = below + min(0, reach), above + max(0, reach)
        return None if point.varies & sum(map(bit, self._loop.nest())) else (point + below, point + above)

    def _is_near(self, margin: Poly) -> bool:
        if not margin.terms:
            return margin.constant <= _WIDEST
        return abs(margin.constant) <= _WIDEST and self._sizes.isdisjoint(leaves([margin])) and self._is_named(margin)

    def _narrow(self, end: int, margin: Poly) -> bool:
        """One end takes no two margins of which either may be the wider."""
        old = self.margins[end]
        if not margin.terms and margin.constant <= 0:
            return True
        if old and (margin - old).terms:
            return False
        self.margins[end] = margin if not old or (margin - old).constant > 0 else old
        return True


class InteriorOfRows(Interior):
    """The same, within the interior of the loop around it."""

    def __init__(
        self, model: Model, loop: Loop, header: Header, is_named: Callable[[Poly], bool], rows: Interior
    ) -> None:
        super().__init__(model, loop, header, is_named)
        self._rows, self.loops = rows, [*rows.loops, loop]

    def poly(self, poly: Poly) -> Poly:
        return self._rows.poly(super().poly(poly))

    def formula(self, test: Formula) -> Formula:
        return self._rows.formula(super().formula(test))
