"""The `facts.Kernel` of one kernel."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property

from maplint import facts
from maplint.analysis.bounds import uninitialized, vector_casts
from maplint.analysis.bounds.kernels import KernelBounds
from maplint.analysis.expression_filters import has_doubles
from maplint.analysis.gpu import cycles
from maplint.analysis.gpu.launch.constraints import Constraint
from maplint.analysis.gpu.launch.launches import Launches
from maplint.analysis.gpu.memory import coalescing, padding
from maplint.analysis.gpu.memory.accesses import KernelAccessView
from maplint.analysis.gpu.memory.warps import Warps
from maplint.analysis.gpu.races import search
from maplint.analysis.gpu.uniformity import descriptions, divergent_barriers, divergent_branches
from maplint.analysis.gpu.uniformity.propagation import Uniformity
from maplint.analysis.memory import groups
from maplint.analysis.model import Model
from maplint.analysis.openmp import violations
from maplint.analysis.openmp.violations import Result
from maplint.datatypes import Sort, Space
from maplint.ir.instructions import MemoryAccess
from maplint.kernel_launch import KernelLaunch
from maplint.source import Place, Source
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import LOCAL_IDS
from maplint.targets import Device

_SHARED = (Space.GLOBAL, Space.LOCAL, Space.CONSTANT)


class KernelView:
    def __init__(
        self,
        name: str,
        place: Place,
        model: Model,
        uniformity: Uniformity,
        device: Device,
        stated: Iterable[Constraint],
        simd: facts.Simd | None,
        source: Callable[[str], Source],
        launch: KernelLaunch,
    ) -> None:
        self.launch = launch
        self.name, self.place, self.device, self.simd = name, place, device, simd
        self._stated, self._source = stated, source
        self._model, self._uniformity = model, uniformity
        self._rows = cache(self._rows_of)

    @property
    def guesses(self) -> list[str]:
        return self._model.function.guesses

    @cached_property
    def source(self) -> Source:
        return self._source(self.place.path)

    @cached_property
    def _warps(self) -> Warps:
        return Warps(self._model, self.device, self._model.evolution.local_size, self._launches.local_ids)

    @cached_property
    def _launches(self) -> Launches:
        return Launches(self._model, self._stated, not self.device.lanes, self.launch.is_fitted)

    @cached_property
    def accesses(self) -> list[KernelAccessView]:
        model = self._model
        listed = (
            model.access(value)
            for value in model.effects
            if isinstance(value, MemoryAccess) and value.reference.listed and value.index < model.function.reachable
            if value.reference.type.space is not Space.PRIVATE
        )
        return [view for view in map(self._view, listed) if view.space in _SHARED]

    def _view(self, access: Access, dimension: int = 0) -> KernelAccessView:
        return KernelAccessView(self._model, access, self._uniformity, self._warps, self._rows, dimension)

    def _rows_of(self, array: object) -> dict[Access, facts.Row]:
        return padding.rows(self._model, self._warps, [view.access for view in self.accesses if view.array == array])

    @cached_property
    def branches(self) -> list[descriptions.BranchView]:
        return descriptions.branches(self._model, self._uniformity)

    @cached_property
    def values(self) -> list[descriptions.AssignmentView]:
        return descriptions.assignments(self._model, self._uniformity)

    @cached_property
    def groups(self) -> list[facts.Group]:
        found = groups.gather(
            self._model, [each for each in self.accesses if each.space is not Space.LOCAL], lambda _: True
        )
        return [groups.GroupView(*each, self.device.transaction_bytes, -1) for each in found]

    @cached_property
    def coalescing(self) -> list[facts.Coalescing]:
        if not self.device.lanes:
            return []
        views = [view for view in self.accesses if view.space is Space.GLOBAL]
        if along := self._warps.along:
            views = [self._view(view.access, along) for view in views]
        return list(coalescing.scattered_groups(self._model, self._warps, views))

    @property
    def baseline(self) -> float:
        return self._model.frequency.entries * self.effort

    def gain(self, cycles: float) -> float | None:
        others = (each.cycles_lost for each in self.accesses if each.space is not Space.GLOBAL)
        lost = sum(others) + sum(each.cycles_lost for each in self.coalescing)
        rest = self.baseline + max(0, lost - cycles)
        return 1 + cycles / rest if rest else None

    @cached_property
    def effort(self) -> float:
        return cycles.per_warp(self._model, self._uniformity, self.device)

    @cached_property
    def double_promotions(self) -> list[facts.DoublePromotion]:
        if not has_doubles(self._model.function.values):
            return []
        from maplint.transform.expressions import narrowing

        return list(narrowing.in_kernel(self._model, self.source, self.effort))

    @cached_property
    def divergent_branches(self) -> list[facts.DivergentBranch]:
        return list(divergent_branches.find(self._model, self._uniformity, self._launches))

    @cached_property
    def _races(self) -> search.Result:
        return search.check(self._model, self._uniformity, self._launches, self.device.lanes)

    @property
    def races(self) -> list[facts.Race]:
        return self._races.races

    @cached_property
    def _bounds(self) -> KernelBounds:
        return KernelBounds(self._model, self._launches, self.launch)

    @property
    def overruns(self) -> list[facts.Overrun]:
        return self._bounds.verdicts.overruns

    @cached_property
    def unwritten_reads(self) -> list[facts.UnwrittenRead]:
        return list(uninitialized.find(self._bounds))

    @cached_property
    def misaligned_casts(self) -> list[facts.MisalignedCast]:
        return list(vector_casts.find(self._bounds))

    @cached_property
    def _barriers(self) -> divergent_barriers.Result:
        return divergent_barriers.find(self._model, self._uniformity, self._launches)

    @property
    def divergent_barriers(self) -> list[facts.DivergentBarrier]:
        return self._barriers.barriers

    @cached_property
    def _loops(self) -> list[Result]:
        return [violations.check(self._model, loop) for loop in self._model.function.loops if loop.directives]

    @property
    def violations(self) -> list[facts.Violation]:
        return [each for loop in self._loops for each in loop.violations]

    @property
    def unchecked(self) -> list[facts.Unchecked]:
        in_loops = (each for loop in self._loops for each in loop.unchecked)
        return [*self._barriers.unchecked, *self._races.unchecked, *self._bounds.verdicts.unchecked, *in_loops]

    def has_divergence(self) -> bool:
        results = (value for value in self._model.function.values if value.type.sort is not Sort.VOID)
        return any(self._uniformity.of(value) & LOCAL_IDS for value in results)

    def is_uniform(self, value: facts.Assignment) -> bool:
        return not value.divergent

    def is_divergent(self, value: facts.Assignment) -> bool:
        return value.divergent

    def is_divergent_use(self, value: facts.Assignment, use: Place) -> bool:
        return value.divergent or any(each[:3] == use[:3] for each in value.divergent_uses)

    def has_divergent_terminator(self, branch: facts.Branch) -> bool:
        return branch.divergent
