"""The accesses of a kernel as the work-items of a warp make them."""

from functools import cached_property
from typing import NamedTuple

from maplint.analysis.model import Model, mention
from maplint.analysis.scalars import tests_on
from maplint.analysis.views import AccessView
from maplint.analysis.workitems.effort import runs
from maplint.analysis.workitems.uniformity import Uniformity, exit_tests
from maplint.analysis.workitems.warps import Warp
from maplint.datatypes import Sort, Space
from maplint.facts import Among, Banks, Guard, Pattern, Row, Transactions
from maplint.ir.nodes import Op, unnamed
from maplint.symbolic.access import Access
from maplint.symbolic.formula import Formula, Shape, negate
from maplint.symbolic.poly import GROUP_IDS, LOCAL_IDS, Form, Poly

_FAR = 1 << 16  # bytes, for a stride that is a symbol
_MOST_PADDING = 8


class Starts(NamedTuple):
    offsets: list[int]  # of each lane that runs an access
    estimated: bool  # a stride that is not a number is taken to be large


class KernelAccessView(AccessView):
    def __init__(self, model: Model, access: Access, uniformity: Uniformity, warp: Warp, dimension: int = 0) -> None:
        super().__init__(model, access, model.evolution.query("local_id", dimension).atom)
        self._uniformity, self._warp = uniformity, warp
        self.space = _space_of(model, access)
        self.lane_of_vector, self.atomic = access.reference.lane, access.reference.atomic
        self.array: object = access.base or self.variable
        self.of_argument = bool(access.base and access.base.value and access.base.value.op is Op.PARAMETER)
        self.divergent_control = bool(uniformity.between(access.value.path, None) & LOCAL_IDS)

    @cached_property
    def weight(self) -> float:
        return runs(self.model, self.access.value.loop)

    @cached_property
    def _lanes(self) -> Formula:
        return self._warp.lanes_of(self.access)

    @cached_property
    def guard(self) -> Guard | None:
        path, loop = self.access.value.path, self.access.value.loop
        leaving = (test for each in (loop.chain() if loop else ()) for test in exit_tests(each))
        tests = [test for test in (*tests_on(path, None), *leaving) if self._uniformity.of(test) & 1 and test.origin]
        if not tests:
            return None
        outermost = mention(min(tests, key=lambda test: test.index)).place
        picking = [each for each in self._lanes.conjuncts() if _picks_one(each)]
        if not picking:
            return Guard(mention(tests[0]), None, outermost)
        condition = self.model.evolution.test
        naming = (test for test in tests if picking[0] in (condition(test), negate(condition(test))))
        return Guard(mention(next(naming, tests[-1])), self._one_of(picking[0]), outermost)

    def _one_of(self, picking: Formula) -> Among:
        """What a guard that picks a work-item in dimension 0 leaves one of."""
        if self._uniformity.everything & LOCAL_IDS & ~self._lanes.varies:
            return "row"
        return "range" if picking.varies & GROUP_IDS else "group"

    @cached_property
    def staged(self) -> bool:
        stores = (each for each in self.model.effects if each.op is Op.STORE and each.data.type.space is Space.LOCAL)
        return any(unnamed(store.args[3]) is self.access.value for store in stores)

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

    @cached_property
    def starts(self) -> Starts | None:
        stride, warp = self.stride, self._warp
        if not warp.device.lanes or not self.size:
            return None
        if self.lane_offsets is not None:
            return Starts(self.lane_offsets, False)
        if stride.step is not None:
            return Starts(warp.evenly(stride.step, self._lanes), False)
        scattered = stride.pattern in (Pattern.CONSTANT, Pattern.GATHER) or stride.usual
        return Starts(warp.evenly(_FAR, self._lanes), True) if scattered else None

    @cached_property
    def transactions(self) -> Transactions | None:
        starts = self.starts if self.space is Space.GLOBAL else None
        if not starts or not starts.offsets:
            return None
        return self._warp.transactions(starts.offsets, [(0, self.size or 1)], starts.estimated)

    @cached_property
    def banks(self) -> Banks | None:
        starts = self.starts if self.space is Space.LOCAL else None
        if not starts or not starts.offsets or starts.estimated:
            return None
        return self._warp.banks(starts.offsets, self.size or 1, self.access.writes)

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
    return literal.shape is Shape.ZERO or literal.poly.bounds()[1] == 0


def _space_of(model: Model, access: Access) -> Space:
    """For a generic pointer, the space of what it was made from."""
    space, base = access.reference.type.space, access.base.value if access.base else None
    if space is not Space.GENERIC or base is None:
        return space
    kind = base.data.type if base.op is Op.OBJECT else base.type.element if base.type.sort is Sort.POINTER else None
    return kind.space if kind else space
