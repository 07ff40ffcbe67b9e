"""The order in which a transformed nest runs its iterations, as in the polyhedral model.

The code around the inner loops is distributed into nests of its own, which keep their order. The innermost body then
runs in the lexicographic order of the schedule's dimensions. Under unroll-and-jam, nothing is distributed: several
iterations of an outer loop go through the inner loops side by side.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import Access
from maplint.symbolic.dependence_query import Instances
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, any_of, compare
from maplint.symbolic.polynomial import Poly
from maplint.transform.band import Band


class Dimension(NamedTuple):
    """One loop of the transformed nest."""

    loop: Loop  # the one that it is made from
    position: Poly  # of an iteration along it
    parallel: bool  # its iterations are shared out among threads


class Schedule(NamedTuple):
    band: Band
    dimensions: tuple[Dimension, ...]  # from the outside in

    @property
    def loops(self) -> list[Loop]:
        return [each.loop for each in self.dimensions]

    def breaks(self, flow: LoopCarried, source: Access, sink: Access) -> Formula:
        """When the new nests would run a later iteration's `sink` before an earlier one's `source`."""
        pieces = self.band.piece(source.value), self.band.piece(sink.value)
        if pieces == (0, 0):
            return self.reverses(flow.loop, flow.carried.instances)
        return TRUE if pieces[0] > pieces[1] else FALSE

    def reverses(self, carrier: Loop, instances: Instances) -> Formula:
        """When the later of two iterations of a loop would run first, or in another thread."""
        cases, equal = list[Formula](), list[Formula]()
        for loop, position, parallel in self.dimensions:
            if loop is carrier and position == self.band.position(carrier):
                return TRUE if parallel else any_of(cases)  # which orders the two as before
            gap = position - instances.second.poly(position)
            cases.append(all_of((*equal, compare("!=" if parallel else ">", gap))))
            equal.append(compare("==", gap))
        return any_of(cases)


class Jam(NamedTuple):
    """Each run of statements between two loop headers is done for one copy after the other."""

    band: Band
    copies: Mapping[Loop, int]  # of the bodies of the unrolled loops, from the outside in
    fused: Sequence[Loop]  # the loops inside the outermost of those that all copies share
    growing: Loop | None = None  # a fused loop that is longer for each copy, which does the excess on its own

    def breaks(self, flow: LoopCarried, source: Access, sink: Access) -> Formula:
        """The same. Only the last of the unrolled loops may carry a dependence."""
        first, last = next(iter(self.copies)), [*self.copies][-1]
        if flow.loop is not last:
            return TRUE if flow.loop in first.chain() else FALSE
        evolution, later = self.band.model.evolution, flow.carried.instances.second
        shared = TRUE
        if self.growing and self.growing.holds(sink.value):
            trips = evolution.trip_count(self.growing)
            assert trips is not None
            shared = compare(">", trips - later.poly(Poly.of(evolution.axis(self.growing))))
        common = [each for each in self.fused if each.depth > last.depth and each.holds(source.value)]
        common = [each for each in common if each.holds(sink.value)]
        if common and not common[-1].children and source.address != sink.address:
            return shared  # even where it runs forward, the loop would vectorize no longer
        cases, equal = list[Formula](), list[Formula]()
        for axis in (Poly.of(evolution.axis(each)) for each in common):
            cases.append(all_of((*equal, compare(">", axis - later.poly(axis)))))
            equal.append(compare("==", axis - later.poly(axis)))
        cases += [all_of(equal)] * (self._piece(source.value) > self._piece(sink.value))
        return all_of((shared, any_of(cases)))

    def _piece(self, value: Value) -> int:
        return sum((loop.first <= value.index) + (loop.end <= value.index) for loop in self.fused)


def permuted(band: Band, order: Sequence[Loop]) -> Schedule | None:
    """The loops of a band in another order. None if the position along one of them is unknown."""
    positions = [position for loop in order if (position := band.position(loop)) is not None]
    dimensions = (Dimension(order[at], position, at < band.parallel) for at, position in enumerate(positions))
    return Schedule(band, tuple(dimensions)) if len(positions) == len(order) else None
