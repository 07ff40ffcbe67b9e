"""Whether two work-items provably make two accesses to one byte, at a time when nothing orders them.

This is the dependence query of loops, with two work-items in place of two iterations.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import product
from typing import NamedTuple

from maplint.analysis.data_dependent.guards import DataGuards
from maplint.analysis.data_dependent.inputs import Inputs
from maplint.analysis.data_dependent.subscripts import IndirectAccess
from maplint.analysis.gpu import concrete_iterations
from maplint.analysis.gpu.concrete_iterations import ConcreteIterations
from maplint.analysis.gpu.launch import arguments
from maplint.analysis.gpu.launch.constraints import Launch
from maplint.analysis.gpu.launch.delinearization import Gaps, gaps_in
from maplint.analysis.gpu.launch.launches import Launches
from maplint.analysis.gpu.races import on_data
from maplint.analysis.gpu.races.barrier_intervals import Timing
from maplint.analysis.gpu.races.necessary_conditions import AddressOverlap, Execution, depends_on_sizes_only
from maplint.analysis.gpu.uniformity.propagation import Uniformity
from maplint.analysis.gpu.witnesses import WitnessSearch, polys_of
from maplint.analysis.model import Model
from maplint.analysis.naming import Names
from maplint.datatypes import Space
from maplint.facts import Condition
from maplint.ir.instructions import CallSite
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.dependence_query import Instances
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, any_of, at_least_zero, compare, decide, is_zero
from maplint.symbolic.polynomial import GROUP_IDS, LOCAL_IDS, WORK_ITEMS, Atom, Form, Poly, bit
from maplint.symbolic.solver import Point


class Participant(NamedTuple):
    """One of the two work-items of a conflict, and its access."""

    access: Access
    iterations: ConcreteIterations
    values: Substitution

    def poly(self, poly: Poly) -> Poly:
        return self.values.poly(self.iterations.poly(poly))

    def iteration(self, axis: Atom) -> int:
        return self.poly(Poly.of(axis)).constant


class Conflict(NamedTuple):
    first: Participant
    second: Participant
    timing: Timing | None  # None for two groups
    launch: Launch
    point: Point
    given: list[Atom]  # the arguments that the witness depends on
    conditions: tuple[Condition, ...] = ()
    selecting: tuple[Atom, ...] = ()  # the arguments that must have certain values for the race to happen
    proof: str = ""  # that some two work-items race, where the data decides which


def _axes(model: Model, timing: Timing | None) -> int:
    """The ids and loops in which the two work-items may differ."""
    everything = WORK_ITEMS | sum(map(bit, model.function.loops))
    return everything & ~(sum(map(bit, timing.together)) | GROUP_IDS) if timing else everything


def are_disjoint(model: Model, launches: Launches, accesses: Sequence[Access], timing: Timing | None) -> bool:
    """Decides the common case without the solver: the addresses are one affine function of the ids, plus constants."""
    launch = launches.typical
    moving, factors = launches.sized(launch).poly(accesses[0].address).part(_axes(model, timing)), []
    for each, count in launches.ids(launch):
        if timing is None or each.varies & LOCAL_IDS:
            factor, moving = moving.divide(each)
            factors.append((factor, count))
    if moving or any(factor.varies or not factor for factor, _ in factors) or any(a.size.terms for a in accesses):
        return False
    reach = max(a.address.constant + a.size.constant for a in accesses) - min(a.address.constant for a in accesses)
    for step, count in sorted((abs(factor.constant), count) for factor, count in factors if not factor.terms):
        if step < reach:
            return False
        reach += step * (count - 1)
    rows = [factor for factor, _ in factors if factor.terms]
    return len({frozenset(row.terms) for row in rows}) <= 1 and len({abs(row.content) for row in rows}) == len(rows)


class QueryCache:
    """The results that the queries about one kernel share."""

    def __init__(self, model: Model, uniformity: Uniformity, launches: Launches) -> None:
        self.model, self.uniformity, self.launches = model, uniformity, launches
        self.instances = cache(lambda axes: Instances(model.algebra, axes))
        inputs = Inputs(model)
        self.guards = cache(lambda axes, in_rows: DataGuards(model, inputs, axes, keeps_bounds=in_rows))
        self.search = cache(lambda launch, instances: WitnessSearch(launches, launch, instances))
        self.iterations = cache(lambda chosen, sized: ConcreteIterations(model, dict(chosen), sized))
        self.execution = cache(
            lambda access, code, guards: Execution(access, code, guards, self.instances(guards.moving))
        )
        self.address_overlap, self.in_bounds = cache(AddressOverlap.possible), cache(self._in_bounds)
        self.recurring, self.early = cache(self._recurring), cache(self._early)

    def _in_bounds(self, access: Access, gaps: Gaps) -> Formula:
        """That a work-item stays inside the arrays, and the rows, that it accesses."""
        limits = all_of(
            (self.model.domains.within_bounds(access), *self.launches.rows.limits(access, gaps))
        ).conjuncts()
        # The host makes an array long enough, and the data keeps its subscripts inside.
        return all_of(each for each in limits if all(map(depends_on_sizes_only, each.literals())))

    def _early(self, access: Access) -> list[dict[Loop, int]]:
        """The first two iterations of each loop, or the next two if the access is skipped in the first."""
        loops = self.recurring(access)
        late = {loop for loop in loops if self.skips_first(loop, access.value)}
        choices = concrete_iterations.early(loops, 2)
        return [{loop: at + (loop in late) for loop, at in each.items()} for each in choices]

    def skips_first(self, loop: Loop, value: Value) -> bool:
        """Whether the first iteration of a loop passes something by, in any launch."""
        way = self.model.domains.of(value.path, loop.body) if loop.holds(value) else TRUE
        return decide(self.model.evolution.unrolled(loop, 0).formula(way)) is FALSE

    def _recurring(self, access: Access) -> list[Loop]:
        return concrete_iterations.recurring(
            [access.address, *polys_of(self.model.domains.of(access.value.path, None))]
        )


class RaceQuery:
    """About two accesses. With a `timing` the work-items are of one group, and of different sub-groups if given."""

    def __init__(
        self, shared: QueryCache, both: tuple[Access, Access], timing: Timing | None, sub_group: int = 0
    ) -> None:
        self._cache, self._model, self._launches = shared, shared.model, shared.launches
        self._both, self._timing, self._sub_group = both, timing, sub_group
        self._evolution, self.instances = self._model.evolution, shared.instances(_axes(self._model, timing))
        self._guards = shared.guards(self.instances.moving, all(map(_walks_row, both)))

    def conflict(self, differing: Sequence[tuple[Poly, Poly]] = ()) -> Conflict | None:
        """Each pair in `differing` has a value of either work-item. If there are any, one pair must differ."""
        recurring = list(map(self._cache.recurring, self._both))
        if max(map(len, recurring)) > concrete_iterations.MAX_LOOPS:
            return None
        iterations = list(product(*map(self._cache.early, self._both)))
        found = self._launches.confirm(
            lambda launch: (self._attempt(launch, mine, theirs, differing) for mine, theirs in iterations)
        )
        if not found:
            return None
        conflict = found[0]._replace(selecting=tuple(self._selecting(found[0])))
        return conflict._replace(conditions=(*conflict.conditions, *self._needs(conflict), *found[1]))

    def _selecting(self, found: Conflict) -> list[Atom]:
        """The arguments that take an id out of the address, or that are tested alone on the way to an access."""
        tests = (self._model.domains.of(each.value.path, None) for each in self._both)
        switches = leaves(polys_of(*(each for test in tests for each in test.conjuncts() if not each.varies)))
        atoms = dict.fromkeys([*(found.given if self._ignored(found) & WORK_ITEMS else ()), *switches])
        return [atom for atom in atoms if arguments.is_argument(atom) and not atom.pointer and atom in found.point]

    def _ignored(self, found: Conflict) -> int:
        """The ids on which the address does not depend, once the witness's arguments are put in."""
        address = found.first.access.address
        given = self.instances.at({atom: found.point[atom] for atom in found.given if atom in found.point})
        return address.varies & ~given.poly(address).varies

    def _needs(self, found: Conflict) -> Iterator[Condition]:
        """The work-items that a witness needs, where nothing shows that they exist."""
        access = found.first.access
        if found.timing:
            is_argument = bool(access.base and arguments.is_argument(access.base))
            yield from self._launches.needs_neighbours(access.reference.type.space is Space.LOCAL, is_argument)
        ignored = self._ignored(found)
        for dimension in range(3):
            ids = {side.poly(self._evolution.query("group_id", dimension)).constant for side in found[:2]}
            if len(ids) > 1:
                yield from self._launches.needs_groups(dimension, max(ids) + 1, bool(ignored & 8 << dimension))
            elif len({side.poly(self._evolution.query("local_id", dimension)).constant for side in found[:2]}) > 1:
                yield from self._launches.needs_width(dimension)

    def _attempt(
        self, launch: Launch, mine: dict[Loop, int], theirs: dict[Loop, int], differing: Sequence[tuple[Poly, Poly]]
    ) -> Conflict | None:
        sides = self._sides(self._launches.sized(launch), mine, theirs)
        if sides is None:
            return None
        (first, second), instances = self._both, self.instances
        later, search = instances.second, self._cache.search(launch, instances)
        one, other = (self._cache.execution(*each, self._guards) for each in zip(self._both, sides, strict=True))
        addresses = self._cache.address_overlap(search, one.address - other.later_address, one.size, other.later_size)
        if not addresses or not one.may_run or not other.may_run:
            return None
        overlap, tested, runs = addresses.overlap, (one.tested, other.tested), (one.runs, other.runs)
        defined = all_of((one.defined, other.later_defined))
        if not addresses.may_happen(*runs, defined):
            return None
        extended = arguments.covering_groups(search, overlap, all_of(runs))
        inside = sides[0].formula(self._in_bounds[0]), sides[1].formula(self._in_bounds[1])
        parts = [overlap, runs[0], later.formula(runs[1]), search.pair(extended)]
        parts += [self._in_order(*sides), inside[0], later.formula(inside[1])]
        parts += (at_least_zero(Poly.of(atom)) for atom in search.parameters(*runs) if arguments.is_argument(atom))
        if differing:
            parts.append(any_of(compare("!=", sides[0].poly(a) - later.poly(sides[1].poly(b))) for a, b in differing))
        problem = instances.must(all_of(parts), depends_on_sizes_only)
        if problem is FALSE:
            return None
        may_meet = partial(addresses.is_in_range, all_of((runs[0], inside[0])), all_of((runs[1], inside[1])), extended)
        found = arguments.witness(search, problem, overlap, all_of(runs), defined, may_meet)
        if found is None:
            return None
        ends = Participant(first, sides[0], found.first), Participant(second, sides[1], found.second)
        sizes = () if self._timing else arguments.avoiding_group_sizes(search, problem, overlap, found.point)
        conflict = Conflict(*ends, self._timing, launch, found.point, search.parameters(overlap), self._unless(sizes))
        if runs == tested:
            return conflict
        if not self._guards.can_pass((tested[0], found.first), (tested[1], found.second)):
            return None
        needs = on_data.tests_passed(self._model, self._guards, self._both, tested, self._timing is not None)
        return conflict._replace(conditions=(*needs, *conflict.conditions))

    def _unless(self, group_sizes: Sequence[Atom]) -> tuple[Condition, ...]:
        if not group_sizes:
            return ()
        names = Names(self._evolution, [each.value for each in self._both])
        listed = " and ".join(f"`{names.text(Poly.of(atom))}`" for atom in group_sizes)
        verb = "are the sizes" if len(group_sizes) > 1 else "is the size"
        return (Condition(f"unless {listed} {verb} of a work-group", is_usual=False),)

    def _sides(
        self, sized: Substitution, mine: dict[Loop, int], theirs: dict[Loop, int]
    ) -> tuple[ConcreteIterations, ConcreteIterations] | None:
        """The two work-items in these iterations, or in those that the timing demands. None if it allows none."""
        timing, mine = self._timing or Timing(), dict(mine)
        if any(mine[loop] != theirs[loop] for loop in timing.together if loop in mine and loop in theirs):
            return None
        for loop in timing.last:
            if len(loop.exits) != 1 or loop.exit_origins[0]:  # it may be left in the middle of an iteration
                return None
            if self._evolution.trip_count(loop) is None:
                outer = self._cache.iterations(tuple(each for each in mine.items() if each[0] is not loop), sized)
                final = None if mine.get(loop) else concrete_iterations.last(self._model, loop, outer)
                if final is None:
                    return None
                mine[loop] = final
        return self._cache.iterations(tuple(mine.items()), sized), self._cache.iterations(tuple(theirs.items()), sized)

    def _in_order(self, first: ConcreteIterations, second: ConcreteIterations) -> Formula:
        """That the two are in the iterations, and the sub-groups, that no barrier separates."""
        evolution, timing, later = self._evolution, self._timing or Timing(), self.instances.second
        parts = [first.pinned, later.formula(second.pinned)]
        for loop in timing.first:
            calls = (each for each in self._model.effects_in(loop) if isinstance(each, CallSite))
            is_idle = second.chosen.get(loop) == 1 and all(self._cache.skips_first(loop, each) for each in calls)
            parts.append(is_zero(later.poly(Poly.of(evolution.axis(loop))) - is_idle))
        for loop in timing.last:
            if (trips := evolution.trip_count(loop)) is not None:
                parts.append(is_zero(Poly.of(evolution.axis(loop)) + 1 - first.poly(trips)))
        if timing.next_iteration:
            axis = Poly.of(evolution.axis(timing.next_iteration))
            parts.append(is_zero(later.poly(axis) - axis - 1))
        if self._sub_group:
            which = self._model.algebra.floor(evolution.query("local_id", 0), self._sub_group)
            parts.append(compare("!=", which - later.poly(which)))
        return all_of(parts)

    @cached_property
    def _in_bounds(self) -> list[Formula]:
        first, second = self._both
        gaps = gaps_in(first.address - second.address)
        if any(self._model.domains.of(each.value.path, None).varies & LOCAL_IDS for each in self._both):
            gaps = tuple(gap for gap in gaps if gap[0] or gap[1].terms)  # a test limits the ids, not the group's size
        return [self._cache.in_bounds(each, gaps) for each in self._both]


def _walks_row(access: Access) -> bool:
    """As `m[me * capacity + k]` does, where a loaded bound on `k` may keep it inside the row."""
    counts = any(atom.form is Form.AXIS for atom in access.address.atoms())
    has_rows = any(atom.varies & WORK_ITEMS for term in access.address.terms if len(term) > 1 for atom in term)
    return counts and has_rows and not isinstance(access, IndirectAccess)
