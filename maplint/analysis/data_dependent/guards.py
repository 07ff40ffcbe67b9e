"""Tests of data on the way to two accesses. A witness takes them as passed, and then checks that both can pass."""

from collections.abc import Mapping

from maplint.analysis.data_dependent.inputs import Inputs, unknowns
from maplint.analysis.data_dependent.subscripts import is_update
from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.model import Model, mention
from maplint.facts import Condition
from maplint.ir.nodes import Loop, Path, Value
from maplint.symbolic import preconditions
from maplint.symbolic.access import Access, Domains
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import TRUE, Formula, Shape, all_of
from maplint.symbolic.polynomial import Atom, Form, Poly

_MAX_QUOTED = 60  # characters


class DataGuards:
    def __init__(
        self, model: Model, inputs: Inputs, moving: int, samples_loads: bool = False, keeps_bounds: bool = False
    ) -> None:
        """The two executions differ along the `moving` axes.

        With `samples_loads`, the query itself gives values to the loaded bounds that the two share. With
        `keeps_bounds`, no bound on a counter is taken as passed, since it may keep the counter inside its row.
        """
        self._samples_loads, self._keeps_bounds = samples_loads, keeps_bounds
        self._model, self._inputs, self.moving = model, inputs, moving
        self._assumed: dict[Formula, Formula] = {}

    def assume(self, formula: Formula) -> Formula:
        """Without the comparisons that some data satisfies."""
        return formula.rewrite(lambda literal: TRUE if self.is_free(literal) else literal, self._assumed)

    def is_free(self, literal: Formula) -> bool:
        found = unknowns([literal.poly])
        if not found or not all(map(self._inputs.is_data, found)) or self._shares_out(literal, found):
            return False
        return not any(atom.varies & self.moving and self._inputs.may_be_ticket(atom) for atom in found)

    def _shares_out(self, literal: Formula, data: list[Atom]) -> bool:
        """Whether data gives each its own counters, as in `owner[j] == me` and `j >= start[i]`."""
        if not any(atom.varies & self.moving for atom in data):
            return self._samples_loads and bool(literal.varies & self.moving)
        counting = (factor for term, factor in literal.poly.terms.items() if self._is_counter(Poly({term: 1})))
        return any(factor > 0 or literal.shape is Shape.ZERO or self._keeps_bounds for factor in counting)

    def _is_counter(self, term: Poly) -> bool:
        return bool(term.varies & self.moving) and not unknowns([term])

    def can_pass(self, *sides: tuple[Formula, Substitution]) -> bool:
        """For the guards of each execution, with its numbers. With those, two loads of one element are one atom.

        A test that then compares an element with itself is taken to fail, as `d[i][k] + d[k][j] < d[i][j]` does at
        `i = k`.
        """
        for guard, numbers in sides:
            for literal in filter(self.is_free, guard.literals()):
                addresses = {atom.args[0] for atom in unknowns([literal.poly]) if atom.form is Form.LOAD}
                if len(set(map(numbers.poly, addresses))) < len(addresses):
                    return False
        return preconditions.is_possible(self._model.algebra, all_of(numbers.formula(each) for each, numbers in sides))

    def _tests(self, access: Access) -> list[Value]:
        """The tests of data that lead to an access, the nearest first."""
        found = tests_on(access.value.path, None)
        return [test for test in found if any(map(self.is_free, self._model.evolution.test(test).literals()))]

    def condition(self, first: Access, second: Access) -> Condition:
        """What a race between two accesses needs of the tests on the way to them."""
        mine, theirs = self._tests(first), self._tests(second)
        own = [test for test in mine if test in theirs and self._model.evolution.test(test).varies & self.moving]
        text = next((mention(test).text for test in (*own, *theirs, *mine) if test.origin), "")
        where = f" past `{text}`" if 0 < len(text) <= _MAX_QUOTED and "\n" not in text else " there"
        way = self._model.domains.of(first.value.path, None).conjuncts()
        if first.value is second.value and not is_update(self._model, first) and any(map(self._looks_up, way)):
            return Condition(f"unless the keys are unique, so that only one gets{where}", is_usual=False)
        return Condition(f"if the data leads {'both' if own else 'them'}{where}", is_usual=True)

    def _looks_up(self, test: Formula) -> bool:
        """Whether each compares its own key with one that they share, which is data too."""
        own = {bool(atom.varies & self.moving) for atom in unknowns([test.poly])}
        return test.shape is Shape.ZERO and own == {True, False}


def compares_counter(literal: Formula) -> bool:
    return any(atom.form in (Form.AXIS, Form.QUERY, Form.RECURRENCE) and atom.varies for atom in leaves([literal.poly]))


class AssumingDomains(Domains):
    """The conditions under which code runs, if the data lets it."""

    def __init__(self, model: Model, guards: DataGuards) -> None:
        super().__init__(model.evolution)
        self._guards = guards

    def _walk(self, path: Path, since: Path | None, chosen: Mapping[Loop, int]) -> Formula:
        return self._guards.assume(super()._walk(path, since, chosen))

    def _within_bounds(self, access: Access) -> Formula:
        return self._guards.assume(super()._within_bounds(access))
