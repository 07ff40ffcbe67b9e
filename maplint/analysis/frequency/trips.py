"""The expected number of iterations of a loop, each time that it starts."""

from collections.abc import Iterator
from math import inf

from maplint.analysis.naming import counter_of
from maplint.ir.instructions import Binary, ExitPhi, MemoryAccess, Phi, Select, Symbol, strip_copies
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.polynomial import Form, Poly
from maplint.symbolic.scalar_evolution import ScalarEvolution

UNKNOWN_TRIPS = 100  # the one figure for a trip count that the source does not give
MOST_RUNS = 1e30  # frequencies saturate here, so that their products stay finite
_TEAM_SIZE = 8


def expected_trips(evolution: ScalarEvolution, loop: Loop) -> float:
    count = evolution.trip_count(loop)
    if count is not None and not count.terms:
        return count.constant
    limits = evolution.most_trips(loop), *array_limits(evolution, loop), _remainder_limit(evolution, loop)
    return min(_guess(evolution, loop, count), *limits)


def _guess(evolution: ScalarEvolution, loop: Loop, count: Poly | None) -> float:
    atoms, most = list(count.atoms()) if count else [], evolution.most_trips(loop)
    if atoms and most < inf and all(atom.form is Form.AXIS for atom in atoms):
        return (most + 1) / 2  # the inner loop of a triangle
    if atoms and all(isinstance(atom.value, Symbol) and atom.value.thread_count for atom in atoms):
        return _TEAM_SIZE
    is_open = not loop.children and not evolution.counting(loop).limits
    if is_open and any(each.reference.atomic for each in _accesses(evolution, loop)):
        return 1  # a compare-and-exchange mostly succeeds at once
    return UNKNOWN_TRIPS / max(1, len(loop.exits))  # each exit is taken once in so many iterations


def _accesses(evolution: ScalarEvolution, loop: Loop) -> Iterator[MemoryAccess]:
    return (each for each in loop.within(evolution.function.effects) if isinstance(each, MemoryAccess))


def array_limits(evolution: ScalarEvolution, loop: Loop) -> Iterator[int]:
    """A subscript that every iteration evaluates stays within its array."""
    axis = (evolution.axis(loop),)
    for value in _accesses(evolution, loop):
        if value.path is loop.body:
            for index, length in value.reference.bounds:
                if length.constant and (step := evolution.poly(index).terms.get(axis)):
                    yield -(-length.constant // abs(step))


def _remainder_limit(evolution: ScalarEvolution, loop: Loop) -> float:
    """A loop that continues where an unrolled or vectorized one stopped has less than one step of that left to do.

    One that continues after the interior of a range has the edge left.
    """
    resumes = any(isinstance(_last_way(phi.initial), ExitPhi) for phi in loop.carried)
    counter = counter_of(evolution, loop) if resumes else None
    start = _last_way(counter.initial) if counter else None
    if not counter or not isinstance(start, ExitPhi):
        return inf
    earlier = (phi for phi in start.exited.carried if phi.variable is counter.variable)
    own, *others = (abs(step.number or 0) if step else 0 for step in map(evolution.induction_step, (counter, *earlier)))
    ends = [_end(evolution, each) for each in (loop, start.exited)]
    edge = (ends[0] - ends[1]).number if ends[0] is not None and ends[1] is not None and others == [own] else None
    return abs(edge) if edge else min((other / own / 2 for other in others if other > own > 0), default=inf)


def _last_way(value: Value) -> Value:
    """Where it comes from one of several loops, as from an aligned and an unaligned version, the last of those."""
    value = strip_copies(value)
    ways = list(map(strip_copies, value.inputs)) if isinstance(value, (Phi, Select)) else []
    return ways[-1] if ways and all(isinstance(each, ExitPhi) for each in ways) else value


def _end(evolution: ScalarEvolution, loop: Loop) -> Poly | None:
    """The counter's value at which both sides of a loop's test are equal."""
    counter, test = counter_of(evolution, loop), loop.exits[0].test if len(loop.exits) == 1 else None
    if not counter or not isinstance(test, Binary):
        return None
    return evolution.poly(test.right) - evolution.poly(test.left) + evolution.poly(counter)
