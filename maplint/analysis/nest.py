"""Whether the loops of a nest may change places.

The statements before and after the next loop in are first split off into nests of their own, which leaves a perfect
nest around the innermost body. The split is legal if no dependence runs from a later piece to an earlier one, and the
new order if no dependence inside the body would run backward in it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from maplint.analysis.flow import Flow
from maplint.analysis.model import Model
from maplint.analysis.naming import counter_of
from maplint.analysis.scalars import Role, is_floating, is_memory, operands
from maplint.ir.nodes import Loop, Op, Value, Variable
from maplint.symbolic.access import Access
from maplint.symbolic.formula import FALSE, Formula, all_of, any_of, at_least_zero, is_zero
from maplint.symbolic.poly import Poly, bit

_REPEATABLE = frozenset(
    (Op.ASSIGN, Op.RESTRICT, Op.ALIGNED, Op.CAST, Op.BINARY, Op.OFFSET, Op.PURE, Op.SELECT, Op.LOAD)
)


@dataclass(frozen=True, slots=True)
class Accumulator:
    """A variable that inner loops build up, and the store of the element that can hold it all along."""

    variable: Variable
    first: Value  # its assignment before those loops
    store: Access


def position(model: Model, loop: Loop, band: Sequence[Loop]) -> Poly | None:
    """How far along a loop is, counted from a start that does not move with the loops around it."""
    evolution, counter = model.evolution, counter_of(model.evolution, loop)
    axis = Poly.of(evolution.axis(loop))
    if counter is None:
        return None
    start, step = evolution.poly(counter.args[0]), evolution.induction_step(counter)
    assert step
    if any(atom.pointer for atom in start.atoms()):
        return axis
    moved = start.part(sum(map(bit, band))).exactly(step)
    return None if moved is None or not moved.linear else axis + moved


class Nest:
    def __init__(self, model: Model, band: Sequence[Loop]) -> None:
        self.model, self.band = model, band
        self.flows = [Flow(model, loop) for loop in band]
        self.accumulator: Accumulator | None = None
        self._reordered: list[str] = []

    def piece(self, value: Value) -> int:
        """Negative before the innermost body, 0 in it, and positive after it: the further out, the further from 0."""
        outside = [loop for loop in self.band if not loop.holds(value)]
        return len(outside) * (-1 if outside and value.index < outside[0].first else 1)

    @cached_property
    def splits(self) -> bool:
        return any(self.piece(each) for each in self.model.effects_in(self.band[0]) if each.op is Op.STORE)

    @property
    def assumes(self) -> tuple[str, ...]:
        pairs = {
            frozenset(names := (each.source.reference.variable, each.sink.reference.variable)): names
            for each in self.flows[0].conflicts.indirect
            if each.source.writes
        }
        apart = (
            f"`{a}` and `{b}` do not overlap" if a != b else f"the rows of `{a}` do not overlap"
            for a, b in pairs.values()
        )
        return (*apart, *(f"the updates of `{name}` may be reordered" for name in self._reordered))

    def allows(self, order: Sequence[Loop]) -> bool:
        return self._separable and all(self._keeps(level, order) for level in range(len(self.band) - 1))

    @cached_property
    def _separable(self) -> bool:
        """Whether the pieces can part, as far as calls, bounds and variables go."""
        model, top = self.model, self.flows[0]
        if top.calls or any(each.reference.type.volatile or each.reference.atomic for each in model.accesses(top.loop)):
            return False
        if any(not conflict.aliased for conflict in top.conflicts.indirect) or top.through_variables:
            return False
        for loop in self.band:
            limits = model.evolution.counting(loop).limits
            if position(model, loop, self.band) is None or not all(map(top.carried.instances.is_exact, limits)):
                return False
        totals = {scalar.phi.data: scalar.phi for scalar in top.scalars.all if scalar.role is Role.REDUCTION}
        self._reordered = [variable.name for variable, phi in totals.items() if is_floating(phi)]
        if self._reordered and not model.function.fast_math:
            return False
        built = {
            scalar.phi.data: None
            for flow in self.flows[1:]
            for scalar in flow.scalars.all
            if scalar.role in (Role.REDUCTION, Role.CARRIED) and scalar.phi.data not in totals
        }
        if len(built) == 1:
            self.accumulator = self._accumulator(*built)
        if built and not self.accumulator:
            return False
        return all(self._repeatable(value, {*totals, *built}) for value in self._crossing())

    def _accumulator(self, variable: Variable) -> Accumulator | None:
        top = self.flows[0]
        writes = [each for each in self.model.values(top.loop) if each.op is Op.ASSIGN and each.data is variable]
        first, level = writes[0], writes[0].loop
        if level is None or level not in self.band[:-1] or self.piece(first) >= 0 or first.path is not level.body:
            return None
        later = [each for each in self.model.accesses(level) if each.value.index > first.index]
        store = next((each for each in later if each.writes and self.piece(each.value) == -self.piece(first)), None)
        if not store or store.value.path is not level.body or store.reference.type.name != variable.type.name:
            return None
        depth = self.band.index(level)
        family = next(each for each in top.conflicts.families if store in each)
        rivals = [each for each in family if each in later and each.value.index < store.value.index]
        if (
            any(self.flows[depth].carried.within_iteration(store, each) for each in rivals)
            or not store.reference.listed
        ):
            return None
        for flow in self.flows[: depth + 1]:
            if any(store in (each.source, each.sink) for each in flow.conflicts.direct):
                return None
        held = {value for value in self.model.values(level) if value.op is Op.EXIT} | set(writes)
        stale = [user for value in held for user in top.scalars.users.get(value, ()) if user.index > store.value.index]
        kept = [user for user in stale if user.op not in (Op.CARRIED, Op.EXIT)]
        mine = self._derived(writes)
        if any(operand in mine for user in kept for operand in operands(user)) or store.value.args[
            3
        ] not in self._reached(writes):
            return None
        return None if store.value.args[1] in self._reached(writes) else Accumulator(variable, first, store)

    def _derived(self, writes: list[Value]) -> set[Value]:
        """The values that a variable holds."""
        return {held for write in writes for held in self.flows[0].scalars.holders(write)}

    def _reached(self, writes: list[Value]) -> set[Value]:
        users, seen = self.flows[0].scalars.users, set(writes)
        for value in (queue := list(writes)):
            fresh = [user for user in users.get(value, ()) if user not in seen]
            seen.update(fresh)
            queue += fresh
        return seen

    def _crossing(self) -> Iterator[Value]:
        """The values that one piece works out and a later one uses."""
        top = self.band[0]
        for value in self.model.values(top):
            if value.op >= Op.LOAD or not (is_memory(value) or value.op in (Op.EXIT, Op.CARRIED)):
                for operand in operands(value):
                    if top.holds(operand) and self.piece(operand) != self.piece(value):
                        yield operand

    def _repeatable(self, value: Value, exempt: set[Variable]) -> bool:
        """Whether a later piece can work a value out again for itself."""
        top, evolution = self.flows[0], self.model.evolution
        seen = {value}
        for each in (queue := [value]):
            source = each
            while source.op is Op.EXIT:
                source = source.args[0]
            if source.op in (Op.CARRIED, Op.ASSIGN) and source.data in exempt:
                continue
            if each.op is Op.CARRIED and each.loop in self.band and evolution.induction_step(each) is not None:
                continue
            if each.op is Op.EXIT and top.carried.instances.is_exact(evolution.poly(each)):
                continue  # a pointer that walks on
            if each.op not in _REPEATABLE or (each.op is Op.LOAD and self.model.access(each) in self._overwritten):
                return False
            fresh = [operand for operand in operands(each) if top.loop.holds(operand) and operand not in seen]
            seen.update(fresh)
            queue += fresh
        return True

    @cached_property
    def _overwritten(self) -> set[Access]:
        families = self.flows[0].conflicts.families
        return {access for family in families if any(each.writes for each in family) for access in family}

    def _keeps(self, level: int, order: Sequence[Loop]) -> bool:
        """Whether every dependence that one loop carries still runs forward."""
        flow = self.flows[level]
        reversal = self._reversal(flow, order)
        summed = {access for total in self.flows[0].totals if not total.floating for access in total.accesses}
        for conflict in flow.conflicts.direct:
            source, sink = (self.piece(each.value) for each in (conflict.source, conflict.sink))
            if conflict.sink in summed:
                continue
            if source > sink:
                return False
            at_risk = source == sink == 0 and reversal is not FALSE
            if at_risk and flow.carried.between(conflict.source, conflict.sink, reversal, prove=False):
                return False
        return True

    def _reversal(self, flow: Flow, order: Sequence[Loop]) -> Formula:
        """That the later of two iterations of this loop would come first in the new order."""
        level, later = self.band.index(flow.loop), flow.carried.instances.second
        ways, same = [], list[Formula]()
        for loop in order[: order.index(flow.loop)]:
            if self.band.index(loop) > level:
                place = position(self.model, loop, self.band)
                assert place is not None
                ways.append(all_of((*same, at_least_zero(place - later.poly(place) - 1))))
                same.append(is_zero(place - later.poly(place)))
        return any_of(ways)
