"""The local variables that a loop's iterations share, or that a clause gives the wrong kind of copy."""

from collections.abc import Iterator
from itertools import product
from typing import TypeVar

from maplint.analysis import descriptions
from maplint.analysis.bounds.overruns import computed_from
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.scalars import Role, Scalar, tests_on
from maplint.analysis.liveness import is_read_after
from maplint.analysis.model import mention
from maplint.analysis.openmp import clause_fixes
from maplint.analysis.openmp.clause_fixes import NeededClause
from maplint.analysis.openmp.concurrency import Concurrency, way_to_any
from maplint.analysis.openmp.contracts import Contract, listed
from maplint.analysis.openmp.data_sharing import DataSharing
from maplint.facts import Cause, Certainty, Dependence, DependenceKind, Mention, Violation
from maplint.ir import paths
from maplint.ir.instructions import (
    Assign,
    Binary,
    Cast,
    HeaderPhi,
    Join,
    Load,
    PointerAdd,
    PureCall,
    Store,
    Undefined,
    VariablePhi,
    strip_copies,
)
from maplint.ir.nodes import Value
from maplint.symbolic.loop_carried import Want
from maplint.symbolic.polynomial import THREAD, bit
from maplint.traversal import reachable

_V = TypeVar("_V", bound=Value)
_MAX_TRIED = 6  # of a variable's assignments, and of its uses
_COMPUTING = (Binary, PointerAdd, Cast, PureCall, Load, Store)


