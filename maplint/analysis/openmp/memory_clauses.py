"""Classifies a conflict in memory, and finds the clause that would fix it."""

from collections.abc import Iterator

from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.memory import Conflict
from maplint.analysis.openmp import clause_fixes
from maplint.analysis.openmp.clause_fixes import NeededClause
from maplint.analysis.openmp.concurrency import Concurrency
from maplint.analysis.openmp.contracts import Contract
from maplint.analysis.openmp.data_sharing import DataSharing, is_named_in_callee, variable_of
from maplint.datatypes import Sort
from maplint.facts import Cause, ClauseFix
from maplint.ir import paths
from maplint.ir.instructions import Call, Copy, HeaderPhi, ObjectAddress, Parameter, Store, derivation
from maplint.ir.nodes import Effect, Loop, Value, Variable
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import bit

_SMALL_COPY = 1 << 16  # bytes


class MemoryClauses:
    def __init__(self, flow: LoopCarried, contract: Contract, sharing: DataSharing, concurrency: Concurrency) -> None:
        self._flow, self._model, self._outer = flow, flow.model, contract.loops[0]
        self._contract, self._sharing, self._concurrency = contract, sharing, concurrency

    def find(self, worst: Conflict, broken: list[Conflict], family: list[Access]) -> tuple[Cause, ClauseFix | None]:
        operator = combining_operator(self._flow, family)
        cause = self._cause(worst, family, operator)
        return cause, self._clause_fix(worst.sink, family, cause, operator) or self._safelen(broken)

    def _cause(self, conflict: Conflict, family: list[Access], operator: str | None) -> Cause:
        if any(self._concurrency.synchronization.is_guarded(each.value) for each in (conflict.source, conflict.sink)):
            return Cause.GUARDS
        variable, written = variable_of(conflict.sink), self._is_scratch(family)
        if variable and variable.static and not self._can_be_listed(variable, family) and (written or operator):
            return Cause.HIDDEN_REDUCTION if operator else Cause.HIDDEN_SCRATCH
        return Cause.REDUCTION if operator else Cause.SCRATCH if written else Cause.ELEMENTS

    def _can_be_listed(self, variable: Variable, family: list[Access]) -> bool:
        """Whether a clause on the loop could name a variable, and would then cover all its uses."""
        declared, pragma = variable.origin.place, self._contract.directive.place
        inside = declared.path == pragma.path and pragma.line < declared.line
        return not inside and not any(is_named_in_callee(each.value, self._outer) for each in family)

    def _is_scratch(self, family: list[Access]) -> bool:
        """Whether every iteration begins by writing the same places, and goes on to read them."""
        fixed = not any(each.address.varies & bit(self._outer) for each in family if each.writes)
        first = family[0]
        return fixed and first.writes and (first.is_variable or not all(each.writes for each in family))

    def _clause_fix(self, sink: Access, family: list[Access], cause: Cause, operator: str | None) -> ClauseFix | None:
        whole = sink.base_value
        variable = whole.variable if isinstance(whole, (ObjectAddress, Parameter)) else None
        if variable is None or cause not in (Cause.REDUCTION, Cause.SCRATCH):
            return None
        name = variable.name
        if not any(each.reference.variable == name and not each.value.context.via for each in family):
            return None
        if variable_of(sink) and any(_is_taken_before(each.value.address, self._outer) for each in family):
            return None  # that pointer would still lead to the original
        if variable.static and self._concurrency.synchronization.calls.uses(self._outer, variable):
            return None  # the callee would still use the original
        if operator:
            need = self._reduction(sink, family, name, operator)
        else:
            need = self._copy(family, name) if variable_of(sink) else None
        if need is None:
            return None
        need = need._replace(assumes=(*need.assumes, *self._hazards(variable, need)))
        return clause_fixes.find(self._model, self._contract, self._sharing, variable, need)

    def _hazards(self, variable: Variable, need: NeededClause) -> Iterator[str]:
        """What must hold before each iteration can work on a copy."""
        name, calls = variable.name, (each for each in self._flow.calls if isinstance(each, Call))
        if (variable.static or need.section or self._has_escaped(variable)) and any(
            call.callee.effect is Effect.ANYTHING for call in calls
        ):
            yield f"the functions that the loop calls do not use `{name}`"
        if need.section and not variable.type.restrict:
            yield f"nothing else that the loop uses lies where `{name}` points"
        if (variable.type.size or 0) > _SMALL_COPY:
            yield f"each thread's stack has room for a copy of `{name}`"

    def _has_escaped(self, variable: Variable) -> bool:
        """Whether its address is stored or passed on before the loop."""
        earlier = (each for each in self._model.effects if each.index < self._outer.first)
        given = (
            arg
            for each in earlier
            for arg in (each.arguments if isinstance(each, Call) else [each.value] if isinstance(each, Store) else ())
            if arg.type.element
        )
        bases = (atom.value for arg in given for atom in self._model.evolution.poly(arg).atoms())
        return any(isinstance(base, ObjectAddress) and base.variable is variable for base in bases)

    def _reduction(self, sink: Access, family: list[Access], name: str, operator: str) -> NeededClause | None:
        first, scalars = next(each for each in family if not each.writes).value, self._flow.scalars
        if sink.reference.field or sink.reference.record or sink.reference.type.element:
            return None
        if variable_of(sink):
            return clause_fixes.reduction(scalars, first, name, operator)
        first_element = not any(each.offset for each in family)
        return clause_fixes.reduction(scalars, first, name, operator, "[:1]") if first_element else None

    def _copy(self, family: list[Access], name: str) -> NeededClause | None:
        first, variable = family[0], variable_of(family[0])
        kind = variable.type if variable else first.reference.type
        if kind.sort in (Sort.ARRAY, Sort.RECORD):
            if _reads_unwritten_part(family):
                rest = f"no iteration reads what another wrote to `{name}`"
                return NeededClause("firstprivate", assumes=(rest, _not_needed_after(name)))
            whole = f"each iteration writes all that it reads of `{name}`"
            return NeededClause("private", assumes=(whole, _not_needed_after(name)))
        if isinstance(first.stored, Call) and first.reference.type is not kind:
            return None  # the call may read it, as `rand_r` does
        if paths.extends(self._contract.loops[-1].body, first.value.path):
            return clause_fixes.last(self._model, self._contract)
        return NeededClause("private", assumes=(_not_needed_after(name),))

    def _safelen(self, broken: list[Conflict]) -> ClauseFix | None:
        """The largest `safelen` that is correct."""
        contract, distance = self._contract, min(each.dependence.distance for each in broken)
        takes = "simd" in contract.directive.words[1:] or contract.directive.words == ("ivdep",)
        if contract.threads or not takes or distance < 2 or len(contract.loops) > 1:
            return None
        return ClauseFix(f"safelen({distance})", None, None, enough=False)


