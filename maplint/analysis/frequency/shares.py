"""The share of its function's time that a loop takes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from maplint.analysis.frequency.entry_count import deepest_nest
from maplint.analysis.model import Model
from maplint.analysis.vectorize.cost import operation, operations
from maplint.datatypes import Sort
from maplint.ir import paths
from maplint.ir.instructions import Call
from maplint.ir.nodes import Effect, Loop, Path
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import Form

_Item = TypeVar("_Item")
_Kind = TypeVar("_Kind")


class _Weight(NamedTuple):
    runs: float  # in one call of the function
    cycles: float  # of an iteration
    unknowns: frozenset[object]


def _relative_time(other: _Weight, own: _Weight) -> float:
    """Unknown bounds may differ by any factor, so a loop outweighs another only if it has all the same ones."""
    time = other.runs / own.runs * min(1, other.cycles / own.cycles)
    return time if other.unknowns >= own.unknowns else min(1, time)


class _Rivals(Generic[_Item, _Kind]):
    """Loops or calls in program order. Macros may make thousands, so a set of one kind is a bit mask."""

    def __init__(
        self,
        items: Sequence[_Item],
        index: Callable[[_Item], int],
        path: Callable[[_Item], Path],
        kind: Callable[[_Item], _Kind],
    ) -> None:
        self._items, self._indexes = items, list(map(index, items))
        self._exclusions = paths.Exclusions(list(map(path, items)))
        self._kinds = defaultdict[_Kind, int](int)
        for number, item in enumerate(items):
            self._kinds[kind(item)] |= 1 << number

    def of(self, loop: Loop, path: Path) -> Iterator[tuple[_Kind, int, _Item]]:
        """Of those outside a loop that a path does not exclude: each kind, how many have it, and the last of them."""
        first, end = (1 << bisect_left(self._indexes, each) for each in (loop.first, loop.end))
        wanted = ~(self._exclusions.of(path) | end - first)
        for kind, alike in self._kinds.items():
            if found := alike & wanted:
                yield kind, found.bit_count(), self._items[found.bit_length() - 1]


class Shares:
    def __init__(self, model: Model, misses: Callable[[Loop], float]) -> None:
        """`misses` gives the cycles that an iteration's cache misses take."""
        self._model, self._per_call, self._misses = model, model.frequency.per_call, misses
        self.of, self.work, self.unknowns = cache(self._share), cache(self._work), cache(self._unknown_bounds)
        self._weight = cache(self._own_weight)

    @cached_property
    def deepest_nest(self) -> float:
        """That of the whole program, which is costly to find."""
        return deepest_nest(self._model.parts[0])

    def _share(self, loop: Loop) -> float:
        """Other loops and calls are weighed against this one. Those in another arm of a branch do not compete."""
        if not self._per_call(loop.body):
            return 1
        loops = self._inner_loops.of(loop, loop.chain()[0].start)
        others = sum(count * _relative_time(kind, self._weight(loop)) for kind, count, _ in loops)
        calls = sum(self._relative_call(last, loop) for _, _, last in self._calls.of(loop, loop.start))
        return 1 / (1 + others + calls)

    def _own_weight(self, loop: Loop) -> _Weight:
        return _Weight(self._per_call(loop.body), max(self.work(loop), self._misses(loop)), self.unknowns(loop))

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
    def _inner_loops(self) -> _Rivals[Loop, _Weight]:
        own = (each for each in self._model.function.loops if not each.context.via)
        loops = [each for each in own if all(inner.context.via for inner in each.children)]
        return _Rivals(loops, attrgetter("first"), lambda loop: loop.chain()[0].start, self._weight)

    @cached_property
    def _calls(self) -> _Rivals[Call, object]:
        own = (each for each in self._model.effects if isinstance(each, Call) and not each.context.via)
        calls = [each for each in own if each.callee.external or not each.loop]
        return _Rivals(calls, attrgetter("index"), attrgetter("path"), attrgetter("callee"))
