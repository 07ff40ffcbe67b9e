"""Chooses the variants of one file: few sets of flags, which between them reach its goals."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from maplint.frontend.libclang.translation_unit import Position
from maplint.frontend.variants.goals import Goal
from maplint.frontend.variants.presence import Branch
from maplint.frontend.variants.reach import Reach
from maplint.frontend.variants.solver import Flags, Requirement

MAX_VARIANTS = 32
MAX_OPTIONAL = 3  # of those, for the loops and barriers of kernels that have been read
_MAX_MERGED = 64  # goals that are tried for one variant


@dataclass(eq=False)
class _Wanted:
    """The goals that lie in the same branches."""

    requirement: Requirement
    goals: list[Goal]
    alone: Flags  # the flags that reach them
    has_failed: bool = False  # together with others

    @cached_property
    def subjects(self) -> set[Hashable]:
        return {goal.subject for goal in self.goals} - {None}

    @cached_property
    def is_required(self) -> bool:
        return any(goal.is_required for goal in self.goals)


def _without_detours(wanted: Sequence[_Wanted]) -> list[_Wanted]:
    """Drops each whose goals another reading of the file reaches with only some of its flags."""
    ways = defaultdict[tuple[Goal, ...], list[set[str]]](list)
    for each in wanted:
        ways[tuple(each.goals)].append(set(each.alone))
    return [each for each in wanted if not any(flags < set(each.alone) for flags in ways[tuple(each.goals)])]


class Plan:
    """Iterate over it for the flags of each variant, and `record` what each has read before asking for the next."""

    def __init__(self, reach: Reach, goals: Sequence[Goal], missed: Iterable[Goal]) -> None:
        self._reach, self._goals = reach, goals
        self._left: list[_Wanted] = []
        grouped: dict[tuple[Branch, ...], list[Goal]] = defaultdict(list)
        for goal in missed:
            *others, last = map(reach.branches_at, goal.places)
            for branch in last if all(others) else ():
                grouped[tuple(dict.fromkeys([*(each[0] for each in others), branch]))].append(goal)
        for branches, alike in grouped.items():
            wanted = [Requirement(branches)]
            if flags := reach.solve([*wanted, *self._one_definition]) or reach.solve(wanted):
                self._left.append(_Wanted(wanted[0], alike, flags))
        self._left = sorted(_without_detours(self._left), key=lambda each: not each.is_required)

    def __bool__(self) -> bool:
        return bool(self._left)

    def __iter__(self) -> Iterator[Flags]:
        tried: set[Flags] = set()
        optional = 0
        while self._left and len(tried) < MAX_VARIANTS:
            first = self._left[0]
            if not first.is_required and optional == MAX_OPTIONAL:
                return
            flags, chosen = self._merged(first)
            if flags not in tried:
                tried.add(flags)
                optional += not first.is_required
                yield flags
            # What did not compile beside the others gets one more try.
            for each in chosen:
                each.has_failed = True
            self._left = [each for each in self._left if each not in chosen or each.alone not in tried]

    def record(self, has_read: Callable[[Sequence[Position]], bool]) -> None:
        self._left = [each for each in self._left if not any(has_read(goal.places) for goal in each.goals)]

    def _merged(self, first: _Wanted) -> tuple[Flags, list[_Wanted]]:
        """Two pragmas for one statement may not stand together, though the preprocessor would allow it."""
        flags, chosen = first.alone, [first]
        others = [each for each in self._left[1:] if each.is_required == first.is_required and not each.has_failed]
        for other in () if first.has_failed else others[:_MAX_MERGED]:
            if all(each.subjects.isdisjoint(other.subjects) or each.alone == other.alone for each in chosen):
                wanted = [each.requirement for each in (*chosen, other)]
                if other.alone == flags:
                    chosen.append(other)
                elif merged := self._reach.solve([*wanted, *self._one_definition]):
                    flags, chosen = merged, [*chosen, other]
        return flags, chosen

    @cached_property
    def _one_definition(self) -> list[Requirement]:
        """No build defines a kernel twice."""
        named: dict[str, list[Branch]] = defaultdict(list)
        for goal in self._goals:
            if isinstance(goal.subject, str):
                named[goal.subject] += self._reach.branches_at(goal.places[0])[:1]
        pairs = (pair for branches in named.values() for pair in combinations(branches[:MAX_VARIANTS], 2))
        return [Requirement(pair, taken=False) for pair in pairs if pair[0] is not pair[1]]
