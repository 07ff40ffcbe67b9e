"""The cycles of one iteration of an innermost loop that does not exist yet: a part of a body, or several joined.

Short loops inside count as unrolled. The table's costs are those of data in the first-level cache, so `traffic` adds
the bytes that must come from further off.
"""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from math import prod
from typing import NamedTuple

from maplint.analysis.dependence.loop_carried import LoopCarried
from maplint.analysis.dependence.scalars import Role, is_floating
from maplint.analysis.model import Model
from maplint.analysis.vectorize.cost import operation, vector_length
from maplint.datatypes import Sort
from maplint.ir.instructions import Binary, Cast, Load, PureCall, Store
from maplint.ir.nodes import Loop, Value
from maplint.symbolic.access import Access
from maplint.symbolic.algebra import Substitution
from maplint.symbolic.polynomial import ZERO, Poly, bit

LEAST_GAIN = 1.25  # less is within the error of these estimates
_WRITE_BACK = 1.5  # a line that is written, as a multiple of one that is only read
_INTEGER_DIVISION = 2.5  # as a multiple of a floating-point one
_NEAR = 6  # the outer caches deliver so many times as fast as memory

Resolve = Callable[[Poly], Poly]  # gives what an address or a number is in the new loop


class Work(NamedTuple):
    scalar: float = 0
    vector: float = 0
    latency: float = 0  # that each iteration waits for the one before

    def time(self, vectorized: bool) -> float:
        return self.vector if vectorized and not self.latency else max(self.scalar, self.latency)


def joined(parts: Sequence[Work]) -> Work:
    """Independent chains wait side by side."""
    scalar, vector, latency = zip(*parts, strict=True)
    return Work(sum(scalar), sum(vector), max(latency))


def work(flow: LoopCarried, values: Iterable[Value], waits: int, resolve: Resolve = lambda poly: poly) -> Work:
    """Of some values of a loop, with a chain of so many `waits` through each iteration.

    What only steps through memory is free.
    """
    model, loop, cycles = flow.model, flow.loop, flow.model.cpu.cycles
    scalar, vector, lanes = cycles["control"], cycles["control"], vector_length(flow, None)
    for value in values:
        if not (what := operation(value)) or not value.loop:
            continue
        is_access = isinstance(value, (Load, Store))
        poly = resolve(model.access(value).address if isinstance(value, (Load, Store)) else model.evolution.poly(value))
        if poly.varies & bit(loop) and (is_access or not is_regular(model, loop, poly)):
            cost = cycles[what] * model.frequency.per_iteration(value.loop.body, loop)
            cost *= _INTEGER_DIVISION if what == "division" and not is_floating(value) else 1
            scalar += cost
            vector += cost * {"maths": lanes, "division": cycles["wide_division"]}.get(what, cycles["wide"])
    return Work(scalar, vector / lanes, cycles["sum_latency"] * waits)


def is_regular(model: Model, loop: Loop, poly: Poly) -> bool:
    """Whether it moves by a fixed number in each iteration."""
    step = poly.slope(model.evolution.axis(loop))
    return step is not None and not step.terms


def straightened(
    flow: LoopCarried, live: Sequence[Value], tested: Iterable[Value], resolve: Resolve
) -> tuple[float, float]:
    """The cycles before and after a loop's subscripts are made plain. Of the `live` values, some stay `tested`."""
    model, loop, waits = flow.model, flow.loop, waits_for_variable(flow)
    accesses = [model.access(each) for each in live if isinstance(each, (Load, Store))]
    addresses = {each: resolve(each.address) for each in accesses}
    written = {each.base: addresses[each] for each in accesses if each.writes}
    in_place = any(_is_carried(model, loop, written.get(each.base, at), at) for each, at in addresses.items())
    remains = [each for each in live if not is_regular(model, loop, resolve(model.evolution.poly(each)))]
    vectorizes = not in_place and has_vector_form(model, remains, set(tested))
    vectorizes = vectorizes and all(is_regular(model, loop, each) for each in addresses.values())
    least = traffic(model, streams(model, loop, resolve), near=True)
    before, after = work(flow, model.values(loop), waits or in_place), work(flow, live, waits or in_place, resolve)
    has_masks = not loop.children and all(0 < model.cpu.masked_from <= each.size.constant for each in accesses)
    is_masked = vectorizes and has_masks and walks_regularly(model, loop) and has_vector_form(model, model.values(loop))
    masks = model.cpu.cycles["mask"] * len(accesses) / vector_length(flow, None)
    fastest = max(least, after.time(vectorizes))
    return fastest + masks if is_masked else max(least, before.time(False)), fastest


