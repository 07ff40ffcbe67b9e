"""The addresses that the lanes of a warp ask for together, in each iteration of the loops around an access."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate, islice, product
from operator import mul
from typing import NamedTuple

from maplint.analysis.gpu.memory.lane_values import MAX_ITERATIONS, Iteration, Mask, exit_of, is_operator, lanes_in
from maplint.analysis.gpu.memory.subscripts import is_query
from maplint.analysis.model import Model
from maplint.ir.nodes import Loop
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import leaves
from maplint.symbolic.formula import TRUE, Formula, Shape, all_of
from maplint.symbolic.polynomial import GROUP_IDS, LOCAL_IDS, WORK_ITEMS, Atom, Form, Poly, bit
from maplint.targets import Device
from maplint.traversal import reachable

_USUAL_GROUP, _SMALL_GROUP = 256, 64
_LARGEST_GROUP = 1024
_MAX_REQUESTS = 256  # in a nest of loops
_FAR = 1 << 30  # bytes, between addresses whose distance is not known

Nest = Sequence[tuple[Loop, Formula]]  # each loop with its test, the outermost first


class Request(NamedTuple):
    """One execution of an access by a warp."""

    lanes: tuple[int, ...]  # the active ones, by number
    offsets: tuple[int, ...]  # of each, in bytes
    classes: tuple[int, ...] | None  # of each, if there are several. Offsets are comparable only within one.
    iteration: tuple[tuple[Loop, int], ...]  # of the loops that matter

    def addresses(self, boundary: int = 1) -> list[int]:
        """In bytes from the boundary below the lowest, with the classes far apart."""
        lowest: dict[int, int] = {}
        pairs = list(zip(self.classes or [0] * len(self.lanes), self.offsets, strict=True))
        for group, offset in pairs:
            lowest[group] = min(offset, lowest.get(group, offset))
        starts = {group: rank * _FAR - at + at % boundary for rank, (group, at) in enumerate(lowest.items())}
        return [starts[group] + offset for group, offset in pairs]


class Trace(NamedTuple):
    """The requests that one warp makes for an access."""

    requests: Sequence[Request]
    iterations: int  # those in which no lane is active too


class Warps:
    """The warps of the first group. Where its shape is not known, it lies along the first `wide` dimension."""

    def __init__(
        self, model: Model, device: Device, local_size: Sequence[int] | None, wide: int, assumed: int = _USUAL_GROUP
    ) -> None:
        self._model, self.device, self.assumed_size = model, device, None if local_size else assumed
        self.along = next((dimension for dimension in range(3) if wide & 1 << dimension), 0)  # neighbours differ in it
        self._sizes = {} if local_size else {self.along: assumed}
        self._shape = local_size or [self._sizes.get(dimension, 1) for dimension in range(3)]
        self._warp = cache(self._make_warp)
        self._may_be_known = cache(self._is_known)
        self._sources = cache(self._find_sources)
        self._traces = cache(self._make_traces)

    @cached_property
    def of_small_group(self) -> "Warps":
        """To tell whether a cost depends on the size that is assumed."""
        return Warps(self._model, self.device, None, 1 << self.along, _SMALL_GROUP)

    @cached_property
    def _ids(self) -> list[tuple[int, ...]]:
        return [ids[::-1] for ids in islice(product(*map(range, self._shape[::-1])), _LARGEST_GROUP)]

    def _make_warp(self, first: int) -> Iteration:
        return Iteration(
            self._model.evolution, self._ids[first : first + self.device.lanes], self._sizes, self._may_be_known
        )

    def condition(self, access: Access) -> Formula:
        domains = self._model.domains
        return all_of((domains.of(access.value.path, None), domains.within_bounds(access)))

    def evenly(self, step: int) -> Poly:
        """An offset at which neighbours are `step` bytes apart, and the rows of the group any distance apart."""
        query, make = self._model.evolution.query, self._model.algebra.make
        rows = make(Form.OPAQUE, "row", (), LOCAL_IDS & ~((2 << self.along) - 1))
        return query("local_id", self.along) * step + rows

    def traces(self, access: Access, offset: Poly, reach: int) -> Sequence[Trace]:
        """Of the warps that make an access at this offset, less those that cannot cost more than the others.

        A loop is followed only while the lanes stay within `reach` bytes, which no memory of that kind exceeds.
        """
        return self._traces(offset, self.condition(access), access.value.loop, reach)

    def _make_traces(self, offset: Poly, condition: Formula, loop: Loop | None, reach: int) -> list[Trace]:
        deciding = [each for each in condition.literals() if each.varies & LOCAL_IDS and self._is_decidable(each)]
        loops = self._loops(loop, [offset, *(each.poly for each in deciding)])
        found = self._trace_warps(offset, condition, loops, reach)
        if not any(each.requests for each in found):
            is_cut_short = any(each.iterations >= _most_iterations(len(loops)) for each in found)
            if is_cut_short or self._uses_size([each.poly for each in deciding]):
                # It may run in later iterations or larger groups than were tried.
                by_ids = (each for each in condition.conjuncts() if not each.varies & ~LOCAL_IDS)
                certain = (each for each in by_ids if not self._uses_size([part.poly for part in each.literals()]))
                found = self._trace_warps(offset, all_of(certain), self._loops(loop, [offset]), reach)
        return [each for each in found if each.requests]

    def _loops(self, innermost: Loop | None, polys: list[Poly]) -> list[Loop]:
        """Those around an access that these change in, or that set the length of such a loop."""
        found: list[Loop] = []
        for loop in innermost.chain()[::-1] if innermost else ():
            if any(atom.varies & bit(loop) for poly in polys for atom in self._sources(poly) if _counts(atom)):
                found.insert(0, loop)
                tests = self._model.evolution.continues(loop).literals()
                polys = [*polys, *(each.poly for each in tests if self._is_decidable(each))]
        return found

    def _trace_warps(self, offset: Poly, condition: Formula, loops: list[Loop], reach: int) -> list[Trace]:
        axes = sum(map(bit, loops))
        condition = self._restricted(condition, axes)
        limits = [self._restricted(self._model.evolution.continues(loop), axes) for loop in loops]
        nest, found = list(zip(loops, limits, strict=True)), list[Trace]()
        are_alike = self._is_regular and offset.linear and all(each.form <= Form.SYMBOL for each in offset.atoms())
        for warp in map(self._warp, range(0, len(self._ids), self.device.lanes)):
            trace = _trace(warp, offset, condition, nest, reach)
            full = [len(request.lanes) == self.device.lanes for request in trace.requests]
            found.append(trace)
            is_past = not full and any(each.requests for each in found)
            if self.assumed_size and (any(full) or is_past):  # a later warp may not exist
                break
            if are_alike and sum(full) == trace.iterations and not any(each.varies & LOCAL_IDS for each in limits):
                break
        return found

    @cached_property
    def _is_regular(self) -> bool:
        """Whether all the warps have one shape."""
        lanes = self.device.lanes
        return all(not size % lanes or not lanes % size for size in accumulate(self._shape[:-1], mul))

    def _restricted(self, condition: Formula, axes: int) -> Formula:
        """With only the comparisons that keep lanes out in these loops, whatever the other loops and the group."""

        def keep(literal: Formula) -> Formula:
            if not literal.varies & (LOCAL_IDS | axes) or literal.varies & ~(WORK_ITEMS | axes):
                return TRUE
            return literal if self._is_decidable(literal) else TRUE

        return condition.rewrite(keep)

    def _is_decidable(self, literal: Formula) -> bool:
        """Whether ids and counters decide a comparison, and no group has more lanes that pass it than the first."""
        if literal.shape is Shape.UNKNOWN or not all(map(self._may_be_known, literal.poly.atoms())):
            return False
        for monomial, factor in literal.poly.part(GROUP_IDS).terms.items():
            falls = factor < 0 and literal.shape is Shape.AT_LEAST_ZERO
            forms = (Form.MOD, Form.REMAINDER, *[Form.QUERY] * falls)
            if not literal.varies & LOCAL_IDS or any(a.varies & GROUP_IDS and a.form not in forms for a in monomial):
                return False
        return True

    def _is_known(self, atom: Atom) -> bool:
        if atom.form is Form.QUERY:
            return bool(atom.varies) or self._is_size(atom)
        if is_operator(atom):
            return all(map(self._may_be_known, atom.inputs))
        return _counts(atom) or exit_of(atom) is not None

    def _is_size(self, atom: Atom) -> bool:
        return is_query(atom, "local_size") and atom.query.dimension in self._sizes

    def _uses_size(self, polys: list[Poly]) -> bool:
        return any(self._is_size(atom) for poly in polys for atom in self._sources(poly))

    def _find_sources(self, poly: Poly) -> list[Atom]:
        """The leaves of a polynomial, and those that its recurrences and the results of earlier loops come from."""
        evolution = self._model.evolution

        def sources(atom: Atom) -> list[Atom]:
            inputs = list(map(evolution.poly, atom.phi.operands)) if atom.form is Form.RECURRENCE else []
            if value := exit_of(atom):
                tests = evolution.continues(value.exited).literals()
                inputs = [evolution.poly(value.source), *(each.poly for each in tests)]
            return leaves(inputs, _is_unknown_function)

        return list(reachable(leaves([poly], _is_unknown_function), sources))


def _counts(atom: Atom) -> bool:
    return atom.form is Form.AXIS or atom.form is Form.RECURRENCE


def _is_unknown_function(atom: Atom) -> bool:
    return not is_operator(atom)


def _most_iterations(depth: int) -> int:
    """Of each loop in a nest."""
    return min(MAX_ITERATIONS, int(_MAX_REQUESTS ** (1 / max(1, depth))))


def _trace(warp: Iteration, offset: Poly, condition: Formula, nest: Nest, reach: int) -> Trace:
    axes = sum(bit(loop) for loop, _ in nest)
    changing = offset.part(axes)
    requests, total = list[Request](), 0
    for iteration, running in _iterations(warp, warp.all_lanes, nest, _most_iterations(len(nest))):
        total += 1
        if active := running & iteration.may_hold(condition):
            request = _request(iteration, offset, active)
            if active == warp.all_lanes and not changing:  # the other iterations have the same lanes, or fewer
                return Trace([request._replace(iteration=())], 1)
            if not requests or max(request.offsets) - min(request.offsets) < reach:
                requests.append(request)
            if request.classes and _request(iteration, changing, active).classes:  # nor will more be known later
                break
    return Trace(requests, total)


def _iterations(outer: Iteration, running: Mask, loops: Nest, most: int) -> Iterator[tuple[Iteration, Mask]]:
    """Those of a nest, each with the lanes that get to its start."""
    if not loops:
        yield outer, running
        return
    loop, goes_on = loops[0]
    for number in range(most):
        iteration = outer.inner(loop, number)
        staying = running & iteration.may_hold(goes_on)
        if staying or loop.body is loop.start or len(loop.exits) > 1 or not loop.back:  # or else only its test runs
            yield from _iterations(iteration, running, loops[1:], most)
        if not (running := staying) or not loop.back:
            return


def _request(iteration: Iteration, offset: Poly, active: Mask) -> Request:
    (numbers, classes), lanes = iteration.poly(offset), lanes_in(active)
    own = tuple([classes[lane] for lane in lanes]) if classes else ()
    offsets = tuple([numbers[lane] for lane in lanes])
    return Request(lanes, offsets, own if len(set(own)) > 1 else None, iteration.numbers)
