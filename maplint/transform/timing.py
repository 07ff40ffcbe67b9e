"""The cycles that one iteration of a nest's innermost body takes, in any order, unrolled or in tiles.

They are those of its operations and of the lines that it fetches, or the latency of the chain that runs through it if
that is more. A line comes from the smallest cache that holds all that is touched between two uses of it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from math import inf, prod

from maplint.analysis.dependence.scalars import Role, is_floating
from maplint.analysis.frequency.trips import array_limits
from maplint.analysis.model import Model, per_loop
from maplint.analysis.vectorize.cost import operation, operations
from maplint.facts import Cycles
from maplint.ir.instructions import Binary, PureCall, Select, Store
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import Access
from maplint.symbolic.polynomial import Poly
from maplint.transform.band import Band
from maplint.transform.cost import Locality, Stream

COPIES = 4  # of an unrolled body: enough to hide the latency of an addition, and few enough for the registers
_LENGTH = 1_000  # of a loop that the source leaves open: only on such sizes does anyone wait for a nest
_ROW = _LENGTH * 4 + 8  # bytes in a step that is not known
_COLLIDING = 1_024  # bytes: rows of a multiple of this use a few sets of each cache only
_PORTS = {"load": 1.5, "store": 3}  # beyond the table's figures, which are for a loop that does little else
_PREFETCHED = 0.5  # of the cost of a miss, for lines in a row
_LEAST_GAIN = 1.1  # of an order that fetches fewer lines, where the model sees none

Copies = Mapping[Loop, int]


@per_loop
def _trips(model: Model, loop: Loop) -> float:
    most = min(model.evolution.most_trips(loop), *array_limits(model.evolution, loop), inf)
    return max(1, most) if most < 1 << 24 else _LENGTH


class Timing:
    def __init__(self, band: Band, moved_in: Sequence[Access] = ()) -> None:
        """`moved_in` are the accesses that the innermost body would take over from around it."""
        self._band, self._model, self._cpu = band, band.model, band.model.cpu
        self._inner, self._table = band.loops[-1], self._cpu.cycles
        alike = defaultdict[Poly, list[Access]](list)
        for access in (*self._model.accesses(self._inner), *moved_in):
            alike[access.address.shape].append(access)
        self.streams = [Stream(each) for each in alike.values()]
        self.locality = Locality(band, self.streams)
        self._steps = {
            loop: [_ROW if step is None or step.terms else abs(step.constant) for step in steps]
            for loop, steps in self.locality.steps.items()
        }
        self.sizes = [each.accesses[0].nominal(self._model.algebra).size.constant or 4 for each in self.streams]

    def of_order(self, order: Sequence[Loop], moved_in: Sequence[Access]) -> Cycles:
        """Where the next loop out updates the same elements again, unroll-and-jam will follow."""
        after = Timing(self._band, moved_in)
        copies = {} if any(after.moves(at, order[-2]) for at in after._written) else {order[-2]: COPIES}
        return Cycles(self._present, min(after._cycles(order, copies), self._present / _LEAST_GAIN))

    def of_copies(self, copies: Copies) -> Cycles:
        return Cycles(self._present, self._cycles(self._band.loops, copies))

    def of_tiles(self) -> Cycles:
        """Each line is then fetched once, but in short runs."""
        far = self._line_cost(self._footprint(self._band.loops)) + self._table["page"]
        traffic = sum(self._lines(at, self._band.loops) > 1 and size for at, size in enumerate(self.sizes))
        return Cycles(self._present, self._work(self._inner, {}) + far * traffic / self._cpu.line_bytes)

    def moves(self, stream: int, loop: Loop) -> bool:
        return bool(self._steps[loop][stream])

    def is_contiguous(self, stream: int, loop: Loop) -> bool:
        return self._steps[loop][stream] == self.sizes[stream]

    def is_near(self, stream: int, loop: Loop) -> bool:
        """Whether several iterations use one line."""
        return self._steps[loop][stream] * 2 <= self._cpu.line_bytes

    def trips(self, loop: Loop) -> float:
        return _trips(self._model, loop)

    def waits(self, innermost: Loop) -> bool:
        """Whether a chain keeps it from vectorizing."""
        return self.locality.has_chain(innermost) and not self._may_reassociate(innermost)

    def lanes(self, innermost: Loop) -> int:
        moving = [at for at, step in enumerate(self._steps[innermost]) if step]
        if self.waits(innermost) or not moving or not all(self.is_contiguous(at, innermost) for at in moving):
            return 1
        return 1 if self._calls_maths else max(1, self._cpu.vector_bytes // max(self.sizes[at] for at in moving))

    @cached_property
    def _calls_maths(self) -> bool:
        """Whether the body calls a function that stays scalar in any order."""
        return not self._model.function.fast_math and "maths" in operations(self._model, self._inner).values()

    def _may_reassociate(self, innermost: Loop) -> bool:
        recurs = any(each.role is Role.CARRIED for each in self._band.flows[-1].scalars.all)
        allowed = self._model.function.fast_math or any(each.named("reduction") for each in innermost.directives)
        return allowed and not recurs

    @cached_property
    def _present(self) -> float:
        return self._cycles(self._band.loops, {})

    def _cycles(self, order: Sequence[Loop], copies: Copies) -> float:
        traffic = sum(self._traffic(at, order, copies) for at in range(len(self.streams)))
        return max(self._work(order[-1], copies) + traffic, self._latency(order[-1], copies))

    def _latency(self, innermost: Loop, copies: Copies) -> float:
        if not self.locality.has_chain(innermost):
            return 0
        kept = [at for at in self._written if not self.moves(at, innermost)]
        chains = prod(count for loop, count in copies.items() if all(self.moves(at, loop) for at in kept))
        lanes = self.lanes(innermost)
        # An accumulator in memory is read back from there if another store may have changed it.
        is_reloaded = not copies and kept and len(self._written) > 1 and self._band.flows[-1].conflicts.indirect
        return (self._chain + self._table["forward_latency"] * bool(is_reloaded)) / chains / lanes

    @cached_property
    def _chain(self) -> float:
        """The longest way from a result of the last iteration to the same result of this one."""
        table, values = self._table, self._model.values(self._inner)
        ends: list[tuple[Set[Value], Set[Value]]] = [
            ({phi}, {phi.next}) for phi in self._inner.carried if is_floating(phi)
        ]
        for accesses in (self.streams[at].accesses for at in self._written):
            ends.append(
                (
                    {each.value for each in accesses if not each.writes},
                    {each.stored for each in accesses if each.writes},
                )
            )
        longest = table["sum_latency"]
        for firsts, lasts in ends:
            ready: dict[Value, float] = dict.fromkeys(firsts, 0)
            for value in values:
                if earlier := [ready[each] for each in value.data_operands if each in ready and value not in firsts]:
                    kind = "division_latency" if operation(value) == "division" else "sum_latency"
                    ready[value] = max(earlier) + table[kind] * isinstance(value, (Binary, PureCall))
                if isinstance(value, Store) and value.value in ready:  # it may be read back at once
                    address = self._model.access(value).address
                    loads = (each for each in self._model.accesses(self._inner) if each.value.index > value.index)
                    ready.update({each.value: ready[value.value] for each in loads if each.address == address})
            longest = max(longest, *(ready.get(each, 0) for each in lasts))
        return longest

    @cached_property
    def _written(self) -> list[int]:
        return [at for at, stream in enumerate(self.streams) if any(each.writes for each in stream.accesses)]

    def _work(self, innermost: Loop, copies: Copies) -> float:
        """Copies share the loads and stores that their loop does not move."""
        table, lanes = self._table, self.lanes(innermost)
        cycles = self._arithmetic + table["control"] / prod(copies.values())
        for at, stream in enumerate(self.streams):
            distinct = {(each.address.constant, "store" if each.writes else "load") for each in stream.accesses}
            sharing = prod(count for loop, count in copies.items() if not self.moves(at, loop))
            cycles += self.moves(at, innermost) * sum(table[verb] * _PORTS[verb] for _, verb in distinct) / sharing
            if lanes > 1 and sum(self.is_contiguous(at, loop) for loop in self._band.loops) > 1:
                cycles += table["split"] * self._cpu.vector_bytes / self._cpu.line_bytes  # a window that slides
        return cycles if lanes == 1 else cycles * table["wide"] / lanes

    @cached_property
    def _arithmetic(self) -> float:
        """On data: what an address needs is free."""
        values, poly = self._model.values(self._inner), self._model.evolution.poly
        exact = self._band.flows[-1].carried.instances.is_exact
        computed = (each for each in values if isinstance(each, (Binary, PureCall, Select)))
        on_data = (each for each in computed if is_floating(each) or not exact(poly(each)))
        return sum(self._table[operation(each) or "arithmetic"] for each in on_data)

    def _traffic(self, stream: int, order: Sequence[Loop], copies: Copies) -> float:
        line, step = self._cpu.line_bytes, self._steps[order[-1]][stream]
        if not step:
            return 0
        lines = min(1, step / line) * (1 + 0.5 * (stream in self._written))
        for loop, count in copies.items():
            along = self._steps[loop][stream]
            lines *= 1 / count if along * count <= line else 1
        reusing = (at for at in range(len(order) - 1, 0, -1) if self._steps[order[at - 1]][stream] < line)
        between = self._footprint(order[next(reusing, 0) :])
        if step < line:
            return lines * min(self._line_cost(between), self._table["miss"] * _PREFETCHED)
        whole = self._line_cost(self._footprint(order))
        kept = self._line_cost(between * (line if step % _COLLIDING == 0 else 1))
        paging = self._table["page"] * (kept > 0)
        return lines * (kept + paging + whole * min(1, self.sizes[stream] / line))

    def _footprint(self, loops: Sequence[Loop]) -> float:
        return self._cpu.line_bytes * sum(self._lines(at, loops) for at in range(len(self.streams)))

    def _lines(self, stream: int, loops: Sequence[Loop]) -> float:
        """That a stream touches in some loops. Loops with the same step, as in a convolution, cover the same ground."""
        lengths = defaultdict[object, float](float)
        for loop in loops:
            step = self._steps[loop][stream]
            lengths[self.locality.steps[loop][stream]] += self.trips(loop) * min(1, step / self._cpu.line_bytes)
        return prod(max(1, each) for each in lengths.values())

    def _line_cost(self, footprint: float) -> float:
        cpu, table = self._cpu, self._table
        levels = (cpu.l1_bytes, 0), (cpu.l2_bytes, table["l2_line"]), (cpu.l3_bytes, table["l3_line"])
        return next((cycles for size, cycles in levels if footprint <= size), table["miss"])
