"""Barrier intervals: the iterations in which no barrier separates two accesses by work-items of one group.

Only proven races are reported, so a barrier that might run between them is assumed to run.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from maplint.analysis.model import Model, per_model
from maplint.datatypes import Space
from maplint.ir import paths
from maplint.ir.instructions import GroupCall
from maplint.ir.nodes import Loop, Value


class Timing(NamedTuple):
    """When the two run. In any loop that is not named here, they may be at any iterations."""

    together: tuple[Loop, ...] = ()  # both are in the same iteration
    next_iteration: Loop | None = None  # the second is one iteration after the first
    last: tuple[Loop, ...] = ()  # the first is in the last iteration
    first: tuple[Loop, ...] = ()  # the second is in the first


@per_model
def _group_calls(model: Model) -> list[GroupCall]:
    return [each for each in model.effects if isinstance(each, GroupCall) and each.callee.whole_group]


class Intervals:
    def __init__(self, model: Model, space: Space | None, opaque: Collection[Value]) -> None:
        """`opaque` are further barriers, such as calls that may hold one. With no `space`, waits are the barriers."""
        calls = _group_calls(model)
        ordering = (a for a in calls if (space in a.callee.fences if space else a.callee.library.operation == "wait"))
        barriers: list[Value] = [*ordering, *opaque]
        self._barriers = sorted(barriers, key=lambda each: each.index)
        self._indices = [value.index for value in self._barriers]

    def _number(self, index: int) -> int:
        """How many barriers come before a value in the text."""
        return bisect_right(self._indices, index)

    def intervals(self, access: Value) -> Iterator[object]:
        """Keys for the barrier intervals that an access is in. Two that share none are ordered."""
        number = self._number(access.index)
        yield number
        for loop in self.fenced(access):
            if number in (self._number(loop.first), self._number(loop.end - 1)):
                yield loop

    def fenced(self, value: Value) -> list[Loop]:
        """The loops around it that contain a barrier."""
        chain = value.loop.chain() if value.loop else []
        return [loop for loop in chain if self._number(loop.first) < self._number(loop.end - 1)]

    def _is_clear(self, start: int, end: int, *ends: Value) -> bool:
        """Whether each barrier in a range of values is on a path that excludes one of the accesses."""
        low, high = self._number(start), self._number(end)
        between = (1 << high) - (1 << low) if low < high else 0
        for access in ends if between else ():
            between &= ~self._exclusions.of(access.path)
        return not between

    @cached_property
    def _exclusions(self) -> paths.Exclusions:
        return paths.Exclusions([each.path for each in self._barriers])

    def timings(self, first: Value, second: Value) -> Iterator[Timing]:
        """The ways in which `second` may follow `first` with no barrier between."""
        mine, theirs = self.fenced(first), self.fenced(second)
        shared = [loop for loop in mine if loop in theirs]
        if first.index <= second.index and self._is_clear(first.index, second.index, first, second):
            yield Timing(tuple(shared), None, tuple(mine[len(shared) :]), tuple(theirs[len(shared) :]))
        for depth, loop in enumerate(shared):
            if self._is_clear(first.index, loop.end - 1, first) and self._is_clear(loop.first, second.index, second):
                yield Timing(tuple(shared[:depth]), loop, tuple(mine[depth + 1 :]), tuple(theirs[depth + 1 :]))
