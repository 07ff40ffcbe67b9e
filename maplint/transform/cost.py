"""What an order of a nest costs.

An order is judged by the cache lines that each innermost iteration brings in, and by whether that iteration must wait
for the one before it: strides alone would turn a parallel update into a serial sum, which may be no gain.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from maplint.analysis.dependence.scalars import Role, is_floating
from maplint.analysis.memory.groups import GroupView
from maplint.analysis.memory.strides import rate
from maplint.analysis.model import Model
from maplint.ir.nodes import Loop
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.polynomial import Poly, bit
from maplint.transform.band import Band

_WAIT = 0.75  # what waiting for the last iteration's result costs, in cache lines
_WAIT_BESIDE_MISSES = 0.3  # the same in lines that come from far off
_LONG_SWEEP = 2_000  # iterations
_CACHE_WAY = 4_096  # bytes: rows of a multiple of this compete for one set of the cache
_GAIN = 1.5
_ROW_BITS = 12  # a symbolic length counts as 4,096


class Stream(NamedTuple):
    """Accesses that move together."""

    accesses: Sequence[Access]
    cached: bool = False  # all that they touch stays in the first-level cache


class Locality:
    def __init__(self, band: Band, streams: Sequence[Stream]) -> None:
        self._band, self._streams, self._model = band, streams, band.model
        self._inner = band.loops[-1]
        algebra, axis = self._model.algebra, self._model.evolution.axis
        addresses = [self._by_position(stream.accesses[0].nominal(algebra).address) for stream in streams]
        self.steps = {loop: [rate(algebra, each, axis(loop), True) for each in addresses] for loop in band.loops}

    def _by_position(self, address: Poly) -> Poly:
        """An address in which a step of an outer loop leaves the inner counters where they are."""
        for loop in self._band.loops[:0:-1]:
            axis, position = self._model.evolution.axis(loop), self._band.position(loop)
            if position is not None and position != Poly.of(axis):
                back = {axis: Poly.of(axis) * 2 - position}
                address = Substitution(self._model.algebra, back.get, bit(loop)).poly(address)
        return address

    def lines(self, innermost: Loop) -> list[float]:
        """The cache lines that each stream brings in for one iteration."""
        line = self._model.cpu.line_bytes
        return [
            1 if step is None or step.terms else min(1, abs(step.constant) / line) for step in self.steps[innermost]
        ]

    def moves(self, loop: Loop) -> bool:
        """Whether it walks through memory at all. One that only repeats the nest is best left where it was put."""
        return any(self.lines(loop))

    def pays(self, innermost: Loop) -> bool:
        """Whether the nest gains clearly with this loop innermost."""
        return self._gains(innermost, _WAIT_BESIDE_MISSES if self._outgrows_cache else _WAIT)

    def may_pay(self, innermost: Loop) -> bool:
        """Whether it does, or else would at the large sizes that the source leaves open."""
        if self.pays(innermost):
            return True
        reused = any(
            step is not None and not step
            for loop in self._band.loops
            for step, lines in zip(self.steps[loop], self.lines(self._inner), strict=True)
            if lines == 1
        )
        unbounded = self._model.evolution.most_trips(self._inner) == inf
        return unbounded and not reused and self._gains(innermost, _WAIT_BESIDE_MISSES)

    @property
    def _outgrows_cache(self) -> bool:
        """Whether the lines of one sweep of the inner loop are known to be gone by the next."""
        trips = self._model.evolution.most_trips(self._inner)
        collides = any(step and step.number and step.number % _CACHE_WAY == 0 for step in self.steps[self._inner])
        return (_LONG_SWEEP // 8 if collides else _LONG_SWEEP) <= trips < inf

    def _gains(self, innermost: Loop, wait: float) -> bool:
        """No access may be left to stride."""
        streams = zip(self._streams, self.lines(innermost), strict=True)
        in_order = all(lines < 1 or each.cached for each, lines in streams)
        return in_order and self._cost(self._inner, wait) >= _GAIN * self._cost(innermost, wait)

    def rank(self, order: Sequence[Loop]) -> tuple[float, list[int], int]:
        """The innermost loop's cost, how far the others make its streams jump, and how many loops move."""
        whole = [*self._band.loops[: -len(order)], *order]
        weights = [
            bool(lines) * (1 + any(access.writes for access in stream.accesses))
            for stream, lines in zip(self._streams, self.lines(order[-1]), strict=True)
        ]
        jumps = [
            sum(weight * _bits(step) for weight, step in zip(weights, self.steps[loop], strict=True))
            for loop in whole[-2::-1]
        ]
        return self._cost(order[-1]), jumps, len(order)

    def _cost(self, innermost: Loop, wait: float = _WAIT) -> float:
        return sum(self.lines(innermost)) + wait * self._waits(innermost)

    def _waits(self, innermost: Loop) -> bool:
        """Whether each iteration needs a result of the one before, and the compiler may not reorder the two."""
        return not self._model.function.fast_math and self.has_chain(innermost)

    def has_chain(self, innermost: Loop) -> bool:
        """Whether each iteration needs a result of the one before."""
        flow = self._band.flows[-1]
        if innermost is flow.loop and any(
            each.role is Role.CARRIED or (each.role is Role.REDUCTION and is_floating(each.phi))
            for each in flow.scalars.all
        ):
            return True
        for (accesses, _), step in zip(self._streams, self.steps[innermost], strict=True):
            written = {each.address.constant for each in accesses if each.writes and is_floating(each.stored)}
            read = {each.address.constant for each in accesses if not each.writes}
            if step is not None and not step.terms and any(place - step.constant in read for place in written):
                return True
        return False


def is_cached(model: Model, group: GroupView) -> bool:
    return group.footprint is not None and group.footprint <= model.cpu.l1_bytes // 4


def strides(model: Model, group: GroupView) -> bool:
    """Whether each step brings in a new cache line, and uses only a part of it."""
    line, step = model.cpu.line_bytes, group.stride.step
    return (step is None or abs(step) >= line) and (group.used or line) < line and not is_cached(model, group)


def _bits(step: Poly | None) -> int:
    if step is None or not step.terms:
        return _ROW_BITS if step is None else abs(step.constant).bit_length()
    return max(_ROW_BITS * len(monomial) + abs(factor).bit_length() for monomial, factor in step.terms.items())
