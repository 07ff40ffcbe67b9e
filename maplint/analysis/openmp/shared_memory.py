"""The arrays, static variables and other memory through which a loop's iterations break a pragma's promise."""

from collections.abc import Iterator
from functools import cached_property

from maplint.analysis import descriptions
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.memory import Conflict
from maplint.analysis.dependence.scalars import Role, tests_on
from maplint.analysis.model import mention
from maplint.analysis.openmp.benign_races import BenignRaces
from maplint.analysis.openmp.concurrency import Concurrency, way_to_any
from maplint.analysis.openmp.contracts import Contract, listed
from maplint.analysis.openmp.data_sharing import DataSharing
from maplint.analysis.openmp.fpga_registers import may_be_registers
from maplint.analysis.openmp.memory_clauses import MemoryClauses
from maplint.analysis.openmp.races_on_data import DataRace, RacesOnData
from maplint.facts import Cause, Dependence, Violation
from maplint.ir.nodes import Value
from maplint.symbolic.access import Access
from maplint.symbolic.formula import TRUE
from maplint.symbolic.loop_carried import Want
from maplint.symbolic.polynomial import bit

_EASY_COUNTERS = 3
_MAX_EFFORT = 2_500  # for one family, in easy questions
_ENOUGH = 24  # conflicts of one family: the worst is reported, and the rest are related places


