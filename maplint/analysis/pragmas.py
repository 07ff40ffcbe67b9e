"""The proven dependences that break what a loop's pragmas promise."""

from collections.abc import Iterator
from functools import cached_property

from maplint.analysis import contracts, views
from maplint.analysis.contracts import Contract
from maplint.analysis.dependence import Conflict
from maplint.analysis.flow import Flow
from maplint.analysis.liveness import is_read_after
from maplint.analysis.model import Model, mention
from maplint.analysis.naming import counter_of
from maplint.analysis.scalars import Role, is_floating
from maplint.directives import Directive
from maplint.facts import Certainty, Dependence, DependenceKind, Mention, Violation
from maplint.ir.nodes import Effect, Loop, Op, Value, Variable
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.carried import Carried
from maplint.symbolic.formula import TRUE, Formula, all_of, at_least_zero, compare
from maplint.symbolic.poly import THREAD, Form, bit


def violations(model: Model, loop: Loop) -> list[Violation]:
    if not loop.directives or loop.irreducible:
        return []
    regions = list(dict.fromkeys(region for value in model.values(loop) for region in value.context.regions))
    found: dict[object, Violation] = {}
    for contract in contracts.contracts(loop, regions, model.function.opencl):
        for member in contract.loops:
            for subject, violation in _Check(Flow(model, member), contract).run():
                found.setdefault(subject, violation)
    return list(found.values())


