"""Two work-items that touch one address, one of them writing, with nothing to order them.

This is the question that loops ask, with two work-items in place of two iterations. Only a witness counts.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import islice, product
from math import prod

from maplint.analysis import pairs, views, witnesses
from maplint.analysis.intervals import Intervals, Timing
from maplint.analysis.launch import Launch, Launches
from maplint.analysis.model import Model, mention
from maplint.analysis.naming import Names
from maplint.analysis.witnesses import Witness, polys_of
from maplint.datatypes import Space
from maplint.facts import Race
from maplint.ir.nodes import Loop, Op
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import FALSE, Formula, all_of, decide, is_zero
from maplint.symbolic.meeting import Instances
from maplint.symbolic.poly import GROUP_IDS, LOCAL_IDS, WORK_ITEMS, Atom, Form, Poly, bit

_MOST_QUESTIONS = 400  # of the solver, for one array
_MOST_UNROLLED = 2


def races(model: Model, launches: Launches) -> Iterator[Race]:
    families = defaultdict[Hashable, list[Access]](list)
    stores = [
        value
        for value in model.effects
        if value.op is Op.STORE and value.data.type.space in (Space.GLOBAL, Space.LOCAL)
    ]
    origin = model.evolution.aliases.origin
    written = {origin(store.args[1]).roots for store in stores}
    for value in model.effects:
        if value.op <= Op.STORE and value.index < model.function.reachable and origin(value.args[1]).roots in written:
            access = model.access(value)
            if access.base and not access.base.varies:
                families[access.base].append(access)
    intervals = {space: Intervals(model, space) for space in (Space.LOCAL, Space.GLOBAL)}
    for family in families.values():
        spaces = [each.reference.type.space for each in family if each.reference.type.space in intervals]
        if spaces and any(access.writes for access in family):
            yield from _Array(model, launches, family, spaces[0], intervals[spaces[0]]).races()


class _Array:
    def __init__(
        self, model: Model, launches: Launches, family: list[Access], space: Space, intervals: Intervals
    ) -> None:
        self._model, self._launches, self._space, self._intervals = model, launches, space, intervals
        self._evolution, self._family = model.evolution, family
        self._every_loop = sum(map(bit, model.function.loops))
        self._anyone = Instances(model.algebra, WORK_ITEMS | self._every_loop)
        self._asked: dict[Hashable, Witness | None] = {}

    def races(self) -> Iterator[Race]:
        """One for each statement that races with an earlier access."""
        reported: set[object] = set()
        for first, second, timing in self._candidates():
            if len(self._asked) > _MOST_QUESTIONS:
                return
            later, earlier = (
                (first, second) if timing is None and first.value.index > second.value.index else (second, first)
            )
            origins = [each.value.origin for each in (first, second) if each.writes]
            if reported.isdisjoint(origins) and (found := self._witness(first, second, timing)):
                reported.update(origins)
                yield self._race(first, second, found, timing, later, earlier)

    def _candidates(self) -> Iterator[tuple[Access, Access, Timing | None]]:
        """The pairs that one group could race on, each with how; then those for two groups, with None."""
        family = [each for each in self._family if self._may_be_known(each)]
        stretches = defaultdict[int, list[Access]](list)
        for access in family:
            stretches[self._intervals.number(access.value)].append(access)
        looping = [access for access in family if self._intervals.fenced(access.value)]
        edges = [each for each in looping if len(stretches) < 8 or self._at_edge(each)]
        near = [family] if len(stretches) < 8 else [*stretches.values(), edges]
        for members in near:
            for first, second in self._pairs(members):
                yield from ((first, second, timing) for timing in self._intervals.timings(first.value, second.value))
        if self._space is Space.GLOBAL:
            yield from ((a, b, None) for a, b in self._pairs(family) if a.value.index <= b.value.index)

    def _at_edge(self, access: Access) -> bool:
        values, number = self._model.function.values, self._intervals.number
        loops = self._intervals.fenced(access.value)
        return any(number(access.value) in (number(values[loop.first]), number(values[loop.end - 1])) for loop in loops)

    @staticmethod
    def _pairs(members: list[Access]) -> Iterator[pairs.Pair]:
        if pairs.count_conflicts(members) > pairs.MOST_PAIRS:
            members = list({(each.address, each.writes, each.value.path): each for each in members[::-1]}.values())[
                ::-1
            ]
        found = islice(pairs.conflicting(members, members), pairs.MOST_PAIRS)
        return (
            pair
            for pair in sorted(found, key=lambda pair: pair[0].writes and pair[1].writes)
            if not all(each.reference.atomic for each in pair)
        )

    def _may_be_known(self, access: Access) -> bool:
        atoms = leaves([access.address])
        return not access.reference.masked and not any(
            each.form in (Form.LOAD, Form.OPAQUE) and each.varies & LOCAL_IDS for each in atoms
        )

    def _witness(self, first: Access, second: Access, timing: Timing | None) -> Witness | None:
        if self._is_own(first, second, timing):
            return None
        key = first.address, first.size, first.value.path, second.address, second.size, second.value.path, timing
        if key not in self._asked:
            self._asked[key] = self._search(first, second, timing)
        found = self._asked[key]
        return found if found and not self._is_benign(first, second, found) else None

    def _is_own(self, first: Access, second: Access, timing: Timing | None) -> bool:
        """The common case, told without the solver: both use one address, which is row and column of the ids."""
        if first.address.terms != second.address.terms or not self._launches.plausible:
            return not self._launches.plausible
        launch = self._launches.plausible[0]
        moving = self._launches.sized(launch).poly(first.address).part(self._anyone.moving)
        factors = []
        for each, count in self._launches.ids(launch):
            if timing is None or each.varies & LOCAL_IDS:
                factor, moving = moving.divide(each)
                factors.append((factor, count))
        lockstep = sum(map(bit, timing.together)) | GROUP_IDS if timing else 0
        if moving.varies & ~lockstep or any(factor.varies or not factor for factor, _ in factors):
            return False
        spread = abs(first.address.constant - second.address.constant)
        reach = spread + max(first.size.constant, second.size.constant)
        for size, count in sorted((abs(factor.constant), count) for factor, count in factors if not factor.terms):
            if size < reach:
                return False
            reach += size * (count - 1)
        pitches = [factor for factor, _ in factors if factor.terms]
        return (
            len({frozenset(pitch.terms) for pitch in pitches}) <= 1
            and len({abs(each.content) for each in pitches}) == len(pitches)
            and not first.size.terms
        )

    def _search(self, first: Access, second: Access, timing: Timing | None) -> Witness | None:
        sides = [
            self._runs(first, timing.last if timing else (), ()),
            self._runs(second, (), timing.first if timing else ()),
        ]
        loops = [
            witnesses.recurring(leaves([each.address, *polys_of(runs)]))
            for each, runs in zip((first, second), sides, strict=True)
        ]
        if max(map(len, loops)) > _MOST_UNROLLED:
            return None
        for rounds in self._rounds(loops, timing):
            found = []
            for launch in self._launches.plausible:
                found.append(self._attempt((first, second), sides, rounds, timing, launch))
                if not found[-1]:
                    break
            if all(found):
                return found[0]
        return None

    def _runs(self, access: Access, last: tuple[Loop, ...], first: tuple[Loop, ...]) -> Formula:
        domains, evolution = self._model.domains, self._evolution
        parts = [domains.of(access.value.path, None), domains.within_bounds(access)]
        parts += [is_zero(Poly.of(evolution.axis(loop))) for loop in first]
        for loop in last:
            trips = evolution.trip_count(loop)
            parts.append(FALSE if trips is None else is_zero(Poly.of(evolution.axis(loop)) + 1 - trips))
        return all_of(parts)

    @staticmethod
    def _rounds(loops: list[list[Loop]], timing: Timing | None) -> Iterator[list[dict[Loop, int]]]:
        """The first iterations of the loops with recurrences, for each of the two, as far as the timing allows."""
        for numbers in product((0, 1), repeat=len(loops[0]) + len(loops[1])):
            mine = dict(zip(loops[0], numbers, strict=False))
            theirs = dict(zip(loops[1], numbers[len(mine) :], strict=True))
            if not timing or all(
                mine[each] == theirs[each] for each in timing.together if each in mine and each in theirs
            ):
                yield [mine, theirs]

    def _attempt(
        self,
        both: pairs.Pair,
        sides: list[Formula],
        rounds: list[dict[Loop, int]],
        timing: Timing | None,
        launch: Launch,
    ) -> Witness | None:
        evolution, sized = self._evolution, self._launches.sized(launch)
        together = sum(map(bit, timing.together)) | GROUP_IDS if timing else 0
        instances = Instances(self._model.algebra, self._anyone.moving & ~together)
        addresses, runs = [], []
        for access, side, fixed in zip(both, sides, rounds, strict=True):
            address, pinned = access.address, []
            for loop, iteration in sorted(fixed.items(), key=lambda each: -each[0].number):
                unrolled = evolution.unrolled(loop, iteration)
                address, side = unrolled.poly(address), unrolled.formula(side)
                pinned.append(is_zero(Poly.of(evolution.axis(loop)) - iteration))
            addresses.append(sized.poly(address))
            runs.append(all_of((sized.formula(side), *pinned)))
        later = instances.second
        meeting = decide(
            instances.overlap(addresses[0], both[0].size, later.poly(addresses[1]), later.poly(both[1].size))
        )
        parts = [runs[0], later.formula(runs[1]), witnesses.pair(self._launches, launch, instances, timing is not None)]
        if timing and timing.next_round:
            axis = Poly.of(evolution.axis(timing.next_round))
            parts.append(is_zero(later.poly(axis) - axis - 1))
        problem = instances.must(all_of((meeting, *parts)), _rests_on_sizes)
        if problem is FALSE:
            return None
        found = witnesses.search(self._model, self._launches, launch, instances, problem, meeting)
        return found and _with_rounds(self._model, found, rounds, sized)

    def _is_benign(self, first: Access, second: Access, found: Witness) -> bool:
        """Whether all that the two store there is one and the same value, which was not read from there."""
        poly = self._evolution.poly
        stores = [each for each in (first, second) if each.writes]
        stored = [poly(each.value.args[3]) for each in stores]
        atoms = leaves(stored)
        if any(each.form is Form.LOAD and each.args[0] in (first.address, second.address) for each in atoms):
            return False
        if any(each.value and each.value.op is Op.LOAD and each.form is Form.OPAQUE for each in atoms):
            return False
        if len(stores) == 1:  # the reader must have stored it too
            reader, store = (found.second, first) if first.writes else (found.first, second)
            runs = reader.formula(self._model.domains.of(store.value.path, None))
            if runs is FALSE or reader.poly(first.address) != reader.poly(second.address) or second.writes:
                return False
        ids = sum(
            each.varies
            for each, _ in self._launches.ids(found.launch)
            if found.first.poly(each) != found.second.poly(each)
        )
        mine, theirs = found.first.poly(stored[0]), found.second.poly(stored[-1])
        return mine == theirs and not any(each.varies & ids for each in leaves([mine]))

    def _race(
        self, first: Access, second: Access, found: Witness, timing: Timing | None, later: Access, earlier: Access
    ) -> Race:
        who = [self._launches.name(found.launch, values) for values in (found.first, found.second)]
        verbs = ["writes" if each.writes else "reads" for each in (first, second)]
        element = views.element_with(self._model, first, found.first)
        names = Names(self._evolution, [first.value, second.value])
        given = [f"`{names.atom(atom)} = {found.point[atom]}`" for atom in found.given if atom in found.point]
        given += [f"groups of {prod(found.launch.local)}"] if timing is None and not self._launches.stated else []
        witness = f"work-item {who[0]} {verbs[0]} `{element}`, and work-item {who[1]} {verbs[1]} it"
        witness += " in the next iteration" * bool(timing and timing.next_round) + f" (with {', '.join(given)})" * bool(
            given
        )
        between = self._model.function.values[first.value.index : second.value.index]
        wrong = next(
            (
                each
                for each in between
                if timing and each.op is Op.COLLECTIVE and each.data.name.endswith("barrier") and each.data.whole_group
            ),
            None,
        )
        same = earlier.value.context.statement is later.value.context.statement
        updates = same and first.address == second.address and first.writes != second.writes
        return Race(
            mention(later.value),
            mention(earlier.value),
            later.reference.variable,
            self._space,
            witness,
            across_groups=timing is None,
            wraps=bool(timing and timing.next_round),
            update=updates,
            both_write=first.writes and second.writes,
            one_statement=same,
            atomic=any(each.reference.atomic for each in (first, second)),
            unfenced=mention(wrong) if wrong and self._space not in wrong.data.fences else None,
        )


def _rests_on_sizes(literal: Formula) -> bool:
    return all(atom.form is not Form.LOAD and atom.form is not Form.OPAQUE for atom in leaves([literal.poly]))


def _with_rounds(model: Model, found: Witness, rounds: list[dict[Loop, int]], sized: Substitution) -> Witness:
    """A witness whose substitutions also know the launch's sizes, and the recurrences that were worked out."""

    def complete(values: Substitution, fixed: dict[Loop, int]) -> Substitution:
        def choose(atom: Atom) -> Poly | None:
            poly = Poly.of(atom)
            if atom.form is Form.RECURRENCE and atom.data.loop in fixed:
                return result.poly(model.evolution.unrolled(atom.data.loop, fixed[atom.data.loop]).poly(poly))
            return values.poly(sized.poly(poly)) if atom.form <= Form.SYMBOL else None

        result = Substitution(model.algebra, choose)
        return result

    return replace(found, first=complete(found.first, rounds[0]), second=complete(found.second, rounds[1]))
