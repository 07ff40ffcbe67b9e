"""Loops whose variables have no closed form, as in `span /= 2`. A witness unrolls particular iterations of them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import product

from maplint.analysis.model import Model
from maplint.ir.nodes import Loop, Path
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, is_zero
from maplint.symbolic.polynomial import Form, Poly

MAX_LOOPS = 2
_MAX_HALVINGS = 12


def recurring(polys: Iterable[Poly]) -> list[Loop]:
    """The loops whose recurrences appear in these polynomials."""
    return list(dict.fromkeys(atom.phi.loop for atom in leaves(polys) if atom.form is Form.RECURRENCE))


def early(loops: list[Loop], count: int) -> Iterator[dict[Loop, int]]:
    """Every choice among the first few iterations of each loop."""
    return (dict(zip(loops, numbers, strict=True)) for numbers in product(range(count), repeat=len(loops)))


def last(model: Model, loop: Loop, sized: "Substitution | ConcreteIterations") -> int | None:
    """The last iteration of a loop whose length follows from the launch's sizes and the outer iterations."""
    stays = model.evolution.continues(loop)
    for iteration in range(_MAX_HALVINGS):
        goes_on = sized.formula(model.evolution.unrolled(loop, iteration).formula(stays))
        if goes_on is not TRUE:
            final = iteration - (loop.keyword != "do")
            return final if goes_on is FALSE and final >= 0 else None
    return None


class ConcreteIterations:
    """Code as one work-item sees it in chosen iterations of some loops, under one launch."""

    def __init__(self, model: Model, chosen: Mapping[Loop, int], sized: Substitution) -> None:
        self._model, self.chosen = model, chosen
        inside_out = sorted(chosen, key=lambda loop: -loop.number)
        self._substitutions = [*(model.evolution.unrolled(loop, chosen[loop]) for loop in inside_out), sized]
        self._reached: dict[Path, Formula] = {}

    def reaches(self, path: Path) -> Formula:
        if path not in self._reached:
            self._reached[path] = self.formula(self._model.domains.in_iterations(path, None, self.chosen))
        return self._reached[path]

    def poly(self, poly: Poly) -> Poly:
        for each in self._substitutions:
            poly = each.poly(poly)
        return poly

    def formula(self, formula: Formula) -> Formula:
        for each in self._substitutions:
            formula = each.formula(formula)
        return formula

    @cached_property
    def pinned(self) -> Formula:
        """That each loop is in its chosen iteration."""
        return all_of(is_zero(Poly.of(self._model.evolution.axis(loop)) - at) for loop, at in self.chosen.items())
