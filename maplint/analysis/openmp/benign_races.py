"""The conflicts in memory that break no contract, or do no harm."""

from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.memory import Conflict
from maplint.analysis.openmp import privatization
from maplint.analysis.openmp.concurrency import Concurrency
from maplint.analysis.openmp.contracts import Contract
from maplint.analysis.openmp.data_sharing import DataSharing, variable_of
from maplint.symbolic.access import Access
from maplint.symbolic.formula import UNKNOWN
from maplint.symbolic.polynomial import THREAD, WORK_ITEMS, bit

_MIN_PLANE = 32  # iterations


class BenignRaces:
    def __init__(self, flow: LoopCarried, contract: Contract, sharing: DataSharing, concurrency: Concurrency) -> None:
        self._flow, self._model = flow, flow.model
        self._contract, self._sharing, self._concurrency = contract, sharing, concurrency
        self._exposed: dict[object, set[Access]] = {}

    def allows(self, source: Access, sink: Access, family: list[Access]) -> bool:
        """Whether a conflict between two accesses is allowed, in any two iterations."""
        if self._contract.keeps_forward and source.value.index <= sink.value.index:
            return True
        if self._sharing.may_be_per_thread(sink) and not self._is_flow_between_elements(source, sink, family):
            return True
        return self._stores_one_value(source, sink, family)

    def may_be_own(self, access: Access) -> bool:
        """Whether each thread may have its own array, as one that is passed to an orphaned loop."""
        return self._sharing.may_be_per_thread(access)

    def sets_flag(self, source: Access, sink: Access, family: list[Access]) -> bool:
        """As in `if (!*failed && a[i] < 0) *failed = 1`, where to miss another's store only repeats it."""
        stores = [each for each in family if each.writes]
        values = {self._model.evolution.poly(each.stored) for each in stores}
        is_fixed = source.address == sink.address and not source.address.varies & self._concurrency.axes
        return is_fixed and len(values) == 1 and all(map(self.is_same_for_all, stores))

    def _is_flow_between_elements(self, source: Access, sink: Access, family: list[Access]) -> bool:
        """As in `a[i] = a[i - 1]`. Unlike `a[j] += x`, that makes no sense in a per-thread buffer."""
        load = sink if source.writes else source
        updated = any(each.writes and each.address == load.address for each in family)
        return not load.writes and not updated and bool(load.address.varies & bit(self._flow.loop))

    def _stores_one_value(self, source: Access, sink: Access, family: list[Access]) -> bool:
        """Whether it makes no difference which iteration's store is seen."""
        ends = source, sink
        if not all(self.is_same_for_all(each) for each in ends if each.writes):
            return False
        store, other = ends if source.writes else ends[::-1]
        if not (other.writes or self._flow.conflicts.is_rewritten(other) or self._is_done_before(store, other)):
            return False
        stores = (each for each in family if each.writes and each.address in (source.address, sink.address))
        return len({self._model.evolution.poly(each.stored) for each in stores}) == 1

    def _is_done_before(self, store: Access, load: Access) -> bool:
        """Whether each iteration runs a store at all the same places, in an inner loop that ends before a load."""
        loops = self._contract.loops
        nests = (each for each in loops[-1].children if each.holds(store.value))
        if not any(each.end <= load.value.index for each in nests):
            return False
        runs = self._model.domains.of(store.value.path, loops[-1].body)
        differs = (runs.varies | store.address.varies | store.size.varies) & (sum(map(bit, loops)) | THREAD)
        return not differs and UNKNOWN not in runs.literals()

    def is_same_for_all(self, store: Access) -> bool:
        """Whether what a store leaves in each place is the same whichever iteration runs it."""
        varies, address = self._model.evolution.poly(store.stored).varies, store.address
        ours = self._concurrency.axes
        inner = ours & ~(WORK_ITEMS | THREAD | sum(map(bit, self._contract.loops)))
        by_place = address.varies & inner if not address.varies & ours & ~inner else 0
        return not varies & ours & ~by_place

    def does_harm(self, conflict: Conflict, family: list[Access]) -> bool:
        """For a proven conflict that `allows` has not accepted."""
        is_benign = self.stays_in_lane(conflict, family) or self._is_between_planes(conflict, family)
        return not is_benign and not self._is_silent_store(conflict)

    def stays_in_lane(self, conflict: Conflict, family: list[Access]) -> bool:
        """Whether a vector or pipeline pragma permits it, because it is in a scalar or a temporary."""
        if self._contract.threads:
            return False
        variable, base = variable_of(conflict.sink), conflict.sink.base
        has_fixed_places = variable and not variable.static and not any(each.offset.terms for each in family)
        if self._flow.conflicts.is_privatizable(conflict) and (conflict.sink.is_cell or has_fixed_places):
            return True
        if variable is None:
            return False
        if base not in self._exposed:
            self._exposed[base] = privatization.exposed(self._model, self._contract.loops, variable, family)
        ends = conflict.source.value.index, conflict.sink.value.index  # one may be a hoisted copy
        return not any(each.value.index in ends for each in self._exposed[base])

    def _is_between_planes(self, conflict: Conflict, family: list[Access]) -> bool:
        """In a loop of unknown length that stores to `a[i]` and `a[i + 64]`, `i` is taken to stay below 64."""
        ends = conflict.source.address, conflict.sink.address
        trips = self._model.evolution.trip_count(self._flow.loop)
        if conflict.dependence.distance < _MIN_PLANE or ends[0].terms != ends[1].terms or (trips and not trips.terms):
            return False
        return {each.address for each in family if each.writes}.issuperset(ends)

    def _is_silent_store(self, conflict: Conflict) -> bool:
        """Whether the store leaves a fixed place as it was, as the first iteration of `a[i] = a[0] + i * step` does."""
        store, load = (conflict.source, conflict.sink) if conflict.source.writes else (conflict.sink, conflict.source)
        carried, point, poly = self._concurrency.carried, conflict.dependence.witness, self._model.evolution.poly
        if not point or load.writes or load.address.varies & carried.instances.moving:
            return False
        iteration = point[carried.axis if store is conflict.source else carried.later]
        then = carried.instances.at({carried.axis: iteration})
        moves = bool(store.address.varies & bit(carried.loop))
        return moves and then.poly(poly(store.stored)) == then.poly(poly(load.value))
