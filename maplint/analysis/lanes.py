"""The accesses of a kernel as the work-items of a warp make them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import prod
from typing import cast

from maplint.analysis import groups
from maplint.analysis.model import Model, mention
from maplint.analysis.scalars import tests_on
from maplint.analysis.strides import rate
from maplint.analysis.uniformity import Uniformity
from maplint.analysis.views import AccessView
from maplint.analysis.warps import Warp
from maplint.datatypes import Sort, Space
from maplint.facts import Banks, Guard, Mention, Pattern, Row, Spread, Transactions
from maplint.ir.nodes import Op
from maplint.symbolic.access import Access
from maplint.symbolic.formula import Formula, Shape
from maplint.symbolic.poly import LOCAL_IDS, Form, Poly

_FAR = 1 << 16  # bytes, for a stride that is a symbol
_MOST_PADDING = 8
_GUESSED_TRIPS = 32


class KernelAccessView(AccessView):
    def __init__(self, model: Model, access: Access, uniformity: Uniformity, warp: Warp) -> None:
        super().__init__(model, access, model.evolution.query("local_id", 0).atom)
        self._uniformity, self._warp = uniformity, warp
        self.space = space_of(model, access)
        self.lane_of_vector = access.reference.lane
        self.divergent_control = bool(uniformity.between(access.value.path, None) & LOCAL_IDS)

    @cached_property
    def weight(self) -> float:
        loop = self.access.value.loop
        return prod(
            min(self.model.evolution.most_trips(each), _GUESSED_TRIPS) for each in (loop.chain() if loop else ())
        )

    @cached_property
    def _lanes(self) -> Formula:
        return self._warp.lanes_of(self.access)

    @cached_property
    def guard(self) -> Guard | None:
        path, loop = self.access.value.path, self.access.value.loop
        ways = [(path, None), *((way, each.start) for each in (loop.chain() if loop else ()) for way in each.exits)]
        tests = [test for way in ways for test in tests_on(*way) if self._uniformity.of(test) & 1 and test.origin]
        if not tests:
            return None
        single = [
            test
            for test in tests
            if any(map(_picks_one, self._lanes.conjuncts())) and _names_one(self.model.evolution.test(test))
        ]
        return Guard(mention((single or tests)[0]), any(map(_picks_one, self._lanes.conjuncts())))

    @cached_property
    def lane_offsets(self) -> list[int] | None:
        if not self._warp.device.lanes:
            return None
        stride = self.stride
        if stride.pattern is Pattern.IRREGULAR and stride.step is not None and not self._is_exact:
            return self._warp.evenly(stride.step, self._lanes)
        return self._warp.offsets(self.access.address, self._lanes)

    @property
    def _is_exact(self) -> bool:
        """Whether the first warp is like the rest, as it is not at a clamped edge."""
        bent = (atom for atom in self.access.address.atoms() if atom.varies & 1 and atom.form >= Form.FLOOR)
        return all(atom.form is not Form.SELECT and not atom.args[1].terms for atom in bent)

    def starts(self) -> tuple[list[int], bool] | None:
        """Where each lane starts, and whether that takes a stride that is not a number to be large."""
        stride, warp = self.stride, self._warp
        if not warp.device.lanes or not self.size:
            return None
        if self.lane_offsets is not None:
            return self.lane_offsets, False
        if stride.step is not None:
            return warp.evenly(stride.step, self._lanes), False
        scattered = stride.pattern in (Pattern.CONSTANT, Pattern.GATHER) or stride.usual
        return (warp.evenly(_FAR, self._lanes), True) if scattered else None

    @cached_property
    def transactions(self) -> Transactions | None:
        starts = self.starts() if self.space is Space.GLOBAL else None
        return self._warp.transactions(starts[0], [(0, self.size or 1)], starts[1]) if starts and starts[0] else None

    @cached_property
    def banks(self) -> Banks | None:
        starts = self.starts() if self.space is Space.LOCAL else None
        return (
            self._warp.banks(starts[0], self.size or 1, self.access.writes)
            if starts and starts[0] and not starts[1]
            else None
        )

    @cached_property
    def row(self) -> Row | None:
        bounds, base = self.access.reference.bounds, self.access.base.value if self.access.base else None
        if len(bounds) < 2 or not base or base.op is not Op.OBJECT or self.access.reference.field:
            return None
        poly, length, size = self.model.evolution.poly, bounds[-1][1].constant, self.size
        rows = (self.access.offset - poly(bounds[-1][0]) * (size or 0)).exactly(Poly({}, length)) if length else None
        if not length or not size or rows is None or not rows.varies & LOCAL_IDS:
            return None

        def ways(padding: int) -> int:
            starts = self._warp.offsets(self.access.address + rows * padding, self._lanes)
            return self._warp.banks(starts, size, self.access.writes).ways if starts else 0

        better = next((length + each for each in range(1, _MOST_PADDING + 1) if ways(each) == 1), None)
        return Row(length, base.data.origin.place, better)


def _picks_one(literal: Formula) -> bool:
    """Whether a condition holds for at most one work-item of a row."""
    moving = literal.poly.part(1)
    if literal.shape >= Shape.UNKNOWN or not all(atom.form is Form.QUERY for atom in moving.atoms()) or not moving:
        return False
    return literal.shape is Shape.ZERO or (literal.poly == moving and moving.bounds()[1] == 0)


def _names_one(test: Formula) -> bool:
    return any(map(_picks_one, test.literals())) or len(test.parts) == 2


def space_of(model: Model, access: Access) -> Space:
    """For a generic pointer, the space of what it was made from."""
    space, base = access.reference.type.space, access.base.value if access.base else None
    if space is not Space.GENERIC or base is None:
        return space
    kind = base.data.type if base.op is Op.OBJECT else base.type.element if base.type.sort is Sort.POINTER else None
    return kind.space if kind else space


def spreads(model: Model, warp: Warp, accesses: Sequence[KernelAccessView]) -> Iterator[Spread]:
    """The groups of accesses to global memory that do not lie side by side."""
    everything = [view for view in accesses if view.space is Space.GLOBAL]
    if all(view.stride.pattern in (Pattern.UNIT, Pattern.UNIFORM) for view in everything):
        return
    found = groups.gather(model, everything, lambda loop: True)
    for members, ranges in found:
        views = cast(list[KernelAccessView], members)
        widest = max(views, key=lambda view: len((view.starts() or ([],))[0]))
        starts, single = widest.starts(), all(view.guard and view.guard.single for view in views)
        if starts and starts[0] and not single and widest.stride.pattern not in (Pattern.UNIT, Pattern.UNIFORM):
            group = groups.group(model, members, ranges, warp.device.transaction_bytes, -1)
            swap = _consecutive(model, widest.access)
            losers = [each[0] for each, _ in found if swap and each[0].stride.pattern is Pattern.UNIT]
            transposes = any(_consecutive_in(model, each.access, swap or 0) is False for each in losers)
            cost = warp.transactions(starts[0], ranges, starts[1])
            yield Spread(group, cost, swap, _run(model, widest.access), transposes, sum(view.weight for view in views))


def _consecutive_in(model: Model, access: Access, dimension: int) -> bool | None:
    """Whether neighbours in a dimension touch neighbouring elements; None if they touch the same one."""
    step = rate(model.algebra, access.address, model.evolution.query("local_id", dimension).atom, usual=True)
    if step is not None and not step:
        return None
    record = access.reference.record
    return (
        step is not None
        and not step.terms
        and abs(step.constant) <= max(16, (record and record.size) or 0, access.size.constant)
    )


def _consecutive(model: Model, access: Access) -> int | None:
    return next((dimension for dimension in (1, 2) if _consecutive_in(model, access, dimension)), None)


def _run(model: Model, access: Access) -> Mention | None:
    loop = access.value.loop
    for each in loop.chain()[::-1] if loop else ():
        step = rate(model.algebra, access.address, model.evolution.axis(each))
        if each.origin and step is not None and step in (access.size, -access.size) and not model.is_short(each):
            return Mention(each.origin.head, each.keyword)
    return None
