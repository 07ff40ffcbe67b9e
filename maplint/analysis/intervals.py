"""The iterations in which no barrier stands between two accesses by work-items of one group.

Only witnesses are wanted, so any barrier that could stand between them counts as standing there.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from maplint.analysis.model import Model
from maplint.datatypes import Space
from maplint.ir import paths
from maplint.ir.nodes import Effect, Loop, Op, Value


@dataclass(frozen=True, slots=True)
class Timing:
    """When the two run. In any loop that is not named here, they may be at any iterations."""

    together: tuple[Loop, ...] = ()  # both are in the same iteration
    next_round: Loop | None = None  # the second is one iteration after the first
    last: tuple[Loop, ...] = ()  # the first is in the last iteration
    first: tuple[Loop, ...] = ()  # the second is in the first


def orders(value: Value, space: Space) -> bool:
    if value.op is Op.COLLECTIVE:
        return space in value.data.fences
    return value.op is Op.CALL and value.data.effect is Effect.ANYTHING  # it may hold a barrier


class Intervals:
    def __init__(self, model: Model, space: Space) -> None:
        self._barriers = [value for value in model.effects if orders(value, space)]
        self._indices = [value.index for value in self._barriers]

    def _between(self, start: int, end: int) -> list[Value]:
        return self._barriers[bisect_right(self._indices, start) : bisect_right(self._indices, end)]

    def number(self, value: Value) -> int:
        """How many barriers come before it in the text."""
        return bisect_right(self._indices, value.index)

    def fenced(self, value: Value) -> list[Loop]:
        """The loops around it that hold a barrier."""
        chain = value.loop.chain() if value.loop else []
        return [
            loop
            for loop in chain
            if bisect_right(self._indices, loop.first) < bisect_right(self._indices, loop.end - 1)
        ]

    def timings(self, first: Value, second: Value) -> Iterator[Timing]:
        """The ways in which `second` may follow `first` with no barrier between."""
        mine, theirs = self.fenced(first), self.fenced(second)
        shared = [loop for loop in mine if loop in theirs]

        def clear(start: int, end: int, ends: tuple[Value, ...]) -> bool:
            return all(any(paths.exclusive(each.path, end.path) for end in ends) for each in self._between(start, end))

        if first.index <= second.index and clear(first.index, second.index, (first, second)):
            yield Timing(tuple(shared), None, tuple(mine[len(shared) :]), tuple(theirs[len(shared) :]))
        for depth, loop in enumerate(shared):
            if clear(first.index, loop.end - 1, (first,)) and clear(loop.first, second.index, (second,)):
                yield Timing(tuple(shared[:depth]), loop, tuple(mine[depth + 1 :]), tuple(theirs[depth + 1 :]))
