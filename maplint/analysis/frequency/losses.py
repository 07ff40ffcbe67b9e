"""The cycles that a loop takes and loses in one run of the program."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import log

from maplint import facts
from maplint.analysis.frequency.entry_count import UNKNOWN_CALLS
from maplint.analysis.frequency.shares import Shares
from maplint.analysis.frequency.trips import UNKNOWN_TRIPS
from maplint.analysis.memory import cache
from maplint.analysis.memory.groups import GroupView
from maplint.analysis.model import Model
from maplint.ir.nodes import Loop

_COST_ERROR = 1.5  # the cost model's usual error. A loss is only what remains if the model is off by so much.
_SHORTEST_RUN = 25_000_000  # cycles, or about 10 ms: nobody notices less


class Losses:
    def __init__(
        self,
        view: facts.Loop,
        model: Model,
        loop: Loop,
        groups: Sequence[GroupView],
        shares: Shares,
        ideal: Callable[[], facts.Cost | None],
    ) -> None:
        """`ideal` gives the cost if nothing kept the loop from vectorizing."""
        self._facts, self._groups, self._shares, self._ideal = view, groups, shares, ideal
        self._model, self._loop, self._table = model, loop, model.cpu.cycles

    def to_scalar_code(self) -> float:
        if not (ideal := self._ideal()):
            return 0
        return self._facts.weight * max(0, self._scalar - _COST_ERROR * ideal.vector_total / ideal.trip_count)

    def to_misses(self, groups: Iterable[facts.Group]) -> float:
        return self._facts.weight * max(0, self._misses(groups) - self._shares.work(self._loop)) / _COST_ERROR

    @cached_property
    def misses(self) -> float:
        """The cycles that the cache misses of one iteration take."""
        return self._misses(self._groups)

    @property
    def total(self) -> float:
        return self._facts.weight * self._iteration

    @cached_property
    def shortest_run(self) -> float:
        """What is added to a baseline, so that code which seldom runs loses too small a share of it."""
        if self._loop.context.regions or any(each.directives for each in self._loop.chain()):
            return 0  # a pragma is the author's word that the code is hot
        if self._is_deepest:
            return 0  # it is the program's work, however brief, and not its set-up
        if self._shares.unknowns(self._loop) or self._model.frequency.entries >= UNKNOWN_TRIPS:
            return self._iteration * UNKNOWN_TRIPS**2  # a guessed count gives no time, but any nest may be hot
        return _SHORTEST_RUN

    @property
    def _is_deepest(self) -> bool:
        entries = self._model.frequency.entries
        if entries >= UNKNOWN_CALLS:
            return False
        depth = len(self._loop.chain()) + log(max(1, entries), UNKNOWN_TRIPS)
        return round(depth) >= self._shares.deepest_nest

    @cached_property
    def _iteration(self) -> float:
        """The work of an iteration overlaps with its cache misses."""
        loop, misses = self._facts, self.misses
        if misses >= self._shares.work(self._loop):
            return misses  # which saves the dependence analysis
        legal = loop.vectorizable in (facts.Verdict.YES, facts.Verdict.WITH_CHECKS)
        if legal and not loop.loaded_bound and not loop.reordering and loop.cost:
            return max(misses, min(self._scalar, loop.cost.vector_total / loop.cost.trip_count))
        return max(misses, self._scalar)

    @cached_property
    def _scalar(self) -> float:
        """An iteration that loads what the last one stored takes at least the latency of an addition."""
        if not (ideal := self._ideal()):
            return self._shares.work(self._loop)
        obstacles = self._facts.obstacles if self._facts.straight else ()
        waits = any(each.kind is facts.ObstacleKind.DEPENDENCE for each in obstacles)
        return max(ideal.scalar_cost, waits * self._table["sum_latency"])

    def _misses(self, groups: Iterable[facts.Group]) -> float:
        chosen = set(groups)
        lines = sum(cache.unused_lines(self._model, self._loop, each) for each in self._groups if each in chosen)
        return lines * self._table["miss"]
