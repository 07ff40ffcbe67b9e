"""Whether one loop carries a dependence between two accesses: cheap tests first, and then the solver.

A dependence is proven if it has a witness whenever the loop runs long enough. Where parameters take part in the
addresses or the guards, that is tested with several sets of values. A dependence that needs a particular relation
among them (`d < n` for `a[i + d] = a[i]`, `pitch < width` for rows) fails one of these.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from typing import NamedTuple

from maplint.ir import paths
from maplint.ir.nodes import Loop, Path
from maplint.symbolic import parameter_samples, preconditions, solver
from maplint.symbolic.access import Access, Domains
from maplint.symbolic.algebra import leaves
from maplint.symbolic.dependence_query import Guard, Instances, formula_leaves, related_guards, with_leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, Shape, all_of, at_least_zero, decide, negate
from maplint.symbolic.gap import Gap, table_of
from maplint.symbolic.polynomial import Atom, Form, Poly, bit, number
from maplint.symbolic.scalar_evolution import ScalarEvolution
from maplint.symbolic.solver import Point, TooHard

_LONG = 64  # iterations, where the loop names no larger number


@dataclass(frozen=True, slots=True)
class CarriedDependence:
    distance: int  # a lower bound
    affine: bool  # the addresses are known, so a test before the loop could settle it
    witness: Point | None = None
    sampled: tuple[Atom, ...] = ()  # the parameters whose values in the witness matter
    fixed: bool = False  # it has exactly that distance, if it exists


UNPROVEN = CarriedDependence(1, affine=False)


class Want(Flag):
    """What a caller wants to know of a dependence."""

    CHANCE = auto()  # whether it may happen
    WITNESS = auto()  # whether it must. Asked alone, None may be returned for one that is only possible.
    BOTH = CHANCE | WITNESS


class _Runs(NamedTuple):
    """The iterations that may take a path, and those that must."""

    may: Formula
    must: Formula


class LoopCarriedQuery:
    def __init__(
        self,
        evolution: ScalarEvolution,
        domains: Domains,
        loop: Loop,
        also: int = 0,
        premise: Formula = TRUE,
        any_values: bool = False,
    ) -> None:
        """`also` holds any further axes along which the two iterations differ, such as the thread.

        Only dependences under the `premise` count. It does not vary in the loop. With `any_values`, a witness
        for one set of parameter values is enough.
        """
        self._evolution, self._domains, self.loop, self.premise = evolution, domains, loop, premise
        self.instances = Instances(evolution.algebra, sum(map(bit, loop.nest())) | also)
        self._any_values = any_values
        self.axis = evolution.axis(loop)
        self._counting = evolution.counting(loop)
        self.later = evolution.algebra.primed(self.axis)
        self.distance = Poly.of(self.later) - Poly.of(self.axis)
        self._order = at_least_zero(self.distance - 1)
        self._sides: dict[tuple[Path, bool], _Runs] = {}
        self._alike: dict[tuple[Poly, Poly], Access] = {}
        self._models: dict[Access, Access] = {}
        self._gaps: dict[tuple[Access, Access], Gap] = {}
        self._answers: dict[Hashable, CarriedDependence | None] = {}
        self._nearest: dict[tuple[Formula, ...], tuple[int, list[Formula]]] = {}  # paths differ mostly in data

    def table(self, base: Atom | None) -> Atom | None:
        return table_of(base, self.axis)

    def overlap(self, first: Access, second: Access) -> Formula:
        """That two accesses of one family touch the same byte."""
        return self._gap(first, second).as_written(first.address.constant - second.address.constant)

    def plainly_apart(self, first: Access, second: Access) -> bool:
        """Whether the addresses alone show that `first` touches nothing that `second` does in a later iteration."""
        gap, shift = self._gap(first, second), first.address.constant - second.address.constant
        return not (gap.may_overlap(shift) if gap.step is None else 0 < gap.distance(shift) <= self.axis.high)

    def between(
        self, first: Access, second: Access, extra: Formula = TRUE, want: Want = Want.BOTH
    ) -> CarriedDependence | None:
        """Whether `first` may touch what `second` touches in a later iteration, given any `extra` condition."""
        found = self._between(first, second, extra, want)
        if found and (first.reference.masked or second.reference.masked):  # the lanes that overlap may be masked off
            return CarriedDependence(found.distance, False)
        return found

    def _between(self, first: Access, second: Access, extra: Formula, want: Want) -> CarriedDependence | None:
        gap, shift = self._gap(first, second), first.address.constant - second.address.constant
        ways, distance = (first.value.path, second.value.path), None
        if gap.step is None:
            if not gap.may_overlap(shift) or not self.axis.high:
                return None
            if gap.is_unknown and extra is TRUE:
                return UNPROVEN
        elif not 0 < (distance := gap.distance(shift)) <= self.axis.high:
            return None
        elif self._always(*ways, distance):
            if extra is TRUE and self._in_one_row(first, second, distance) and self._premise_allows(distance):
                return CarriedDependence(distance, True, {self.axis: 0, self.later: distance})
        elif want is not Want.CHANCE and self._is_up_to_data(*ways):
            return CarriedDependence(distance, False, fixed=True)
        if (overlap := gap.overlap(shift)) is FALSE:
            return None
        bounds = self._domains.within_bounds(first), self.instances.second.formula(self._domains.within_bounds(second))
        defined = TRUE if want is Want.CHANCE else gap.defined
        return self.between_paths(*ways, all_of((overlap, extra)), all_of(bounds), distance, want, defined)

    def within_iteration(self, first: Access, second: Access) -> bool:
        """Whether one iteration may touch a byte through both. `first` must not be inside an inner loop."""
        instances = self.instances
        overlap = decide(instances.overlap(first.address, first.size, second.address, second.size))
        if overlap is TRUE or overlap is FALSE:
            return overlap is TRUE
        runs = [self._runs(each.value.path, False).may for each in (first, second)]
        possible = instances.may(all_of((overlap, *runs, *map(self._domains.within_bounds, (first, second)))))
        return solver.may_hold(all_of((possible, *related_guards(formula_leaves(possible), self._guards))))

    def _gap(self, first: Access, second: Access) -> Gap:
        models = self._models
        pair = models.get(first) or self._model(first), models.get(second) or self._model(second)
        return self._gaps.get(pair) or self._gaps.setdefault(pair, Gap(self.instances, self.axis, *pair))

    def _model(self, access: Access) -> Access:
        """The first access that differs from it only by a constant offset."""
        model = self._models[access] = self._alike.setdefault((access.address.shape, access.size), access)
        return model

    def _always(self, first: Path, second: Path, distance: int) -> bool:
        """Whether every complete iteration takes two paths, and the loop may run more than `distance` iterations."""
        back = self.loop.back
        on_the_way = back is not None and paths.extends(back, first) and paths.extends(back, second)
        return on_the_way and self._ends_by_count_or_data and distance < self._evolution.most_trips(self.loop)

    def _is_up_to_data(self, first: Path, second: Path) -> bool:
        """Whether both paths may be taken, but a test of data keeps that from being proven."""
        one, other = self._runs(first, False), self._runs(second, False)
        return (one.must is FALSE or other.must is FALSE) and one.may is not FALSE and other.may is not FALSE

    def _premise_allows(self, iteration: int) -> bool:
        """Whether the loop may get to an iteration, given the premise."""
        if self.premise is TRUE:
            return True
        runs = self.instances.at({self.axis: iteration}).formula(self._runs(self.loop.body, False).may)
        return preconditions.is_possible(self.instances.algebra, all_of((runs, *self._given(runs))))

    @cached_property
    def _premises(self) -> list[Guard]:
        return with_leaves(self.premise.conjuncts())

    def _given(self, problem: Formula) -> list[Formula]:
        """The parts of the premise that concern a problem."""
        return related_guards(formula_leaves(problem), self._premises) if self._premises else []

    def _follows_from_premise(self, test: Formula) -> bool:
        related = () if test.varies & self.instances.moving else self._given(test)
        return bool(related) and not preconditions.is_possible(self.instances.algebra, all_of((*related, negate(test))))

    @cached_property
    def _ends_by_count_or_data(self) -> bool:
        """Whether no test of the counters, other than a bound, could end the loop early."""
        tests = (literal for _, test in self._counting.other for literal in test.literals())
        counted = (each for each in tests if each.shape is not Shape.UNKNOWN and self.instances.is_exact(each.poly))
        return not self.loop.irreducible and not any(each.varies & bit(self.loop) for each in counted)

    def _in_one_row(self, first: Access, second: Access, distance: int) -> bool:
        """Whether the two can overlap `distance` iterations apart with every subscript within its dimension."""
        poly, mine, theirs = self._evolution.poly, first.reference.bounds, second.reference.bounds
        if len(mine) != len(theirs):
            return False
        for (one, length), (other, _) in zip(mine, theirs, strict=True):
            moved = poly(one).terms.get((self.axis,), 0) * distance
            if poly(one) - poly(other) != number(moved) or abs(moved) >= (length.constant or _LONG):
                return False
        return True

    def between_paths(
        self,
        first: Path,
        second: Path,
        overlap: Formula = TRUE,
        bounds: Formula = TRUE,
        distance: int | None = None,
        want: Want = Want.BOTH,
        defined: Formula = TRUE,
    ) -> CarriedDependence | None:
        """Whether one path may be taken, and another in a later iteration, such that `overlap` holds.

        A witness also meets `defined`.
        """
        if overlap is TRUE and self._always(first, second, 1) and self._premise_allows(1):
            return CarriedDependence(1, True, {self.axis: 0, self.later: 1})
        question = first, second, overlap, bounds, distance, want, defined
        if question not in self._answers:
            self._answers[question] = self._ask(*question) if self.axis.high else None
        return self._answers[question]

    def _ask(
        self,
        first: Path,
        second: Path,
        overlap: Formula,
        bounds: Formula,
        distance: int | None,
        want: Want,
        defined: Formula,
    ) -> CarriedDependence | None:
        instances, prove = self.instances, want is not Want.CHANCE
        known = all(instances.is_exact(literal.poly) for literal in overlap.literals())
        if not known and (want is Want.WITNESS or instances.may(overlap) is TRUE):
            return UNPROVEN
        sides = self._runs(first, False), self._runs(second, True)
        runs = all_of(side.must for side in sides) if prove and known else FALSE
        order, within = self._order, instances.may(bounds)
        sure = FALSE if runs is FALSE else all_of((order, runs, instances.must(overlap, self._trusted), within))
        # With numbers for the sizes, `a[(i * m + j) * n + k]` is a far easier question.
        sample_first = not self._any_values and not all(literal.poly.linear for literal in overlap.literals())
        if want is Want.WITNESS and (sure is FALSE or (sample_first and not self._prove(sure, overlap, runs, defined))):
            return None
        possible = instances.may(overlap), within, sides[0].may, sides[1].may
        try:
            least, guards = self._nearest.get(possible) or self._nearest.setdefault(possible, self._solve(possible))
        except TooHard:
            instances.gave_up = True
            return CarriedDependence(distance or 1, False)
        if not least:
            return None
        if sure is not FALSE and (proof := self._prove(all_of((sure, *guards)), overlap, runs, defined)):
            return CarriedDependence(least, True, *proof)
        instances.gave_up |= sure is not FALSE and self._any_values
        return CarriedDependence(least, known and bool(self._parameters(overlap)), fixed=distance is not None)

    def _solve(self, conditions: tuple[Formula, ...]) -> tuple[int, list[Formula]]:
        """The least distance that some conditions allow, or 0, and the guards of the loop that concern them."""
        possible = all_of((self._order, *conditions))
        guards = related_guards(formula_leaves(possible), self._guards) if self._guards else []
        point = solver.solve(all_of((possible, *guards, *self._given(possible))), [self.distance])
        return point[self.later] - point[self.axis] if point else 0, guards

    def _runs(self, path: Path, later: bool) -> _Runs:
        if (path, later) not in self._sides:
            taken, instances = self._domains.of(path, self.loop.start.parent), self.instances
            if self.premise is not TRUE and not later:
                taken = all_of(each for each in taken.conjuncts() if not self._follows_from_premise(each))
            may, must = (
                self._runs(path, False) if later else (instances.may(taken), instances.must(taken, self._trusted))
            )
            prime = instances.second.formula
            self._sides[path, later] = _Runs(prime(may), prime(must)) if later else _Runs(may, must)
        return self._sides[path, later]

    def _trusted(self, literal: Formula) -> bool:
        """Do not assume that a guard on parameters holds, unless they are loop bounds."""
        return bool(literal.varies & self.instances.moving) or set(self._parameters(literal)) <= self._limits.keys()

    def _parameters(self, *formulas: Formula) -> list[Atom]:
        polys = (literal.poly for formula in formulas for literal in formula.literals())
        return [atom for atom in leaves(polys, self.instances.is_parameter) if self.instances.is_parameter(atom)]

    @cached_property
    def _guards(self) -> list[Guard]:
        """The conditions that hold on entry to the loop."""
        assert self.loop.start.parent
        found = []
        for guard in self.instances.may(self._domains.of(self.loop.start.parent, None)).conjuncts():
            polys = [literal.poly for literal in guard.literals()]
            if len(polys) <= 3 and not any(atom.form is Form.APPLY for poly in polys for atom in poly.atoms()):
                found.append((guard, frozenset(leaves(polys))))
        return found

    @cached_property
    def _limits(self) -> dict[Atom, bool]:
        """The parameters in the bounds of the nest, and whether a greater value makes a loop longer."""
        found: dict[Atom, bool] = {}
        for loop in [*self.loop.chain()[:-1], *self.loop.nest()]:
            for limit in self._evolution.counting(loop).limits:
                for atom in self._parameters(at_least_zero(limit)):
                    found[atom] = found.get(atom, False) or limit.terms.get((atom,), 1) > 0
        return found

    def _prove(
        self, problem: Formula, overlap: Formula, runs: Formula, defined: Formula
    ) -> tuple[Point, tuple[Atom, ...]] | None:
        nest = self.loop.nest()
        own = {each for loop in nest for each in self._evolution.continues(loop).literals()}
        own |= {self.instances.second.formula(each) for each in own}
        nonlinear = [each for each in problem.literals() if not each.poly.linear or _is_uninterpreted(each.poly)]
        sampled = self._parameters(overlap, *nonlinear, *(each for each in runs.literals() if each not in own))
        involved = self._parameters(overlap, runs) if self._parameters(overlap) else []
        sampled = list(dict.fromkeys([*sampled, *(atom for atom in involved if atom in self._limits)]))
        given = all_of((self.instances.may(defined), *self._given(all_of((problem, defined)))))
        unread = self._parameters(*(each for each in given.literals() if preconditions.is_nonlinear(each.poly)))
        if unread:  # the solver could give these values that the premise does not allow
            sampled += [atom for atom in self._parameters(problem, defined) if atom in unread and atom not in sampled]
        largest = max(
            (abs(literal.poly.constant) for each in (overlap, runs) for literal in each.literals()), default=0
        )
        long, earliest = max(_LONG, 2 << largest.bit_length()), [self.distance, Poly.of(self.axis)]

        def solve(wanted: dict[Atom, int], least: list[Poly], preferred: Formula = TRUE) -> Point | None:
            sample = preconditions.nearest(self.instances.algebra, wanted, given)
            if sample is None:
                return None
            rest = preconditions.linear_part(self.instances.at(sample).formula(given))
            return self.instances.witness(all_of((problem, rest, preferred)), sample, least)

        samples = list(self._samples(sampled, long))
        groups = [[each] for each in (samples if unread else (*samples, {}))] if self._any_values else [samples]
        tries = (parameter_samples.in_every(group, lambda each: solve(each, earliest), long) for group in groups)
        found = next(filter(None, tries), None)
        if found is None:
            return None
        sample, point = found
        # Samples of `n` are round numbers, which may all leave `n % 4` or `(char)n` at zero. So sample those too.
        derived = [] if self._any_values else [atom for atom in overlap.atoms() if self._is_derived(atom)]
        large = {atom: int(min(long**2 * 4 << 7 * rank, atom.high)) for rank, atom in enumerate(derived)}
        if large and solve(sample | large, earliest) is None:
            return None
        inner = {Poly.of(axis): point[axis] for axis in map(self._evolution.axis, nest[1:]) if axis in point}
        signed = (atom for atom in point if atom not in sample and atom.low < 0)
        natural = all_of(at_least_zero(Poly.of(atom)) for atom in signed) if min(point.values()) < 0 else TRUE
        plainest = solve(sample, [*earliest, *inner], natural) if any(inner.values()) or natural is not TRUE else None
        return plainest or point, tuple(sampled)

    def _is_derived(self, atom: Atom) -> bool:
        """Whether it is a function of parameters that are not loop bounds."""
        inputs = leaves([Poly.of(atom)], self.instances.is_parameter)
        is_free = all(self.instances.is_parameter(each) and each not in self._limits for each in inputs)
        return is_free and atom not in inputs

    def _samples(self, sampled: list[Atom], long: int) -> Iterator[dict[Atom, int]]:
        """Bounds are long, and equal or steeply rising or falling. Others are huge and far apart, zero or negative."""
        others = [atom for atom in sampled if atom not in self._limits]
        for turn, ranks in enumerate(parameter_samples.orders(sampled)):
            apart = {atom: (long**2 * 4, 0, -long * 4)[turn] << 7 * rank for rank, atom in enumerate(others)}
            yield {atom: turn + (long << 3 * rank) * self._limits.get(atom, 0) for atom, rank in ranks.items()} | apart


def _is_uninterpreted(poly: Poly) -> bool:
    """Whether it holds a function that the solver has no definition of."""
    return any(
        atom.form is Form.APPLY or (atom.form in (Form.DIVIDE, Form.REMAINDER) and bool(atom.args[1].terms))
        for atom in poly.atoms()
    )
