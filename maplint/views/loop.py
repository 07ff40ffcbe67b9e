"""The `facts.Loop` of one loop. Analyses that few loops need are imported on first use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, wraps
from typing import TYPE_CHECKING, TypeVar

from maplint import facts
from maplint.analysis import expression_filters
from maplint.analysis.dependence.loop_carried import LoopCarried, flow_of
from maplint.analysis.frequency.losses import Losses
from maplint.analysis.frequency.shares import Shares
from maplint.analysis.memory import groups
from maplint.analysis.memory.alignment import LoopAccessView, may_be_aligned
from maplint.analysis.memory.misalignment import misalignments
from maplint.analysis.model import SHORT, Model, mention
from maplint.analysis.naming import Names, counter_of
from maplint.analysis.openmp import contracts
from maplint.analysis.vectorize import blockers, cost, missed, short_loops
from maplint.analysis.vectorize.iteration import Iteration
from maplint.analysis.vectorize.legality import Legality, is_forcing, legality_of, library_function
from maplint.datatypes import Sort
from maplint.findings import THRESHOLD
from maplint.frontend.syntax import Node
from maplint.ir.instructions import Load, Parameter
from maplint.ir.nodes import Loop, Value
from maplint.results import Remark
from maplint.source import Place, Source
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import bit
from maplint.targets.compilers import Optimization
from maplint.views.restructurings import RestructuringsView

if TYPE_CHECKING:
    from maplint.analysis.bounds.overruns import Verdicts
    from maplint.analysis.openmp.violations import Result

_LEGAL = (facts.Verdict.YES, facts.Verdict.WITH_CHECKS, facts.Verdict.WITH_REASSOCIATION)


_Fact = TypeVar("_Fact")


def _as_unrolled(fact: "Callable[[LoopView], _Fact]") -> "Callable[[LoopView], _Fact]":
    """For a loop around short ones, the fact is that of its twin in which those are unrolled."""
    return wraps(fact)(lambda view: getattr(view._twin, fact.__name__) if view._twin else fact(view))


class LoopView:
    unrolled: Mapping[Node, int] = {}  # the loops that its model has as straight code, with their trip counts
    others: "Mapping[Loop, LoopView]"  # all those of its function
    flattened: "Callable[[], Mapping[Node, LoopView]] | None" = None  # the twins of the function's loops
    inner: "Sequence[LoopView]" = ()  # the loops that are written directly inside it
    remark: Remark | None = None
    measured = False

    def __init__(
        self, model: Model, loop: Loop, site: str, source: Callable[[str], Source], shares: Shares, thorough: bool
    ) -> None:
        self._model, self._loop, self._source, self._shares, self._thorough = model, loop, source, shares, thorough
        self.site, self.depth, self.cpu = site, loop.depth, model.cpu
        self.directives, self.origin = loop.directives, loop.origin

    @cached_property
    def _twin(self) -> "LoopView | None":
        if not self.flattened or not short_loops.can_be_flattened(self._model, self._loop):
            return None
        return self.flattened().get(self.origin)

    @property
    def guesses(self) -> list[str]:
        return self._model.function.guesses

    @cached_property
    def place(self) -> Place:
        return self._loop.origin.head

    @cached_property
    def extent(self) -> Place:
        return self._loop.origin.place

    @cached_property
    def source(self) -> Source:
        return self._source(self.place.path)

    @cached_property
    def _flow(self) -> LoopCarried:
        return flow_of(self._model, self._loop)

    @cached_property
    def _legality(self) -> Legality | None:
        return None if self._loop.children else legality_of(self._model, self._loop)

    @cached_property
    def counter(self) -> str | None:
        phi = counter_of(self._model.evolution, self._loop)
        return phi.variable.name if phi else None

    @cached_property
    def trip_count(self) -> str | None:
        count = self._model.evolution.trip_count(self._loop)
        tests = [way.test for way in self._loop.exits if way.test]
        names = Names(self._model.evolution, tests)
        text = None if count is None else names.count(count)
        return text if names.complete else None

    @cached_property
    def counted(self) -> bool:
        counting = self._model.evolution.counting(self._loop)
        return bool(counting.limits) or any(
            blockers.changing_bound(self._model, self._loop, test) for _, test in counting.other
        )

    @cached_property
    def _bounds(self) -> set[Value]:
        """The loads in the loop's test that its bounds depend on."""
        evolution, loop = self._model.evolution, self._loop
        limiting = set(leaves(evolution.counting(loop).limits))
        loads = (each for each in self._model.effects_in(loop) if isinstance(each, Load) and each.path is not loop.body)
        return {load for load in loads if evolution.poly(load).atom in limiting}

    @cached_property
    def loaded_bound(self) -> bool:
        return bool(self._bounds)

    @cached_property
    def hot(self) -> bool:
        return self._may_lose and self._losses.total >= THRESHOLD * self.baseline

    @cached_property
    def worth_checking(self) -> bool:
        return self._is_innermost if self._thorough else self._may_lose

    @cached_property
    def _is_innermost(self) -> bool:
        """Whether it is the loop whose iterations a CPU would run side by side, once short loops are unrolled."""
        model, loop = self._model, self._loop
        if not all(map(model.is_short, loop.nest()[1:])) or model.frequency.trips(loop) <= SHORT:
            return False
        in_simd = loop.parent is not None and any(map(is_forcing, loop.parent.directives))
        if self.offloaded:
            return False
        return loop.reachable and (not in_simd or bool(loop.directives) or contracts.is_under_collapse(loop))

    @cached_property
    def _may_lose(self) -> bool:
        """With many calls or exits, no cache miss is exposed and no single fix lets the loop vectorize."""
        return not self._loop.has_many_calls_or_exits and self._is_innermost

    @cached_property
    def _losses(self) -> Losses:
        return Losses(self, self._model, self._loop, self.groups, self._shares, lambda: self._ideal_cost)

    @cached_property
    def weight(self) -> float:
        return self._model.frequency.per_run(self._loop.body)

    @cached_property
    def cycles(self) -> float:
        if not self._loop.children or self._twin:
            return (self._twin or self)._losses.total
        # The loops of an inlined callee count in that function.
        inside = sum(self._model.frequency.per_run(each.body) * self._shares.work(each) for each in self._loop.children)
        return max(0, self.weight * self._shares.work(self._loop) - inside) + sum(each.cycles for each in self.inner)

    @cached_property
    @_as_unrolled
    def bottleneck(self) -> facts.Bottleneck | None:
        from maplint.analysis.frequency.bottleneck import bottleneck

        return None if self._loop.children else bottleneck(self._iteration, self._losses.misses)

    @property
    def offloaded(self) -> bool:
        return contracts.is_offloaded(self._loop.context)

    @cached_property
    def baseline(self) -> float:
        if self.measured:
            return self.own_baseline
        return self._losses.total / self._shares.of(self._loop) + self._losses.shortest_run

    @cached_property
    def own_baseline(self) -> float:
        return self._losses.total + (0 if self.measured else self._losses.shortest_run)

    @cached_property
    def miss_cycles(self) -> float:
        return self._losses.misses if self._may_lose else 0

    @cached_property
    @_as_unrolled
    def scalar_loss(self) -> float:
        return self._losses.to_scalar_code()

    def gain(self, cycles: float) -> float | None:
        total = self._losses.total
        return total / (total - cycles) if 0 < cycles < total else None

    def cache_loss(self, chosen: Iterable[facts.Group]) -> float:
        return self._losses.to_misses(chosen)

    @cached_property
    def countable(self) -> bool:
        return self._model.evolution.counting(self._loop).back_edges is not None

    @cached_property
    def affine(self) -> bool:
        moves = any(access.stride.pattern is not facts.Pattern.UNIFORM for access in self.accesses)
        return moves and not any(group.indirection for group in self.groups)

    @cached_property
    def calls_maths(self) -> bool:
        return any(map(library_function, self._model.values(self._loop)))

    @cached_property
    def hand_vectorized(self) -> bool:
        return Sort.VECTOR in self._sorts

    @cached_property
    def _sorts(self) -> set[Sort]:
        return {value.type.sort for value in self._model.values(self._loop)}

    @cached_property
    def promised_independent(self) -> bool:
        return any(
            "simd" in each.words or "ivdep" in each.words or is_forcing(each) for each in self.directives
        ) or any(contracts.contracts(self._model, self._loop))

    @cached_property
    @_as_unrolled
    def simd_clauses(self) -> list[str] | None:
        from maplint.analysis.vectorize import simd_clauses

        return None if self.reordering or self.max_safe_length else simd_clauses.clauses(self._flow)

    @cached_property
    @_as_unrolled
    def promotion(self) -> facts.Promotion | None:
        from maplint.transform.promotion import promote

        return None if self.reordering or self.max_safe_length else promote(self._flow, self.unrolled, self.source)

    @property
    def conditionals(self) -> list[str]:
        return list(dict.fromkeys(each.title for each in self._model.all_builds.conditionals_in(self._loop)))

    def copy_of_bound(self, overlap: facts.Overlap) -> facts.Rewrite:
        from maplint.transform.expressions import bound_copy

        loop = self._flow.loop
        return (
            facts.Rewrite() if loop.directives else bound_copy.rewrite(self._model, loop.origin, overlap, self.source)
        )

    @cached_property
    @_as_unrolled
    def checks(self) -> list[str]:
        return self._legality.checks if self._legality else []

    @cached_property
    def forced(self) -> bool:
        return any(map(is_forcing, self.directives))

    @cached_property
    def _views(self) -> list[LoopAccessView]:
        listed = (each for each in self._model.accesses(self._loop) if each.reference.listed)
        return [LoopAccessView(self._model, each, self._loop) for each in listed]

    @cached_property
    def accesses(self) -> list[LoopAccessView]:
        return [view for view in self._views if _written_loop(view.access.value.loop) is self._loop]

    @cached_property
    def groups(self) -> list[groups.GroupView]:
        model, loop = self._model, self._loop
        found = groups.gather(model, self._views, lambda inner: inner.number > loop.number)
        axes = sum(map(bit, loop.nest())) | model.evolution.around(loop)
        return [groups.GroupView(*each, self.cpu.line_bytes, axes) for each in found]

    @cached_property
    def dependences(self) -> list[facts.Dependence]:
        return list(dict.fromkeys(self._flow.dependences()))

    @cached_property
    @_as_unrolled
    def reductions(self) -> list[facts.Reduction]:
        return list(dict.fromkeys(each.fact() for each in self._flow.reductions))

    @cached_property
    @_as_unrolled
    def vectorizable(self) -> facts.Verdict | None:
        return self._legality.verdict if self._legality else None

    @cached_property
    @_as_unrolled
    def max_safe_length(self) -> int | None:
        return self._legality.max_safe_length if self._legality else None

    @cached_property
    @_as_unrolled
    def assumes(self) -> list[str]:
        return self._legality.assumes() if self._legality else []

    @cached_property
    @_as_unrolled
    def obstacles(self) -> list[facts.Obstacle]:
        return self._legality.obstacles if self._legality else []

    @cached_property
    @_as_unrolled
    def sole_obstacle(self) -> facts.Obstacle | None:
        if not self._legality or len(self._legality.in_control) > 1:
            return None
        return self.obstacles[0] if len(self.obstacles) == 1 else None

    @cached_property
    @_as_unrolled
    def straight(self) -> bool:
        return bool(self._legality and not self._legality.in_control)

    @cached_property
    @_as_unrolled
    def unobstructed(self) -> bool:
        return bool(self._legality and self.straight and not self._legality.cycles)

    @cached_property
    @_as_unrolled
    def reordering(self) -> facts.Reordering | None:
        if not self._legality or not self.unobstructed or self._legality.tested:
            return None
        return self._legality.reordering(cost.vector_length(self._flow, self.max_safe_length))

    @cached_property
    @_as_unrolled
    def overlaps(self) -> list[facts.Overlap]:
        found = []
        for conflict in self._legality.overlaps if self._legality else ():
            store, other = conflict.source, conflict.sink
            # A store of a whole struct or complex number may alias any type, which is no evidence against a bound.
            whole = store.reference.typed and store.reference.type.sort in (Sort.RECORD, Sort.OTHER)
            bound = other.value in self._bounds and not whole
            view = LoopAccessView(self._model, store, self._loop)
            kind = None if other.reference.bit_field else other.reference.type.name
            pointer = None if self._model.function.c89 else _pointer(store)
            found.append(facts.Overlap(view, mention(other.value), bound, kind, pointer))
        return found

    @cached_property
    def shared_arguments(self) -> list[facts.SharedArgument]:
        from maplint.analysis.summaries.arguments import shared_arguments

        return shared_arguments(self._model)

    @cached_property
    @_as_unrolled
    def ordered_reductions(self) -> list[facts.Reduction]:
        floating = not self._sorts.isdisjoint((Sort.FLOAT, Sort.VECTOR, Sort.OTHER))
        chains = self._legality.ordered_reductions if self._legality and floating else ()
        return list(dict.fromkeys(each.fact() for each in chains))

    @cached_property
    @_as_unrolled
    def cost(self) -> facts.Cost | None:
        if self.vectorizable not in _LEGAL or self.hand_vectorized or not (found := self._ideal_cost):
            return None
        if self.max_safe_length:
            found = cost.estimate(self._flow, self.max_safe_length, self.groups, self.accesses)
        return cost.with_checks(found, len(self.checks), self.cpu)

    @cached_property
    def _ideal_cost(self) -> facts.Cost | None:
        return None if self._loop.children else cost.estimate(self._flow, None, self.groups, self.accesses)

    @cached_property
    def _iteration(self) -> Iteration:
        return Iteration(self, self._flow)

    @cached_property
    def _is_costly(self) -> bool:
        """Whether it divides or calls a maths function. This is cheap to know."""
        return not {"maths", "division"}.isdisjoint(cost.operations(self._model, self._loop).values())

    @property
    def optimization(self) -> Optimization:
        return self._model.function.optimization

    @cached_property
    def invariants(self) -> facts.Invariants | None:
        if not expression_filters.may_have_invariants(self._model, self._loop, lambda: self._is_innermost):
            return None
        from maplint.transform.expressions import invariants

        return invariants.advise((self._twin or self)._iteration, self.source)

    @cached_property
    def missed_vectorization(self) -> facts.MissedVectorization | None:
        view, refused = self._twin or self, self.remark if self.remark and not self.remark.vectorized else None
        is_candidate = view.counted and view.straight and not view.hand_vectorized
        return missed.find(view._iteration, refused) if is_candidate else None

    @cached_property
    def double_promotion(self) -> facts.DoublePromotion | None:
        if Sort.FLOAT not in self._sorts or not expression_filters.has_doubles(self._model.values(self._loop)):
            return None
        from maplint.transform.expressions import narrowing

        return narrowing.in_loop((self._twin or self)._iteration, self.source)

    @cached_property
    def cheaper_forms(self) -> facts.CheaperForms | None:
        if not self._is_costly:
            return None
        from maplint.transform.expressions import strength

        return strength.advise((self._twin or self)._iteration, self.source)

    @cached_property
    def restructurings(self) -> RestructuringsView:
        return RestructuringsView(self, lambda: self._flow, self._model, self._loop, self.others.__getitem__)

    @cached_property
    def misalignments(self) -> list[facts.Misalignment]:
        asserted = self._model.asserts_alignment or self.directives
        if asserted or (self.worth_checking and any(map(may_be_aligned, self.accesses))):
            return misalignments(self._model, self._loop, self.accesses)
        return []

    @cached_property
    def _verdicts(self) -> "Verdicts":
        return self._model.overruns.of(self._loop)

    @property
    def overruns(self) -> list[facts.Overrun]:
        return self._verdicts.overruns

    @cached_property
    def _checked(self) -> "Result":
        from maplint.analysis.openmp import violations

        return violations.check(self._model, self._loop)

    @property
    def violations(self) -> Sequence[facts.Violation]:
        return self._checked.violations if self.directives else ()

    @property
    def unchecked(self) -> Sequence[facts.Unchecked]:
        reason, advice = "it could not be read, or matched with a statement", "write it as a `#pragma` line"
        lost = [facts.Unchecked("a pragma", at, reason, advice) for at in self._model.parts[0].lost_pragmas]
        in_bounds = () if self._model.function.opencl else self._verdicts.unchecked  # a kernel knows its launch
        return [*lost, *(self._checked.unchecked if self.directives else ()), *in_bounds]

    @cached_property
    def false_sharing(self) -> list[facts.FalseSharing]:
        if not self._loop.context.regions and not self._model.has_query(0, self._loop.end):
            return []
        from maplint.analysis.openmp import false_sharing

        return list(false_sharing.find(self._model, self._loop))

    @cached_property
    def lane_strides(self) -> list[facts.LaneStride]:
        if not self.offloaded:
            return []
        from maplint.analysis.openmp import lanes

        return list(lanes.find(self._model, self._loop))

    @cached_property
    def interchange(self) -> facts.Interchange | None:
        if not self._loop.parent or not self._may_lose:
            return None
        from maplint.transform import interchange

        return interchange.advise(self._flow, self.groups, self.source)

    def saving(self, change: facts.Cycles) -> float:
        return self.weight * max(change.before, self.miss_cycles) * (1 - 1 / change.gain)

    @cached_property
    def unroll_and_jam(self) -> facts.UnrollAndJam | None:
        if not self._loop.parent or not self._may_lose or (self.interchange and self.interchange.edits):
            return None
        if self.restructurings.diagonal:
            return None  # each copy would keep its test, and so stay scalar
        from maplint.transform import unroll_and_jam

        return unroll_and_jam.advise(self._flow, self.source)

    @cached_property
    def tiling(self) -> facts.Tiling | None:
        if not self._loop.parent or not self._may_lose or self.interchange or self.unroll_and_jam:
            return None
        from maplint.transform import tiling

        return tiling.advise(self._flow, self.groups, self.source)


def _written_loop(loop: Loop | None) -> Loop | None:
    """The innermost loop that is a statement, and not formed by `goto`."""
    return loop if loop is None or not loop.is_goto else _written_loop(loop.parent)


def _pointer(access: Access) -> facts.Declaration | None:
    base = access.base_value
    if not isinstance(base, Parameter):
        return None
    return facts.Declaration(base.variable.name, base.variable.origin.place)
