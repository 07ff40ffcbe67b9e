"""Whether a schedule keeps every dependence of a nest.

Distributing the pieces is legal if no dependence runs from a later piece to an earlier one, and the new order if no
dependence inside the innermost body would run backward in it. Where only an overlap of rows would break one, the
schedule is legal on that assumption.
"""

from collections.abc import Iterator
from functools import cached_property

from maplint.analysis.dependence import pairs
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.scalars import is_floating
from maplint.analysis.naming import Names
from maplint.analysis.vectorize import alias_assumptions
from maplint.datatypes import Sort
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution, leaves
from maplint.symbolic.formula import FALSE, all_of
from maplint.symbolic.loop_carried import Want
from maplint.symbolic.polynomial import Atom, Form
from maplint.transform import pitches
from maplint.transform.band import Band
from maplint.transform.scalars import ScalarFlow
from maplint.transform.schedule import Jam, Schedule

_MAX_PAIRS = 600
_WRAPPED = 1 << 31  # the least unsigned value that may stand for a negative one


class Nest:
    def __init__(self, band: Band) -> None:
        self.band, self._model, self._top = band, band.model, band.top
        self.scalars = ScalarFlow(band)

    @cached_property
    def splits(self) -> bool:
        return any(self.band.piece(each.value) for each in self._model.accesses(self._top.loop) if each.writes)

    @cached_property
    def overlaps(self) -> tuple[str, ...]:
        """What any schedule assumes of pointers."""
        return tuple(alias_assumptions.summary([each for each in self._top.conflicts.indirect if each.source.writes]))

    @cached_property
    def assumes(self) -> tuple[str, ...]:
        rounded = (variable.name for variable, phi in self.scalars.reductions.items() if is_floating(phi))
        return (*self.overlaps, *(f"the updates of `{name}` may be reordered" for name in rounded))

    def conditions(self, schedule: Schedule | Jam) -> tuple[str, ...] | None:
        """What a schedule assumes of rows, beyond `assumes`. None if it is illegal all the same."""
        if not self._is_understood or (isinstance(schedule, Schedule) and not self._keeps_scalars(schedule)):
            return None
        found: dict[str, None] = {}
        for flow in self.band.flows:
            for source, sink in self._pairs(flow):
                broken = schedule.breaks(flow, source, sink)
                if broken is FALSE or not flow.carried.between(source, sink, broken, Want.CHANCE):
                    continue
                if isinstance(schedule, Schedule) and self._is_commutative_update(sink):
                    continue
                rows = pitches.same_row(self.band, flow, source, sink)
                if not rows or flow.carried.between(source, sink, all_of((broken, rows.formula)), Want.CHANCE):
                    return None
                found[rows.assumption] = None
        return tuple(found)

    def _keeps_scalars(self, schedule: Schedule) -> bool:
        """Whether the variables allow the pieces to be distributed, and each accumulator to add in the same order."""
        order = schedule.loops
        if not self.scalars.is_possible:
            return False
        for accumulator in self.scalars.accumulators:
            summing = self.band.loops[accumulator.depth + 1 :]
            if [loop for loop in order if loop in summing] != summing or {*summing} & {*order[: self.band.parallel]}:
                return False
        return True

    @cached_property
    def _is_understood(self) -> bool:
        """Whether calls, bounds and pointers leave the dependences known."""
        model, top = self._model, self._top
        if top.calls or any(each.reference.type.volatile or each.reference.atomic for each in model.accesses(top.loop)):
            return False
        if sum(map(pairs.count_conflicts, top.conflicts.families)) > _MAX_PAIRS or not top.carried.axis.high:
            return False
        limits = (limit for loop in self.band.loops for limit in model.evolution.counting(loop).limits)
        return all(map(top.carried.instances.is_exact, limits)) and all(each.aliased for each in top.conflicts.indirect)

    def signed_offsets(self, schedule: Schedule | Jam) -> Iterator[str]:
        """The unsigned offsets that would forbid an order if they had wrapped to stand for negative ones."""
        evolution, band = self._model.evolution, self.band
        sizes = set(leaves(limit for loop in band.loops for limit in evolution.counting(loop).limits))
        for flow in band.flows:
            for source, sink in self._pairs(flow):
                row_lengths = set(leaves([source.address.part(band.axes)]))
                for atom in set((source.address - sink.address).atoms()) - sizes - row_lengths:
                    is_unsigned = atom.value and atom.value.type.sort is Sort.INTEGER and not atom.value.type.signed
                    if (
                        is_unsigned
                        and atom.high >= _WRAPPED
                        and self._breaks_if_free(flow, schedule, source, sink, atom)
                    ):
                        yield Names(evolution, [source.value, sink.value]).atom(atom)

    def _breaks_if_free(
        self, flow: LoopCarried, schedule: Schedule | Jam, source: Access, sink: Access, offset: Atom
    ) -> bool:
        algebra, carried, within = self._model.algebra, flow.carried, self._model.domains.within_bounds
        free = Substitution(algebra, {offset: algebra.make(Form.SYMBOL, ("signed", offset))}.get)
        overlap = all_of((carried.overlap(source, sink), schedule.breaks(flow, source, sink)))
        bounds = all_of((within(source), carried.instances.second.formula(within(sink))))
        ways = source.value.path, sink.value.path
        return bool(carried.between_paths(*ways, free.formula(overlap), free.formula(bounds), want=Want.CHANCE))

    def _is_commutative_update(self, access: Access) -> bool:
        """Whether it is a part of a reduction in memory whose result is the same in any order."""
        integer = (each for each in self._top.reductions if not each.floating and each.operator not in ("min", "max"))
        return any(access in each.accesses and self.scalars.commutes(each.first, each.operator) for each in integer)

    def _pairs(self, flow: LoopCarried) -> Iterator[tuple[Access, Access]]:
        for family in flow.conflicts.families:
            for one, other in () if flow.conflicts.is_fresh(family[0]) else pairs.conflicting(family, family):
                alike = (one.address, one.size, one.value.loop) == (other.address, other.size, other.value.loop)
                if not (alike and self.band.is_one_to_one(one)):
                    yield one, other
