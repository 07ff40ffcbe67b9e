"""A band of nested loops, and the pieces into which their headers divide the code.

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
from functools import cached_property
from itertools import pairwise

from maplint.analysis import variable_uses
from maplint.analysis.dependence.loop_carried import flow_of
from maplint.analysis.model import Model, per_loop
from maplint.analysis.naming import counter_of
from maplint.directives import Directive
from maplint.frontend.syntax import Kind
from maplint.ir.instructions import Binary
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import Access
from maplint.symbolic.loop_carried import Want
from maplint.symbolic.polynomial import Poly, bit, number

_LOOP_CONSTRUCTS = ("for", "taskloop", "distribute", "loop", "simd")


def is_worksharing(directive: Directive) -> bool:
    return directive.words[0] in ("omp", "acc") and directive.words[1:] != ("simd",)


def is_counted(model: Model, loop: Loop) -> bool:
    return not loop.is_goto and len(loop.exits) == 1 and model.evolution.trip_count(loop) is not None


def step_of(model: Model, loop: Loop) -> int | None:
    counter = counter_of(model.evolution, loop)
    step = model.evolution.induction_step(counter) if counter else None
    return step.number if step else None


def _is_remainder(loop: Loop) -> bool:
    """Whether it takes the iterations that an unrolled loop left: it resumes a counter, or starts at `n - n % 4`."""
    if loop.keyword != "for":
        return False
    start = loop.origin.children[0]
    operators = [node.value for node in variable_uses.walk([start]) if node.kind is Kind.BINARY]
    return start.kind is Kind.EMPTY or (operators[:1] == ["-"] and "%" in operators)


@per_loop
def is_unrolled(model: Model, loop: Loop) -> bool:
    """Whether it or a loop around it has a remainder or is one, so that its form has been chosen with care."""
    for each in loop.chain():
        beside = model.siblings(each)
        following = beside[beside.index(each) + 1 :][:1] if each in beside else []
        if _is_remainder(each) or (abs(step_of(model, each) or 1) > 1 and any(map(_is_remainder, following))):
            return True
    return False


def movable(model: Model, inner: Loop, most: int) -> list[Loop]:
    """A loop and the counted ones around it, as far out as each runs the next unconditionally."""
    chain: list[Loop] = []
    for loop in inner.chain()[::-1][:most]:
        if not is_counted(model, loop) or loop.context.via or (chain and chain[0].start.parent is not loop.body):
            break
        chain.insert(0, loop)
        if any(map(is_worksharing, loop.directives)):
            break  # further in, it would start its threads more often
    return chain


class Band:
    def __init__(self, model: Model, loops: Sequence[Loop]) -> None:
        self.model, self.loops = model, loops
        self.flows = [flow_of(model, loop) for loop in loops]
        self.top = self.flows[0]
        self.axes = sum(map(bit, loops))

    @cached_property
    def parallel(self) -> int:
        """How many of the loops, from the outside in, a pragma shares out among threads."""
        sharing = (each for each in self.top.loop.directives if is_worksharing(each))
        return max((each.number("collapse") or 1 for each in sharing if each.words[-1] in _LOOP_CONSTRUCTS), default=0)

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
        axis, start = Poly.of(evolution.axis(loop)), evolution.poly(counter.initial)
        if any(atom.pointer for atom in start.atoms()):
            return axis
        moved = start.part(self.axes).exactly(step)
        return axis + moved if moved is not None and moved.linear else None

    def grows(self, loop: Loop) -> bool:
        """Whether a loop counts up by 1 from a fixed start, to a limit that is no lower and rises with its parent."""
        evolution, counter, test = self.model.evolution, counter_of(self.model.evolution, loop), loop.exits[0].test
        if not counter or not loop.parent or not isinstance(test, Binary) or test.operator not in ("<", "<="):
            return False
        start, limit = evolution.poly(counter.initial), evolution.poly(test.right)
        slope = limit.slope(evolution.axis(loop.parent))
        rises = slope is not None and (slope.number or 0) > 0 and not start.varies & bit(loop.parent)
        return rises and (limit - start).bounds()[0] >= 0 and evolution.induction_step(counter) == number(1)

    def is_one_to_one(self, access: Access) -> bool:
        """Whether the counters are the digits of an address, so that no two iterations share it.

        The solver finds the same, but only in nests that are not too deep for it.
        """
        evolution, innermost = self.model.evolution, access.value.loop
        assert innermost
        rest, digits = access.address.part(self.top.carried.instances.moving), []
        for loop in innermost.chain()[len(self.loops[0].chain()) - 1 :]:
            step, rest = rest.divide(Poly.of(evolution.axis(loop)))
            trips = evolution.trip_count(loop)
            if not step or trips is None or (step.varies | trips.varies) & self.top.carried.instances.moving:
                return False
            digits.append((step, trips))
        digits.sort(
            key=lambda digit: (max(map(len, digit[0].terms), default=0), abs(digit[0].content or digit[0].constant))
        )
        if rest or access.size.terms or abs(digits[0][0].number or 0) < access.size.constant:
            return False
        for (step, trips), (next_step, _) in pairwise(digits):
            ratio = next_step.exactly(step)
            if ratio is None or not any((each - trips).bounds()[0] >= 0 for each in (ratio, -ratio)):
                return False
        return True

    def conflicting(self, access: Access) -> list[Access]:
        """The accesses to the same object of which either this one or the other writes."""
        family = next(each for each in self.top.conflicts.families if access in each)
        return [each for each in family if each.writes or access.writes]

    def conflicts_across_iterations(self, access: Access) -> bool:
        """Whether another iteration of the loops around an access may conflict with it."""
        return any(
            flow.carried.between(*pair, want=Want.CHANCE)
            for flow in self.flows[: self.depth(access.value) + 1]
            for other in self.conflicting(access)
            if flow.loop.holds(other.value)
            for pair in ((access, other), (other, access))
        )

    def conflicts_within_iteration(self, access: Access) -> Iterator[Access]:
        """The other accesses that may conflict with one, in the same iteration of the loops around it."""
        flow = self.flows[self.depth(access.value)]
        for other in self.conflicting(access):
            outside = not flow.loop.holds(other.value)
            if other is not access and (outside or flow.carried.within_iteration(access, other)):
                yield other

    def is_constant(self, load: Access) -> bool:
        """Whether no store in the nest can change what a load reads, unless different pointers overlap."""
        return not self.conflicts_across_iterations(load) and not any(self.conflicts_within_iteration(load))
