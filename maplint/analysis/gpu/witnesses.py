"""Asks the solver for two work-items that satisfy a formula."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property, partial
from math import inf
from typing import NamedTuple

from maplint.analysis.gpu.launch.constraints import Launch
from maplint.analysis.gpu.launch.launches import Launches
from maplint.analysis.gpu.races import ranges
from maplint.ir.instructions import Symbol
from maplint.ir.nodes import Loop
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.dependence_query import Instances, formula_leaves
from maplint.symbolic.formula import Formula, all_of, any_of, compare
from maplint.symbolic.polynomial import GROUP_IDS, LOCAL_IDS, Atom, Form, Poly, number
from maplint.symbolic.preconditions import is_nonlinear
from maplint.symbolic.solver import Point


class Witness(NamedTuple):
    point: Point
    first: Substitution  # substitutes the first work-item's numbers
    second: Substitution


def polys_of(*formulas: Formula) -> Iterator[Poly]:
    return (literal.poly for formula in formulas for literal in formula.literals())


def is_build_option(atom: Atom) -> bool:
    """Whether it is a name that the host defines when it builds the kernel. No error may depend on its value."""
    return isinstance(atom.value, Symbol)


class WitnessSearch:
    """For two work-items of one launch, which differ along the axes that `instances` moves."""

    def __init__(self, launches: Launches, launch: Launch, instances: Instances) -> None:
        self._launches, self.launch, self.instances = launches, launch, instances
        self._ids = [each for each, _ in launches.ids(launch)]
        self.same_group = not instances.moving & GROUP_IDS
        self._distinguishing = [each for each in self._ids if bool(each.varies & LOCAL_IDS) == self.same_group]
        self.on_arguments = launches.on_arguments(launch)
        self.inside, self.pair = cache(partial(launches.inside, launch)), cache(self._pair)
        self.at = cache(lambda values: instances.at(dict(values)))
        self.ranges = cache(self._ranges)

    @cached_property
    def apart(self) -> list[tuple[Atom, Atom]]:
        """The ids of the two, in some pair of which they differ."""
        return [(atom, self.instances.algebra.primed(atom)) for each in self._distinguishing if (atom := each.atom)]

    def _ranges(self, runs: Formula, extended: int, is_second: bool) -> dict[Atom, ranges.Range] | None:
        known = all_of((self.inside(extended), runs))
        return ranges.implied(self.instances.second.formula(known) if is_second else known)

    def _pair(self, extended: int) -> Formula:
        """That they are different work-items, of one group or of two."""
        inside, second = self.inside(extended), self.instances.second
        differ = any_of(compare("!=", each - second.poly(each)) for each in self._distinguishing)
        return all_of((inside, second.formula(inside), differ))

    def parameters(self, *formulas: Formula) -> list[Atom]:
        is_parameter = self.instances.is_parameter
        return [atom for atom in leaves(polys_of(*formulas), is_parameter) if is_parameter(atom) and not atom.varies]

    def nonlinear(self, problem: Formula) -> list[Atom]:
        """The parameters that must be numbers for the problem to be linear."""
        return self.parameters(*(each for each in problem.literals() if is_nonlinear(each.poly)))

    def solve(self, problem: Formula, given: Mapping[Atom, int]) -> Witness | None:
        """The witness of the lowest groups, work-items and iterations. It avoids groups that nothing shows to exist."""
        groups = {8 << d: self._launches.groups_shown(d) for d in range(3)}
        ids = sorted(self._ids, key=lambda each: groups.get(each.varies, inf))
        least = [poly for each in ids for poly in (each, self.instances.second.poly(each))]
        axes = (atom for atom in formula_leaves(problem) if atom.form is Form.AXIS and isinstance(atom.data, Loop))
        least = list(dict.fromkeys([*least, *map(Poly.of, axes)]))
        point = self.instances.witness(all_of((problem, self.on_arguments)), given, least)
        if point is None:
            return None
        return Witness(point, self._values(point, primed=False), self._values(point, primed=True))

    def _values(self, point: Point, primed: bool) -> Substitution:
        algebra, moving = self.instances.algebra, self.instances.moving

        def choose(atom: Atom) -> Poly | None:
            own = algebra.primed(atom) if primed and atom.varies & moving and atom.form < Form.FLOOR else atom
            counts = atom.form is Form.AXIS or (atom.form is Form.QUERY and bool(atom.varies))
            return number(point.get(own, 0)) if counts or (own in point and not own.pointer) else None

        return Substitution(algebra, choose)
