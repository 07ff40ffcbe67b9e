"""Finds races: two threads or tasks access one address, one of them writes, and nothing orders them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache
from typing import NamedTuple

from maplint.analysis.model import mention
from maplint.analysis.openmp.regions import benign_races, cures, descriptions, hidden_state
from maplint.analysis.openmp.regions.conflicts import Conflict, ConflictQuery, family
from maplint.analysis.openmp.regions.constructs import FORKS, TASKS, Construct, around
from maplint.analysis.openmp.regions.interleavings import Interleaving, Team
from maplint.analysis.openmp.regions.ordering import Ordering
from maplint.analysis.openmp.regions.tasks import Tasks
from maplint.analysis.openmp.regions.team_model import TeamModel, is_private_in
from maplint.analysis.openmp.regions.witnesses import WitnessSearch
from maplint.facts import ThreadRace, Unchecked
from maplint.ir.instructions import MemoryAccess, Store
from maplint.ir.nodes import Value
from maplint.symbolic.access import Access
from maplint.symbolic.formula import FALSE

_MAX_QUERIES = 300  # of the solver, for one array
_MAX_PAIRS = 20_000


class Result(NamedTuple):
    races: list[ThreadRace]
    unchecked: list[Unchecked]


def check(model: TeamModel) -> Result:
    search, result = _Search(model), Result([], [])
    for fork in (each for each in model.forks if not around(each.start, *FORKS)):
        for accesses in search.families(fork):
            if found := search.surest(accesses):
                for condition in found.conditions:
                    search.ordering.ask_other_files(condition)
                cure = hidden_state.cure(found) or cures.cure(model, search.ordering, found, accesses)
                result.races.append(descriptions.describe(model, found, cure))
            elif search.query.gave_up:
                reason = "its accesses are too many or too complex to decide whether threads race on it"
                first = accesses[0]
                result.unchecked.append(Unchecked(f"`{first.reference.variable}`", mention(first.value).place, reason))
    for each in (each for each in model.constructs if each.kind == "metadirective" and not each.start.context.via):
        reason = "which directive it stands for is not known"
        result.unchecked.append(Unchecked("`#pragma omp metadirective`", each.directive.place, reason))
    return result


class _Search:
    def __init__(self, model: TeamModel) -> None:
        self._model, self.ordering, self._witnesses = model, Ordering(model), WitnessSearch(model)
        self.query = ConflictQuery(model, self.ordering, self._witnesses)
        self._tasks = Tasks(model, self.ordering)
        self._team = cache(lambda fork: Team(model, fork, self.ordering))

    def families(self, fork: Construct) -> Iterator[list[Access]]:
        """The accesses to each variable or array that is written in a fork, in the order of the text."""
        model, ordering, origin = self._model, self.ordering, self._model.evolution.aliases.origin
        calls = [each for each in fork.within(ordering.calls) if not ordering.waits(each)]
        in_callees = [*ordering.effects.accesses_of(calls), *hidden_state.accesses(model, ordering.effects, calls)]
        values = [each for each in fork.within(model.effects) if isinstance(each, MemoryAccess)]
        stores = [*(each for each in values if isinstance(each, Store)), *(a.value for a in in_callees if a.writes)]
        written = {origin(each.address).roots for each in stores}
        if not any(each.kind in (*FORKS, *TASKS) and fork.holds(each.start) for each in model.constructs):
            written = {roots for roots in written if not all(is_private_in(root, fork) for root in roots)}
        found = defaultdict[Hashable, dict[Hashable, Access]](dict)
        for access in (*(model.access(each) for each in values if origin(each.address).roots in written), *in_callees):
            if access.base and not access.reference.masked and not around(access.value, "metadirective"):
                found[family(access.base)][access.value] = access
        for members in found.values():
            if any(each.writes for each in members.values()):
                yield sorted(members.values(), key=lambda each: each.value.index)

    def surest(self, accesses: list[Access]) -> Conflict | None:
        """The first that needs no condition, or else the first of those that need only usual ones."""
        query, found = self.query, list[Conflict]()
        query.gave_up, limit = False, query.asked + _MAX_QUERIES
        for number, (one, other) in enumerate(_pairs(accesses)):
            if number > _MAX_PAIRS or query.asked > limit:
                query.gave_up = True
                break
            if not query.may_be_decided(one, other):
                continue
            for first, second in ((one, other), (other, one))[: 1 + (one is not other)]:
                for interleaving in self._interleavings(first.value, second.value):
                    if conflict := query.conflict(first, second, interleaving):
                        conflict = benign_races.judged(self._model, self.ordering, conflict, accesses)
                        if not conflict.conditions:
                            return conflict
                        found.append(conflict)
        return min(
            found, key=lambda each: (sum(not c.is_usual for c in each.conditions), len(each.conditions)), default=None
        )

    def _interleavings(self, first: Value, second: Value) -> Iterator[Interleaving]:
        """Those within a callee are found when that is checked."""
        for interleaving in self._tasks.interleavings(first, second):
            calls = interleaving.task.start.context.calls if interleaving.task else ()
            is_own = not calls or calls != second.context.calls[: len(calls)] or interleaving.next_iteration
            if is_own and self._witnesses.starts(interleaving.fork) is not FALSE:
                yield interleaving
        for fork in around(first, *FORKS):
            if fork.holds(second) and not fork.start.context.via and self._witnesses.starts(fork) is not FALSE:
                yield from self._team(fork).interleavings(first, second)


def _pairs(accesses: list[Access]) -> Iterator[tuple[Access, Access]]:
    """Ordered by the later access, which is paired with the nearest first, and with itself last."""
    writes: list[Access] = []
    for at, later in enumerate(accesses):
        for earlier in (*reversed(accesses[:at]), later) if later.writes else reversed(writes):
            is_fixed = not later.address.varies and earlier.address.terms == later.address.terms
            gap = earlier.address.constant - later.address.constant if is_fixed else None
            if not gap or earlier.size.terms or later.size.terms or -earlier.size.constant < gap < later.size.constant:
                yield earlier, later
        writes += [later] * later.writes
