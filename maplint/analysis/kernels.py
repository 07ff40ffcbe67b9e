"""The `facts.Kernel` of one kernel."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from maplint import facts
from maplint.analysis import groups
from maplint.analysis.model import Model
from maplint.analysis.naming import Names
from maplint.analysis.parallel import pragmas
from maplint.analysis.races import search
from maplint.analysis.scalars import tests_on
from maplint.analysis.strides import rate
from maplint.analysis.workitems import barriers, splits, spreads
from maplint.analysis.workitems.chains import chain
from maplint.analysis.workitems.effort import effort
from maplint.analysis.workitems.lanes import KernelAccessView
from maplint.analysis.workitems.launch import Launches, Size
from maplint.analysis.workitems.uniformity import Uniformity
from maplint.analysis.workitems.warps import Warp
from maplint.datatypes import Sort, Space
from maplint.ir.nodes import JOINS, Branch, Op, Value
from maplint.source import Place, Source
from maplint.symbolic.poly import LOCAL_IDS, number
from maplint.symbolic.values import is_exact
from maplint.targets import Device

_SHARED = (Space.GLOBAL, Space.LOCAL, Space.CONSTANT)


class BranchView:
    def __init__(self, model: Model, uniformity: Uniformity, branch: Branch) -> None:
        self._uniformity, self._branch, self.keyword = uniformity, branch, branch.keyword
        tests, loop = [branch.test] if branch.test else [], branch.loop
        if loop and branch.origin is loop.origin and (not branch.test or branch.test.constant):  # `for (;;)`
            tests = [test for way in loop.exits for test in tests_on(way, loop.start)]
        varying = (test for test in tests if uniformity.of(test) & LOCAL_IDS)
        self._test = next((test for test in varying if model.evolution.poly(test).varies & LOCAL_IDS), None)
        self.divergent = self._test is not None

    @cached_property
    def place(self) -> Place:
        return self._branch.origin.head  # type: ignore[no-any-return]

    @cached_property
    def chain(self) -> tuple[facts.Step, ...]:
        return chain(self._uniformity, self._test) if self._test else ()


class AssignmentView:
    def __init__(self, model: Model, uniformity: Uniformity, value: Value, uses: list[Place]) -> None:
        self._model, self._uniformity, self._value = model, uniformity, value
        self.name: str = value.data.name if value.op is Op.ASSIGN else value.data.variable
        self._held = value.args[-1]
        self.dimensions = [dimension for dimension in range(3) if uniformity.of(self._held) & 1 << dimension]
        self.divergent = bool(self.dimensions)
        self.divergent_uses = [] if self.divergent else uses

    @cached_property
    def place(self) -> Place:
        return self._value.origin.place  # type: ignore[no-any-return]

    @cached_property
    def stride(self) -> str | None:
        evolution = self._model.evolution
        if 0 not in self.dimensions or not is_exact(self._held.type):
            return None if 0 in self.dimensions else "0"
        step = rate(evolution.algebra, evolution.poly(self._held), evolution.query("local_id", 0).atom)
        element = self._value.type.element
        if step is not None and element and element.size:
            step = step.exactly(number(element.size))
        return None if step is None else Names(evolution, [self._held]).in_counters(step)

    @cached_property
    def chain(self) -> tuple[facts.Step, ...]:
        return chain(self._uniformity, self._value if self._value.op is Op.ASSIGN else self._held)


class KernelView:
    def __init__(
        self,
        name: str,
        place: Place,
        model: Model,
        uniformity: Uniformity,
        device: Device,
        local_size: Size | None,
        simd: facts.Simd | None,
        source: Callable[[str], Source],
    ) -> None:
        self.name, self.place, self.device, self.simd = name, place, device, simd
        self._local_size, self._source = local_size, source
        self._model, self._uniformity = model, uniformity

    @property
    def guesses(self) -> list[str]:
        return self._model.function.guesses

    @cached_property
    def source(self) -> Source:
        return self._source(self.place.path)

    @cached_property
    def _warp(self) -> Warp:
        return Warp(self._model, self.device, self._local_size)

    @cached_property
    def _launches(self) -> Launches:
        return Launches(self._model, self._local_size, runs_tasks=not self.device.lanes)

    @cached_property
    def accesses(self) -> list[KernelAccessView]:
        model = self._model
        listed = (
            model.access(value)
            for value in model.effects
            if value.op <= Op.STORE and value.data.listed and value.index < model.function.reachable
            if value.data.type.space is not Space.PRIVATE
        )
        views = (KernelAccessView(model, access, self._uniformity, self._warp) for access in listed)
        return [view for view in views if view.space in _SHARED]

    @cached_property
    def branches(self) -> list[BranchView]:
        reached = (each for each in self._model.function.branches if each.first <= self._model.function.reachable)
        return [BranchView(self._model, self._uniformity, each) for each in reached]

    @cached_property
    def values(self) -> list[AssignmentView]:
        function, uses = self._model.function, self._late_uses()
        return [
            AssignmentView(self._model, self._uniformity, value, list(uses.get(value, ())))
            for value in function.values[: function.reachable]
            if (value.op is Op.ASSIGN and not (value.data.parameter and value.origin is value.data.origin))
            or (value.op is Op.STORE and not value.data.listed and not value.data.field and value.data.variable)
        ]

    def _late_uses(self) -> dict[Value, dict[Place, None]]:
        """For each assignment, where it may be read after a loop that work-items leave at different times."""
        found = defaultdict[Value, dict[Place, None]](dict)
        for read in self._model.function.reads:
            if self._uniformity.of(read.value) & LOCAL_IDS:
                seen = {(read.value, False)}
                for value, late in (queue := [(read.value, False)]):
                    if value.op is Op.ASSIGN and late:
                        found[value][read.origin.place] = None
                    late |= value.op is Op.EXIT and bool(self._uniformity.leaving(value.data.leaves) & LOCAL_IDS)
                    if value.op in JOINS and len(queue) < 64:
                        fresh = [
                            (each, late) for each in value.args[value.op is Op.SELECT :] if (each, late) not in seen
                        ]
                        seen.update(fresh)
                        queue += fresh
        return found

    @cached_property
    def groups(self) -> list[facts.Group]:
        found = groups.gather(
            self._model, [each for each in self.accesses if each.space is not Space.LOCAL], lambda _: True
        )
        return [groups.group(self._model, *each, self.device.transaction_bytes, -1) for each in found]

    @cached_property
    def spreads(self) -> list[facts.Spread]:
        if not self.device.lanes:
            return []
        views = [view for view in self.accesses if view.space is Space.GLOBAL]
        if along := self._warp.along:
            views = [KernelAccessView(self._model, view.access, self._uniformity, self._warp, along) for view in views]
        return list(spreads.spreads(self._model, self._warp, views))

    @cached_property
    def effort(self) -> float:
        return effort(self._model, self._uniformity, self.device)

    @cached_property
    def splits(self) -> list[facts.Split]:
        return list(splits.splits(self._model, self._uniformity))

    @cached_property
    def races(self) -> list[facts.Race]:
        return list(search.races(self._model, self._launches, self.device.lanes))

    @cached_property
    def partings(self) -> list[facts.Parting]:
        return list(barriers.partings(self._model, self._uniformity, self._launches))

    @cached_property
    def violations(self) -> list[facts.Violation]:
        return [each for loop in self._model.function.loops for each in pragmas.violations(self._model, loop)]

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
