"""Finds races: two work-items access one address, one of them writes, and nothing orders them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import NamedTuple

from maplint.analysis.data_dependent.subscripts import IndirectAccess
from maplint.analysis.dependence import pairs
from maplint.analysis.gpu.launch.launches import Launches
from maplint.analysis.gpu.races import benign_races, candidates, on_data, replicated_stores
from maplint.analysis.gpu.races.barrier_intervals import Intervals, Timing
from maplint.analysis.gpu.races.conflicts import Conflict, QueryCache, RaceQuery, are_disjoint
from maplint.analysis.gpu.races.descriptions import describe_race
from maplint.analysis.gpu.uniformity.propagation import Uniformity
from maplint.analysis.model import Model, mention
from maplint.datatypes import Space
from maplint.facts import Condition, Race, Unchecked
from maplint.ir.instructions import Call, GroupCall
from maplint.ir.nodes import Effect, Value
from maplint.symbolic.access import Access, base_of
from maplint.symbolic.algebra import leaves
from maplint.symbolic.polynomial import Form

_MAX_QUERIES = 400  # of the solver for one array, beyond one for each access
_MAX_RACES = 12  # on one array
_FEW_INTERVALS = 8  # among so few, also look past barriers on other paths
_MIN_SUB_GROUP = 32
_UNLESS_SAME = Condition("unless the two store the same value", is_usual=False)


class Result(NamedTuple):
    races: list[Race]
    unchecked: list[Unchecked]


def check(model: Model, uniformity: Uniformity, launches: Launches, lanes: int) -> Result:
    """`lanes` is the device's usual size of a sub-group."""
    arrays, result = candidates.arrays(model), Result([], [])
    if not arrays:
        return result
    shared, found = QueryCache(model, uniformity, launches), list[tuple[_Array, Conflict]]()
    opaque = _may_order(model)
    intervals = cache(partial(Intervals, model))
    for accesses in arrays:
        space = next((a.reference.type.space for a in accesses if a.reference.type.space in candidates.SHARED), None)
        if not space:
            continue
        # An opaque call may contain a barrier or a lock. A race that needs it to have neither says so.
        for ordering in dict.fromkeys((tuple(opaque), ())):
            array = _Array(shared, accesses, space, intervals(space, ordering), ordering, max(lanes, _MIN_SUB_GROUP))
            conflicts = list(islice(array.conflicts(), _MAX_RACES))
            found += [(array, each if ordering else _unless_ordered(each, opaque)) for each in conflicts]
            if conflicts:
                break
        if array.gave_up and not conflicts:
            what, place = f"`{accesses[0].reference.variable}`", mention(accesses[0].value).place
            reason = "its accesses are too many or too complex to decide whether they race"
            result.unchecked.append(Unchecked(what, place, reason))
    racing = {conflict.first.access.base for _, conflict in found}
    for array, conflict in found:
        indices = (atom for atom in leaves([conflict.first.access.address]) if atom.form is Form.LOAD)
        if racing.isdisjoint(base_of(atom.args[0]) for atom in indices):  # otherwise another race causes it
            result.races.append(describe_race(shared, conflict, array.space, array.across_groups(conflict)))
    return result


def _may_order(model: Model) -> list[Call]:
    """Unseen calls. So may the reads of a channel or a pipe, but only a fence orders them with accesses to memory."""
    calls = [each for each in model.effects if isinstance(each, Call)]
    may_signal = {"send", "fence"} <= {each.callee.operation for each in calls}
    return [
        each
        for each in calls
        if each.callee.effect is Effect.ANYTHING or (may_signal and each.callee.operation == "receive")
    ]


def _unless_ordered(conflict: Conflict, opaque: Sequence[Call]) -> Conflict:
    if not opaque:
        return conflict
    call = next((each for each in opaque if each.index > conflict.first.access.value.index), opaque[-1])
    unseen = ", which could not be analysed," * (call.callee.effect is Effect.ANYTHING)
    unless = Condition(f"unless `{call.callee.name}`{unseen} orders them", is_usual=False)
    return conflict._replace(conditions=(*conflict.conditions, unless))


def _writes(accesses: list[Access]) -> bool:
    return any(each.writes for each in accesses)


