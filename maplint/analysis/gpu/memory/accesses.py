"""The accesses of a kernel as the work-items of a warp make them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf, prod

from maplint.analysis.dependence.scalars import tests_on
from maplint.analysis.descriptions import AccessView
from maplint.analysis.gpu import cycles
from maplint.analysis.gpu.memory.banks import banks
from maplint.analysis.gpu.memory.transactions import transactions
from maplint.analysis.gpu.memory.warps import Request, Trace, Warps
from maplint.analysis.gpu.uniformity.propagation import Uniformity, exit_tests
from maplint.analysis.model import Model, mention
from maplint.datatypes import Space
from maplint.facts import Among, Banks, Guard, Pattern, Row, Transactions
from maplint.ir.instructions import Parameter, Store, strip_copies
from maplint.symbolic.access import Access
from maplint.symbolic.formula import Formula, Shape, negate
from maplint.symbolic.polynomial import GROUP_IDS, LOCAL_IDS, Atom, Form, Poly

_LARGEST_MEMORY = 1 << 32  # bytes


class KernelAccessView(AccessView):
    def __init__(
        self,
        model: Model,
        access: Access,
        uniformity: Uniformity,
        warps: Warps,
        rows: Callable[[object], Mapping[Access, Row]],
        dimension: int = 0,
    ) -> None:
        """`rows` answers for all the accesses to an array."""
        super().__init__(model, access, model.evolution.query("local_id", dimension).atom)
        self._uniformity, self._warps, self._rows = uniformity, warps, rows
        self.space = access.reference.type.space
        self.lane_of_vector, self.atomic = access.reference.lane, access.reference.atomic
        self.array: object = access.base or self.variable
        self.of_argument = isinstance(access.base_value, Parameter)
        self.divergent_control = bool(uniformity.between(access.value.path, None) & LOCAL_IDS)

    @cached_property
    def weight(self) -> float:
        return self.model.frequency.per_run(self.access.value.path)

    @property
    def cycles_lost(self) -> float:
        if self.space is Space.CONSTANT:
            addresses = self.lane_offsets or self.assumed_offsets
            distinct = len(set(addresses)) if addresses else self._warps.device.lanes
            replays = min(distinct, _most_values(self.nominal.address)) - 1
        else:
            replays = self.banks.waits if self.banks else self.transactions.excess if self.transactions else 0
        return self.weight * replays * cycles.TRANSACTION

    @cached_property
    def _condition(self) -> Formula:
        return self._warps.condition(self.access)

    @cached_property
    def guard(self) -> Guard | None:
        path, loop = self.access.value.path, self.access.value.loop
        leaving = (test for each in (loop.chain() if loop else ()) for test in exit_tests(each))
        tests = [test for test in (*tests_on(path, None), *leaving) if self._uniformity.of(test) & 1 and test.origin]
        if not tests:
            return None
        outermost = mention(min(tests, key=lambda test: test.index)).place
        picking = [each for each in self._condition.conjuncts() if _picks_one(each)]
        if not picking:
            return Guard(mention(tests[0]), None, outermost)
        condition = self.model.evolution.test
        naming = (test for test in tests if picking[0] in (condition(test), negate(condition(test))))
        return Guard(mention(next(naming, tests[-1])), self._one_of(picking[0]), outermost)

    def _one_of(self, picking: Formula) -> Among:
        """What a guard that picks a work-item in dimension 0 leaves one of."""
        if self._uniformity.everything & LOCAL_IDS & ~self._condition.varies:
            return "row"
        return "range" if picking.varies & GROUP_IDS else "group"

    @cached_property
    def staged(self) -> bool:
        stores = (
            each for each in self.model.effects if isinstance(each, Store) and each.reference.type.space is Space.LOCAL
        )
        return any(strip_copies(store.value) is self.access.value for store in stores)

    @cached_property
    def traces(self) -> Sequence[Trace]:
        """Empty where the distances between lanes are unknown and nothing suggests that they are large."""
        warps, stride, moving = self._warps, self.nominal_stride, self.nominal.address.part(LOCAL_IDS)
        if not warps.device.lanes or not self.nominal.size.number:
            return ()
        if stride.pattern is Pattern.IRREGULAR and stride.step is not None:
            if self._has_edges or _has_classes(self._traces_at(moving.part(1 << warps.along))):
                return self._traces_at(warps.evenly(abs(stride.step)))
            return self._traces_at(moving)
        traces = self._traces_at(moving)
        has_no_stride = stride.pattern in (Pattern.IRREGULAR, Pattern.UNKNOWN) and not stride.usual
        return () if has_no_stride and _has_classes(traces) else traces

    def _traces_at(self, offset: Poly) -> Sequence[Trace]:
        return self._warps.traces(self.access, offset, _LARGEST_MEMORY)

    @property
    def _has_edges(self) -> bool:
        """Whether a test changes the address, so that the first warp may be unlike the rest, as at a clamped edge."""
        return any(atom.form is Form.SELECT and atom.varies & 1 for atom in self.access.address.atoms())

    def transactions_for(self, ranges: Iterable[tuple[int, int]]) -> tuple[Transactions, Request] | None:
        """If each lane touched these bytes, counted from where it starts."""
        size = self._warps.device.transaction_bytes
        return transactions(size, self.traces, ranges, self.nominal_stride.step is None) if self.traces else None

    @cached_property
    def _transactions(self) -> tuple[Transactions, Request] | None:
        is_known = self.space is Space.GLOBAL and not self.size_guessed
        return self.transactions_for([(0, self.size or 1)]) if is_known else None

    @property
    def transactions(self) -> Transactions | None:
        return self._transactions[0] if self._transactions else None

    @cached_property
    def _banks(self) -> tuple[Banks, Request] | None:
        is_banked = self.space is Space.LOCAL and self._warps.device.banks and self.nominal.size.number
        return banks(self._warps, self.nominal, self.nominal.offset) if is_banked else None

    @cached_property
    def banks(self) -> Banks | None:
        found = self._banks[0] if self._banks else None
        if found and self.size_guessed:  # as many conflict if the elements are single bytes
            ways = found.ways // self.nominal.size.constant
            return replace(found, ways=ways, at_least=True) if ways > 1 and not self.member else None
        if not found or found.ways == 1 or not self._warps.assumed_size:
            return found
        other = banks(self._warps.of_small_group, self.access, self.access.offset)
        return found if other and other[0].ways == found.ways else replace(found, group=self._warps.assumed_size)

    @cached_property
    def _request(self) -> Request | None:
        """The one that costs most."""
        if self.size_guessed:
            return None
        if self.space is not Space.CONSTANT:
            found = self._banks or self._transactions
            return found[1] if found else None
        requests = (request for trace in self.traces for request in trace.requests)
        return max(requests, key=lambda each: len(set(each.addresses())), default=None)

    @property
    def lanes(self) -> Sequence[int]:
        return self._request.lanes if self._request else ()

    @cached_property
    def assumed_offsets(self) -> list[int] | None:
        return self._addresses if self._request and self._request.classes else None

    @cached_property
    def lane_offsets(self) -> list[int] | None:
        return None if not self._request or self._request.classes else self._addresses

    @property
    def _addresses(self) -> list[int]:
        assert self._request
        return self._request.addresses(self._warps.device.bank_bytes if self.space is Space.LOCAL else 1)

    @property
    def row(self) -> Row | None:
        return self._rows(self.array).get(self.access) if self.size and self.banks and self.banks.ways > 1 else None


def _most_values(poly: Poly, depth: int = 3) -> float:
    """How many values it can take in one group: the product of those of its atoms."""

    def of_atom(atom: Atom) -> float:
        chosen = sum(_most_values(arm, depth - 1) for arm in atom.args) if depth and atom.form is Form.SELECT else inf
        return min(chosen, atom.high - atom.low + 1)

    return prod(of_atom(atom) for atom in set(poly.atoms()) if atom.varies & LOCAL_IDS)


def _has_classes(traces: Sequence[Trace]) -> bool:
    return any(request.classes for trace in traces for request in trace.requests)


def _picks_one(literal: Formula) -> bool:
    """Whether a condition holds for at most one work-item of a row."""
    moving = literal.poly.part(1)
    if literal.shape >= Shape.UNKNOWN or not all(atom.form is Form.QUERY for atom in moving.atoms()) or not moving:
        return False
    return literal.shape is Shape.ZERO or literal.poly.bounds()[1] == 0
