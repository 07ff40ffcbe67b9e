"""Whether the loops of a nest may change places.

Each piece is first split off into a nest of its own, which leaves a perfect nest around the innermost body. The split
is legal if no dependence runs from a later piece to an earlier one, and the new order if no dependence inside the body
would run backward in it. A variable may pass from one piece to another only as a total whose order does not matter,
as an accumulator, or as a temporary that can be worked out again.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter

from maplint.analysis import accumulators, pairs
from maplint.analysis.accumulators import Accumulator
from maplint.analysis.band import Band
from maplint.analysis.flow import Flow
from maplint.analysis.scalars import Role, Scalar, is_floating, is_memory, operands, tests_on
from maplint.ir import operators
from maplint.ir.nodes import Loop, Op, Value, Variable
from maplint.symbolic.access import Access
from maplint.symbolic.formula import FALSE, TRUE, Formula, all_of, any_of, compare

_MOST_PAIRS = 600
_LOOP_CONSTRUCTS = ("for", "taskloop", "distribute", "loop", "simd")
_REPEATABLE = frozenset((Op.ASSIGN, Op.RESTRICT, Op.ALIGNED, Op.CAST, Op.BINARY, Op.OFFSET, Op.SELECT, Op.PURE))


class Nest:
    def __init__(self, band: Band) -> None:
        self.band, self._model, self._top = band, band.model, band.top

    @cached_property
    def totals(self) -> dict[Variable, Value]:
        """The variables that come to the same in any order, or have leave not to, each with its CARRIED."""
        scalars, found = self._top.scalars, {}
        for phi in (each.phi for each in scalars.all if each.role in (Role.REDUCTION, Role.INDUCTION)):
            operator = scalars.reduction([phi], phi.args[1])
            if operator and (self._model.function.fast_math if is_floating(phi) else self._commutes(phi, operator)):
                found[phi.data] = phi
        return found

    @cached_property
    def accumulators(self) -> list[Accumulator]:
        return [found for variable in self._built_up if (found := accumulators.find(self.band, variable))]

    @cached_property
    def splits(self) -> bool:
        return any(self.band.piece(each.value) for each in self._model.accesses(self._top.loop) if each.writes)

    @cached_property
    def moved_in(self) -> list[Access]:
        """The accesses of outer pieces that the innermost body will have to make."""
        loads = (self._model.access(each) for each in self._repeated_in_body if each.op is Op.LOAD)
        return [*(each.home.store for each in self.accumulators if each.home), *loads]

    @cached_property
    def assumes(self) -> tuple[str, ...]:
        overlaps = (each for each in self._top.conflicts.indirect if each.source.writes)
        names = ((each.source.reference.variable, each.sink.reference.variable) for each in overlaps)
        apart = (
            f"`{one}` and `{other}` do not overlap" if one != other else f"the rows of `{one}` do not overlap"
            for one, other in {frozenset(pair): pair for pair in names}.values()
        )
        rounded = (variable.name for variable, phi in self.totals.items() if is_floating(phi))
        return (*apart, *(f"the updates of `{name}` may be reordered" for name in rounded))

    @cached_property
    def parallel(self) -> int:
        """How many of the loops, from the outside in, a pragma deals out to threads."""
        dealing = (each for each in self._top.loop.directives if each.words[0] == "omp" and each.words[1:] != ("simd",))
        return max((each.number("collapse") or 1 for each in dealing if each.words[-1] in _LOOP_CONSTRUCTS), default=0)

    def allows(self, order: Sequence[Loop]) -> bool:
        if not self._separable:
            return False
        for accumulator in self.accumulators:
            summing = self.band.loops[accumulator.depth + 1 :]
            if [loop for loop in order if loop in summing] != summing or {*summing} & {*order[: self.parallel]}:
                return False
        return all(self._keeps_order(flow, self._reversal(flow, order)) for flow in self.band.flows)

    @cached_property
    def _separable(self) -> bool:
        """Whether the pieces can part, as far as calls, bounds and variables go."""
        model, top = self._model, self._top
        if top.calls or any(each.reference.type.volatile or each.reference.atomic for each in model.accesses(top.loop)):
            return False
        if sum(map(pairs.count_conflicts, top.conflicts.families)) > _MOST_PAIRS or not top.carried.axis.high:
            return False
        limits = (limit for loop in self.band.loops for limit in model.evolution.counting(loop).limits)
        if None in map(self.band.position, self.band.loops) or not all(map(top.carried.instances.is_exact, limits)):
            return False
        if any(map(self._is_handed_on, top.scalars.all)) or any(not each.aliased for each in top.conflicts.indirect):
            return False
        return (
            len(self.accumulators) == len(self._built_up)
            and not any(map(_is_dear, self._repeated_in_body))
            and all(map(self._is_repeatable, self._repeated(self._crossings)))
        )

    def _is_handed_on(self, scalar: Scalar) -> bool:
        return scalar.role in (Role.REDUCTION, Role.CARRIED) and scalar.phi.data not in self.totals

    def _commutes(self, first: Value, operator: str) -> bool:
        """Whether a whole total loses no bits on its way. Those that a sum loses at its very end do not matter."""
        if operator in ("&&", "||"):
            return False  # the order decides which operands are worked out at all
        chain = [first, *self._top.scalars.assignments(first)]
        for value in chain:
            chain += [user for user in self._top.scalars.users.get(value, ()) if user not in chain]
        if any(each.op is Op.CAST and (each.type.size or 0) < (first.type.size or 0) for each in chain):
            return False
        casts = (each for value in chain for each in (value, *value.args) if each.op is Op.CAST)
        kept = (each.args[0] for each in casts if each.type.size == first.type.size)
        return operator not in ("min", "max") or all(_fits(each, first) for each in kept)

    @cached_property
    def _built_up(self) -> list[Variable]:
        """The variables that an inner loop hands to its next iteration, or leaves to a later piece."""
        left = {_variable_of(each) for taken in self._crossings.values() for each in taken if each.op is Op.EXIT}
        scalars = (each for flow in self.band.flows[1:] for each in flow.scalars.all)
        found = {
            each.phi.data: None
            for each in scalars
            if self._is_handed_on(each) or (each.phi.data in left and not self._is_known(each.phi))
        }
        return [variable for variable in found if variable not in self.totals]

    @cached_property
    def _crossings(self) -> dict[int, set[Value]]:
        """For each piece, the values that it takes from others."""
        band, taken = self.band, defaultdict[int, set[Value]](set)
        for value in self._model.values(self._top.loop):
            if value.op >= Op.LOAD or not (is_memory(value) or value.op in (Op.EXIT, Op.CARRIED)):
                piece, level = band.piece(value), band.loops[band.depth(value)]
                for each in filter(self._top.loop.holds, (*operands(value), *tests_on(value.path, level.body))):
                    if band.piece(each) != piece or (each.op is Op.EXIT and each.data.leaves in band.loops):
                        taken[piece].add(each)
        return taken

    @cached_property
    def _repeated_in_body(self) -> list[Value]:
        return self._repeated([0])

    def _repeated(self, pieces: Iterable[int]) -> list[Value]:
        """What some pieces must work out again for themselves."""
        queue = sorted({each for piece in pieces for each in self._crossings[piece]}, key=attrgetter("index"))
        seen, found = set(queue), []
        for value in queue:
            if _variable_of(value) not in (*self.totals, *self._built_up):
                found.append(value)
                inputs = operands(value) if value.op not in (Op.CARRIED, Op.EXIT) else ()
                fresh = [each for each in inputs if self._top.loop.holds(each) and each not in seen]
                seen.update(fresh)
                queue += fresh
        return found

    def _is_known(self, value: Value) -> bool:
        """Whether it is a function of the counters, as a pointer that walks on is."""
        return self._top.carried.instances.is_exact(self._model.evolution.poly(value))

    def _is_repeatable(self, value: Value) -> bool:
        if value.op in (Op.CARRIED, Op.EXIT):
            return self._is_known(value)
        if value.op is Op.LOAD:
            return self.band.is_constant(self._model.access(value))
        return value.op in _REPEATABLE

    def _keeps_order(self, flow: Flow, reversal: Formula) -> bool:
        """Whether every dependence that one loop carries still runs forward."""
        for source, sink in self._pairs(flow):
            pieces = self.band.piece(source.value), self.band.piece(sink.value)
            broken = TRUE if pieces[0] > pieces[1] else reversal if pieces == (0, 0) else FALSE
            if broken is not FALSE and flow.carried.between(source, sink, broken, prove=False) and not self._sums(sink):
                return False
        return True

    def _sums(self, access: Access) -> bool:
        """Whether it is a part of a total in memory that comes to the same in any order."""
        whole = (each for each in self._top.totals if not each.floating and each.operator not in ("min", "max"))
        return any(access in each.accesses and self._commutes(each.first, each.operator) for each in whole)

    def _pairs(self, flow: Flow) -> Iterator[tuple[Access, Access]]:
        for family in flow.conflicts.families:
            for one, other in () if flow.conflicts.is_fresh(family[0]) else pairs.conflicting(family, family):
                alike = (one.address, one.size, one.value.loop) == (other.address, other.size, other.value.loop)
                if not (alike and self.band.is_one_to_one(one)):
                    yield one, other

    def _reversal(self, flow: Flow, order: Sequence[Loop]) -> Formula:
        """That the later of two iterations of this loop would come first in the new order, or go to another thread."""
        if flow.loop in order[: self.parallel]:
            return TRUE
        ways, same = [], list[Formula]()
        for loop in order[: order.index(flow.loop)]:
            position = self.band.position(loop)
            assert position is not None
            gap = position - flow.carried.instances.second.poly(position)
            ways.append(all_of((*same, compare("!=" if loop in order[: self.parallel] else ">", gap))))
            same.append(compare("==", gap))
        return any_of(ways)


def _variable_of(value: Value) -> Variable | None:
    while value.op is Op.EXIT:
        value = value.args[0]
    return value.data if value.op in (Op.CARRIED, Op.ASSIGN) else None


def _fits(value: Value, variable: Value) -> bool:
    if not operators.is_integer(value.type):
        return False
    (low, high), (least, most) = operators.limits(value.type), operators.limits(variable.type)
    return least <= low and high <= most


def _is_dear(value: Value) -> bool:
    """Whether to work it out in every iteration could cost more than the new order gains."""
    if value.op is Op.BINARY and value.data in ("/", "%"):
        return not is_floating(value) and value.args[1].constant is None
    return value.op is Op.PURE and not str(value.data).startswith("fabs")
