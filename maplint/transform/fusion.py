"""Joins neighbouring loops over one range, where that saves passes through memory or hides a latency."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, takewhile

from maplint import facts
from maplint.analysis.dependence.loop_carried import flow_of
from maplint.analysis.dependence.scalars import is_floating
from maplint.analysis.model import Model
from maplint.analysis.vectorize import alias_assumptions
from maplint.analysis.vectorize.legality import legality_of
from maplint.facts import Mention, Verdict
from maplint.ir.instructions import Binary, Cast, Constant, Join, Load, Store, strip_casts, strip_copies
from maplint.ir.nodes import Loop
from maplint.source import Source
from maplint.symbolic.polynomial import bit
from maplint.transform import throughput
from maplint.transform.fusion_legality import Pair, inner_levels, may_follow
from maplint.transform.rewrite import fused
from maplint.transform.safety import other_builds, single_loops
from maplint.transform.throughput import Stream, Work
from maplint.traversal import reachable

_EITHER = (False, True)
_LEAST_GAIN = 1.35  # it rests on data that is too big for the cache, which is seldom known
MAX_LOOPS = 12
_MAX_STREAMS = 12  # more than the registers and the prefetchers follow
_MAX_CHECKS = 8  # for overlap; with more, a compiler leaves the loop scalar
_CACHED_BYTES = 1 << 20  # what stays in the second-level cache from one pass to the next


def advise(model: Model, loops: Sequence[Loop], source: Source) -> facts.Fusion | None:
    """For the longest run at the start of some consecutive sibling loops."""
    trips = model.evolution.trip_count
    members = [_Member(model, each) for each in takewhile(lambda e: trips(e) == trips(loops[0]), loops[:MAX_LOOPS])]
    if not all(each.streams for each in members[:2]):
        return None
    gaining = [count for count in range(2, len(members) + 1) if _Group(members[:count]).may_gain]
    barred = (at for at in range(1, len(members)) if not may_follow(model, loops[:at], loops[at]))
    if not gaining or len(members := members[: next(barred, None)]) not in gaining:
        return None
    best, run = None, members[:1]
    for member in members[1:]:
        group, before = _Group([*run, member]), _Group(run)
        if not member.streams or not group.is_legal or not group.is_no_slower(before, member):
            break
        run.append(member)
        if group.gain >= _LEAST_GAIN and group.saved > (best.saved if best else 0):
            best = group
    return best.advice(source) if best and best.saved > _Group(best.members[1:]).saved else None


class _Member:
    def __init__(self, model: Model, loop: Loop) -> None:
        self.model, self.loop = model, loop
        self.pairs: dict[tuple[Loop, int], Pair] = {}  # with each earlier loop, at each level

    @cached_property
    def streams(self) -> list[tuple[Hashable, Stream]]:
        """None for a loop that walks down columns, which wants another order first.

        Nor for one around short loops, which compilers flatten only while it is alone.
        """
        if any(map(self.model.is_short, self.loop.nest())):
            return []
        found = list(throughput.streams(self.model, self.loop))
        steps = (
            each.access.address.slope(self.model.evolution.axis(each.access.value.loop or self.loop))
            for _, each in found
        )
        return [] if any(step and step.terms for step in steps) else found

    @cached_property
    def innermost(self) -> list["_Body"]:
        return [_Body(self.model, each, self.loop) for each in self.loop.nest() if not each.children]

    def compute(self, hopeful: bool) -> float:
        return sum(each.runs * each.work.time(each.vectorizes(hopeful)) for each in self.innermost)


class _Body:
    def __init__(self, model: Model, loop: Loop, top: Loop) -> None:
        self.flow, self.runs = flow_of(model, loop), model.frequency.per_iteration(loop.body, top)
        self.values = model.values(loop)
        self._is_legal = legality_of(model, loop).verdict in (Verdict.YES, Verdict.WITH_CHECKS)
        self._is_plain = throughput.has_vector_form(model, self.values) and not model.is_short(loop)
        self.work = throughput.work(self.flow, self.values, not self._is_legal)

    def vectorizes(self, hopeful: bool) -> bool:
        """Unless `hopeful`, under any compiler."""
        return self._is_legal and (hopeful or self._is_plain)


class _Group:
    def __init__(self, members: Sequence[_Member]) -> None:
        self.members, self._model = members, members[0].model
        self._loops = [each.loop for each in members]
        self._streams = [stream for each in members for stream in each.streams]

    def _pairs(self, level: int) -> Iterator[Pair]:
        for one, other in combinations(self.members, 2):
            if (one.loop, level) not in other.pairs:
                other.pairs[one.loop, level] = Pair(self._model, one.loop, other.loop, level)
            yield other.pairs[one.loop, level]

    @cached_property
    def _shared(self) -> list[Stream]:
        users = Counter(key for each in self.members for key in dict(each.streams))
        return [stream for key, stream in dict(self._streams).items() if users[key] > 1]

    @property
    def may_gain(self) -> bool:
        """This is cheap to know."""
        sums = sum(any(map(is_floating, each.carried)) for each in self._loops)
        return bool(self._shared) and (sums > 1 or not self._is_cached)

    @cached_property
    def _is_cached(self) -> bool:
        """Whether a pass finds its data in the cache: it is known to be small, or is one row of something."""
        model, loop = self._model, self._loops[0]
        around = model.evolution.around(loop.parent)
        if any(each.access.address.varies & around for each in self._shared):
            return True
        if loop.parent and loop.parent.parent:
            return True  # scratch space, deep in a nest
        is_known = all(model.evolution.most_trips(each) < _CACHED_BYTES for each in loop.nest())
        size = sum(each.bytes for each in dict(self._streams).values()) * model.frequency.trips(loop)
        arrays = [each.access.base_value for each in self._shared]
        declared = [getattr(each, "variable", None) for each in arrays]
        sizes = [each.type.size if each and each.type.count else None for each in declared]
        is_small = all(sizes) and sum(filter(None, sizes)) < _CACHED_BYTES
        return is_small or (is_known and size < _CACHED_BYTES)

    @cached_property
    def is_legal(self) -> bool:
        return len(dict(self._streams)) <= _MAX_STREAMS and all(pair.is_legal for pair in self._pairs(0))

    @cached_property
    def depth(self) -> int:
        """How many levels of the nests are joined."""
        depth = 1
        while depth <= inner_levels(self._model, self._loops) and all(each.is_legal for each in self._pairs(depth)):
            depth += 1
        apart = [sum(each.compute(hope) for each in self.members) for hope in _EITHER]
        slower = self._joins_bodies(depth) and any(self._joined(depth, hope) > apart[hope] for hope in _EITHER)
        return depth - (slower and depth > 1)

    def _joins_bodies(self, depth: int) -> bool:
        return any(len(loop.nest()) <= depth for loop in self._loops)

    def _joined(self, depth: int, hopeful: bool) -> float:
        """The cycles of the work where the innermost bodies become one."""
        bodies = [body for each in self.members for body in each.innermost]
        pairs = list(self._pairs(depth - 1))
        own = (each.flow.conflicts.indirect for each in bodies)
        checks = len(alias_assumptions.assumptions(chain(*own, *(each.overlaps for each in pairs))))
        is_flat = all(len(loop.nest()) == depth for loop in self._loops)
        vectorizes = is_flat and all(each.vectorizes(hopeful) for each in bodies) and checks <= _MAX_CHECKS
        vectorizes = vectorizes and (hopeful or not _is_branchy(self._model, bodies))
        work = throughput.joined([each.work for each in bodies])
        if any(each.is_carried for each in pairs):  # a vector would have to wait for two stores
            work = Work(work.scalar, work.vector, work.scalar + self._model.cpu.cycles["sum_latency"])
        return max(each.runs for each in bodies) * work.time(vectorizes)

    def _traffic(self, streams: list[tuple[Hashable, Stream]], cached: bool) -> float:
        return 0 if cached else throughput.traffic(self._model, streams)

    def _before(self, hopeful: bool, cached: bool) -> float:
        return sum(max(each.compute(hopeful), self._traffic(each.streams, cached)) for each in self.members)

    def _after(self, hopeful: bool, cached: bool) -> float:
        is_one = len(self.members) > 1 and self._joins_bodies(self.depth)
        work = self._joined(self.depth, hopeful) if is_one else sum(each.compute(hopeful) for each in self.members)
        return max(work, self._traffic(self._streams, cached))

    def is_no_slower(self, others: "_Group", last: _Member) -> bool:
        """Under any compiler, and whatever the size of the data turns out to be."""
        alone = _Group([last])
        cases = ((hopeful, cached) for hopeful in _EITHER for cached in _EITHER)
        return all(self._after(*each) <= 1.05 * (others._after(*each) + alone._after(*each)) for each in cases)

    def _least(self, measure: Callable[[float, float], float]) -> float:
        return min(measure(self._before(each, self._is_cached), self._after(each, self._is_cached)) for each in _EITHER)

    @cached_property
    def gain(self) -> float:
        return self._least(lambda before, after: before / after)

    @cached_property
    def saved(self) -> float:
        return round(self._least(lambda before, after: before - after), 6) if len(self.members) > 1 else 0

    def advice(self, source: Source) -> facts.Fusion:
        model, loops = self._model, self._loops
        assumes = _assumptions([pair for level in range(self.depth) for pair in self._pairs(level)])

        def holds(twin: Model, twins: list[Loop]) -> bool:
            if not all(may_follow(twin, twins[:at], twins[at]) for at in range(1, len(twins))):
                return False
            levels = range(self.depth if inner_levels(twin, twins) >= self.depth - 1 else 0)
            pairs = [Pair(twin, *two, level) for level in levels for two in combinations(twins, 2)]
            return bool(pairs) and all(each.is_legal for each in pairs) and {*_assumptions(pairs)} <= {*assumes}

        edits_assume = (
            *single_loops.across_loops(model, list(map(model.values, loops)), source),
            *single_loops.in_other_builds(model, loops, holds, "the loops may be joined"),
            *other_builds.restrict_assumptions(model, loops),
        )
        rewrite = facts.Restructuring(
            tuple(Mention(loop.origin.head, loop.keyword) for loop in loops),
            self.gain,
            self.saved * model.frequency.per_run(loops[0].body),
            assumes,
            fused.edits(model, loops, self.depth, source),
            tuple(dict.fromkeys(edits_assume)),
        )
        names = (alias_assumptions.array_name(each.access) for each in self._shared)
        return facts.Fusion(rewrite, tuple(sorted({*filter(None, names)})))


def _assumptions(pairs: Sequence[Pair]) -> tuple[str, ...]:
    apart = alias_assumptions.summary([conflict for each in pairs for conflict in each.overlaps])
    return tuple(dict.fromkeys([*apart, *(row for each in pairs for row in each.rows)]))


def _is_branchy(model: Model, bodies: Sequence[_Body]) -> bool:
    """Whether the joined body may keep a branch, though each part alone does not.

    A store under a test needs masks, unless the element is stored anyway. And gcc folds arithmetic with a constant into
    the constant arm of a clamp, which leaves the other arm's, that may trap, under the test.
    """
    always, clamped = set[str | None](), set[str | None]()
    for body in bodies:
        loop = body.flow.loop
        for value in body.values:
            if isinstance(value, Store) and model.access(value).address.varies & bit(loop):
                array, stored = value.reference.variable, strip_copies(value.value)
                is_masked = value.path.depth > loop.body.depth
                if is_masked and array not in always and len(bodies) > 1:
                    return True
                arms = reachable([stored], lambda each: map(strip_casts, each.inputs) if isinstance(each, Join) else ())
                is_clamp = (is_masked or len(arms) > 1) and any(isinstance(strip_casts(a), Constant) for a in arms)
                always.add(array)
                clamped = clamped | {array} if is_clamp and is_floating(stored) else clamped - {array}
            elif isinstance(value, Cast) or (isinstance(value, Binary) and is_floating(value)):
                operands = [strip_casts(each) for each in value.operands]
                read = [each for each in operands if isinstance(each, Load) and each.reference.variable in clamped]
                if read and all(each in read or isinstance(each, Constant) for each in operands):
                    return True
    return False