def combining_operator(flow: LoopCarried, family: list[Access]) -> str | None:
    """The reduction operator, if the loop only combines values into this memory."""
    for reduction in flow.reductions:
        if set(reduction.accesses) == set(family):
            return reduction.operator
    loads, stores = family[::2], family[1::2]
    if len(loads) != len(stores):
        return None
    operators = {
        flow.scalars.reduction([load.value], store.stored, store.value)
        if store.writes and not load.writes and load.address == store.address
        else None
        for load, store in zip(loads, stores, strict=True)
    }
    return operators.pop() if len(operators) == 1 else None


def _is_taken_before(address: Value, loop: Loop) -> bool:
    """Whether an address in a variable may come through a pointer that was set before the loop."""
    *steps, root = derivation(address)
    variables = (each for each in steps if isinstance(each, (Copy, HeaderPhi)))
    return not isinstance(root, ObjectAddress) or not all(map(loop.holds, variables))


def _reads_unwritten_part(family: list[Access]) -> bool:
    def span(access: Access) -> tuple[float, float]:
        low, high = access.offset.bounds()
        return low, high + access.size.bounds()[1]

    written = [span(each) for each in family if each.writes]
    read = (span(each) for each in family if not each.writes)
    return any(all(end <= low or high <= start for start, end in written) for low, high in read)


def _not_needed_after(name: str) -> str:
    return f"nothing needs what the loop leaves in `{name}`"
