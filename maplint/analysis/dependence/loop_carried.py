"""The dependences that one loop carries, through variables, memory and calls."""

from collections.abc import Iterator
from functools import cached_property

from maplint.analysis import descriptions
from maplint.analysis.dependence.memory import Conflict, Conflicts
from maplint.analysis.dependence.reductions import ReductionChain, find_reductions
from maplint.analysis.dependence.scalars import Role, Scalars
from maplint.analysis.model import Model, per_loop
from maplint.facts import Certainty, Dependence, Mention
from maplint.ir.instructions import Call, CallSite, Store, VariablePhi
from maplint.ir.nodes import Effect, Loop, Value
from maplint.symbolic.loop_carried import UNPROVEN, CarriedDependence, LoopCarriedQuery, Want

_MAX_TRIED = 4  # of a variable's assignments, and of its uses


class LoopCarried:
    def __init__(self, model: Model, loop: Loop) -> None:
        self.model, self.loop = model, loop
        self.scalars = Scalars(model, loop)
        self.conflicts = Conflicts(model, loop)

    @property
    def carried(self) -> LoopCarriedQuery:
        return self.conflicts.carried

    @cached_property
    def reductions(self) -> list[ReductionChain]:
        return list(find_reductions(self.scalars, self.conflicts))

    @cached_property
    def calls(self) -> list[Value]:
        return [value for value in self.model.effects_in(self.loop) if isinstance(value, CallSite)]

    @cached_property
    def through_memory(self) -> list[Conflict]:
        """Without reductions, and without variables in memory that are private or inductions."""
        reduced = {access for reduction in self.reductions for access in reduction.accesses}

        def counts(conflict: Conflict) -> bool:
            sink = conflict.sink
            variable = self.conflicts.is_scalar(conflict) and (sink.is_variable or (sink.is_cell and not sink.writes))
            return sink not in reduced and not (variable and self.conflicts.is_privatizable(conflict))

        return [conflict for conflict in self.conflicts.direct if counts(conflict)]

    @cached_property
    def through_variables(self) -> dict[VariablePhi, tuple[Value, CarriedDependence]]:
        """For each variable that an iteration reads from an earlier one: an assignment, and the dependence."""
        found = {}
        for phi in (scalar.phi for scalar in self.scalars.all if scalar.role is Role.CARRIED):
            writes, uses = self.scalars.assignments(phi), self.scalars.uses(phi)
            few = len(writes) <= _MAX_TRIED and len(uses) <= _MAX_TRIED and writes and not self.loop.irreducible
            best = None if few else ((writes or uses)[-1], UNPROVEN)
            for write, use in ((write, use) for write in writes[::-1][:_MAX_TRIED] for use in uses[:_MAX_TRIED]):
                direct = phi in use.operands or use is phi or bool(self.loop.children)
                if dependence := self.carried.between_paths(
                    write.path, use.path, want=Want.BOTH if direct else Want.CHANCE
                ):
                    if dependence.witness and direct:
                        best = write, dependence
                        break
                    best = best or (write, UNPROVEN)
            if best:
                found[phi] = best
        return found

    def of_variable(self, phi: VariablePhi) -> Dependence:
        write, dependence = self.through_variables[phi]
        held, name = self.scalars.holders(phi), phi.variable.name
        read = next((each.origin for each in self.model.reads(self.loop) if each.value in held), None)
        written = self.model.mention(write)
        ends = written, Mention(read.place, name) if read else written
        if not dependence.witness:
            return Dependence("RAW", name, Certainty.POSSIBLE, None, *ends)
        witness = descriptions.describe(self.model, self.carried, dependence, "writes", "reads", name)
        return Dependence("RAW", name, Certainty.PROVEN, dependence.distance, *ends, witness)

    def of_conflict(self, conflict: Conflict) -> Dependence:
        return descriptions.dependence(self.model, self.carried, conflict)

    def dependences(self) -> Iterator[Dependence]:
        yield from map(self.of_variable, self.through_variables)
        yield from map(self.of_conflict, self.through_memory)
        stores = any(isinstance(value, Store) for value in self.model.effects_in(self.loop))
        unseen = [
            call for call in self.calls if isinstance(call, Call) and (stores or call.callee.effect > Effect.READS)
        ]
        for call in unseen if self.carried.axis.high else ():
            here = self.model.mention(call)
            yield Dependence("RAW", None, Certainty.POSSIBLE, None, here, here)
        if self.loop.irreducible:
            here = Mention(self.loop.origin.head, self.loop.keyword)
            yield Dependence("RAW", None, Certainty.POSSIBLE, None, here, here)
        yield from map(self.of_conflict, self.conflicts.indirect)


flow_of = per_loop(LoopCarried)  # so that rules and transformations share the answers of its queries
