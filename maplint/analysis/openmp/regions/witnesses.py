"""Finds threads, iterations and inputs for which something happens in a fork."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from maplint.analysis.openmp import if_clause
from maplint.analysis.openmp.contracts import threads_requested
from maplint.analysis.openmp.regions.constructs import FORKS, Construct, around
from maplint.analysis.openmp.regions.team_model import TeamModel
from maplint.analysis.summaries import arguments
from maplint.facts import Condition
from maplint.ir.instructions import Parameter, Symbol
from maplint.ir.nodes import Value
from maplint.symbolic import parameter_samples, preconditions
from maplint.symbolic.algebra import leaves
from maplint.symbolic.dependence_query import Instances, formula_leaves, related_guards, with_leaves
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, at_least_zero
from maplint.symbolic.polynomial import Atom, Form, Poly
from maplint.symbolic.solver import Point

_TEAM_SIZES = (2, 4, 16)  # where the source states none
_LONG = 64  # iterations


class Witness(NamedTuple):
    point: Point
    given: list[Atom]  # the inputs whose values matter
    conditions: tuple[Condition, ...]


class WitnessSearch:
    def __init__(self, model: TeamModel) -> None:
        self._model = model
        self.starts = cache(self._starts)

    def _starts(self, fork: Construct) -> Formula:
        """When a fork has more than one thread or team."""
        limits = (each.directive.number("thread_limit") for each in (*around(fork.start), fork))
        if self._stated_size(fork) == 1 or (fork.kind == "parallel" and 1 in limits):
            return FALSE
        return TRUE if fork.orphaned else if_clause.condition(self._model, fork, fork.kind)

    def _requested(self, fork: Construct) -> Poly | None:
        value = threads_requested(self._model, fork) if fork.kind == "parallel" and not fork.orphaned else None
        return self._model.evolution.poly(value) if value else None

    def _stated_size(self, fork: Construct) -> int | None:
        requested = self._requested(fork)
        literal = fork.directive.number("num_teams" if fork.kind == "teams" else "num_threads")
        return literal or (requested.number if requested else None)

    def find(
        self, fork: Construct, instances: Instances, ends: Sequence[Value], problem: Formula, deciding: Formula
    ) -> Witness | None:
        """A solution of a must problem. The part that is `deciding` must hold for any values of its parameters."""
        model, later = self._model, instances.second
        forks = {each: None for end in ends for each in around(end, *FORKS)}
        inside = [at_least_zero(model.size_of(each) - model.id_in(each) - 1) for each in forks]
        problem = all_of((problem, instances.must(self.starts(fork)), *inside, *map(later.formula, inside)))
        reached = with_leaves(instances.may(model.domains.of(fork.start.path, None)).conjuncts())
        problem = all_of((problem, *map(preconditions.linear_part, related_guards(formula_leaves(problem), reached))))
        stated = self._stated_size(fork)
        for size in () if problem is FALSE else (stated,) if stated else _TEAM_SIZES:
            sizes = {each: self._stated_size(each) or (size if each is fork else 2) for each in forks}
            if found := self._with_sizes(sizes, instances, problem, deciding, ends):
                return found._replace(conditions=(*self._needs(fork, size), *found.conditions))
            if not any(atom.form is Form.QUERY for atom in formula_leaves(self._beyond_ids(problem, instances))):
                break
        return None

    @staticmethod
    def _beyond_ids(problem: Formula, instances: Instances) -> Formula:
        """The comparisons that a larger team could satisfy."""
        plain = (each for each in problem.literals() if len(each.poly.terms) != 2 or abs(each.poly.constant) != 1)
        return all_of(each for each in plain if each.varies & instances.moving)

    def _needs(self, fork: Construct, size: int) -> Iterator[Condition]:
        if fork.kind == "teams" and not self._stated_size(fork):
            yield Condition("if there is more than one team", is_usual=True)
        elif size > _TEAM_SIZES[0] and not self._stated_size(fork):
            yield Condition(f"if the team has {size} threads", is_usual=True)
        if fork.kind == "parallel" and any(not each.orphaned for each in around(fork.start, "parallel")):
            yield Condition("if nested parallelism is enabled", is_usual=True)

    def _with_sizes(
        self,
        sizes: dict[Construct, int],
        instances: Instances,
        problem: Formula,
        deciding: Formula,
        ends: Sequence[Value],
    ) -> Witness | None:
        model, fixed = self._model, dict[Atom, int]()
        for fork, size in sizes.items():
            counts = [model.size_of(fork), self._requested(fork)]
            fixed |= {each.atom: size for each in counts if each and each.atom}
            symbols = (atom for atom in formula_leaves(problem) if isinstance(atom.value, Symbol))
            fixed |= {atom: size for atom in symbols if arguments.is_thread_count(model, Poly.of(atom))}

        def parameters(*polys: Poly) -> list[Atom]:
            found = leaves(
                polys, lambda atom: atom.form is not Form.SELECT and instances.is_parameter(atom) and not atom.inputs
            )
            return [atom for atom in found if instances.is_parameter(atom) and atom not in fixed]

        loops = (loop for end in ends if end.loop for loop in end.loop.chain())
        limits = parameters(*(limit for loop in loops for limit in model.evolution.counting(loop).limits))
        sampled = parameters(*(each.poly for each in deciding.literals()))
        sampled += [atom for atom in formula_leaves(problem) if atom in limits and sampled]
        sized = instances.at(fixed).formula(problem)
        sampled += parameters(*(each.poly for each in sized.literals() if preconditions.is_nonlinear(each.poly)))
        sampled = list(dict.fromkeys(sampled))
        least = [Poly.of(atom) for atom in formula_leaves(problem) if atom.form <= Form.QUERY and atom not in fixed]
        largest = max((abs(each.poly.constant) for each in problem.literals()), default=0)
        samples = _samples(sampled, limits, max(_LONG, 2 << largest.bit_length()))
        found = parameter_samples.in_every(
            samples, lambda each: instances.witness(problem, each | fixed, least[:4]), _LONG
        )
        if not found:
            return None
        conditions = self._of_callers(sized)
        return None if conditions is None else Witness(found[1], sampled, conditions)

    def _of_callers(self, problem: Formula) -> tuple[Condition, ...] | None:
        """None if all the calls are known, and none passes arguments for which there is a solution."""
        model = self._model
        if not any(isinstance(atom.value, Parameter) for atom in formula_leaves(problem)):
            return ()
        calls = arguments.known_calls(model.program, model.parts[0], other_files=False)
        premises = (arguments.premise(model, each) for each in calls.contexts)
        if not calls.contexts or any(
            preconditions.is_possible(model.algebra, all_of((each, problem))) for each in premises
        ):
            return ()
        other = Condition(
            f"if it is called with other arguments than `{calls.contexts[0].caller}` passes", is_usual=True
        )
        return None if calls.complete else (other,)


def _samples(atoms: list[Atom], limits: list[Atom], long: int) -> Iterator[dict[Atom, int]]:
    """The bounds of loops are equal, rising and falling. Other inputs are as large, or far larger and far apart."""
    for turn, ranks in enumerate(parameter_samples.orders(atoms)):
        yield {
            atom: (long << 3 * rank) * (1 if atom in limits or not turn else long**2) for atom, rank in ranks.items()
        }