def walks_regularly(model: Model, loop: Loop) -> bool:
    return all(is_regular(model, loop, each.address) for each in model.accesses(loop))


def _is_carried(model: Model, loop: Loop, one: Poly, other: Poly) -> bool:
    """Whether two addresses may meet in different iterations. It serves an estimate, and is no proof."""
    gap, step = (one - other).number, one.slope(model.evolution.axis(loop))
    return gap is None or abs(gap) >= max(1, abs(step.constant) if step else 0)


def waits_for_variable(flow: LoopCarried) -> bool:
    ordered = not flow.model.function.fast_math
    return any(
        each.role is Role.CARRIED or (each.role is Role.REDUCTION and ordered and is_floating(each.phi))
        for each in flow.scalars.all
    )


def has_vector_form(model: Model, values: Iterable[Value], tested: Container[Value] | None = None) -> bool:
    """Whether gcc vectorizes them too: it calls maths functions one by one, and keeps a test before what may trap."""
    if model.function.fast_math:
        return True
    for value in values:
        if isinstance(value, PureCall) and value.library.operation != "fabs":
            return False
        divides = isinstance(value, Binary) and value.operator in ("/", "%") and value.right.constant is None
        if divides and not is_floating(value):
            return False
        computes = isinstance(value, (Binary, Cast)) and value.type.sort is Sort.FLOAT
        is_tested = value.loop and value.path.depth > value.loop.body.depth if tested is None else value in tested
        if computes and is_tested and _varies(model, value):
            return False
    return True


def _varies(model: Model, value: Value) -> bool:
    return bool(value.loop and model.evolution.poly(value).varies & bit(value.loop))


class Stream(NamedTuple):
    """Accesses that sweep one array together."""

    access: Access
    bytes: float  # in one iteration


def streams(model: Model, loop: Loop, resolve: Resolve = lambda poly: poly) -> Iterator[tuple[Hashable, Stream]]:
    """Each has a key that it shares with those, of any loop, which pass the same place at about the same iteration."""
    evolution, line = model.evolution, model.cpu.line_bytes
    axes = set(map(evolution.axis, loop.nest()))
    start = Substitution(model.algebra, lambda atom: ZERO if atom in axes else None)
    for access in model.accesses(loop):
        address = resolve(access.nominal(model.algebra).address)
        around = access.value.loop.chain()[len(loop.chain()) - 1 :] if access.value.loop else []
        if moving := [each for each in around if address.varies & bit(each)] * bool(address.varies & bit(loop)):
            step, inner = (address.slope(evolution.axis(each)) for each in (loop, moving[-1]))
            size = min(abs(inner.number or line), line) if inner else access.size.constant
            origin = start.poly(address).terms.items()
            key = step, frozenset(term for term in origin if not step or term[0] not in step.terms)
            yield key, Stream(access, size * prod(map(model.frequency.trips, moving[1:])))


def traffic(model: Model, found: Iterable[tuple[Hashable, Stream]], near: bool = False) -> float:
    """The cycles that some streams take to come from memory, or from an outer cache if they are `near`."""
    moved: dict[Hashable, float] = {}
    for key, (access, size) in found:
        moved[key] = max(moved.get(key, 0), size * (_WRITE_BACK if access.writes else 1))
    return sum(moved.values()) * model.cpu.cycles["miss"] / model.cpu.line_bytes / (_NEAR if near else 1)
