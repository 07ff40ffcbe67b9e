"""The share of its function's time that a loop takes."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property

from maplint.analysis.frequency.entry_count import deepest_nest
from maplint.analysis.model import Model
from maplint.analysis.vectorize.cost import operation, operations
from maplint.datatypes import Sort
from maplint.ir import paths
from maplint.ir.instructions import Call
from maplint.ir.nodes import Effect, Loop, Path
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import Form


class Shares:
    def __init__(self, model: Model, misses: Callable[[Loop], float]) -> None:
        """`misses` gives the cycles that an iteration's cache misses take."""
        self._model, self._per_call, self._misses = model, model.frequency.per_call, misses
        self.of, self.work, self.unknowns = cache(self._share), cache(self._work), cache(self._unknown_bounds)

    @cached_property
    def deepest_nest(self) -> float:
        """That of the whole program, which is costly to find."""
        return deepest_nest(self._model.parts[0])

    def _share(self, loop: Loop) -> float:
        """Other loops and calls are weighed against this one. Those in another arm of a branch do not compete."""
        if not self._per_call(loop.body):
            return 1
        top = loop.chain()[0].start
        loops = (each for each in self._inner_loops if not paths.exclusive(each.chain()[0].start, top))
        others = sum(self._relative_time(each, loop) for each in loops if not loop.first <= each.first < loop.end)
        calls = (each for each in self._calls if not loop.holds(each) and not paths.exclusive(each.path, loop.start))
        by_callee = {each.callee: self._relative_call(each, loop) for each in calls}
        return 1 / (1 + others + sum(by_callee.values()))

    def _relative_time(self, other: Loop, loop: Loop) -> float:
        """Unknown bounds may differ by any factor, so a loop outweighs another only if it has all the same ones."""
        theirs, own = (max(self.work(each), self._misses(each)) for each in (other, loop))
        time = self._per_call(other.body) / self._per_call(loop.body) * min(1, theirs / own)
        return time if self.unknowns(other) >= self.unknowns(loop) else min(1, time)

    def _relative_call(self, call: Call, loop: Loop) -> float:
        """An unseen function that is given a pointer probably has a loop too."""
        cycles = self._model.cpu.cycles[operation(call) or "call"]
        if call.callee.effect is Effect.ANYTHING and any(each.type.sort is Sort.POINTER for each in call.arguments):
            cycles = max(cycles, self.work(loop) * self._model.frequency.trips(loop))
        return min(1, cycles * self._per_call(call.path) / (self.work(loop) * self._per_call(loop.body)))

    def _work(self, loop: Loop) -> float:
        """The cycles of an iteration, with its data in the cache and nothing vectorized."""
        table, blocks = self._model.cpu.cycles, defaultdict[Path, float](float)
        for value, kind in operations(self._model, loop).items():
            blocks[value.path] += table[kind]
        per_iteration = self._model.frequency.per_iteration
        return table["control"] + sum(cycles * per_iteration(path, loop) for path, cycles in blocks.items())

    def _unknown_bounds(self, loop: Loop) -> frozenset[object]:
        """What the frequency of a loop's body depends on. A loop that is not counted is an unknown itself."""
        outer = self.unknowns(loop.parent) if loop.parent else frozenset()
        limits = self._model.evolution.counting(loop).limits
        return outer.union((atom for atom in leaves(limits) if atom.form is not Form.AXIS) if limits else [loop])

    # A check inlines less than a report, so these two leave out the callees for which that makes a difference.

    @cached_property
    def _inner_loops(self) -> list[Loop]:
        own = (each for each in self._model.function.loops if not each.context.via)
        return [each for each in own if all(inner.context.via for inner in each.children)]

    @cached_property
    def _calls(self) -> list[Call]:
        calls = (each for each in self._model.effects if isinstance(each, Call) and not each.context.via)
        return [each for each in calls if each.callee.external or not each.loop]
