"""The ways in which a task can run at the same time as what its creator does later, in other tasks or itself."""

from collections.abc import Iterable, Iterator
from functools import cache

from maplint.analysis.gpu.races.barrier_intervals import Intervals, Timing
from maplint.analysis.openmp import if_clause
from maplint.analysis.openmp.regions.constructs import FORKS, TASKS, Construct, Depend, around, binding, innermost
from maplint.analysis.openmp.regions.interleavings import Interleaving, in_time, loops_in
from maplint.analysis.openmp.regions.ordering import Ordering
from maplint.analysis.openmp.regions.team_model import TeamModel
from maplint.datatypes import Space
from maplint.ir.instructions import ObjectAddress, Parameter
from maplint.ir.nodes import Loop, Value
from maplint.symbolic import solver
from maplint.symbolic.access import base_of
from maplint.symbolic.dependence_query import Instances
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, any_of, at_least_zero, is_zero, negate
from maplint.symbolic.polynomial import Poly, bit
from maplint.traversal import reachable

_SETS = ("in", "inoutset", "mutexinoutset")  # two items of one of these kinds make no dependence


def parent(value: Value) -> Construct | None:
    """The explicit task that runs a value, or the fork whose implicit task does."""
    return innermost(value, *FORKS, *TASKS)


class Tasks:
    def __init__(self, model: TeamModel, ordering: Ordering) -> None:
        self._model, self._ordering = model, ordering
        self._joins, self._precedes = cache(self._join_points), cache(self._may_precede)
        self._deferred = cache(self._is_deferred)
        self._dependent = cache(self._with_depends)

    def interleavings(self, first: Value, second: Value) -> Iterator[Interleaving]:
        for task in around(first, *TASKS):
            fork, creator = innermost(task.start, *FORKS), parent(task.start)
            if not fork or not creator or not creator.holds(second):
                continue
            escapes = self._outlives(first, task)
            if self._deferred(task) is FALSE and not escapes:
                continue
            scopes = parent(first) or task, parent(second) or fork
            for interleaving in self._while_running(task, escapes, first, second, fork):
                if not self._ordering.orders(first, second, fork, scopes):
                    yield interleaving

    def _while_running(
        self, task: Construct, escapes: bool, first: Value, second: Value, fork: Construct
    ) -> Iterator[Interleaving]:
        model, creator = self._model, parent(task.start) or fork
        sibling = next((each for each in around(second, *TASKS) if each.first > creator.first), None)
        later = sibling.start if sibling else second
        scope = max(creator, binding(task.start, fork) or fork, key=lambda each: each.first)
        common = [each for each in loops_in(scope, task.start) if each.holds(later) and each not in scope.loops]
        for timing, carrier in self._timings(self._joins(task, escapes), task.start, later, common):
            together = common[: common.index(carrier)] if carrier else common
            loops = {each for end in (first, second) for each in loops_in(scope, end) if each not in together}
            moving = sum(map(bit, loops - set(scope.loops if scope.holds(second) else ())))
            moving |= sum(
                {each.ids for end in (first, second) for each in around(end, *FORKS) if each.first > fork.first}
            )
            instances = model.instances(moving)
            when = [in_time(model, timing, instances.second), TRUE if escapes else self._deferred(task)]
            if carrier:
                axis = Poly.of(model.evolution.axis(carrier))
                when.append(at_least_zero(instances.second.poly(axis) - axis - 1))
            if not escapes:
                when.append(negate(self._depends(task, sibling, later, instances)))
            doubts = self._ordering.doubts(first, second, task) if sibling is task else ()
            yield Interleaving(fork, moving, all_of(when), doubts, task, carrier)

    @staticmethod
    def _timings(
        joins: Intervals, start: Value, later: Value, common: list[Loop]
    ) -> Iterator[tuple[Timing, Loop | None]]:
        """Each with the loop in a later iteration of which the second runs, if any."""
        fenced = joins.fenced(start)
        for timing in joins.timings(start, later):
            if timing.next_iteration in common or (not timing.next_iteration and start.index < later.index):
                yield timing, timing.next_iteration
        yield from ((Timing(), loop) for loop in common if loop not in fenced)

    def _is_deferred(self, task: Construct) -> Formula:
        """When its creator may go on before it is complete."""
        directive = task.directive
        is_included = any(each.directive.number("final") for each in around(task.start, *TASKS))
        if is_included or ("target" in directive.words and not directive.named("nowait")):
            return FALSE
        return TRUE if "target" in directive.words else if_clause.condition(self._model, task, task.kind)

    def _waits(self, task: Construct) -> list[Construct]:
        """The `taskwait` constructs of its creator."""
        creator = parent(task.start)
        return [each for each in self._model.constructs if each.kind == "taskwait" and parent(each.start) is creator]

    def _join_points(self, task: Construct, escapes: bool) -> Intervals:
        """Where its creator waits for a task, or with `escapes`, for its descendants too."""
        creator, team = parent(task.start), innermost(task.start, *FORKS)
        points = [*(team.barriers if team else ()), *(each.stop for each in around(task.start, "taskgroup"))]
        points += (each for each in self._ordering.calls if parent(each) is creator and self._ordering.waits(each))
        points += () if escapes else (each.start for each in self._waits(task) if not each.depends)
        return Intervals(self._model, Space.GLOBAL, points)

    def _outlives(self, value: Value, task: Construct) -> bool:
        """Whether it is in a descendant of a task that may still run when that task is complete."""
        escapes = False
        for inner in reversed(around(value, *TASKS, *FORKS)):
            if inner is task:  # the children of a transparent task take part in the dependences of its siblings
                return escapes and not task.directive.named("transparent")
            creator = parent(inner.start)
            if inner.kind in FORKS or not creator:
                escapes = False
                continue
            is_joined = not any(self._joins(inner, escapes).timings(inner.start, creator.stop))
            is_awaited = self._is_awaited(inner, creator.stop)
            escapes = not is_joined and (escapes or not (is_awaited or self._deferred(inner) is FALSE))
        return escapes

    def _with_depends(self, creator: Construct | None) -> list[Construct]:
        return [each for each in self._model.constructs if each.depends and parent(each.start) is creator]

    def _successors(self, task: Construct, later: Value) -> Iterable[Construct]:
        """The siblings and the waits before a place that may depend on a task, directly or through each other."""
        creator = parent(task.start)
        repeated = loops_in(creator or task, task.start) + loops_in(creator or task, later)
        between = [
            each
            for each in (self._dependent(creator) if task.depends else ())
            if task.first < each.first < later.index or (repeated and any(loop.holds(each.start) for loop in repeated))
        ]

        def following(one: Construct) -> Iterator[Construct]:
            return (each for each in between if self._precedes(one, each))

        return reachable(following(task), following)

    def _is_awaited(self, task: Construct, later: Value) -> bool:
        """Whether its creator waits, before a place, for something that depends on a task."""
        return any(
            each.kind == "taskwait"
            or (self._deferred(each) is FALSE and each.start is not later)
            or not all(group.holds(later) for group in around(each.start, "taskgroup"))
            for each in self._successors(task, later)
        )

    def _depends(self, task: Construct, sibling: Construct | None, later: Value, instances: Instances) -> Formula:
        """When `depend` clauses keep a task from running with a later sibling, or at a later place of its creator.

        A chain through other tasks is assumed to exist if each of its links can.
        """
        if self._is_awaited(task, later):
            return TRUE
        if sibling and any(self._precedes(each, sibling) for each in self._successors(task, later)):
            return TRUE
        pairs = ((a, b) for a in task.depends for b in (sibling.depends if sibling else ()))
        return any_of(
            self._same_item(a, b, instances) for a, b in pairs if a.kind == "mutexinoutset" or _conflict(a, b)
        )

    def _may_precede(self, one: Construct, other: Construct) -> bool:
        """Whether some instance of a task may depend on an earlier one of a sibling."""
        loops = [loops_in(parent(one.start) or one, each.start) for each in (one, other)]
        instances = self._model.instances(sum(map(bit, {*loops[0], *loops[1]})))
        order = TRUE if one.first < other.first else FALSE
        for loop in (each for each in loops[0][::-1] if each in loops[1]):
            axis = Poly.of(self._model.evolution.axis(loop))
            gap = instances.second.poly(axis) - axis
            order = any_of((at_least_zero(gap - 1), all_of((is_zero(gap), order))))
        same = any_of(self._same_item(a, b, instances) for a in one.depends for b in other.depends if _conflict(a, b))
        return solver.may_hold(instances.may(all_of((order, same))))

    def _same_item(self, one: Depend, other: Depend, instances: Instances) -> Formula:
        """It holds if that is not known."""
        if not one.address or not other.address:
            return TRUE
        mine, theirs = (self._model.evolution.poly(each) for each in (one.address, other.address))
        bases = base_of(mine), base_of(theirs)
        if not bases[0] or not bases[1]:
            return TRUE
        if bases[0].data != bases[1].data:
            return FALSE if all(each and isinstance(each.value, (ObjectAddress, Parameter)) for each in bases) else TRUE
        if bases[0].args != bases[1].args:
            return TRUE
        return instances.may(is_zero(mine - Poly.of(bases[0]) - instances.second.poly(theirs - Poly.of(bases[1]))))


def _conflict(one: Depend, other: Depend) -> bool:
    return one.kind != other.kind or one.kind not in _SETS