class _Check:
    def __init__(self, flow: Flow, contract: Contract) -> None:
        self._flow, self._model, self._loop, self._contract = flow, flow.model, flow.loop, contract
        self._outer = contract.loops[0]
        self._carried = Carried(self._model.evolution, self._model.domains, self._loop, THREAD * contract.threads)

    def run(self) -> Iterator[tuple[object, Violation]]:
        if self._contract.keeps_forward and self._loop is not self._contract.loops[-1]:
            return  # the lanes of a vector are neighbours in the innermost of the collapsed loops
        if self._contract.scalars:
            yield from self._variables()
        for family in self._flow.conflicts.families:
            shared = [access for access in family if self._is_shared(access)]
            if violation := self._in_family(shared):
                yield family[0].base, violation

    @cached_property
    def _hidden_locks(self) -> list[int]:
        """Where code that cannot be seen into could take or release a lock."""
        return [
            value.index
            for value in self._model.effects_in(self._outer)
            if (value.data.effect is Effect.ANYTHING and not value.data.heavy if value.op is Op.CALL else False)
            or (value.op <= Op.STORE and value.data.atomic)
        ]

    def _guards(self, value: Value) -> set[str]:
        found = contracts.guards(self._contract, value.context)
        if value.op in (Op.LOAD, Op.STORE) and value.data.atomic:
            found.add("atomic")
        elif self._hidden_locks and self._hidden_locks[0] < value.index < self._hidden_locks[-1]:
            found.add("lock")
        return found

    def _variables(self) -> Iterator[tuple[object, Violation]]:
        nested = [each for each in self._model.function.loops if each.directives and self._outer.first <= each.first]
        associated = [
            each for loop in nested for c in contracts.contracts(loop, [], False) for each in c.loops if c.scalars
        ]
        counters = {phi.data for each in (*associated, *self._contract.loops) if (phi := self._counter(each))}
        for scalar in self._flow.scalars.all:
            phi, variable = scalar.phi, scalar.phi.data
            writes = [each for each in self._flow.scalars.assignments(phi) if self._is_exposed(variable, each)]
            if variable in counters or not writes or (scalar.role is Role.PRIVATE and self._is_constant(writes)):
                continue
            carries = scalar.role in (Role.REDUCTION, Role.CARRIED)
            if (self._contract.threads or carries) and (
                violation := self._variable(phi, scalar.role, scalar.operator, writes)
            ):
                yield variable, violation

    def _counter(self, loop: Loop) -> Value | None:
        return counter_of(self._model.evolution, loop)

    def _is_exposed(self, variable: Variable, write: Value) -> bool:
        shared = contracts.is_shared(variable, self._outer, self._contract, write.context)
        return shared and not self._guards(write) and not contracts.is_apart(self._outer, write.context)

    def _is_constant(self, writes: list[Value]) -> bool:
        """Whether all the iterations store one and the same value."""
        values = {self._model.evolution.poly(write.args[-1]) for write in writes}
        return len(values) == 1 and not values.pop().varies & (self._carried.instances.moving | bit(self._outer))

    def _variable(self, phi: Value, role: Role, operator: str, writes: list[Value]) -> Violation | None:
        name, flow = phi.data.name, self._flow
        proofs = (
            (write, self._carried.meet(write.path, write.path, self._extra(write, write))) for write in writes[:4]
        )
        write, meeting = next((proof for proof in proofs if proof[1] and proof[1].witness), (writes[0], None))
        if meeting:
            verb = "writes" if role is Role.PRIVATE else "updates"
            witness = views.describe(self._model, self._carried, meeting, verb, verb, name)
            kind: DependenceKind = "WAW" if role is Role.PRIVATE else "RAW"
            dependence = Dependence(
                kind, name, Certainty.PROVEN, meeting.distance, mention(write), mention(write), witness
            )
        elif role is Role.REDUCTION and self._carried.meet(
            write.path, write.path, self._extra(write, write), prove=False
        ):
            dependence = Dependence("RAW", name, Certainty.POSSIBLE, None, mention(write), mention(write))
        else:
            return None
        if role is Role.CARRIED and phi in flow.through_variables and (handed := flow.of_variable(phi)).witness:
            dependence = handed
        held = flow.scalars.holders(phi)
        reads = [Mention(read.origin.place, name) for read in self._model.reads(self._loop) if read.value in held]
        uses = [mention(user) for each in writes for user in flow.scalars.users.get(each, ()) if user.origin]
        others = (*map(mention, writes), *reads, *uses)
        clause = self._clause(phi, role, operator)
        assumes = [f"the updates of `{name}` may be reordered"] if role is Role.REDUCTION and is_floating(phi) else []
        always = any(self._contract.loops[-1].body is each.path for each in writes)
        assumes += [f"the last iteration sets `{name}`"] if clause and clause.startswith("last") and not always else []
        return Violation(self._contract.directive, dependence, self._contract.threads, clause, others, tuple(assumes))

    def _clause(self, phi: Value, role: Role, operator: str) -> str | None:
        name = phi.data.name
        if role is Role.PRIVATE:
            return f"{'last' * is_read_after(self._model, self._outer, phi.data)}private({name})"
        if role is Role.INDUCTION:
            step = self._model.evolution.induction_step(phi)
            total = self._flow.scalars.reduction([phi], phi.args[1])
            if total or step is None or step.terms or len(self._contract.loops) > 1:
                return f"reduction({total} : {name})" if total else None
            return f"linear({name} : {step.constant // ((phi.type.element and phi.type.element.size) or 1)})"
        return f"reduction({operator} : {name})" if role is Role.REDUCTION else None

    def _is_shared(self, access: Access) -> bool:
        """Whether every iteration, whichever thread runs it, means the same memory by this access."""
        contract, value, base = self._contract, access.value, access.base
        if self._flow.conflicts.is_fresh(access) or contracts.is_apart(self._outer, value.context) or not base:
            return False
        if (contract.arrays and access.reference.variable not in contract.arrays) or (
            access.is_cell and not contract.scalars
        ):
            return False
        team = contracts.team_of(self._outer.context)
        for atom in leaves([access.address]) if contract.threads else [base]:
            source = atom.value
            if source and source.op is Op.LOAD and not self._is_shared(self._model.access(source)):
                inner = self._model.access(source)
                if not inner.address.varies & self._carried.instances.moving:
                    return False
            if source and source.op is Op.OBJECT:
                if not contracts.is_shared(source.data, self._outer, contract, value.context):
                    return False
            elif source and team and contract.threads and atom.form is not Form.LOAD and source.index >= team.first:
                return False  # each thread has made its own
        if any(each.directive and self._sections(each.directive, access) for each in value.context.regions):
            return False
        orphan = contract.threads and team is None and not (base.value and base.value.op is Op.OBJECT)
        return not orphan or bool(access.address.varies & bit(self._loop))

    @staticmethod
    def _sections(directive: Directive, access: Access) -> bool:
        items = (item for clause in directive.named("reduction") for item in clause.items)
        return any(item.partition("[")[0].strip() == access.reference.variable for item in items)

    def _extra(self, source: Value, sink: Value) -> Formula:
        """What the contract asks of two iterations before their meeting breaks it."""
        contract, carried, evolution = self._contract, self._carried, self._model.evolution
        parts = [at_least_zero(-carried.distance + (contract.safe_from - 1))] if contract.safe_from else []
        if contract.multiples_of:
            parts.append(at_least_zero(self._model.algebra.mod(carried.distance, contract.multiples_of) - 1))
        ways = [self._model.domains.of(each.path, None).varies for each in (source, sink)]
        ways += [self._model.access(each).address.varies for each in (source, sink) if each.op >= Op.LOAD]
        if contract.threads and any(axes & THREAD for axes in ways):
            thread = evolution.query("thread", 0)
            parts.append(compare("!=", thread - carried.instances.second.poly(thread)))
        return all_of(parts) if parts else TRUE

    def _in_family(self, family: list[Access]) -> Violation | None:
        conflicts, broken = self._flow.conflicts, list[Conflict]()
        for source, sink, ask in conflicts.candidates(family) if family else ():
            forward = source.value.index <= sink.value.index
            if (
                not ask
                or (forward and self._contract.keeps_forward)
                or self._guards(source.value) & self._guards(sink.value)
            ):
                continue
            meeting = self._carried.between(source, sink, self._extra(source.value, sink.value))
            if meeting and meeting.witness and not self._is_benign(conflict := Conflict(source, sink, meeting)):
                broken.append(conflict)
        if not broken:
            return None
        worst = min(
            broken, key=lambda each: (each.kind != "RAW" or conflicts.is_rewritten(each.sink), each.kind == "WAR")
        )
        dependence = views.dependence(self._model, self._carried, worst)
        others = tuple(mention(end.value) for each in broken for end in (each.sink, each.source))
        clause = self._clause_for(worst, family, min(each.meeting.distance for each in broken))
        name, assumes = dependence.variable, []
        if clause and clause.startswith("private"):
            assumes = [f"nothing needs what the loop leaves in `{name}`"]
        elif clause and clause.startswith("reduction") and is_floating(worst.source.value.args[-1]):
            assumes = [f"the updates of `{name}` may be reordered"]
        return Violation(self._contract.directive, dependence, self._contract.threads, clause, others, tuple(assumes))

    def _is_benign(self, conflict: Conflict) -> bool:
        conflicts, stores = (
            self._flow.conflicts,
            [each.value for each in (conflict.source, conflict.sink) if each.writes],
        )
        if conflict.kind == "WAW" and self._is_constant(stores):
            return True
        return not self._contract.threads and conflict.sink.is_cell and conflicts.is_harmless(conflict)

    def _clause_for(self, conflict: Conflict, family: list[Access], distance: int) -> str | None:
        sink, directive = conflict.sink, self._contract.directive
        name, whole = sink.reference.variable, sink.base.value if sink.base else None
        if directive.words[0] == "omp" and whole and whole.op is Op.OBJECT and whole.data.name == name:
            for total in self._flow.totals:
                if sink in total.accesses and not sink.reference.listed and not sink.reference.field:
                    return f"reduction({total.operator} : {name})"
            if all(each.writes or self._flow.conflicts.is_rewritten(each) for each in family):
                fixed = not any(each.address.varies & bit(self._outer) for each in family)
                return f"private({name})" if fixed and not all(each.writes for each in family) else None
        narrows = not self._contract.threads and distance > 1 and directive.words in (("omp", "simd"), ("ivdep",))
        return f"safelen({distance})" if narrows else None