class SharedMemory:
    def __init__(self, flow: LoopCarried, contract: Contract, sharing: DataSharing, concurrency: Concurrency) -> None:
        self._flow, self._model, self._outer = flow, flow.model, contract.loops[0]
        self._contract, self._sharing, self._concurrency = contract, sharing, concurrency
        self._benign = BenignRaces(flow, contract, sharing, concurrency)
        self._clauses = MemoryClauses(flow, contract, sharing, concurrency)
        self._on_data = RacesOnData(flow, contract, concurrency, self._benign)

    def violations(self) -> Iterator[tuple[object, Violation]]:
        for family in self._families():
            shared = list(filter(self._is_covered, family)) if any(each.writes for each in family) else []
            if shared and self._is_for_fpga and may_be_registers(self._model, shared):
                continue
            if broken := shared and (self._proven(shared) or self._possible(shared)):
                yield family[0].base, self._violation(broken, shared)
            elif shared and (found := self._on_data.find(shared)):
                yield family[0].base, self._data_violation(found, shared)

    @property
    def _is_for_fpga(self) -> bool:
        return self._model.function.opencl and self._contract.directive.words == ("ivdep",)

    @cached_property
    def _in_callees(self) -> list[Access]:
        return list(self._concurrency.synchronization.calls.accesses(self._flow.loop)) if self._contract.threads else []

    def _families(self) -> list[list[Access]]:
        families = {family[0].base or id(family): family for family in self._flow.conflicts.families}
        for access in self._in_callees:
            key = access.base or id(access)
            families[key] = sorted([*families.get(key, ()), access], key=lambda each: each.value.index)
        return list(families.values())

    def _is_covered(self, access: Access) -> bool:
        """Whether the contract covers an access."""
        contract, value = self._contract, access.value
        if contract.arrays and access.reference.variable not in contract.arrays:
            return False
        if (access.is_cell and not contract.scalars) or self._flow.conflicts.is_fresh(access):
            return False
        steered = self._by_own_counts and (
            value.address in self._by_own_counts or not self._by_own_counts.isdisjoint(tests_on(value.path, None))
        )
        return not steered and self._sharing.shares_memory(access)

    @cached_property
    def _by_own_counts(self) -> set[Value]:
        """The values that depend on a per-thread count, and so on how iterations are scheduled."""
        scalars, sharing = self._flow.scalars, self._sharing
        linear = listed(self._contract.directive, "linear")
        return scalars.following(
            phi
            for phi in (each.phi for each in scalars.all if each.role is not Role.PRIVATE)
            if self._contract.threads and phi.variable.name not in linear and not sharing.is_counter(phi.variable.name)
            if not sharing.shares(phi.variable, phi)
        )

    def _proven(self, family: list[Access]) -> list[Conflict]:
        broken, effort, apart = [], 0, self._concurrency.carried.plainly_apart
        for source, sink, ask in self._flow.conflicts.candidates([*family, *self._hoisted(family)]):
            if ask and not apart(source, sink) and not self._benign.allows(source, sink, family):
                effort += self._effort(source) * self._effort(sink)
                dependence = self._concurrency.of_accesses(source, sink, Want.WITNESS)
                conflict = Conflict(source, sink, dependence) if dependence and dependence.witness else None
                if conflict and self._benign.does_harm(conflict, family):
                    broken.append(conflict)
            if len(broken) == _ENOUGH or effort > _MAX_EFFORT:
                self._concurrency.carried.instances.gave_up |= not broken
                break
        return broken

    def _effort(self, access: Access) -> int:
        """The solver's cost for an access, which grows steeply with the number of counters in a product."""
        counters = access.address.varies & self._concurrency.carried.instances.moving
        return 0 if access.address.linear else 1 << max(0, counters.bit_count() - _EASY_COUNTERS)

    def _hoisted(self, family: list[Access]) -> Iterator[Access]:
        """For stores to one address in all the arms of a branch, one store hoisted above the branch."""
        stores: dict[object, list[Access]] = {}
        for access in family:
            bare = access.writes and not self._concurrency.synchronization.is_guarded(access.value)
            if bare and self._concurrency.changes(access) is TRUE:
                stores.setdefault((access.address, access.size), []).append(access)
        for alike in stores.values():
            way = way_to_any([each.value for each in alike])
            if not way.alternatives and all(each.value.path is not way for each in alike):
                chosen = max(alike, key=lambda each: (not self._benign.is_same_for_all(each), -each.value.index))
                yield Access(self._model.evolution, chosen.value.hoisted_to(way))

    def _possible(self, family: list[Access]) -> list[Conflict]:
        """A fixed address that is read, and written under a data-dependent test."""
        moving = self._concurrency.carried.instances.moving
        fixed = [each for each in family if not each.address.varies & (moving | bit(self._outer))]
        for store in (each for each in fixed if each.writes and not self._benign.is_same_for_all(each)):
            load = next((each for each in fixed if not each.writes and each.address == store.address), None)
            if not load or self._benign.allows(store, load, family) or self._sharing.may_be_per_thread(store):
                continue
            dependence = self._concurrency.of_accesses(store, store, Want.CHANCE)
            if dependence and not self._benign.stays_in_lane(conflict := Conflict(store, load, dependence), family):
                return [conflict]
        return []

    def _violation(self, broken: list[Conflict], family: list[Access]) -> Violation:
        conflicts, contract = self._flow.conflicts, self._contract
        worst = min(
            broken, key=lambda each: (each.kind != "RAW" or conflicts.is_rewritten(each.sink), each.kind == "WAR")
        )
        dependence = self._dependence(worst)
        others = tuple(mention(end.value) for each in broken for end in (each.sink, each.source))
        cause, fix = self._clauses.find(worst, broken, family)
        summarized = self._concurrency.synchronization.calls.summarized_stores
        if any(each in summarized or (each in self._in_callees and not each.writes) for each in family):
            fix = None  # a safe clause must not depend on a summary, which another build could change
            if cause is not Cause.GUARDS and worst.source in self._in_callees and self._flow.conflicts.is_scalar(worst):
                cause = Cause.IN_CALLEE
        return Violation(contract.directive, dependence, contract.threads, cause, fix, others)

    def _data_violation(self, race: DataRace, family: list[Access]) -> Violation:
        found = self._violation([race.conflict], family)
        if not race.clash:
            return found._replace(conditions=race.conditions)
        dependence = found.dependence._replace(witness=race.clash, distance=None)
        cause = Cause.GUARDS if found.cause is Cause.GUARDS else Cause.INDIRECT
        return found._replace(dependence=dependence, cause=cause, conditions=race.conditions)

    def _dependence(self, conflict: Conflict) -> Dependence:
        carried, reference = self._concurrency.carried, conflict.source.reference
        found = descriptions.dependence(self._model, carried, conflict)
        if reference.typed or reference.subscripted or not reference.variable or not found.witness:
            return found
        did, does = ("writes" if each.writes else "reads" for each in (conflict.source, conflict.sink))
        # A call such as `memcpy` touches a run of bytes, which no one subscript names.
        return found._replace(
            witness=descriptions.describe(self._model, carried, conflict.dependence, did, does, reference.variable)
        )