class SharedVariables:
    def __init__(self, flow: LoopCarried, contract: Contract, sharing: DataSharing, concurrency: Concurrency) -> None:
        self._flow, self._model, self._scalars = flow, flow.model, flow.scalars
        self._contract, self._sharing, self._concurrency = contract, sharing, concurrency

    def violations(self) -> Iterator[tuple[object, Violation]]:
        for scalar in self._scalars.all if self._contract.scalars else ():
            if violation := self._shared(scalar) or self._wrongly_listed(scalar):
                yield scalar.phi.variable, violation

    def _shared(self, scalar: Scalar) -> Violation | None:
        variable, synchronization = scalar.phi.variable, self._concurrency.synchronization
        writes = [each for each in self._scalars.assignments(scalar.phi) if self._sharing.shares(variable, each)]
        if not writes:
            return None
        if scalar.role is Role.PRIVATE and (self._sharing.copies_temporary(variable) or self._is_constant(writes)):
            return None
        uses = [each for each in self._uses(scalar.phi) if self._sharing.shares(variable, each)]
        uses = [each for each in uses if not synchronization.is_copy_out(each)]  # which reads `x` atomically
        found = self._proven(scalar, writes, uses) or self._possible(scalar, writes, uses)
        if found is None:
            return None
        if all(map(synchronization.is_guarded, writes)):
            return Violation(self._contract.directive, found, self._contract.threads, Cause.GUARDS, None, ())
        violation = self._violation(scalar, found, Cause.VARIABLE)
        is_search = not found.witness and not uses  # `lastprivate` would lose what an earlier iteration found
        return violation._replace(fix=None) if is_search else violation

    def _is_constant(self, writes: list[Assign]) -> bool:
        """Whether all the iterations store one and the same value."""
        values = {self._model.evolution.poly(write) for write in writes}
        return len(values) == 1 and not values.pop().varies & self._concurrency.axes

    def _reads(self, phi: VariablePhi) -> dict[Value, list[Mention]]:
        """The values of the variable that the source reads, each with the known places of those reads."""
        assigned = phi, *self._scalars.assignments(phi)
        found: dict[Value, list[Mention]] = {value: [] for value in assigned}
        held = reachable(assigned, lambda value: self._users(value, Join))
        for read in self._model.reads(self._flow.loop):
            if read.value in held and read.origin.text == phi.variable.name:
                found.setdefault(read.value, []).append(Mention(read.origin.place, phi.variable.name))
        return found

    def _users(self, value: Value, *kinds: type[_V]) -> list[_V]:
        return [user for user in self._scalars.users.get(value, ()) if isinstance(user, kinds)]

    def _uses(self, phi: VariablePhi) -> list[Value]:
        users = (user for value in self._reads(phi) for user in self._scalars.users.get(value, ()))
        return sorted({user for user in users if not isinstance(user, Join)}, key=lambda user: user.index)

    def _proven(self, scalar: Scalar, writes: list[Assign], uses: list[Value]) -> Dependence | None:
        carried = self._flow.through_variables.get(scalar.phi) if scalar.role is Role.CARRIED else None
        verb = "writes" if scalar.role is Role.PRIVATE else "updates"
        tried = [*writes[:_MAX_TRIED], *self._hoisted(writes)]
        pairs = [(write, write, verb, verb) for write in tried]
        if self._contract.threads:
            pairs += [(one, other, verb, verb) for one in tried for other in tried if one is not other]
            pairs += [(write, use, "writes", "reads") for write in tried for use in uses[:_MAX_TRIED]]
            pairs += [(use, write, "reads", "writes") for write in tried for use in uses[:_MAX_TRIED]]
        elif scalar.role is Role.CARRIED:
            pairs = []
        if carried and carried[1].witness and carried[0] in writes:
            pairs[:0] = [(carried[0], use, "writes", "reads") for use in self._first_uses(scalar.phi)]
        return next(filter(None, (self._dependence(scalar, *pair) for pair in pairs)), None)

    def _hoisted(self, writes: list[Assign]) -> list[Value]:
        """For assignments in all the arms of a branch, one assignment hoisted above the branch."""
        bare = [each for each in writes if not self._concurrency.synchronization.is_guarded(each)]
        way = way_to_any(bare) if len(bare) > 1 else None
        return [bare[0].hoisted_to(way)] if way and not way.alternatives else []

    def _first_uses(self, phi: VariablePhi) -> list[Value]:
        """The unconditional users of the value that an iteration starts with, in inner loops too."""

        def inner_phis(value: Value) -> list[Value]:
            return [user for user in self._users(value, HeaderPhi) if user.initial is value]

        return [
            user
            for value in reachable(list[Value]((phi,)), inner_phis)
            for user in self._users(value, Value)
            if not isinstance(user, Join) and (value is phi or (value.loop and user.path is value.loop.body))
        ][:_MAX_TRIED]

    def _dependence(self, scalar: Scalar, first: Value, second: Value, did: str, does: str) -> Dependence | None:
        dependence, name = self._concurrency.of_statements(first, second, Want.BOTH), scalar.phi.variable.name
        if not dependence or not dependence.witness:
            return None
        witness = descriptions.describe(self._model, self._concurrency.carried, dependence, did, does, name)
        ends = self._mention(scalar.phi, first, did == "reads"), self._mention(scalar.phi, second, does == "reads")
        kind: DependenceKind = "WAR" if did == "reads" else "WAW" if does == "writes" else "RAW"
        return Dependence(kind, name, Certainty.PROVEN, dependence.distance, *ends, witness)

    def _mention(self, phi: VariablePhi, value: Value, reads: bool) -> Mention:
        """For a use, the name itself where its place is known."""
        whole, known = mention(value), self._reads(phi) if reads else {}
        names = (each for operand in value.operands for each in known.get(operand, ()))
        return next((each for each in names if whole.place.line <= each.place.line <= whole.place.end_line), whole)

    def _possible(self, scalar: Scalar, writes: list[Assign], uses: list[Value]) -> Dependence | None:
        """An assignment under a test of data. It does no harm as a flag, or if nothing reads it."""
        if self._is_constant(writes):
            return None
        if not uses and not is_read_after(self._model, self._contract.loops[0], scalar.phi.variable):
            return None
        if not self._contract.threads and scalar.role is not Role.REDUCTION:
            return None
        for write in writes[:_MAX_TRIED]:
            if self._concurrency.of_statements(write, write, Want.CHANCE):
                kind: DependenceKind = "RAW" if uses else "WAW"
                return Dependence(kind, write.variable.name, Certainty.POSSIBLE, None, mention(write), mention(write))
        # The writes are guarded, but a read may not be. One that only spares the lock is checked again under it.
        tests = {each for write in writes for test in tests_on(write.path, None) for each in computed_from(test)}
        for write, use in product(writes[:_MAX_TRIED], [each for each in uses if each not in tests][:_MAX_TRIED]):
            if self._contract.threads and self._concurrency.of_statements(write, use, Want.CHANCE):
                ends = mention(write), self._mention(scalar.phi, use, reads=True)
                return Dependence("RAW", write.variable.name, Certainty.POSSIBLE, None, *ends)
        return None

    def _records_extreme(self, scalar: Scalar) -> bool:
        """Whether it records the position of a minimum or a maximum."""
        extremes = (each.phi for each in self._scalars.all if each.operator in ("min", "max") and each is not scalar)
        steered = scalar.phi.next in self._scalars.following(extremes, ends=self._flow.loop.phis)
        return steered and is_read_after(self._model, self._contract.loops[0], scalar.phi.variable)

    def _wrongly_listed(self, scalar: Scalar) -> Violation | None:
        """A variable that carries a value between iterations, which the clause that lists it does not preserve."""
        variable = scalar.phi.variable
        if scalar.role is Role.PRIVATE or variable.first >= self._contract.loops[0].first:
            return None
        if self._sharing.is_counter(variable.name) or not self._has_wrong_clause(scalar):
            return None
        writes = self._scalars.assignments(scalar.phi)[-_MAX_TRIED:]
        uses = [each for each in self._first_uses(scalar.phi) if isinstance(each, _COMPUTING)]
        proofs = (self._dependence(scalar, write, use, "writes", "reads") for write in writes for use in uses)
        found = next(filter(None, proofs), None)
        return self._violation(scalar, found, Cause.CLAUSE) if found else None

    def _has_wrong_clause(self, scalar: Scalar) -> bool:
        directive, name = self._contract.directive, scalar.phi.variable.name
        if name in listed(directive, "private", "lastprivate"):
            return name not in listed(directive, "firstprivate")
        clause = next((each for each in directive.named("reduction", "linear") if name in each.items), None)
        if clause is None:
            return False
        if clause.name == "linear":
            steps = {clause.number if clause.modifier else 1, self._step(scalar.phi)}
            return len(steps) == 2 and None not in steps
        if scalar.role is Role.REDUCTION:
            return False
        whole = "parallel" in directive.words or not self._contract.threads  # or else it may be half of a scan
        return whole and "inscan" not in clause.modifier and self._is_stored(scalar.phi)

    def _is_stored(self, phi: VariablePhi) -> bool:
        """Whether each iteration stores the running value in a different element."""
        for value in reachable(list[Value]((phi,)), lambda each: self._users(each, Assign, Binary, Cast)):
            for user in self._scalars.users.get(value, ()):
                if isinstance(user, Store) and user.value is value and user.path is self._flow.loop.body:
                    access = self._model.access(user)
                    if access.address.varies & (bit(self._flow.loop) | THREAD) == bit(self._flow.loop):
                        return self._sharing.shares_memory(access)
        return False

    def _step(self, phi: VariablePhi) -> int | None:
        """What each iteration adds, in the units of `linear`."""
        step = self._model.evolution.induction_step(phi)
        if step is None or step.terms or len(self._contract.loops) > 1:
            return None
        unit = (phi.type.element and phi.type.element.size) or 1
        return None if step.constant % unit else step.constant // unit

    def _violation(self, scalar: Scalar, found: Dependence, cause: Cause) -> Violation:
        phi, contract = scalar.phi, self._contract
        writes, need = self._scalars.assignments(phi), self._need(scalar)
        reads = [each for places in self._reads(phi).values() for each in places]
        others = (*map(mention, writes), *reads, *(mention(use) for use in self._uses(phi) if use.origin))
        fix = clause_fixes.find(self._model, contract, self._sharing, phi.variable, need) if need else None
        return Violation(contract.directive, found, contract.threads, cause, fix, others)

    def _need(self, scalar: Scalar) -> NeededClause | None:
        phi, name = scalar.phi, scalar.phi.variable.name
        if any(map(self._records_extreme, self._scalars.all if scalar.operator in ("min", "max") else [scalar])):
            return None  # a reduction would keep the best value, but not what goes with it
        if scalar.role is Role.PRIVATE:
            if not is_read_after(self._model, self._contract.loops[0], phi.variable):
                return NeededClause("private")
            always = paths.extends(self._contract.loops[-1].body, way_to_any(self._scalars.assignments(phi)))
            need = clause_fixes.last(
                self._model, self._contract, () if always else (f"the last iteration sets `{name}`",)
            )
            return need._replace(keeps=False) if isinstance(strip_copies(phi.initial), Undefined) else need
        if scalar.role is Role.CARRIED:
            return None
        operator = scalar.operator or self._scalars.reduction([phi], phi.next)
        if operator and not phi.type.element:
            return clause_fixes.reduction(self._scalars, phi, name, operator)
        step = self._step(phi)
        return None if step is None else NeededClause("linear", str(step))
