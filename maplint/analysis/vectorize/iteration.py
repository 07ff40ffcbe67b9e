"""The cycles of one iteration as a compiler builds it, before and after some of its values are made cheaper."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from maplint import facts
from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.scalars import Role, is_floating
from maplint.analysis.vectorize import cost
from maplint.analysis.vectorize.legality import library_function
from maplint.analysis.vectorize.refusals import Refusals, is_integer_division
from maplint.datatypes import Sort
from maplint.facts import Pattern, Saving, Verdict
from maplint.ir.instructions import Binary, Call, Cast, Load, PureCall
from maplint.ir.nodes import Effect, Value
from maplint.symbolic.polynomial import bit
from maplint.targets.compilers import maths_function
from maplint.traversal import reachable

_INTEGER_DIVISION = 6.5  # cycles
_EXTREME = 3.0  # `fmin`: a call under gcc, and a few instructions under clang
_DATA_BRANCH = 2.5  # between a branch that is always predicted and one that never is
_SCAN = 14.0  # a call that reads a string of some hundred bytes
_BYTES_A_CYCLE = 28  # what the outer caches deliver, which bounds a vector loop
_LEAST_SCALAR = 1.3
_MOST_TESTS = 3
_MOST_CHECKS = 10  # gcc's `vect-max-version-for-alias-checks`
_COSTLY = ("maths", "division")


class Iteration:
    def __init__(self, view: facts.Loop, flow: LoopCarried) -> None:
        self.view, self.flow, self.model, self.loop = view, flow, flow.model, flow.loop
        self._table, self.refusals = flow.model.cpu.cycles, Refusals(flow)

    @cached_property
    def moving(self) -> set[Value]:
        return cost.moving_values(self.model, self.loop)

    @cached_property
    def computed(self) -> list[Value]:
        """The values that cost something, less those that any compiler hoists."""
        errno = self.model.function.optimization.math_errno
        kept = cost.operations(self.model, self.loop)
        return [each for each in kept if each in self.moving or (errno and sets_errno(each))]

    @cached_property
    def _branches(self) -> set[Value]:
        """The tests of floating-point data that guard arithmetic, which a scalar loop takes as branches."""
        tests = self.refusals.tests(each for each in self.computed if isinstance(each, (Binary, PureCall)))
        return {each for each in tests if isinstance(each, Binary) and is_floating(each.left)}

    def is_address(self, value: Value) -> bool:
        """Whether the address of an access that moves is computed from it."""
        return value in self._addressing

    @cached_property
    def _addressing(self) -> Collection[Value]:
        addresses = (each.value.address for each in self.model.accesses(self.loop) if each.value.address in self.moving)
        return self._sources(addresses)

    def cycles(self, value: Value) -> float:
        """Of one scalar evaluation."""
        if isinstance(value, PureCall) and library_function(value) and (known := maths_function(value.name)):
            return known.cycles
        if isinstance(value, Call) and value.callee.library and value.callee.effect is Effect.READS:
            return _SCAN
        if isinstance(value, Binary) and value.operator in ("min", "max") and value.type.sort is Sort.FLOAT:
            return 1 if self.model.function.optimization.finite_math else _EXTREME
        if is_integer_division(value):
            return _INTEGER_DIVISION
        kind = cost.operation(value)
        return self._table[kind] * (1.5 if kind == "division" and value.type.size == 8 else 1) if kind else 0

    def frequency(self, value: Value) -> float:
        """In each iteration. The test of a loop runs about as often as its body."""
        return self.model.frequency.per_iteration(value.path, self.loop)

    def scalar(self, cheaper: Mapping[Value, float] = {}) -> float:
        values = {**dict.fromkeys(self.computed), **cheaper}
        work = sum((self.cycles(each) if own is None else own) * self.frequency(each) for each, own in values.items())
        work += _DATA_BRANCH * len(self._branches)
        waits = any(each.floating for each in self.flow.reductions)
        return max(work + self._table["control"], self._table["sum_latency"] if waits else _LEAST_SCALAR)

    @property
    def is_legal(self) -> bool:
        """Whether a compiler may vectorize it as it is written."""
        return self.view.vectorizable in (Verdict.YES, Verdict.WITH_CHECKS) and not self.view.reordering

    def vector(self, cheaper: Mapping[Value, float] = {}) -> float | None:
        """None if vectorizing is not legal. A scalar cost in `cheaper` is spread over the lanes."""
        view = self.view
        if not self.is_legal or not view.cost:
            return None
        plain = sum(item.vector for item in view.cost.items if item.what not in _COSTLY)
        costly = (each for each in self.computed if each not in cheaper and cost.operation(each) in _COSTLY)
        work = plain + sum(map(_vector_cycles, costly)) + 2 * sum(cheaper.values()) / view.cost.vector_length
        moved = sum(each.size or 0 for each in view.accesses if each.stride.pattern is not Pattern.UNIFORM)
        return max(work, moved / _BYTES_A_CYCLE)

    def vectorizes(self, without: Collection[Value] = ()) -> bool:
        """Whether all the compilers in question would, if it were legal and some values were plain arithmetic."""
        left = [each for each in self.computed if each not in without]
        compilers = self.model.function.optimization.compilers
        return not any(any(self.refusals.of(each, left)) for each in compilers) and self.is_regular(without)

    def is_regular(self, hoisted: Collection[Value] = ()) -> bool:
        """Whether it has the shape that compilers are seen to vectorize, once nothing forbids that.

        They often give up on gathers, on tests of the counter, on several-way branches and on many run-time checks.
        """
        view, reach = self.view, self.model.cpu.interleaves_to
        gone = [self.model.mention(each) for each in hoisted if isinstance(each, Load)]
        for access in view.accesses:
            pattern, step = access.stride.pattern, access.stride.step or 0
            interleaved = pattern is Pattern.CONSTANT and 0 < step <= reach * (access.size or 0)
            is_plain = pattern is Pattern.UNIT or ((interleaved or pattern is Pattern.UNIFORM) and not access.masked)
            if not is_plain and all(each.place != access.place for each in gone):
                return False
        if any(each.role is Role.CARRIED for each in self.flow.scalars.all):
            return False
        if self.model.cpu.masked_from != 1 and any(map(_converts_long, self.computed)):
            return False
        tests = self.refusals.tests(self.model.values(self.loop))
        data = {each.value for each in self.model.accesses(self.loop) if each.address.varies & bit(self.loop)}
        if len(tests) > _MOST_TESTS or any(data.isdisjoint(self._sources([each])) for each in tests):
            return False
        return view.promised_independent or self._pairs() <= _MOST_CHECKS

    def _pairs(self) -> int:
        """The run-time checks: one for each stream of stores and each other stream that it may overlap."""
        if not self.view.overlaps:
            return 0
        moving = [each for each in self.view.groups if each.stride.pattern is not Pattern.UNIFORM]
        streams = Counter(each.accesses[0].variable for each in moving)
        names = {access.place: each.accesses[0].variable for each in moving for access in each.accesses}
        overlaps = ((names.get(each.store.place), names.get(each.other.place)) for each in self.view.overlaps)
        return sum(streams[store] * streams[other] for store, other in overlaps)

    def _sources(self, values: Iterable[Value]) -> Collection[Value]:
        return reachable(values, lambda each: each.data_operands if self.loop.holds(each) else ())

    def saving(self, cheaper: Mapping[Value, float], stuck: Collection[Value] = ()) -> Saving:
        """`cheaper` has the new cycles of some values.

        Those in `stuck` are computed in each iteration now, and keep the loop scalar.
        """
        is_vector = not stuck and self.vectorizes() and not self.view.loaded_bound
        scalar = self.scalar({each: self.cycles(each) for each in stuck})
        before = min(scalar, (is_vector and self.vector()) or scalar)
        vector = self.vector(cheaper) if self.vectorizes(cheaper) else None
        after = min(self.scalar(cheaper), vector or scalar)
        return self.between(before, after)._replace(vectorizes=after == vector and not is_vector)

    def between(self, before: float, after: float) -> Saving:
        """Cache misses overlap with the work, so they bound both."""
        strided = (each for each in self.view.groups if not each.indirection and each.stride.step)
        misses = self.view.cache_loss(strided) / (self.view.weight or 1)
        before, after = max(before, misses), max(after, misses)
        return Saving(before / after, self.view.weight * max(0, before - after))


def sets_errno(value: Value) -> bool:
    return isinstance(value, PureCall) and value.library.errno and bool(library_function(value))


def _converts_long(value: Value) -> bool:
    """To or from floating point, for which x86 has no vector instruction before AVX-512."""
    kinds = {each.type.sort: each.type.size for each in (value, *value.operands)} if isinstance(value, Cast) else {}
    return Sort.FLOAT in kinds and kinds.get(Sort.INTEGER) == 8


def _vector_cycles(value: Value) -> float:
    known = maths_function(value.name) if isinstance(value, PureCall) else None
    if known:
        return known.vector_cycles
    return (value.type.size or 8) / 10 if value.type.sort is Sort.FLOAT else _INTEGER_DIVISION
