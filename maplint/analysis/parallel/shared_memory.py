"""The arrays, static variables and other memory through which a loop's iterations break a pragma's promise."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from maplint.analysis import views
from maplint.analysis.dependence import Conflict
from maplint.analysis.flow import Flow
from maplint.analysis.model import mention
from maplint.analysis.parallel import remedies
from maplint.analysis.parallel.concurrency import Concurrency, way_to_any
from maplint.analysis.parallel.contracts import Contract, listed
from maplint.analysis.parallel.outputs import library_stores
from maplint.analysis.parallel.ownership import Ownership, is_named_in_callee
from maplint.analysis.parallel.remedies import Need
from maplint.analysis.scalars import Role, tests_on
from maplint.datatypes import Sort
from maplint.facts import Cause, Dependence, Remedy, Violation
from maplint.ir import paths
from maplint.ir.nodes import Effect, Loop, Op, Value, Variable
from maplint.symbolic.access import Access
from maplint.symbolic.poly import bit

_SMALL_COPY = 1 << 16  # bytes
_ENOUGH = 24  # conflicts of one family, to choose the worst from and to point at the rest


class SharedMemory:
    def __init__(self, flow: Flow, contract: Contract, ownership: Ownership, concurrency: Concurrency) -> None:
        self._flow, self._model, self._outer = flow, flow.model, contract.loops[0]
        self._contract, self._ownership, self._concurrency = contract, ownership, concurrency

    def violations(self) -> Iterator[tuple[object, Violation]]:
        for family in self._families():
            shared = list(filter(self._is_covered, family)) if any(each.writes for each in family) else []
            if broken := shared and (self._proven(shared) or self._possible(shared)):
                yield family[0].base, self._violation(broken, shared)

    def _families(self) -> list[list[Access]]:
        families = {family[0].base or id(family): family for family in self._flow.conflicts.families}
        for store in library_stores(self._model, self._flow.loop) if self._contract.threads else ():
            key = store.base or id(store)
            families[key] = sorted([*families.get(key, ()), store], key=lambda each: each.value.index)
        return list(families.values())

    def _is_covered(self, access: Access) -> bool:
        """Whether the contract speaks of an access."""
        contract, value = self._contract, access.value
        if contract.arrays and access.reference.variable not in contract.arrays:
            return False
        if (access.is_cell and not contract.scalars) or self._flow.conflicts.is_fresh(access):
            return False
        steered = self._by_own_counts and (
            value.args[1] in self._by_own_counts or not self._by_own_counts.isdisjoint(tests_on(value.path, None))
        )
        return not steered and self._ownership.shares_memory(access)

    @cached_property
    def _by_own_counts(self) -> set[Value]:
        """What follows from a count that each thread keeps for itself, and so from the iterations that it is dealt."""
        scalars, ownership = self._flow.scalars, self._ownership
        linear = listed(self._contract.directive, "linear")
        return scalars.following(
            phi
            for phi in (each.phi for each in scalars.all if each.role is not Role.PRIVATE)
            if self._contract.threads and phi.data.name not in linear and not ownership.is_counter(phi.data.name)
            if not ownership.shares(phi.data, phi)
        )

    def _proven(self, family: list[Access]) -> list[Conflict]:
        broken = []
        for source, sink, ask in self._flow.conflicts.candidates([*family, *self._on_every_way(family)]):
            if ask and not self._is_allowed(source, sink, family):
                meeting = self._concurrency.of_accesses(source, sink)
                if meeting and meeting.witness and not self._stays_in_lane(conflict := Conflict(source, sink, meeting)):
                    broken.append(conflict)
            if len(broken) == _ENOUGH:
                break
        return broken

    def _on_every_way(self, family: list[Access]) -> Iterator[Access]:
        """Stores that stand for those to one place in all the arms of a branch, whatever the branch tests."""
        stores: dict[object, list[Value]] = {}
        for access in family:
            if access.writes and not self._concurrency.exclusion.is_guarded(access.value):
                stores.setdefault((access.address, access.size), []).append(access.value)
        for alike in stores.values():
            way = way_to_any(alike)
            if not way.alternatives and all(each.path is not way for each in alike):
                standing = max(alike, key=lambda each: (not self._is_same_for_all(each), -each.index))
                yield Access(self._model.evolution, replace(standing, path=way))

    def _possible(self, family: list[Access]) -> list[Conflict]:
        """One place that is read, and written under a test of data."""
        moving = self._concurrency.carried.instances.moving
        fixed = [each for each in family if not each.address.varies & (moving | bit(self._outer))]
        for store in (each for each in fixed if each.writes and not self._is_same_for_all(each.value)):
            load = next((each for each in fixed if not each.writes and each.address == store.address), None)
            if not load or self._is_allowed(store, load, family) or self._ownership.may_be_per_thread(store):
                continue
            meeting = self._concurrency.of_accesses(store, store, prove=False)
            if meeting and not self._stays_in_lane(conflict := Conflict(store, load, meeting)):
                return [conflict]
        return []

    def _is_allowed(self, source: Access, sink: Access, family: list[Access]) -> bool:
        if self._contract.keeps_forward and source.value.index <= sink.value.index:
            return True
        if self._ownership.may_be_per_thread(sink) and not self._is_flow_between_elements(source, sink, family):
            return True
        return self._stores_one_value(source, sink, family)

    def _is_flow_between_elements(self, source: Access, sink: Access, family: list[Access]) -> bool:
        """As in `a[i] = a[i - 1]`, which no buffer of a thread's own would be used for, unlike `a[j] += x`."""
        load = sink if source.writes else source
        updated = any(each.writes and each.address == load.address for each in family)
        return not load.writes and not updated and bool(load.address.varies & bit(self._flow.loop))

    def _stores_one_value(self, source: Access, sink: Access, family: list[Access]) -> bool:
        """Whether it makes no difference which iteration's store is seen."""
        ends = source, sink
        if not all(self._is_same_for_all(each.value) for each in ends if each.writes):
            return False
        if not all(each.writes or self._flow.conflicts.is_rewritten(each) for each in ends):
            return False
        rivals = (each for each in family if each.writes and each.address in (source.address, sink.address))
        return len({self._model.evolution.poly(each.value.args[3]) for each in rivals}) == 1

    def _is_same_for_all(self, store: Value) -> bool:
        """Whether what a store leaves in each place is the same whichever iteration runs it."""
        varies, address = self._model.evolution.poly(store.args[3]).varies, self._model.access(store).address
        ours = self._concurrency.carried.instances.moving | sum(map(bit, self._contract.loops))
        inner = ours & sum(bit(each) for each in self._model.function.loops if each not in self._contract.loops)
        by_place = address.varies & inner if not address.varies & ours & ~inner else 0
        return not varies & ours & ~by_place

    def _stays_in_lane(self, conflict: Conflict) -> bool:
        """Whether it is of a scalar that a compiler keeps in a register for each lane."""
        return not self._contract.threads and conflict.sink.is_cell and self._flow.conflicts.is_harmless(conflict)

    def _violation(self, broken: list[Conflict], family: list[Access]) -> Violation:
        conflicts, contract = self._flow.conflicts, self._contract
        worst = min(
            broken, key=lambda each: (each.kind != "RAW" or conflicts.is_rewritten(each.sink), each.kind == "WAR")
        )
        dependence = self._dependence(worst)
        others = tuple(mention(end.value) for each in broken for end in (each.sink, each.source))
        operator = self._operator(family)
        cause = self._cause(worst, family, operator)
        remedy = self._remedy(worst.sink, family, cause, operator) or self._narrower(broken)
        return Violation(contract.directive, dependence, contract.threads, cause, remedy, others)

    def _dependence(self, conflict: Conflict) -> Dependence:
        carried, reference = self._concurrency.carried, conflict.source.reference
        found = views.dependence(self._model, carried, conflict)
        if reference.typed or not reference.variable or not found.witness:
            return found
        did, does = ("writes" if each.writes else "reads" for each in (conflict.source, conflict.sink))
        # A call such as `memcpy` touches a run of bytes, which no one subscript names.
        return found._replace(
            witness=views.describe(self._model, carried, conflict.meeting, did, does, reference.variable)
        )

    def _cause(self, conflict: Conflict, family: list[Access], operator: str | None) -> Cause:
        if any(self._concurrency.exclusion.is_guarded(each.value) for each in (conflict.source, conflict.sink)):
            return Cause.GUARDS
        variable, written = _variable_of(conflict.sink), self._is_scratch(family)
        if variable and variable.static and not self._can_be_listed(variable, family) and (written or operator):
            return Cause.HIDDEN_TOTAL if operator else Cause.HIDDEN_SCRATCH
        return Cause.TOTAL if operator else Cause.SCRATCH if written else Cause.ELEMENTS

    def _can_be_listed(self, variable: Variable, family: list[Access]) -> bool:
        """Whether a clause on the loop could name a variable, and would then cover all its uses."""
        declared, pragma = variable.origin.place, self._contract.directive.place
        inside = declared.path == pragma.path and pragma.line < declared.line
        return not inside and not any(is_named_in_callee(each.value, self._outer) for each in family)

    def _operator(self, family: list[Access]) -> str | None:
        """Of the reduction, if the loop does nothing with this memory but combine values into it."""
        for total in self._flow.totals:
            if set(total.accesses) == set(family):
                return total.operator
        loads, stores = family[::2], family[1::2]
        if len(loads) != len(stores):
            return None
        operators = {
            self._flow.scalars.reduction([load.value], store.value.args[3], store.value)
            if store.writes and not load.writes and load.address == store.address
            else None
            for load, store in zip(loads, stores, strict=True)
        }
        return operators.pop() if len(operators) == 1 else None

    def _is_scratch(self, family: list[Access]) -> bool:
        """Whether every iteration begins by writing the same places, and goes on to read them."""
        fixed = not any(each.address.varies & bit(self._outer) for each in family if each.writes)
        first = family[0]
        return fixed and first.writes and (first.is_variable or not all(each.writes for each in family))

    def _remedy(self, sink: Access, family: list[Access], cause: Cause, operator: str | None) -> Remedy | None:
        whole = sink.base.value if sink.base else None
        variable = whole.data if whole and whole.op in (Op.OBJECT, Op.PARAMETER) else None
        if variable is None or cause not in (Cause.TOTAL, Cause.SCRATCH):
            return None
        name = variable.name
        if not any(each.reference.variable == name and not each.value.context.via for each in family):
            return None
        if _variable_of(sink) and any(_is_taken_before(each.value.args[1], self._outer) for each in family):
            return None  # that pointer would still lead to the original
        if operator:
            need = self._reduction(sink, family, name, operator)
        else:
            need = self._copy(family, name) if _variable_of(sink) else None
        if need is None:
            return None
        need = need._replace(assumes=(*need.assumes, *self._hazards(variable, need)))
        return remedies.remedy(self._contract, self._ownership, variable, need)

    def _hazards(self, variable: Variable, need: Need) -> Iterator[str]:
        """What must hold before each iteration can work on a copy."""
        name, calls = variable.name, (each for each in self._flow.calls if each.op is Op.CALL)
        if (variable.static or need.section or self._is_lent(variable)) and any(
            call.data.effect is Effect.ANYTHING for call in calls
        ):
            yield f"the functions that the loop calls do not use `{name}`"
        if need.section and not variable.type.restrict:
            yield f"nothing else that the loop uses lies where `{name}` points"
        if (variable.type.size or 0) > _SMALL_COPY:
            yield f"each thread's stack has room for a copy of `{name}`"

    def _is_lent(self, variable: Variable) -> bool:
        """Whether its address is stored or passed on before the loop."""
        earlier = (each for each in self._model.effects if each.index < self._outer.first)
        given = (arg for each in earlier for arg in each.args[1 if each.op is Op.CALL else 3 :] if arg.type.element)
        bases = (atom.value for arg in given for atom in self._model.evolution.poly(arg).atoms())
        return any(base and base.op is Op.OBJECT and base.data is variable for base in bases)

    def _reduction(self, sink: Access, family: list[Access], name: str, operator: str) -> Need | None:
        first, scalars = next(each for each in family if not each.writes).value, self._flow.scalars
        if sink.reference.field or sink.reference.record or sink.reference.type.element:
            return None
        if _variable_of(sink):
            return remedies.reduction(scalars, first, name, operator)
        first_element = not any(each.offset for each in family)
        return remedies.reduction(scalars, first, name, operator, "[:1]") if first_element else None

    def _copy(self, family: list[Access], name: str) -> Need | None:
        first = family[0]
        kind = first.base.value.data.type if first.base and first.base.value else first.reference.type
        if kind.sort in (Sort.ARRAY, Sort.RECORD):
            if _reads_unwritten_part(family):
                rest = f"no iteration reads what another wrote to `{name}`"
                return Need("firstprivate", assumes=(rest, _not_needed_after(name)))
            whole = f"each iteration writes all that it reads of `{name}`"
            return Need("private", assumes=(whole, _not_needed_after(name)))
        if first.value.args[3].op is Op.CALL and first.reference.type is not kind:
            return None  # the call may read it, as `rand_r` does
        if paths.extends(self._contract.loops[-1].body, first.value.path):
            return remedies.last(self._model, self._contract)
        return Need("private", assumes=(_not_needed_after(name),))

    def _narrower(self, broken: list[Conflict]) -> Remedy | None:
        """The `safelen` that is true."""
        contract, distance = self._contract, min(each.meeting.distance for each in broken)
        takes = "simd" in contract.directive.words[1:] or contract.directive.words == ("ivdep",)
        if contract.threads or not takes or distance < 2 or len(contract.loops) > 1:
            return None
        return Remedy(f"safelen({distance})", None, None, enough=False)


def _variable_of(access: Access) -> Variable | None:
    whole = access.base.value if access.base else None
    return whole.data if whole and whole.op is Op.OBJECT else None


def _is_taken_before(address: Value, loop: Loop) -> bool:
    """Whether an address in a variable may come through a pointer that was set before the loop."""
    while address.op is not Op.OBJECT:
        named = Op.ASSIGN <= address.op <= Op.ALIGNED
        if not (address.op in (Op.OFFSET, Op.CAST) or (loop.holds(address) and (named or address.op is Op.CARRIED))):
            return True
        address = address.args[0]
    return False


def _reads_unwritten_part(family: list[Access]) -> bool:
    def span(access: Access) -> tuple[float, float]:
        low, high = access.offset.bounds()
        return low, high + access.size.bounds()[1]

    written = [span(each) for each in family if each.writes]
    read = (span(each) for each in family if not each.writes)
    return any(all(end <= low or high <= start for start, end in written) for low, high in read)


def _not_needed_after(name: str) -> str:
    return f"nothing needs what the loop leaves in `{name}`"
