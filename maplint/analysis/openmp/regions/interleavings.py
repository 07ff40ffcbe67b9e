"""The ways in which two threads or two teams of one fork can be at two accesses at the same time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from maplint.analysis.gpu.races.barrier_intervals import Intervals, Timing
from maplint.analysis.openmp.regions.constructs import BY_ONE_THREAD, TASKS, Construct, around, binding
from maplint.analysis.openmp.regions.ordering import Ordering
from maplint.analysis.openmp.regions.team_model import TeamModel
from maplint.datatypes import Space
from maplint.facts import Condition
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, any_of, at_least_zero, compare, is_zero, negate
from maplint.symbolic.polynomial import ZERO, Form, Poly, bit

_BY_DEFAULT = Condition("unless both loops get one static schedule, which only a clause guarantees", is_usual=False)


class Interleaving(NamedTuple):
    """The first access is made by the first instance of the dependence query, and the second by the second."""

    fork: Construct
    moving: int  # the ids and loops in which the two may differ
    when: Formula
    conditions: tuple[Condition, ...] = ()
    task: Construct | None = None  # the first is in this task, and the second in what its creator goes on to do
    next_iteration: Loop | None = None  # the second is in a later iteration of this loop


def loops_in(construct: Construct, value: Value) -> list[Loop]:
    """The loops around a value that lie within a construct."""
    return [each for each in value.loop.chain() if each.first > construct.first] if value.loop else []


def in_time(model: TeamModel, timing: Timing, later: Substitution) -> Formula:
    """That the two are in the iterations which no barrier separates."""
    evolution = model.evolution
    parts = [is_zero(later.poly(Poly.of(evolution.axis(loop)))) for loop in timing.first]
    for loop in timing.last:
        trips = evolution.trip_count(loop)
        parts.append(FALSE if trips is None else is_zero(Poly.of(evolution.axis(loop)) + 1 - trips))
    if timing.next_iteration:
        axis = Poly.of(evolution.axis(timing.next_iteration))
        parts.append(is_zero(later.poly(axis) - axis - 1))
    return all_of(parts)


class Team:
    def __init__(self, model: TeamModel, fork: Construct, ordering: Ordering) -> None:
        self._model, self._fork, self._ordering = model, fork, ordering
        by_all = [each for each in fork.within(ordering.calls) if not binding(each, fork)]
        by_all = [each for each in by_all if around(each, "parallel", *TASKS)[-1:] == [fork]]
        barriers = [*fork.barriers, *filter(ordering.waits, by_all)]
        self._unseen = list(filter(ordering.is_unseen, by_all))
        self._intervals = Intervals(model, Space.GLOBAL, barriers)
        self._doubtful = Intervals(model, Space.GLOBAL, [*barriers, *self._unseen])
        self._divergent = [each for each in barriers if model.uniformity.between(each.path, fork.start.path) & fork.ids]
        self._ids = sum({each.ids for each in model.forks if each is fork or fork.holds(each.start)})

    def interleavings(self, first: Value, second: Value) -> Iterator[Interleaving]:
        fork = self._fork
        parts = binding(first, fork), binding(second, fork)
        if fork.orphaned and not all(parts):  # the arguments may tell the threads apart
            return
        if any(
            min(first.index, second.index) < each.index < max(first.index, second.index) for each in self._divergent
        ):
            return  # barriers in two arms of a branch pair up with each other
        repeated = loops_in(fork, parts[0].start) if parts[0] else []
        if parts[0] and parts[0] is parts[1] and not repeated and not self._spawns(parts[0], first, second):
            return
        for timing in self._intervals.timings(first, second):
            if timing.next_iteration and timing.next_iteration.first < fork.first:
                continue
            if self._ordering.orders(first, second, fork, (fork, fork)):
                return
            conditions = self._doubts(first, second, timing)
            mine, theirs = (
                [each for each in loops_in(fork, end) if each not in timing.together] for end in (first, second)
            )
            choices = [{*mine, *theirs}]
            if not any(parts) and not timing.next_iteration and set(mine) & set(theirs):
                choices.append(set(mine) ^ set(theirs))  # in the same iterations, both load the same data
            for loops in choices:
                moving = self._ids | sum(map(bit, loops))
                later = self._model.instances(moving).second
                own = self._model.id_in(fork)
                when = all_of((in_time(self._model, timing, later), compare("!=", own - later.poly(own))))
                when = all_of((when, self._runs(*parts), later.formula(self._runs(*parts[::-1]))))
                for apart, doubt in self._apart(parts, first, second, later):
                    yield Interleaving(
                        fork, moving, all_of((when, apart)), (*conditions, *doubt), None, timing.next_iteration
                    )

    def _doubts(self, first: Value, second: Value, timing: Timing) -> tuple[Condition, ...]:
        found = self._ordering.doubts(first, second, self._fork)
        if not self._unseen or any(each[1] is timing[1] for each in self._doubtful.timings(first, second)):
            return found
        call = next((each for each in self._unseen if each.index > first.index), self._unseen[0])
        return (self._ordering.unless(call, "is a barrier", is_usual=False),)

    @staticmethod
    def _spawns(part: Construct, *ends: Value) -> bool:
        """Whether the iterations of a loop make one of the accesses in a task, which its own check leaves out."""
        return bool(part.loops) and any(each.first > part.first for end in ends for each in around(end, "task"))

    def _runs(self, part: Construct | None, other: Construct | None) -> Formula:
        """Which threads run a construct."""
        own = self._model.id_in(self._fork)
        if part and part.kind == "masked":
            chosen = next(iter(part.directive.named("filter")), None)
            if chosen and chosen.number is None:
                return is_zero(own - self._model.algebra.make(Form.SYMBOL, f"filter({chosen.items})", low=0))
            return is_zero(own - (chosen.number or 0 if chosen else 0))
        if not part or (schedule := _static_schedule(part)) is None:
            return TRUE
        is_default = not part.directive.named("schedule", "dist_schedule") and other and other.loops
        if len(part.loops) == 1 and not is_default and (dealt := self._is_dealt(part.loops[0], schedule)):
            return dealt
        is_first = all_of(is_zero(self._chunk(each, schedule)) for each in part.loops)
        return any_of((negate(is_first), is_zero(own)))

    def _is_dealt(self, loop: Loop, schedule: str) -> Formula | None:
        """That a static schedule gives an iteration to a thread. Without chunks, the first threads get one more."""
        model, algebra = self._model, self._model.algebra
        own, size, trips = model.id_in(self._fork), model.size_of(self._fork), model.evolution.trip_count(loop)
        if schedule.isdigit():
            return is_zero(algebra.divide(self._chunk(loop, schedule), size, True, True) - own)
        if schedule or trips is None or trips.varies:
            return None
        each, rest = (algebra.divide(trips, size, remainder, True) for remainder in (False, True))
        start, end = (at * each + algebra.extreme("min", at, rest) for at in (own, own + 1))
        iteration = Poly.of(model.evolution.axis(loop))
        return all_of((at_least_zero(iteration - start), at_least_zero(end - iteration - 1)))

    def _chunk(self, loop: Loop, schedule: str) -> Poly:
        axis = Poly.of(self._model.evolution.axis(loop))
        return self._model.algebra.floor(axis, int(schedule)) if schedule.isdigit() and int(schedule) else axis

    def _apart(
        self, parts: Sequence[Construct | None], first: Value, second: Value, later: Substitution
    ) -> Iterator[tuple[Formula, tuple[Condition, ...]]]:
        """When two worksharing constructs may give the accesses to different threads."""
        one, other = parts
        if not one or not other:
            yield TRUE, ()
            return
        again = TRUE
        if one is other and not self._spawns(one, first, second):  # it must be met a second time
            axes = (Poly.of(self._model.evolution.axis(each)) for each in loops_in(self._fork, one.start))
            again = any_of(compare("!=", each - later.poly(each)) for each in axes)
        schedule = _static_schedule(one)
        is_alike = schedule is not None and schedule == _static_schedule(other) and len(one.loops) == len(other.loops)
        if one.kind in BY_ONE_THREAD or not (is_alike or one is other):
            yield again, ()
            return
        pairs = list(zip(one.loops, other.loops, strict=True))
        size = schedule or "" if len(pairs) == 1 else ""
        gaps = [self._chunk(mine, size) - later.poly(self._chunk(theirs, size)) for mine, theirs in pairs]
        if not is_alike and again is not TRUE:
            yield again, ()
            return
        trips = self._model.evolution.trip_count
        gaps += ((trips(mine) or ZERO) - later.poly(trips(theirs) or ZERO) for mine, theirs in pairs if not size)
        yield all_of((again, any_of(compare("!=", each) for each in gaps))), ()
        is_stated = all(each.directive.named("schedule", "dist_schedule", "order") for each in (one, other))
        if not is_stated and (one is not other or again is not TRUE):  # runtimes deal out teams as they see fit
            yield again, (_BY_DEFAULT,) * (one.kind == "for")


def _static_schedule(part: Construct) -> str | None:
    """The chunk size of a loop whose schedule is static or not stated. Empty if there is none."""
    if any(each.modifier == "unconstrained" for each in part.directive.named("order")):
        return None
    for clause in part.directive.named("dist_schedule" if part.kind == "distribute" else "schedule"):
        if clause.items[:1] != ("static",):
            return None
        return "".join(clause.items[1:]) if clause.number is None else str(clause.number)
    return "" if part.loops else None
