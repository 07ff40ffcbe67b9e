"""The outer loops of which several iterations should go through an innermost loop at once.

That pays in two ways. A sum that waits for itself gets others to do meanwhile. And a vectorized loop loads and stores
less, since the copies share the elements that their loop does not move.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from math import prod
from operator import attrgetter

from maplint.analysis import variable_uses
from maplint.analysis.dependence.loop_carried import LoopCarried, flow_of
from maplint.analysis.dependence.scalars import Role, is_floating, tests_on_any
from maplint.analysis.model import Model, mention, per_loop
from maplint.analysis.naming import counter_of
from maplint.analysis.openmp.contracts import is_under_collapse
from maplint.analysis.vectorize.cost import operations
from maplint.analysis.vectorize.legality import legality_of
from maplint.datatypes import Sort
from maplint.facts import UnrollAndJam, Verdict
from maplint.ir.instructions import Binary, Load, Store, strip_casts
from maplint.ir.nodes import Loop, Value
from maplint.source import Source
from maplint.symbolic.polynomial import bit
from maplint.transform.band import Band, is_counted, is_unrolled, movable, step_of
from maplint.transform.legality import Nest
from maplint.transform.rewrite import jammed
from maplint.transform.rewrite.copies import Variables
from maplint.transform.rewrite.register_blocking import is_element
from maplint.transform.rewrite.statements import NoPlan
from maplint.transform.safety import hoisted_headers
from maplint.transform.schedule import Jam
from maplint.transform.timing import COPIES, Copies, Timing
from maplint.traversal import reachable

_DEEPEST = 6  # loops, as in a convolution over channels
_MOST_ACCESSES = 10  # in the innermost body: a longer one has enough to do at once already
_MOST_CHAINS = 2
_MOST_NODES = 600  # in the text that is copied
_LEAST_TRIPS = 16
_MOST_CHECKS = 10  # for overlap, beyond which gcc leaves a loop scalar (`vect-max-version-for-alias-checks`)
_GAIN = 1.2
_FURTHER = 1.15  # what more loops, or one further out, must gain beyond a plainer choice
_SAFE_SHARE = 0.7  # of the best gain, from which a safe fix is preferred to it
_VECTORIZED = (Verdict.YES, Verdict.WITH_CHECKS, Verdict.WITH_REASSOCIATION)


def advise(flow: LoopCarried, source: Source) -> UnrollAndJam | None:
    """Loops side by side are jammed together, and the first that gains speaks for them."""
    model, inner = flow.model, flow.loop
    search = _search(model, inner)
    if not search or not (found := search.best(source)):
        return None
    assert inner.parent
    earlier = (_search(model, each) for each in inner.parent.children[: inner.parent.children.index(inner)])
    places = (advice.place for each in earlier if each and (advice := each.best(source)))
    return None if found.place in places else found


@per_loop
def _search(model: Model, inner: Loop) -> "_Search | None":
    if inner.children or not _accumulates(model, inner) or flow_of(model, inner).calls or is_unrolled(model, inner):
        return None
    loops = movable(model, inner, _DEEPEST)
    while not all(step_of(model, each) == 1 for each in loops[:-1]):
        loops.pop(0)
    if len(loops) < 2 or any(1 < abs(step_of(model, each) or 1) <= 2 * COPIES for each in inner.chain()):
        return None  # a loop with a small step has been unrolled by hand
    return _Search(Band(model, loops))


@per_loop
def _accumulates(model: Model, loop: Loop) -> bool:
    """Whether it is a short body that adds up floating-point numbers or products, and moves through memory."""
    values = model.values(loop)
    axes = sum(map(bit, loop.chain()))  # the sizes and pointers in a matrix's struct are no part of its work
    if not 0 < sum(bool(each.address.varies & axes) for each in model.accesses(loop)) <= _MOST_ACCESSES:
        return False
    if not _adds_up(values) or "maths" in operations(model, loop).values():
        return False
    if any(each.type.sort is Sort.VECTOR for each in values):
        return False
    tests = tests_on_any((each.path for each in model.effects_in(loop)), loop.body)
    tested = reachable(tests, attrgetter("data_operands"))  # a test of data costs more than any wait
    return not any(isinstance(each, Load) and loop.holds(each) for each in tested)


def _adds_up(values: Sequence[Value]) -> bool:
    sums = [each for each in values if isinstance(each, Binary) and each.operator in ("+", "-")]
    if any(map(is_floating, sums)):
        return True
    stored = {strip_casts(each.value) for each in values if isinstance(each, Store)}
    terms = (strip_casts(term) for each in sums if each in stored for term in each.operands)
    return any(isinstance(term, Binary) and term.operator == "*" for term in terms)


class _Search:
    def __init__(self, whole: Band) -> None:
        self._whole, self._model = whole, whole.model
        self._inner, self._timing = whole.loops[-1], Timing(whole)
        self.best, self._nest = cache(self._best), cache(self._nest_from)
        self._waits = self._timing.waits(self._inner)
        self._streams = range(len(self._timing.streams))

    def _best(self, source: Source) -> UnrollAndJam | None:
        """The first choice with a fix, unless one with a safe fix gains nearly as much."""
        best = None
        for copies in self._paying():
            if not best or not best.edits:
                advice = self._advice(copies, source)
                best = advice if advice and (advice.edits or not best) else best
            elif not best.is_safe and self._timing.of_copies(copies).gain >= _SAFE_SHARE * best.cycles.gain:
                advice = self._advice(copies, source, only_safe=True)
                best = advice if advice and advice.is_safe else best
        return best

    def _paying(self) -> list[Copies]:
        timing = self._timing
        if any(each is None for each in timing.locality.steps[self._inner]) or not self._moves_by_rows():
            return []
        if self._waits and not self._has_few_chains():
            return []
        gains = [(copies, timing.of_copies(copies).gain) for copies in self._candidates()]
        ranked = sorted(gains, key=lambda each: -each[1] / _FURTHER ** self._reach(each[0]))
        paying = [copies for copies, gain in ranked if gain >= _GAIN]
        if not self._waits and timing.lanes(self._inner) == 1:  # the copies must share the lines that it crosses
            crossing = [at for at in self._streams if not timing.is_near(at, self._inner)]
            paying = [
                each for each in paying if crossing and all(timing.is_contiguous(at, [*each][-1]) for at in crossing)
            ]
        return (
            paying if paying and (self._waits or legality_of(self._model, self._inner).verdict in _VECTORIZED) else []
        )

    def _moves_by_rows(self) -> bool:
        """Whether each outer loop steps through an array, or else picks a row from a table of pointers."""
        steps = self._timing.locality.steps.values()
        unknown = (self._timing.streams[at] for each in steps for at in self._streams if each[at] is None)
        return all(isinstance(each.accesses[0].base_value, Load) for each in unknown)

    def _has_few_chains(self) -> bool:
        scalars = self._whole.flows[-1].scalars.all
        carried = [each.phi for each in scalars if each.role is Role.CARRIED]
        return all(map(is_floating, carried)) and sum(each.role is Role.REDUCTION for each in scalars) <= _MOST_CHAINS

    def _reach(self, copies: Copies) -> int:
        return self._inner.depth - next(iter(copies)).depth

    def _candidates(self) -> Iterator[Copies]:
        timing, loops = self._timing, self._whole.loops
        long = [each for each in loops[:-1] if timing.trips(each) >= _LEAST_TRIPS // 2 and timing.locality.moves(each)]
        long = [each for each in long if prod(map(timing.trips, loops[loops.index(each) + 1 :])) >= _LEAST_TRIPS]
        for loop in long:
            moving = (at for at in self._streams if timing.moves(at, loop))
            fills_vector = self._waits and all(timing.is_contiguous(at, loop) for at in moving)  # as clang will see
            yield {loop: COPIES * (1 + fills_vector)}
        if not self._waits:
            sums = timing.locality.has_chain(self._inner)  # each of which takes a register
            for outer, inner in combinations(long, 2):
                yield from ({outer: count, inner: COPIES} for count in (COPIES, COPIES // 2)[sums:])

    def _nest_from(self, top: Loop) -> Nest | None:
        if len(variable_uses.walk([top.origin])) > _MOST_NODES:
            return None
        band = Band(self._model, self._whole.loops[self._whole.loops.index(top) :])
        return Nest(band) if all(hoisted_headers.is_invariant(band, each) for each in band.loops) else None

    def _advice(self, copies: Copies, source: Source, only_safe: bool = False) -> UnrollAndJam | None:
        outer, loops = next(iter(copies)), self._whole.loops
        top = loops[0] if is_under_collapse(outer) else outer
        if loops.index(outer) < self._whole.parallel - 1:
            return None  # nothing may come between the loops of a `collapse`
        if not (nest := self._nest(top)) or (only_safe and nest.overlaps):
            return None
        if not self._waits and self._checks(copies, bool(nest.band.top.conflicts.indirect)) > _MOST_CHECKS:
            return None
        for jam in self._jams(nest.band, copies):
            try:
                variables = Variables(jam, source)
            except NoPlan:
                continue
            if (rows := nest.conditions(jam)) is not None:
                if only_safe and rows:
                    return None
                edits, edits_assume = jammed.edits(nest, jam, variables, source)
                return UnrollAndJam(
                    place=outer.origin.head,
                    copies=tuple((variables.counters[loop].name, count) for loop, count in copies.items()),
                    waits=self._waits,
                    shared=tuple(self._shared(copies)),
                    cycles=self._timing.of_copies(copies),
                    assumes=(*nest.overlaps, *rows),
                    edits=edits,
                    edits_assume=edits_assume,
                )
        return None

    def _jams(self, band: Band, copies: Copies) -> Iterator[Jam]:
        """With the loops beside the innermost one fused too, and then without."""
        model, inner, outer = self._model, self._inner, next(iter(copies))
        path = band.loops[band.loops.index(outer) + 1 :]
        if all(_is_alike(model, each, copies) for each in path):
            beside = [each for each in outer.children if inner.parent is outer and _is_fusable(band, each, copies)]
            beside = [each for each in beside if each is inner or not _writes_own_row(model, each, outer)]
            yield from [Jam(band, copies, beside)] * (len(beside) > 1 and inner in beside)
            yield Jam(band, copies, path)
        elif self._waits and len(path) == 1 and band.grows(inner):
            yield Jam(band, copies, path, inner)

    def _checks(self, copies: Copies, aliased: bool) -> int:
        """The tests for overlap that a compiler needs before it vectorizes the jammed loop."""
        timing, total = self._timing, 0
        counts = [prod(count for loop, count in copies.items() if timing.moves(at, loop)) for at in self._streams]
        bases = [stream.accesses[0].base for stream in timing.streams]
        written = [at for at in self._streams if any(each.writes for each in timing.streams[at].accesses)]
        for store in written:
            total += counts[store] * (counts[store] - 1) // 2
            for other in self._streams:
                hoisted = aliased and self._leaves_loop(other)
                if other not in written[: written.index(store) + 1] and not hoisted:
                    total += counts[store] * counts[other] * (aliased or bases[other] is bases[store])
        return total

    def _leaves_loop(self, stream: int) -> bool:
        """Whether the jammed loop would not read it: it gets a temporary, or is no number that a store might change."""
        timing, access = self._timing, self._timing.streams[stream].accesses[0]
        is_operand = any(timing.moves(stream, loop) for loop in self._whole.loops)
        is_kept = is_operand and access.reference.type.sort is not Sort.POINTER and not is_element(access)
        return not timing.moves(stream, self._inner) and not is_kept

    def _shared(self, copies: Copies) -> Sequence[str]:
        timing = self._timing
        moving = (at for at in self._streams if timing.moves(at, self._inner))
        shared = (at for at in moving if not all(timing.moves(at, loop) for loop in copies))
        return list(dict.fromkeys(mention(timing.streams[at].accesses[0].value).text for at in shared))


def _is_alike(model: Model, loop: Loop, copies: Copies) -> bool:
    """Whether it has the same range for all copies."""
    counter, trips = counter_of(model.evolution, loop), model.evolution.trip_count(loop)
    axes = sum(bit(each) for each in copies if each is not loop)
    return bool(
        counter and trips is not None and not (model.evolution.poly(counter.initial).varies | trips.varies) & axes
    )


def _writes_own_row(model: Model, loop: Loop, outer: Loop) -> bool:
    """Its copies would need so many tests for overlap that the compiler would no longer vectorize it."""
    axes = bit(loop) | bit(outer)
    return any(each.writes and each.address.varies & axes == axes for each in model.accesses(loop))


def _is_fusable(band: Band, loop: Loop, copies: Copies) -> bool:
    model = band.model
    is_plain = not loop.children and not loop.context.via and loop.parent and loop.start.parent is loop.parent.body
    return bool(
        is_plain
        and is_counted(model, loop)
        and _is_alike(model, loop, copies)
        and _accumulates(model, loop)
        and hoisted_headers.is_invariant(band, loop)
    )