class _Array:
    def __init__(
        self,
        shared: QueryCache,
        accesses: list[Access],
        space: Space,
        intervals: Intervals,
        opaque: Sequence[Call],
        lanes: int,
    ) -> None:
        self._cache, self._accesses, self._launches = shared, accesses, shared.launches
        self._model = model = shared.model
        self.space, self._intervals, self._lanes = space, intervals, lanes
        self._answers: dict[Hashable, Conflict | None] = {}
        self._opaque = opaque
        self.gave_up = False  # some pair of accesses was not decided
        calls = (each for each in model.effects if isinstance(each, GroupCall))
        self._sub_group_barriers = [each for each in calls if not each.callee.whole_group and each.callee.fences]

    def conflicts(self) -> Iterator[Conflict]:
        """One for each store that races, with the first access that it races with."""
        reported, conditional = set[object](), dict[tuple[object, ...], Conflict]()
        for first, second, timing in chain(self._in_one_group(), self._with_copies(), self._across_groups()):
            if len(self._answers) > _MAX_QUERIES + len(self._accesses):
                self.gave_up = True
                break
            stores: tuple[object, ...] = tuple(each.value.origin for each in (first, second) if each.writes)
            if reported.isdisjoint(stores) and (found := self._harmful_conflict(first, second, timing)):
                if not all(each.is_usual for each in found.conditions):  # it must not hide a more certain one
                    conditional.setdefault(stores, found)
                    continue
                reported.update(stores)
                yield found
        for stores, found in conditional.items():
            if reported.isdisjoint(stores):
                reported.update(stores)
                yield found

    def across_groups(self, conflict: Conflict) -> Conflict | None:
        """For a conflict in one group: that of two groups on the same accesses, which a barrier would leave."""
        may_span = conflict.timing is not None and self.space is Space.GLOBAL
        return self._harmful_conflict(conflict.first.access, conflict.second.access, None) if may_span else None

    def _with_copies(self) -> Iterator[tuple[Access, Access, Timing | None]]:
        """A barrier does not end an async copy: only a wait does."""
        copies = [each for each in self._accesses if candidates.is_copy(self._model, each)]
        waits = Intervals(self._model, None, self._opaque) if copies else self._intervals
        for first, second in pairs.conflicting(copies, [each for each in self._accesses if each not in copies]):
            if on_data.may_meet(first, second, self.space):
                yield from ((first, second, timing) for timing in waits.timings(first.value, second.value))

    def _in_one_group(self) -> Iterator[tuple[Access, Access, Timing | None]]:
        intervals = defaultdict[object, list[Access]](list)
        for access in self._accesses:
            for interval in self._intervals.intervals(access.value):
                intervals[interval].append(access)
        few = len(intervals) < _FEW_INTERVALS and pairs.count_conflicts(self._accesses) <= pairs.MAX_PAIRS
        for members in [self._accesses] if few else intervals.values():
            for first, second in self._pairs(members, Timing()):
                yield from ((first, second, timing) for timing in self._intervals.timings(first.value, second.value))

    def _across_groups(self) -> Iterator[tuple[Access, Access, Timing | None]]:
        if self.space is Space.GLOBAL:
            last = _extent(*self._opaque).stop if self._opaque else 0
            before = [each for each in self._accesses if self._opaque and each.value.index < self._opaque[0].index]
            for members in (before, [each for each in self._accesses if each.value.index >= last]):
                yield from ((a, b, None) for a, b in self._pairs(members, None) if a.value.index <= b.value.index)

    def _pairs(self, members: list[Access], timing: Timing | None) -> list[pairs.Pair]:
        """Those that need a query, ordered by the later access, and with a read and a write before two writes."""
        if pairs.count_conflicts(members) > pairs.MAX_PAIRS:
            members = pairs.distinct(members)
        shapes = pairs.by_shape(members)
        written = [shape for shape in shapes if _writes(shape)]
        found = (
            pair
            for one in shapes
            for other in (shapes if _writes(one) else written)
            if one is not other or not are_disjoint(self._model, self._launches, one, timing)
            for pair in pairs.conflicting(one, other)
            if not all(each.reference.atomic for each in pair)
            if not all(candidates.is_copy(self._model, each) for each in pair)
            if on_data.may_meet(*pair, self.space)
        )
        tried = list(islice(found, pairs.MAX_PAIRS + 2 * len(members)))
        self.gave_up |= any(found)
        return sorted(tried, key=lambda pair: (max(a.value.index for a in pair), pair[0].writes and pair[1].writes))

    def _only_sub_groups_synchronize(self) -> bool:
        """Among the accesses to this array."""
        extent = _extent(*(each.value for each in self._accesses))
        calls = (each for each in self._model.effects if isinstance(each, GroupCall) and each.index in extent)
        return not any(each.callee.whole_group for each in calls)

    def _harmful_conflict(self, first: Access, second: Access, timing: Timing | None) -> Conflict | None:
        alike = first.address.terms == second.address.terms
        if alike and are_disjoint(self._model, self._launches, (first, second), timing):
            return None
        between = (each.index in _extent(first.value, second.value) for each in self._sub_group_barriers)
        sub_group = self._lanes if timing and any(between) else 0
        query = RaceQuery(self._cache, (first, second), timing, sub_group)
        key = *((each.address, each.size, each.value.path) for each in (first, second)), timing, sub_group
        if key in self._answers and self._answers[key] is None:
            return None
        query.instances.gave_up = False
        found = self._answers[key] = query.conflict()
        self.gave_up |= query.instances.gave_up
        if found and any(isinstance(each, IndirectAccess) for each in (first, second)):
            repeats = on_data.subscripts_meet(self._model, self._launches, first, second)
            return repeats and found._replace(conditions=(*repeats.conditions, *found.conditions), proof=repeats.proof)
        if found and sub_group and found.conditions and self._only_sub_groups_synchronize():
            whole = Condition("unless a work-group is one sub-group", is_usual=False)
            found = found._replace(conditions=(*found.conditions, whole))
        if found and benign_races.only_repeats_store(self._model, found):
            return None
        if found and benign_races.is_symmetric_store(self._model, found):
            return found._replace(conditions=(*found.conditions, _UNLESS_SAME))
        if found and benign_races.is_benign(self._model, self._cache.uniformity, self._launches, found):
            stored = [benign_races.stored_value(self._model, each) for each in (first, second) if each.writes]
            return query.conflict([(stored[0], stored[1])]) if len(stored) == 2 and stored[0].varies else None
        if found and not timing and first.value is second.value and not first.reference.atomic:
            counters = replicated_stores.deciding_counters(self._model, self._cache.uniformity, first)
            if counters is not None:
                return query.conflict([(each, each) for each in counters]) if counters else None
        if found and benign_races.differs_only_by_calls(self._model, self._cache.uniformity, self._launches, found):
            return found._replace(conditions=(*found.conditions, _UNLESS_SAME))
        return found


def _extent(*values: Value) -> range:
    """The indices of all that may run between some values."""
    loops = (each.loop.chain()[0] for each in values if each.loop)
    ends = [*(each.index for each in values), *(end for loop in loops for end in (loop.first, loop.end))]
    return range(min(ends), max(ends))
