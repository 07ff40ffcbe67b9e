"""Loops that lie one inside the next, and the pieces into which their headers cut the code.

for (i...) {
    piece -2
    for (j...) {
        piece -1
        for (k...)
            piece 0
        piece 1
    }
    piece 2
}
"""

from collections.abc import Iterator, Sequence

from maplint.analysis.flow import Flow
from maplint.analysis.model import Model
from maplint.analysis.naming import counter_of
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import Access
from maplint.symbolic.poly import Poly, bit


class Band:
    def __init__(self, model: Model, loops: Sequence[Loop]) -> None:
        self.model, self.loops = model, loops
        self.flows = [Flow(model, loop) for loop in loops]
        self.top = self.flows[0]
        self.axes = sum(map(bit, loops))

    def depth(self, value: Value) -> int:
        """The number of the innermost of the loops that holds a value, from 0."""
        return sum(loop.holds(value) for loop in self.loops) - 1

    def piece(self, value: Value) -> int:
        inside = self.loops[self.depth(value) + 1 :]
        return -len(inside) if inside and value.index < inside[0].first else len(inside)

    def position(self, loop: Loop) -> Poly | None:
        """How far along a loop is, counted from a start that does not move with the loops around it."""
        evolution, counter = self.model.evolution, counter_of(self.model.evolution, loop)
        step = counter and evolution.induction_step(counter)
        if not counter or not step or step.varies & self.axes:
            return None
        axis, start = Poly.of(evolution.axis(loop)), evolution.poly(counter.args[0])
        if any(atom.pointer for atom in start.atoms()):
            return axis
        moved = start.part(self.axes).exactly(step)
        return axis + moved if moved is not None and moved.linear else None

    def rivals(self, access: Access) -> list[Access]:
        """The accesses to the same object of which either this one or the other writes."""
        family = next(each for each in self.top.conflicts.families if access in each)
        return [each for each in family if each.writes or access.writes]

    def meets_in_other_iterations(self, access: Access) -> bool:
        """Whether another iteration of the loops around an access may conflict with it."""
        return any(
            flow.carried.between(*pair, prove=False)
            for flow in self.flows[: self.depth(access.value) + 1]
            for rival in self.rivals(access)
            if flow.loop.holds(rival.value)
            for pair in ((access, rival), (rival, access))
        )

    def met_in_own_iteration(self, access: Access) -> Iterator[Access]:
        """The other accesses that may conflict with one, in the same iteration of the loops around it."""
        flow = self.flows[self.depth(access.value)]
        for rival in self.rivals(access):
            outside = not flow.loop.holds(rival.value)
            if rival is not access and (outside or flow.carried.within_iteration(access, rival)):
                yield rival

    def is_constant(self, load: Access) -> bool:
        """Whether no store in the nest can change what a load reads, unless different pointers overlap."""
        return not self.meets_in_other_iterations(load) and not any(self.met_in_own_iteration(load))
